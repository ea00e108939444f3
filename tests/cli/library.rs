//! What a program that embeds gridcheck relies on.

use std::io::Read;
use std::sync::Arc;

use gridcheck::{Cancel, Checker, Error, Progress, Rules, Status};
use serde_json::json;

use crate::sandbox::{Sandbox, check, findings, gzip};

#[test]
fn a_checker_can_be_shared_by_threads_and_across_a_panic() {
    fn is_shareable(_: impl Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe) {}
    let rules = Rules::from_toml("[[check]]\ncells.max = 1").unwrap();
    let checker = Checker::new().rules(&rules);
    let statuses = std::thread::scope(|scope| {
        [1, 2]
            .map(|cell| {
                let checker = &checker;
                scope.spawn(move || checker.check_grid([[cell]]).unwrap().status())
            })
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(statuses, [Status::Pass, Status::Fail]);
    is_shareable(checker);
}

#[test]
fn compiled_rules_read_their_files_once() {
    let rules = "[[check]]\ncolumn.id.references = { file = 'ids.csv', column = 'id' }";
    let sandbox = Sandbox::with(&[("rules.toml", rules), ("ids.csv", "id\n1\n")]);
    let checker = Checker::new().rules(&Rules::from_file(sandbox.path("rules.toml")).unwrap());
    std::fs::remove_file(sandbox.path("ids.csv")).unwrap();
    assert_eq!(findings(&checker.check_grid([["id"], ["1"], ["2"]]).unwrap()), ["reference 3:1"]);

    let mistake = Rules::from_file(sandbox.path("rules.toml")).unwrap_err();
    assert!(mistake.message().starts_with("ids.csv cannot be used"));
    assert_eq!((mistake.line(), mistake.column()), (Some(2), Some(24)));
}

#[test]
fn a_mistake_counts_its_column_in_characters() {
    let text = "[[check]]\ncolumn.'größe'.type = 'int'";
    let mistake = Rules::from_toml(text).unwrap_err();
    assert_eq!((mistake.column(), &text[mistake.span().unwrap()]), (Some(23), "'int'"));
    assert!(matches!(Error::from(mistake), Error::Rules(text) if text.contains("^^^^^")));
}

#[test]
fn a_grid_is_never_spared_a_check_in_silence() {
    let checker = |rules: &str| Checker::new().rules(&rules.parse().unwrap());
    let found = |rules: &str| findings(&checker(rules).check_grid([[2]]).unwrap());
    let narrow = "[[check]]\nfiles = 'logs/*.csv'\ncells.max = 1";
    assert_eq!(found("[[check]]\nfiles = '*.csv'\ncells.max = 1"), ["range 1:1"]);
    assert_eq!(checker(narrow).check_grid([[2]]).unwrap().status(), Status::Fail);
    assert_eq!(found(&format!("{narrow}\n[[check]]")), ["unmatched 0:0"]);
    assert_eq!(
        findings(&checker(narrow).check_grid_as("logs/a.csv", [[2]]).unwrap()),
        ["range 1:1"]
    );
}

/// Gives `bytes` over and over for ever, and cancels once it has given them `copies` times.
struct Endless {
    bytes: Vec<u8>,
    at: usize,
    copies: usize,
    cancel: Cancel,
}

impl Read for Endless {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        if self.at >= self.copies * self.bytes.len() {
            self.cancel.cancel();
        }
        let len = (&self.bytes[self.at % self.bytes.len()..]).read(out)?;
        self.at += len;
        Ok(len)
    }
}

#[test]
fn a_run_is_cancelled_inside_one_file() {
    let rows = "1,2\n".repeat(10_000).into_bytes();
    for bytes in [gzip(&rows), rows, [b"\"".as_slice(), &[b'x'; 9999], b"\""].concat()] {
        let cancel = Cancel::new();
        let checker = Checker::new().cancel_with(cancel.clone());
        let outcome = checker.check_reader("a.csv", Endless { bytes, at: 0, copies: 100, cancel });
        assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
    }
}

#[test]
fn no_result_follows_a_cancellation() {
    let (cancel, mut seen) = (Cancel::new(), 0);
    let outcome = Checker::new().cancel_with(cancel.clone()).check_paths(["fixtures"], |_| {
        seen += 1;
        cancel.cancel();
        Ok(())
    });
    assert!(matches!(outcome, Err(Error::Cancelled)) && seen == 1);
}

#[test]
fn progress_counts_files_and_the_bytes_of_large_ones() {
    let sandbox = Sandbox::with(&[("a.csv", "1,2\n"), ("b.csv", &"1,2\n".repeat(500_000))]);
    let progress = Arc::new(Progress::default());
    let mut results = 0;
    let each = |_| {
        let (done, found) = progress.files();
        results += 1;
        assert!(results <= done && done <= found);
        Ok(())
    };
    Checker::new().progress(Arc::clone(&progress)).check_paths([sandbox.path("")], each).unwrap();
    assert_eq!((progress.files(), progress.bytes()), ((2, 2), (2_000_000, 2_000_000)));
}

#[test]
fn getters_give_what_the_json_has() {
    let result = check("a;b\n1,5;2\n1,5;3\n");
    let (json, dialect) = (serde_json::to_value(&result).unwrap(), result.dialect());
    assert_eq!(
        json["dialect"],
        json!({
            "delimiter": dialect.delimiter(), "encoding": dialect.encoding(), "header": dialect.header(),
            "row_labels": dialect.row_labels(), "skipped_lines": dialect.skipped_lines(),
            "decimal": dialect.decimal(), "guessed": Vec::from_iter(dialect.guessed()),
        })
    );
    assert_eq!(Vec::from_iter(result.by_rule()), [("below-equal", 1)]);
    assert_eq!(json["map"]["tiles"], json!(result.map().unwrap().tiles()));
    assert_eq!(result.excerpt().unwrap().rows()[1].cells(), ["1,5", "3"]);

    let rules = "[[check]]\nfiles = 'none'\noptional = true".parse().unwrap();
    let each = |result: gridcheck::FileResult| {
        assert!(result.unmatched() && result.config().is_some());
        Ok(())
    };
    let summary = Checker::new().rules(&rules).check_paths(["fixtures/passing"], each).unwrap();
    assert_eq!((summary.unmatched(), summary.complete(), summary.by_rule().count()), (3, true, 1));
}
