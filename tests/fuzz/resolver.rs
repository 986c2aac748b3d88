//! Any module, with the configuration that follows a `#CONFIG` line, is resolved or gives a report.
#![no_main]

use tla_smt::model::{self, Input, Purpose};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (spec, config) = text.split_once("#CONFIG").unwrap_or((&text, ""));
    if let Err(rejection) = model::load(&Input::text(spec, config), Purpose::Check) {
        assert!(!tla_smt::report::text::rejection(&rejection).is_empty());
    }
});
