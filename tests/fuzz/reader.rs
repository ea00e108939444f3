//! Any bytes in any dialect: no panic, and the same result by the fast path and the general one.
#![no_main]

use gridcheck::Checker;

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

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [chosen, limit, text @ ..] = data else { return };
    let options = OPTIONS.iter().enumerate().filter(|(bit, _)| chosen >> bit & 1 == 1);
    let checker = options.fold(Checker::new().jobs(1), |checker, (_, (name, value))| {
        checker.read_option(name, value).unwrap()
    });
    let checker =
        if *limit < 64 { checker.max_row_bytes((*limit).into()).max_columns(5) } else { checker };
    let result = checker.check_reader("a.csv", text).unwrap();

    // A comment mark that the text lacks rules out the fast path, and changes nothing else.
    if !text.iter().any(|byte| b"#~\x1f".contains(byte)) && text.is_ascii() && !text.contains(&0) {
        let general =
            checker.read_option("comment", "~").unwrap().check_reader("a.csv", text).unwrap();
        assert_eq!(
            (result.status(), result.rows(), result.findings()),
            (general.status(), general.rows(), general.findings())
        );
    }
});
