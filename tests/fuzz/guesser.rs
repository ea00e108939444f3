//! Any bytes, with everything left to a guess: no panic, and a report in every format.
#![no_main]

mod stretch;

use gridcheck::{Checker, Format, Report, Status};

const OPTIONS: [(&str, &str); 5] = [
    ("header", "true"),
    ("row-labels", "true"),
    ("keep-blank-rows", "true"),
    ("comment", "#"),
    ("thousands", "."),
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [chosen, text @ ..] = data else { return };
    // Half of all inputs are read with no option at all.
    let options =
        OPTIONS.iter().enumerate().filter(|(bit, _)| *chosen >= 128 && chosen >> bit & 1 == 1);
    let checker = options.fold(Checker::new().jobs(1), |checker, (_, (name, value))| {
        checker.read_option(name, value).unwrap()
    });
    let (name, text) = (if chosen & 64 == 0 { "a.csv" } else { "a.tsv" }, stretch::stretch(text));
    let result = checker.audit(chosen & 32 != 0).check_reader(name, &text[..]).unwrap();
    assert!(result.status() != Status::Pass || result.rows() > 0);
    let format = Format::all().nth(usize::from(*chosen) % Format::all().count()).unwrap();
    Report::new(format, Vec::new()).add(&result).unwrap();
});
