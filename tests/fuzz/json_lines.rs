//! Any bytes as JSON lines: no panic, and no pass for a line that is not an object.
#![no_main]

mod stretch;

use gridcheck::{Checker, Status};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [limit, text @ ..] = data else { return };
    let mut checker = Checker::new().jobs(1);
    if *limit < 64 {
        checker = checker.max_row_bytes((*limit).into()).max_columns(5);
    }
    let text = stretch::stretch(text);
    let result = checker.check_reader("a.jsonl", &text[..]).unwrap();
    if result.status() == Status::Pass && text.is_ascii() && text.starts_with(b"{") {
        for line in text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii) {
            assert!(matches!(line, [] | [b'{', .., b'}']));
        }
    }
});
