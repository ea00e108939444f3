//! Any bytes in any dialect: no panic, and the same result by the fast path and the general one.
#![no_main]

mod stretch;

use gridcheck::{Checker, FileResult};

const OPTIONS: [(&str, &str); 8] = [
    ("strict", "true"),
    ("escape", "\\"),
    ("quote", "none"),
    ("delimiter", "space"),
    ("skip-footer", "2"),
    ("skip-lines", "1"),
    ("encoding", "shift_jis"),
    ("header", "true"),
];

/// What does not depend on the spelling of the delimiter.
fn outline(result: &FileResult) -> impl PartialEq + std::fmt::Debug + use<> {
    let findings: Vec<_> = result
        .findings()
        .iter()
        .filter(|finding| finding.severity() == gridcheck::Severity::Error)
        .map(|found| (found.rule().to_owned(), found.place().line(), found.place().column()))
        .collect();
    (result.status(), result.rows(), result.violations(), findings)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [chosen, limit, text @ ..] = data else { return };
    let options = OPTIONS.iter().enumerate().filter(|(bit, _)| chosen >> bit & 1 == 1);
    let checker = options.fold(Checker::new().jobs(1), |checker, (_, (name, value))| {
        checker.read_option(name, value).unwrap()
    });
    let text = stretch::stretch(text);
    if *limit < 64 {
        let limited = checker.max_row_bytes((*limit).into()).max_columns(5);
        return drop(limited.check_reader("a.csv", &text[..]).unwrap());
    }
    let plain = str::from_utf8(&text).ok().filter(|text| text.is_ascii() && *limit >= 128);
    let Some(plain) = plain else { return drop(checker.check_reader("a.csv", &text[..]).unwrap()) };

    // A delimiter of two bytes rules out the fast path, and moves the ends of the blocks.
    // Without a header, the rows of the first block would vote on the width.
    let pinned = [("strict", "true"), ("encoding", "utf-8"), ("header", "true")];
    let checker =
        pinned.iter().fold(checker, |all, (name, value)| all.read_option(name, value).unwrap());
    let [fast, general] = [",", "§"].map(|delimiter| {
        // The first line keeps the text from being taken for a compressed file or a workbook.
        let text = format!("a,b\n{plain}").replace(',', delimiter);
        let checker = checker.clone().read_option("delimiter", delimiter).unwrap();
        outline(&checker.check_reader("a.csv", text.as_bytes()).unwrap())
    });
    assert_eq!(fast, general);
});
