//! Any text parses or gives errors, and what parses is printed as text that parses.
#![no_main]

use tla_smt::source::{FileId, Span};
use tla_smt::syntax::ast::{Unit, UnitKind};
use tla_smt::syntax::{parse_module, print};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match parse_module(FileId(0), &text) {
        Ok(file) => {
            let module = Unit { kind: UnitKind::Module(file.module), local: false, span: Span::default() };
            let printed = print::unit(&module);
            assert!(parse_module(FileId(0), &printed).is_ok(), "{printed}");
        }
        Err(errors) => {
            assert!(!errors.is_empty());
            assert!(errors.iter().flat_map(|error| &error.labels).all(|(span, _)| text.get(span.range()).is_some()));
        }
    }
});
