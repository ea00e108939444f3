//! Any bytes between the marks of a Parquet file: no panic, and no allocation past the limit.
//! Seed the corpus with real files, less their first and last four bytes.
#![no_main]

use gridcheck::{Checker, Status};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let file = [b"PAR1", data, b"PAR1"].concat();
    let checker = Checker::new().jobs(1).audit(true).max_memory(64 << 20);
    let result = checker.check_reader("a.parquet", &file[..]).unwrap();
    // The footer's length alone takes four bytes.
    assert!(data.len() > 4 || result.status() != Status::Pass);
});
