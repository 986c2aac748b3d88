//! Any algorithm is translated or gives errors, and a written translation is recognised as current.
#![no_main]

use tla_smt::pluscal::{Expanded, Prefer, Stored, parse_module, rewrite};
use tla_smt::source::FileId;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let before = parse_module(FileId(0), &text, Prefer::Algorithm);
    if let (Ok(Expanded { outline: Some(_), .. }), Ok(written)) = (before, rewrite(FileId(0), &text, bytes)) {
        let written = String::from_utf8_lossy(&written);
        let after = parse_module(FileId(0), &written, Prefer::Stored).map(|expanded| expanded.stored);
        assert!(matches!(after, Ok(Stored::Current)), "{after:?}\n{written}");
    }
});
