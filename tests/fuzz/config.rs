//! Any text is a configuration or gives errors that point into it.
#![no_main]

use tla_smt::source::FileId;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    if let Err(errors) = tla_smt::syntax::parse_config(FileId(0), &text) {
        assert!(!errors.is_empty());
        assert!(errors.iter().flat_map(|error| &error.labels).all(|(span, _)| text.get(span.range()).is_some()));
    }
});
