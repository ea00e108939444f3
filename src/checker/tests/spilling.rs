//! Results must not depend on whether the rules spill, or on where in a file they begin to.

use std::fs;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::checker::Checker;
use crate::result::FileResult;
use crate::testing::seeded;

const RULES: [&str; 28] = [
    "group-by = ['k']\ncolumn.t = { type = 'datetime', timezone = 'Europe/Berlin', unique = true, below = 'increasing' }",
    "column.k.unique = true",
    "unique = [['g', 'n']]\ngrid.unique-rows = true",
    "each-column.unique = true",
    "cells.unique = true",
    "unique-across-files = [['k'], ['g', 'n']]",
    "unique-across-files = [['k']]\n[[check]]\nfiles = 'a.csv'\ncolumn.k.type = 'text'",
    "column.k.references = { file = 'b.csv', column = 'n' }",
    "column.k.references = { files = '*.csv', column = 'n' }\n[[check]]\nfiles = 'a.csv'\ncolumn.n.type = 'text'",
    "references = { columns = ['g', 'k'], sibling = 'b.csv', where = 'n > 3' }",
    "column-glob.'[kn]' = { references = { file = 'b.csv', column = 'k' }, unique = true }",
    "change = { key = ['k'], added = { max = 0 }, removed = { max = 0 } }",
    "change = { key = ['k'], edited = { max = 0 }, emptied = { max = 0 }, changed = { max = '1%' } }",
    "change = { added = { max = 0 }, removed = { max = 0 } }",
    "change.key = ['k', 'g']\ncolumn.n.previous = 'non-decreasing'\nassert = ['n <> previous(n) + 1']",
    "change = { key = ['k'], removed = { max = 0 } }\nwhen = 'previous(n) > 3'\ncolumn.g.unique = true",
    "column.n = { median.max-change = 0, distinct.max-change = 0 }",
    "group-by = ['k']\ncolumn.n.below = ['increasing', { max-repeat = 2 }, 'different']",
    "group-by = ['g']\ncells.below = [{ max-repeat = 2 }, { max-change = 3 }]",
    "group-by = ['k']\nassert = ['n >= above(n)']",
    "group-by = ['k']\nhaving = ['sum(n) < 20', 'count(distinct g) < 2 and max(n) > 1']",
    "having = ['count(distinct k) + count(distinct n) + count(*) < 0']",
    "group-by = ['g']\norder-by = ['k']\ncolumn.n.below = 'increasing'\nassert = ['n <> above(n)']",
    "order-by = ['g', 'n']\ncolumn.k.below = 'different'",
    "column.n.determined-by = ['k']\ncolumn.k.determined-by = ['g', 'n']",
    "column.k.distinct.max = 0\ncolumn.n.distinct.min = 9",
    "column.n = { median.max = -1, interquartile-range.min = 1e30 }",
    "when = { g = 'a' }\ncolumn.k.unique = true\ngroup-by = ['n']\ncolumn.k.below = 'equal'",
];

/// A foreign key to the same table needs a Table Schema.
const SCHEMA: &str = r#"{
    "fields": [{"name": "k"}, {"name": "g"}, {"name": "n"}, {"name": "t"}], "primaryKey": ["k", "g"],
    "foreignKeys": [{"fields": "n", "reference": {"resource": "", "fields": "k"}}]
}"#;

fn table() -> impl Strategy<Value = String> {
    let key = prop_oneof![12 => "[1-3]?[0-9]", 1 => "|NA|0[1-9]|x|\"y\ny\""];
    let number = prop_oneof![12 => "1?[0-9]", 1 => "|1\\.5|1\\.0|1{20}|z"];
    // The hour from two o'clock comes twice.
    let cells = (key, "[ab]|[a-f]|", number, "2024-10-27 0[1223]:[03]0");
    let row = cells.prop_map(|(k, g, n, t)| format!("{k},{g},{n},{t}\n"));
    let row = prop_oneof![60 => row, 1 => "\n|1,2\n"];
    vec(row, 0..70).prop_map(|rows| format!("k,g,n,t\n{}", rows.concat()))
}

/// All results, and all rows that were written out.
fn run(checker: &Checker, folder: &Path, writes_rows: bool) -> (Vec<FileResult>, Vec<String>) {
    let (mut checker, mut results) = (checker.clone(), Vec::new());
    if writes_rows {
        checker = checker.good_rows(folder.join("good")).bad_rows(folder.join("bad"));
    }
    let keep = |result| {
        results.push(result);
        Ok(())
    };
    checker.check_paths([folder.join("new")], keep).unwrap();
    let written = ["good/a.csv", "bad/a.csv"].map(|name| fs::read_to_string(folder.join(name)));
    (results, written.into_iter().flatten().collect())
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_tiny_memory_limit_gives_the_same_findings(
        tables in [table(), table(), table()],
        rules in vec(prop::sample::select(&RULES[..]), 0..3),
        (block_bytes, jobs, max_memory) in (1..200_usize, 1..4_usize, 1..3000_usize),
        extra in prop::sample::select(&["", "", "", "allow", "baseline", "fail-fast", "rows", "stream"][..]),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        ["old", "new"].into_iter().for_each(|name| fs::create_dir(path(name)).unwrap());
        let allow = if extra == "allow" { "allow = 4\n" } else { "" };
        let checks = String::from_iter(rules.iter().map(|rules| format!("[[check]]\n{allow}{rules}\n")));
        let checks = if rules.is_empty() { "[[check]]\nschema = '../schema.json'" } else { &checks };
        let names = ["new/a.csv", "new/b.csv", "old/a.csv", "new/gridcheck.toml", "schema.json"];
        for (name, text) in names.into_iter().zip([&*tables[0], &tables[1], &tables[2], checks, SCHEMA]) {
            fs::write(path(name), text).unwrap();
        }
        let mut roomy = Checker::new().previous(path("old")).fail_fast(extra == "fail-fast");
        if extra == "baseline" {
            run(&roomy.clone().write_baseline(path("known.json")), folder.path(), false);
            fs::write(path("new/a.csv"), format!("{}1,a,1,\n2,a,0,\n", tables[0])).unwrap();
            roomy = roomy.baseline(path("known.json"));
        }
        let mut cramped = roomy.clone().jobs(jobs).max_memory(max_memory);
        cramped.setup.options.limits.block_bytes = block_bytes;
        if extra == "stream" {
            let [spilled, whole] = [cramped, roomy].map(|checker| {
                let checker = checker.config(path("new/gridcheck.toml"));
                checker.check_reader(path("new/c.csv"), tables[2].as_bytes()).unwrap()
            });
            prop_assert_eq!(spilled, whole);
        } else {
            let [spilled, whole] = [cramped, roomy].map(|it| run(&it, folder.path(), extra == "rows"));
            prop_assert_eq!(spilled, whole);
        }
    }
}
