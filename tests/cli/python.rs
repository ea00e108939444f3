//! The Python package's own tests, against the command that was just built.
#![cfg(unix)]

use std::process::Command;

use crate::sandbox::BINARY;

#[test]
fn python_package() {
    let output = Command::new("python3")
        .args(["-B", "-m", "unittest", "discover", "--start-directory", "python/tests"])
        .env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/python"))
        .env("GRIDCHECK_BINARY", BINARY)
        .output()
        .expect("these tests need python3, version 3.10 or later");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{said}\nThese tests need `pip install distributed pandas polars`."
    );
    // Before Python 3.12, no test at all is a success.
    assert!(!said.contains("Ran 0 tests"), "{said}");
}
