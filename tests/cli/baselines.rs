//! Writing, using and pruning baselines.

use gridcheck::{Checker, Format, Status};
use proptest::prelude::*;

use crate::sandbox::{Sandbox, seeded};

const RULES: &str = "[[check]]\ncolumn.n = { type = 'integer', min = 0 }\n";
const OLD: &str = "name,n\noak,1\nelm,-1\n\"ash\nwood\",x\nfir,2\n";
const WRITE: [&str; 2] = ["--write-baseline", "known"];
const PRUNE: [&str; 3] = ["--baseline", "known", "--prune-baseline"];

/// With all of its faults in the baseline `known`.
fn recorded(rules: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(&[&[("gridcheck.toml", rules)], files].concat());
    let run = sandbox.run(&WRITE);
    assert_eq!(run.code, 0, "{run:?}");
    sandbox
}

/// The violations, the accepted faults and the fixed ones.
fn counts(sandbox: &Sandbox, args: &[&str]) -> [u64; 3] {
    let run = sandbox.run(&[&["-f", "jsonl", "--baseline", "known"], args].concat());
    let counts =
        ["violations", "accepted", "fixed"].map(|key| run.summary()[key].as_u64().unwrap_or(0));
    assert_eq!(run.code, i32::from(counts[0] > 0), "{run:?}");
    counts
}

fn counts_with(sandbox: &Sandbox, text: &str) -> [u64; 3] {
    sandbox.write("a.csv", text);
    counts(sandbox, &[])
}

/// The path of each entry.
fn paths(sandbox: &Sandbox) -> Vec<String> {
    let text = sandbox.read("known");
    text.lines().skip(2).map(|line| line.split('\t').next().unwrap().into()).collect()
}

#[test]
fn only_the_recorded_faults_are_accepted() {
    let sandbox = recorded(RULES, &[("a.csv", OLD)]);
    let resaved = "name;n\r\n\"ash\r\nwood\";\"x\"\r\nnew;3\r\noak;1\r\n\"elm\";-1\r\n";
    assert_eq!(counts_with(&sandbox, resaved), [0, 2, 0]);
    assert_eq!(counts_with(&sandbox, &format!("{OLD}yew,-1\n")), [1, 2, 0], "a new one");
    assert_eq!(counts_with(&sandbox, &format!("{OLD}elm,-1\n")), [1, 2, 0], "a second copy");
    assert_eq!(counts_with(&sandbox, &OLD.replace("elm", "yew")), [1, 1, 1], "a swap");
    assert_eq!(counts_with(&sandbox, &OLD.replace("-1", "1")), [0, 1, 1], "a fix");
    sandbox.write("b.csv", OLD);
    assert_eq!(counts_with(&sandbox, OLD), [2, 2, 0], "another file");
}

#[test]
fn a_repeated_key_is_one_fault_in_either_order() {
    let sandbox = recorded("[[check]]\nunique = [['n']]", &[("a.csv", "name,n\na,1\nb,1\nc,2\n")]);
    assert_eq!(counts_with(&sandbox, "name,n\nc,2\nb,1\na,1\n"), [0, 1, 0]);
    assert_eq!(counts_with(&sandbox, "name,n\na,1\nb,1\nc,1\n"), [1, 1, 0]);
    assert_eq!(counts_with(&sandbox, "name,n\na,1\nb,2\nc,2\n"), [1, 0, 1]);
}

#[test]
fn faults_that_show_at_the_end_are_matched_by_their_rows() {
    let schema = r#"{"fields": [{"name": "id"}, {"name": "boss"}],
        "foreignKeys": [{"fields": "boss", "reference": {"resource": "", "fields": "id"}}]}"#;
    let sandbox = recorded(
        "[[check]]\nschema = 's.json'",
        &[("s.json", schema), ("a.csv", "id,boss\n1,9\n2,1\n")],
    );
    assert_eq!(counts_with(&sandbox, "id,boss\n2,1\n1,9\n"), [0, 1, 0]);
    assert_eq!(counts_with(&sandbox, "id,boss\n1,1\n2,9\n"), [1, 0, 1]);
}

#[test]
fn a_fault_of_the_whole_table_is_accepted_until_it_changes() {
    let rules =
        "[[check]]\ncolumn.n.mean = { max = 1 }\ncolumn.gone.required = true\neach-column.sum = 1";
    let sandbox = recorded(rules, &[("a.csv", "n\n2\n4\n")]);
    assert_eq!(counts_with(&sandbox, "n\n4\n2\n"), [0, 3, 0]);
    assert_eq!(counts_with(&sandbox, "n\n3\n4\n"), [2, 1, 2]);
    assert_eq!(counts(&sandbox, &["--fail-fast"]), [1, 1, 0], "what is not looked at is not fixed");
}

#[test]
fn what_could_not_be_read_is_neither_accepted_nor_fixed() {
    for unread in ["<!DOCTYPE html>\n<p>Sign in</p>\n", "name,n\noak,1\n\"elm,-1\nfir,2\n"] {
        let sandbox = recorded(RULES, &[("a.csv", OLD)]);
        let before = sandbox.read("known");
        assert_eq!(counts_with(&sandbox, unread), [1, 0, 0]);
        assert_eq!((sandbox.run(&WRITE).code, sandbox.run(&PRUNE).code), (1, 1));
        assert_eq!(sandbox.read("known"), before);
    }
}

#[test]
fn every_fault_of_a_large_file_counts_whatever_the_options() {
    let blanks = "\n".repeat(70_000);
    let text = format!("name,n\n{}{blanks}{}", "elm,-1\n".repeat(40_000), "oak,1\n".repeat(40_000));
    let sandbox = recorded(&format!("severity.blank-row = 'error'\n{RULES}"), &[("a.csv", &text)]);
    assert_eq!(paths(&sandbox).len(), 2);
    for args in [&["-j1", "--max-findings", "1"][..], &["-j4"], &["--fail-fast"]] {
        assert_eq!(counts(&sandbox, args), [0, 110_000, 0]);
    }
    sandbox.write("a.csv", text + "elm,-1\n");
    assert_eq!(counts(&sandbox, &["--fail-fast"]), [1, 110_000, 0]);
}

#[test]
fn pruning_only_removes() {
    let sandbox = recorded(RULES, &[("a.csv", &format!("{OLD}elm,-1\n")), ("b.csv", OLD)]);
    std::fs::remove_file(sandbox.path("b.csv")).unwrap();
    sandbox.write("a.csv", "name,n\nelm,-1\nnew,-5\n");
    assert_eq!(counts(&sandbox, &["--prune-baseline"]), [1, 1, 4]);
    assert_eq!(counts(&sandbox, &[]), [1, 1, 0]);
    assert_eq!(counts_with(&sandbox, "name,n\nelm,-1\nelm,-1\n"), [1, 1, 0]);
    assert_eq!(sandbox.run(&["--prune-baseline"]).code, 2, "there is none to prune");
}

#[test]
fn a_run_over_some_files_leaves_the_others_alone() {
    let sandbox = recorded(RULES, &[("a.csv", OLD), ("d/b.csv", OLD), ("d/c.csv", OLD)]);
    let before = sandbox.read("known");
    sandbox.write("list", "a.csv\n");
    for part in [&["d"][..], &["--files-from", "list"], &["--exclude", "d"], &["--shard", "1/2"]] {
        assert_eq!(counts(&sandbox, &[part, &["--prune-baseline"]].concat())[2], 0);
        sandbox.run(&[part, &WRITE].concat());
        assert_eq!(sandbox.read("known"), before);
    }
    let shards = ["1/2", "2/2"];
    std::fs::remove_file(sandbox.path("known")).unwrap();
    shards.iter().for_each(|shard| drop(sandbox.run(&[&WRITE[..], &["--shard", shard]].concat())));
    assert_eq!(sandbox.read("known"), before);

    std::fs::remove_file(sandbox.path("d/c.csv")).unwrap();
    let saved =
        shards.map(|shard| sandbox.jsonl(&["--baseline", "known", "--shard", shard]).stdout);
    sandbox.write("runs", saved.concat());
    let merged = sandbox.run(&["report", "runs", "-f", "jsonl"]).summary();
    assert_eq!([&merged["accepted"], &merged["fixed"]], [4, 2]);
}

#[test]
fn the_entries_of_a_member_are_fixed_once_it_is_gone() {
    use std::io::Write;

    let sandbox = Sandbox::with(&[("gridcheck.toml", RULES)]);
    let pack = |members: &[&str]| {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(sandbox.path("d.zip")).unwrap());
        for member in members {
            zip.start_file(member, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(OLD.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
    };
    pack(&["a.csv", "b.csv", "c.csv"]);
    sandbox.run(&WRITE);
    pack(&["a.csv", "b.csv"]);
    assert_eq!(counts(&sandbox, &["d.zip#a.csv"]), [0, 2, 0]);
    assert_eq!(counts(&sandbox, &["--exclude", "*b.csv"]), [0, 2, 2]);
    assert_eq!(counts(&sandbox, &["d.zip", "--prune-baseline"]), [0, 4, 2]);
    assert_eq!(counts(&sandbox, &[]), [0, 4, 0]);
}

#[test]
fn the_rules_file_names_a_baseline_for_any_working_folder() {
    let sandbox = recorded(&format!("baseline = 'known'\n{RULES}"), &[("d/a.csv", OLD)]);
    assert_eq!(paths(&sandbox), ["d/a.csv"; 2]);
    assert!(
        sandbox
            .command(&["a.csv"])
            .current_dir(sandbox.path("d"))
            .output()
            .unwrap()
            .status
            .success()
    );
    let checker = Checker::new().config(sandbox.path("gridcheck.toml"));
    let result = checker.check_reader(sandbox.path("d/a.csv"), OLD.as_bytes()).unwrap();
    assert_eq!((result.status(), result.accepted()), (Status::Pass, 2));
    assert_eq!(sandbox.run(&["-o", "known"]).code, 2, "no report replaces it");
    std::fs::remove_file(sandbox.path("known")).unwrap();
    assert!(sandbox.run(&[]).stderr.contains("the baseline known does not exist"));
}

#[test]
fn merged_text_accepts_no_more_than_either_side() {
    let sandbox = recorded(RULES, &[("a.csv", OLD)]);
    let text = sandbox.read("known");
    sandbox.write("known", format!("\u{feff}{text}\n{text}").replace('\n', "\r\n"));
    assert_eq!(counts_with(&sandbox, &format!("{OLD}elm,-1\n")), [1, 2, 0]);

    sandbox.write("known", format!("<<<<<<< ours\n{text}=======\n{text}>>>>>>> theirs\n"));
    assert!(sandbox.run(&PRUNE[..2]).stderr.contains("merge conflict on line 1"));
    sandbox.run(&PRUNE);
    assert_eq!(sandbox.read("known"), text);

    for (damaged, why) in [
        (text.replace("version 2", "version 3"), "version \"3\""),
        (text.replace("\t1\n", "\n"), "line 3"),
    ] {
        sandbox.write("known", damaged);
        let run = sandbox.run(&PRUNE);
        assert!(run.code == 2 && run.stderr.contains(why), "{run:?}");
    }
}

#[test]
fn nothing_but_a_baseline_is_written_over() {
    let files = [
        ("gridcheck.toml", RULES),
        ("a.csv", OLD),
        ("empty.csv", ""),
        ("notes", "mine"),
        ("title", "======= mine"),
    ];
    let sandbox = Sandbox::with(&files);
    for (name, text) in files {
        assert_eq!(sandbox.run(&["--write-baseline", name]).code, 2);
        assert_eq!(sandbox.read(name), text);
    }
    assert_eq!(sandbox.run(&["--write-baseline", "known", "-o", "known"]).code, 2);
}

#[test]
fn every_format_but_sarif_shows_accepted_faults_when_asked() {
    let sandbox = recorded(RULES, &[("a.csv", "name,n\nelm,-77\n")]);
    for format in Format::all().map(Format::name) {
        let run =
            |more: &[&str]| sandbox.run(&[&["--baseline", "known", "-f", format], more].concat());
        let (hidden, shown) = (run(&[]), run(&["--show-accepted"]));
        assert_eq!((hidden.code, shown.code), (0, 0));
        assert!(!hidden.stdout.contains("-77"), "{format}");
        if format == "sarif" {
            assert!(shown.stdout.contains(r#""results":[]"#), "{shown:?}");
        } else {
            assert!(shown.stdout.contains("-77") && shown.stdout.contains("accepted"), "{format}");
        }
    }
}

#[test]
fn accepted_rows_still_use_up_an_allowance() {
    let rules = "[[check]]\ncolumn.n = { min = 0, allow = 1 }";
    let sandbox = recorded(rules, &[("a.csv", "n\n-1\n-2\n")]);
    assert_eq!(counts_with(&sandbox, "n\n-1\n-2\n"), [0, 2, 0]);
    assert_eq!(counts_with(&sandbox, "n\n-1\n-2\n-3\n"), [1, 2, 0]);
    assert_eq!(counts_with(&sandbox, "n\n-1\n2\n"), [0, 0, 2]);
}

#[test]
fn a_baseline_of_each_version_keeps_its_meaning() {
    for (folder, accepted) in [("baseline-1", 7), ("baseline-2", 24)] {
        let folder = format!("fixtures/saved/{folder}");
        let summary = Checker::new().check_paths([folder], |_| Ok(())).unwrap();
        assert_eq!((summary.violations(), summary.accepted(), summary.fixed()), (0, accepted, 0));
    }
}

#[test]
fn pruning_migrates_the_entries_of_the_files_that_it_checks() {
    let saved =
        |name| std::fs::read_to_string(format!("fixtures/saved/baseline-1/{name}")).unwrap();
    let (table, rules) = (saved("trees.csv"), saved("gridcheck.toml"));
    let old = saved("gridcheck.baseline");
    let sandbox = Sandbox::with(&[("trees.csv", &table), ("a.csv", &table)]);
    sandbox.write("gridcheck.toml", rules.replace("gridcheck.baseline", "known"));
    sandbox.write("known", old.clone() + &old.replace("trees.csv", "a.csv"));
    let migrated = || sandbox.read("known").matches("\t2:").count();

    assert_eq!(counts(&sandbox, &["a.csv", "--prune-baseline"]), [0, 7, 0]);
    assert_eq!((migrated(), counts(&sandbox, &[])), (6, [0, 14, 0]));
    assert_eq!(counts(&sandbox, &["--prune-baseline"]), [0, 14, 0]);
    let pruned = sandbox.read("known");
    assert_eq!((migrated(), paths(&sandbox).len()), (12, 12));
    std::fs::remove_file(sandbox.path("known")).unwrap();
    sandbox.run(&WRITE);
    assert_eq!(sandbox.read("known"), pruned);

    // A merge that keeps both versions of an entry accepts no second copy.
    sandbox.write("known", pruned + &old);
    sandbox.write("trees.csv", table.replace("4,yew\n", "4,yew\n4,yew\n"));
    assert_eq!(counts(&sandbox, &["trees.csv"]), [1, 7, 0]);
}

#[test]
fn other_data_is_another_fault() {
    for (rule, old, new) in [
        ("assert = ['n >= above(n)', 'n <= above(n) + 10']", "n\n50\n45\n", "n\n1\n45\n"),
        ("assert = 'n >= above(n)'", "n\n50\n45\n", "n\n5000\n45\n"),
        ("column.n.below = 'increasing'", "n\n50\n45\n", "n\n5000\n45\n"),
        ("grid.symmetric = true", "1,2\n3,1\n", "1,900\n3,1\n"),
        ("unique = [['a', 'b'], ['a', 'c']]", "a,b,c\n1,2,3\n1,2,4\n", "a,b,c\n1,3,2\n1,4,2\n"),
        (
            "column.n.mean.max = 1",
            "n\n3195641\n3195641\n3195642\n",
            "n\n3195644\n3195644\n3195645\n",
        ),
        ("column.n.standard-deviation.max = 1", "n\n0\n90000001\n", "n\n0\n90000002\n"),
        ("each-column.sum = 1", "n\n2\n", "n\n-2\n"),
        ("grid.rows = 9\ncolumn.n.min = 0", "n\n1\n", "n\n1\n2\n"),
        (
            "when.k = 'a'\ncolumn.n.unique = true\n[[check]]\nwhen.k = 'b'\ncolumn.n.unique = true",
            "k,n\na,1\na,1\n",
            "k,n\nb,1\nb,1\n",
        ),
        (
            "when.k = 'a'\ncolumn.n.mean.max = 1\n[[check]]\nwhen.k = 'b'\ncolumn.n.mean.max = 1",
            "k,n\na,5\nb,0\n",
            "k,n\na,0\nb,5\n",
        ),
    ] {
        let sandbox = recorded(&format!("[[check]]\n{rule}"), &[("a.csv", old)]);
        assert_eq!(counts(&sandbox, &[]), [0, 1, 0], "{rule}");
        assert_eq!(counts_with(&sandbox, new), [1, 0, 1], "{rule}");
    }
}

#[test]
fn another_rule_with_the_same_id_is_another_fault() {
    let rules = |keys: &[&str]| {
        let checks =
            keys.iter().map(|key| format!("[[check]]\nfiles = 'a.csv'\nheader = true\n{key}\n"));
        String::from_iter(checks)
    };
    for (old, new) in [
        ("assert = 'a > 1'", "assert = 'b > 2'"),
        ("column.a.min = 2", "column.a.min = 3"),
        ("column.a.min = 2", "column.a.exclusive-min = 2"),
        ("column.c.min-length = 2", "column.c.max-length = 0"),
        ("column.c.pattern = 'y'", "column.c.pattern = 'yz?'"),
        ("compare = [['a', '>', 'b']]", "compare = [['a', '==', 'b']]"),
        ("column.a.below = { step = 1 }", "column.a.below = { step = 2 }"),
        ("each-row.sum = 100", "each-row.sum = 200"),
        ("column.a.mean.max = 1", "column.a.median.max = 1"),
        ("column.a.mean.max = 1", "column.a.mean.min = 9"),
        ("grid.rows = 9", "grid.columns = 9"),
        ("column.y.required = true", "column.z.required = true"),
        (
            "column.a.references = { file = 'k.txt', column = 'p' }",
            "column.a.references = { file = 'k.txt', column = 'q' }",
        ),
    ] {
        let files = [("a.csv", "a,b,c\n1,2,0\n6,5,0\n"), ("k.txt", "p,q\n6,6\n")];
        let sandbox = recorded(&rules(&[old]), &files);
        let [_, recorded, _] = counts(&sandbox, &[]);
        sandbox.write("gridcheck.toml", rules(&[new]));
        let [violations, accepted, fixed] = counts(&sandbox, &[]);
        assert!(violations > 0 && accepted == 0 && fixed == recorded, "{new}");
        sandbox.write("gridcheck.toml", rules(&[new, old]));
        assert_eq!(counts(&sandbox, &[]), [violations, recorded, 0], "{new} before {old}");
    }
}

#[test]
fn a_statistic_is_known_by_its_value_and_a_relative_bound_by_its_text() {
    let rules = "[[check]]\ncolumn.n.mean.max = 1\ncolumn.day.max = 'today'";
    let sandbox = recorded(rules, &[("a.csv", "n,day\n2.5,2999-01-01\n")]);
    sandbox.write("a.csv", "n,day\n2.5,2999-01-01\n2.00,\n3,\n");
    assert_eq!(counts(&sandbox, &["--now", "2001-01-01"]), [0, 2, 0]);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_counts_are_those_of_two_multisets(
        old in prop::collection::vec(-3..2, 1..12),
        new in prop::collection::vec(-3..2, 1..12),
    ) {
        let text = |cells: &[i32]| cells.iter().fold("n\n".to_owned(), |text, n| format!("{text}{n}\n"));
        let copies = |cells: &[i32], n: i32| cells.iter().filter(|&&cell| cell == n).count() as u64;
        let mut expected = [0; 3];
        for n in -3..0 {
            let shared = copies(&old, n).min(copies(&new, n));
            expected[0] += copies(&new, n) - shared;
            expected[1] += shared;
            expected[2] += copies(&old, n) - shared;
        }
        let sandbox = recorded(RULES, &[("a.csv", &text(&old))]);
        prop_assert_eq!(counts_with(&sandbox, &text(&new)), expected);
    }
}
