//! `init --update`: what it edits, what it refuses to learn, and how it keeps a person's text.

use proptest::prelude::*;

use crate::sandbox::{Run, Sandbox, seeded};

const RULES: &str = "gridcheck.toml";
const OFFER: &str = "init --update";

fn with_rules(rules: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.write(RULES, rules);
    sandbox
}

fn update(sandbox: &Sandbox) -> Run {
    sandbox.run(&["init", "--update"])
}

/// The rules after an update that the check offers, and that settles everything for good.
#[track_caller]
fn settled(rules: &str, files: &[(&str, &str)]) -> String {
    let sandbox = with_rules(rules, files);
    let before = sandbox.run(&[]);
    assert!(before.code == 1 && before.stdout.contains(OFFER), "{before:?}");
    let run = update(&sandbox);
    let text = sandbox.read(RULES);
    assert_eq!((run.code, sandbox.run(&[]).code), (0, 0), "{run:?}\n{text}");
    assert_eq!((update(&sandbox).code, sandbox.read(RULES)), (0, text.clone()));
    text
}

/// The same for the keys of one check.
#[track_caller]
fn settled_keys(keys: &str, files: &[(&str, &str)]) -> String {
    settled(&format!("[[check]]\n{keys}\n"), files)["[[check]]\n".len()..].trim_end().into()
}

/// What an update says that the check does not offer, and that changes nothing.
#[track_caller]
fn refused(keys: &str, files: &[(&str, &str)]) -> String {
    let rules = format!("[[check]]\n{keys}\n");
    let sandbox = with_rules(&rules, files);
    let before = sandbox.run(&[]);
    assert!(before.code == 1 && !before.stdout.contains(OFFER), "{before:?}");
    let run = update(&sandbox);
    assert_eq!((run.code, sandbox.read(RULES)), (1, rules), "{run:?}");
    run.stderr
}

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", String::from_iter((0..rows).map(|at| row(at) + "\n")))
}

#[test]
fn a_bound_or_a_list_grows_in_place() {
    let cases = [
        ("column.a = { min = 0, max = 50 }", "a\n70\n", "column.a = { min = 0, max = 100 }"),
        ("column.a.min = 10  # 10 is agreed", "a\n7\n", "column.a.min = 5  # 10 is agreed"),
        ("column.a.min = '2020-01-01'", "a\n2018-05-01\n", "column.a.min = \"2018-01-01\""),
        ("cells.max-length = 3", "a,b\nx,abcd\n", "cells.max-length = 5"),
        ("column-glob.'a*'.max = 5", "a1,a2\n6,7\n", "column-glob.'a*'.max = 10"),
        ("column.a.one-of = [1, 2]", "a\n3\n", "column.a.one-of = [1, 2, 3]"),
        (
            "column.a.one-of = [\n  'x' # 1\n]",
            "a\ny\n",
            "column.a.one-of = [\n  'x', # 1\n  \"y\"\n]",
        ),
        ("column.a.type = 'integer'", "a\n2.5\n", "column.a.type = \"number\""),
        ("column.a.mean = { max = 2 }", "a\n3\n4\n", "column.a.mean = { max = 5 }"),
        (
            "column.a.missing-share.max = 0.1",
            "a,b\n,1\n1,1\n2,1\n",
            "column.a.missing-share.max = 0.5",
        ),
        ("grid.rows = 2", "1\n2\n3\n", "grid.rows = { min = 2, max = 4 }"),
        (
            "expect-files = ['a.csv', 'b.csv']",
            "1\n",
            "expect-files = ['a.csv']  # since dropped `'b.csv'`: b.csv is gone",
        ),
    ];
    for (keys, data, wanted) in cases {
        assert_eq!(settled_keys(keys, &[("a.csv", data)]), wanted);
    }
}

#[test]
fn values_past_the_listed_findings_count_too() {
    let data = table("a,b", 30_000, |at| match at {
        29_000 => "170,Last".into(),
        _ => "60,Next".into(),
    });
    let keys = settled_keys("column = { a.max = 50, b.one-of = ['First'] }", &[("a.csv", &data)]);
    assert_eq!(keys, "column = { a.max = 200, b.one-of = ['First', \"Next\", \"Last\"] }");
}

#[test]
fn faults_are_not_learned() {
    let many = table("a", 60, |at| format!("value {at}"));
    let cases = [
        ("column.a.type = 'number'", "a\n1\ntbd\n", "[type]"),
        ("column.a = { type = 'integer', unique = true }", "a\n1\n2.5\n", "[type]"),
        ("column.a.unique = true", "a\n1\n1\n", "[unique]"),
        ("column.a.required = true", "a,b\n,1\n", "missing-share"),
        ("column.a.pattern = 'x+'", "a\ny\n", "widen the `pattern`"),
        ("column.a.min = 0", "a\n-9999\n", "marker"),
        ("column.a = { min = 0, max = 50 }", "a\n70000\n", "gridcheck.toml, line 2"),
        ("column.a.exclusive-min = 0", "a\n0\n", "[range]"),
        ("column.a.min = '2020-01-01'", "a\n1970-01-01\n", "far out"),
        ("column.a.median.max = 10", "a\n7000\n", "far out"),
        ("column.a = { max = 900, median.max = 10 }", "a\n7000\n", "unit may have changed"),
        ("column.a.missing-share.max = 0.1", "a,b\n,1\n", "no value left"),
        ("column.a.one-of = ['North']", "a\nnorth\n", "misspelled"),
        ("column.a.one-of = ['North']", "a\nNortg\n", "misspelled"),
        ("column.a.one-of = ['North']", "a\nN/A\n", "marker"),
        ("column.a.one-of = [1, 2]", "a\ntwo\n", "another kind"),
        ("column.a.spelled-as = ['North']", "a\nNrth\n", "`spelled-as` by hand"),
        ("assert = ['a > 0']  # never nothing", "a\n0\n", "a person wrote it"),
        ("assert = ['a > 0']  # must hold in all 12 files", "a\n0\n", "a person wrote it"),
        ("grid.rows.min = 5\ncolumn.a = {}", "a\n", "[empty-file]"),
        ("grid.rows.min = 5", "a,b\n1,2\n3\n", "[ragged-row]"),
        ("other-columns = 'forbid'\ncolumn = { a = {}, price = {} }", "a,prise\n1,2\n", "renamed"),
        (
            "other-columns = 'forbid'\ncolumn = { a = {}, b = {} }",
            "a;b\n1;2,3\n4,5\n",
            "still fails",
        ),
        ("column = { a = {}, id.unique = true }", "a\n1\n", "[missing-column]"),
        ("column = { a.type = 'number', b.max = 5 }", "a,b\nx,9\n", "its row has a fault"),
    ];
    for (keys, data, words) in cases {
        let said = refused(keys, &[("a.csv", data)]);
        assert!(said.contains(words), "{keys}: {said}");
    }
    let sandbox = with_rules("[[check]]\ncolumn.a.one-of = ['x']\n", &[("a.csv", &many)]);
    assert!(update(&sandbox).stderr.contains("too many new values"));
    let series = [("1.csv", "id\n1\n"), ("2.csv", "id\n1\n")];
    refused("change = { from = 'series', changed.min = 1, added.min = 1 }", &series);
}

#[test]
fn the_good_rows_of_a_faulty_file_still_teach() {
    let rules = "[[check]]\ncolumn.id.unique = true\ncolumn.kg = { max = 50, mean.max = 900 }\n";
    // Next to the new bound, 3000 would no longer look far off.
    let sandbox = with_rules(rules, &[("a.csv", "id,kg\na,170\na,800\nb,3000\n")]);
    let run = update(&sandbox);
    assert_eq!((run.code, sandbox.read(RULES)), (1, rules.replace("50", "200")));
    assert!(run.stderr.starts_with("gridcheck.toml:3: column.kg.max: 50 -> 200 (a.csv has 170)\n"));
}

#[test]
fn a_row_whose_fault_shows_at_the_end_teaches_nothing() {
    let keys = "order-by = ['n']\ngroup-by = ['g']\nhaving = ['max(n) < 5']\ncolumn.id.unique = true\ncolumn.n.max = 5";
    let sandbox =
        with_rules(&format!("[[check]]\n{keys}\n"), &[("a.csv", "g,id,n\na,1,1\nb,1,7\n")]);
    assert_eq!(update(&sandbox).code, 1);
    assert!(sandbox.read(RULES).contains("column.n.max = 5"));
}

#[test]
fn a_new_column_takes_its_place_in_each_style() {
    let head = "other-columns = 'forbid'\ncolumn-order = 'listed'\n";
    let new = "type = \"integer\", required = true";
    let block = "[check.column.b]\ntype = \"integer\"\nrequired = true";
    let cases = [
        (
            "column.a = {}\n# last\ncolumn.c.min = 0",
            format!("column.a = {{}}\ncolumn.b = {{ {new} }}\n# last\ncolumn.c.min = 0"),
        ),
        (
            "column = { a = {}, c.min = 0 }",
            format!("column = {{ a = {{}}, b = {{ {new} }}, c.min = 0 }}"),
        ),
        (
            "[check.column]\n  a = {}\n  c = {}",
            format!("[check.column]\n  a = {{}}\n  b = {{ {new} }}\n  c = {{}}"),
        ),
        (
            "[check.column.a]\n[check.column.c]",
            format!("[check.column.a]\n{block}\n\n[check.column.c]"),
        ),
    ];
    for (columns, wanted) in cases {
        let keys = settled_keys(&format!("{head}{columns}"), &[("a.csv", "a,b,c\n1,2,3\n4,7,6\n")]);
        assert_eq!(keys, format!("{head}{wanted}"));
    }
}

#[test]
fn older_files_keep_passing_when_columns_change() {
    let keys = "other-columns = 'forbid'\ncolumn-order = 'listed'\n[check.column]\na = {}  # one\nb = {}  # two";
    let old = ("1.csv", "a,b\n1,2\n");
    let text = settled_keys(keys, &[old, ("2.csv", "a,c\n1,x\n")]);
    assert!(
        text.contains("b = { optional = true }  # two\nc = {")
            && text.ends_with("optional = true }")
    );
    let swapped = ("2.csv", "b,a\n1,2\n");
    assert_eq!(settled_keys(keys, &[old, swapped]), keys.replace("'listed'", "\"any\""));
    assert!(settled_keys(keys, &[swapped]).ends_with("b = {}  # two\na = {}  # one"));
}

#[test]
fn a_new_table_gets_a_check_that_takes_no_other_file() {
    let rules = "[[check]]\nfiles = 'a.csv'\ncolumn.n.min = 0";
    let text = settled(
        rules,
        &[("a.csv", "n\n1\n2\n"), ("b [1].csv", "n\n3\n4\n"), ("c.csv", "x,y\n1,2\n")],
    );
    assert!(
        text.starts_with(rules) && !text.contains("\"a.csv\"") && text.contains("\"c.csv\""),
        "{text}"
    );
}

#[test]
fn a_relation_is_loosened_or_dropped_with_the_reason() {
    let old = table("id,a,b", 40, |at| format!("{at},10,20"));
    let few = table("id,a,b", 39, |at| format!("{at},{},20", if at < 3 { 25 } else { 10 }));
    let all = table("id,a,b", 40, |at| format!("{at},13,20"));
    let why = "2.csv breaks it in 40 of 40 rows";
    let cases = [
        ("change.removed = { max = '1%' }  # none in 12 versions", &few, "change.removed = { max = \"5%\" }  # none in 12 versions; since loosened".into()),
        ("column.a = { previous = 'equal' }", &few, "column.a = { previous = 'equal', allow = 5 }".into()),
        ("allow = '0.5%'\ncells.previous = 'equal'  # in 9 versions", &few, "allow = \"10%\"\ncells.previous = 'equal'  # in 9 versions; since loosened".into()),
        ("column.a = { type = 'number', previous = 'equal' }", &few, "column.a = { type = 'number' }  # since dropped `previous = 'equal'`: 2.csv breaks it in 3 of 39 rows".into()),
        ("column.a.previous = 'equal'  # in 9 versions", &all, format!("# column.a.previous = 'equal'  # in 9 versions; since dropped: {why}")),
        ("column.a.previous.max-change = '10%'", &all, "column.a.previous.max-change = \"50%\"".into()),
        ("column.a.median.max-change = 1", &all, "column.a.median.max-change = 5".into()),
        ("assert = [\n  'a < 11',  # in 40 rows\n  'a < b',\n]", &all, format!("assert = [\n  # 'a < 11',  # in 40 rows; since dropped: {why}\n  'a < b',\n]")),
        ("having = ['max(a) < 11']  # in 2 files", &all, "# having = ['max(a) < 11']  # in 2 files; since dropped: 2.csv breaks it in 1 of 40 rows".into()),
        ("column.a.determined-by = ['b']", &few, "# column.a.determined-by = ['b']  # since dropped: 2.csv breaks it in 36 of 39 rows".into()),
        ("column.b.below = 'increasing'", &all, "column.b.below = \"non-decreasing\"".into()),
    ];
    let head = "change.key = ['id']\nchange.from = 'series'\n";
    for (keys, new, wanted) in cases {
        let text = settled_keys(&format!("{head}{keys}"), &[("1.csv", &old), ("2.csv", new)]);
        assert_eq!(text, format!("{head}{wanted}"));
    }
    let fallen = [("1.csv", "id,a\n1,100\n"), ("2.csv", "id,a\n1,97\n")];
    for rule in ["'non-decreasing'", "{ max-decrease = '1%' }"] {
        let text = settled_keys(&format!("{head}column.a.previous = {rule}"), &fallen);
        assert_eq!(text, format!("{head}column.a.previous = {{ max-decrease = \"5%\" }}"));
    }
    let gap = [("a.csv", "n\n1\n2\n4\n")];
    assert_eq!(
        settled_keys("column.n.below = { step = 1 }", &gap),
        "column.n.below = \"increasing\""
    );
}

#[test]
fn one_revised_row_is_one_exception_however_wide_it_is() {
    let version = |first| {
        table("id,a,b,c,d", 20, |at| format!("{at}{}", if at == 0 { first } else { ",1,1,1,1" }))
    };
    let files = [("1.csv", &*version(",1,1,1,1")), ("2.csv", &*version(",2,2,2,2"))];
    for rule in
        ["cells = { previous = 'equal'", "column-glob.'?' = { previous = 'equal', allow = 0"]
    {
        let keys = format!("change = {{ key = ['id'], from = 'series' }}\n{rule} }}");
        assert!(settled_keys(&keys, &files).ends_with("previous = 'equal', allow = 2 }"));
    }
}

#[test]
fn only_the_governing_file_is_written() {
    let (base, inner) = ("[[check]]\n\ncolumn.a.max = 5\n", "[[check]]\ncolumn.b.max = 1\n");
    let rules = "extends = ['base.toml']\n[[check]]\ncolumn.b.max = 5\n";
    let files = [
        ("base.toml", base),
        ("a.csv", "a,b\n7,7\n"),
        ("in/gridcheck.toml", inner),
        ("in/c.csv", "b\n15\n"),
    ];
    let sandbox = with_rules(rules, &files);
    assert!(sandbox.run(&["in"]).stdout.contains("`gridcheck init --update in`"));
    assert!(!sandbox.run(&["--config", RULES]).stdout.contains(OFFER));
    let run = update(&sandbox);
    assert!(run.code == 1 && run.stderr.contains("base.toml, line 3"), "{run:?}");
    let texts = [RULES, "base.toml", "in/gridcheck.toml"].map(|name| sandbox.read(name));
    assert_eq!(texts, [&rules.replace('5', "10"), base, inner]);
    assert_eq!(sandbox.run(&["init", "--update", "in"]).code, 0);
}

#[test]
fn a_path_limits_what_is_learned_and_stdout_writes_nothing() {
    let rules = "[[check]]\ncolumn.a.max = 5\n";
    let sandbox = with_rules(rules, &[("x/a.csv", "a\n7\n"), ("b.csv", "a\n70\n")]);
    let run = sandbox.run(&["init", "--update", "--stdout", "x/a.csv"]);
    assert_eq!(
        (run.code, run.stdout, sandbox.read(RULES)),
        (0, rules.replace('5', "10"), rules.into())
    );
}

#[test]
fn the_previous_version_is_chosen_as_for_a_check() {
    let sandbox = Sandbox::with(&[("old/a.csv", "1\n2\n3\n"), ("new/a.csv", "1\n2\n")]);
    sandbox.write("new/gridcheck.toml", "[[check]]\nchange.removed.max = 0\n");
    let hint = "`gridcheck init --update new --previous old`";
    assert!(sandbox.run(&["new", "--previous", "old"]).stdout.contains(hint));
    assert_eq!(sandbox.run(&["init", "--update", "new", "--previous", "old"]).code, 0);
    assert_eq!(sandbox.read("new/gridcheck.toml"), "[[check]]\nchange.removed.max = 2\n");
    assert_eq!(sandbox.run(&["init", "--stdout", "--previous", "old"]).code, 2);
}

#[test]
fn without_rules_it_points_to_init() {
    let run = update(&Sandbox::with(&[("a.csv", "1\n")]));
    assert!(run.code == 2 && run.stderr.contains("`gridcheck init`"), "{run:?}");
}

#[test]
fn what_a_baseline_accepts_is_not_learned() {
    let rules = "baseline = 'known'\n[[check]]\ncolumn.a.max = 5\ncolumn.b.max = 5\n";
    let sandbox = with_rules(rules, &[("1.csv", "a,b\n60,1\n")]);
    assert_eq!(sandbox.run(&["--write-baseline", "known"]).code, 0);
    let baseline = sandbox.read("known");
    sandbox.write("2.csv", "a,b\n1,7\n");
    assert_eq!(
        (update(&sandbox).code, sandbox.read(RULES)),
        (0, rules.replace("b.max = 5", "b.max = 10"))
    );
    sandbox.write("3.csv", "a,b\n7,1\n");
    let run = update(&sandbox);
    assert!(run.code == 1 && run.stderr.contains("--write-baseline"), "{run:?}");
    assert_eq!((sandbox.read(RULES), sandbox.read("known")), (rules.replace('5', "10"), baseline));
}

#[test]
fn rules_that_were_edited_meanwhile_are_not_replaced() {
    let sandbox = with_rules("[[check]]\ncolumn.a.max = 5\n", &[("a.csv", "a\n7\n")]);
    let updated = gridcheck::Checker::new().update(sandbox.path("")).unwrap();
    sandbox.write(RULES, "# mine");
    assert!(updated.save().is_err());
    assert_eq!(sandbox.read(RULES), "# mine");
}

const COLUMN_RULES: [(&str, &str); 9] = [
    ("min", "3"),
    ("max", "6"),
    ("one-of", "[3, 4]"),
    ("max-length", "1"),
    ("median.max", "4"),
    ("distinct", "{ min = 3 }"),
    ("below", "['increasing', { max-change = 2 }]"),
    ("previous", "'equal'"),
    ("mean.max-change", "'1%'"),
];

/// One check with these rules for each column, in one of five styles, with a comment on each line.
fn spell(style: usize, columns: &[Vec<(&str, &str)>]) -> String {
    let mut lines = Vec::from(
        [
            "[[check]]",
            "other-columns = 'forbid'",
            "column-order = 'listed'",
            "change = { key = ['id'], from = 'series', removed.max = 0 }",
            "assert = ['id < 2',",
            "  'id < 3']",
        ]
        .map(String::from),
    );
    lines.extend(
        [
            "column.id = {}",
            "[check.column]\nid = {}",
            "[check.column.id]",
            "column = { id = {},",
            "column.id = {}",
        ][style]
            .lines()
            .map(String::from),
    );
    for (name, rules) in ["'a#'", "b"].iter().zip(columns) {
        let entries = rules.iter().map(|(key, value)| format!("{key} = {value}"));
        let inline = format!("{name} = {{ {} }}", Vec::from_iter(entries.clone()).join(", "));
        match style {
            0 => lines.extend(entries.map(|entry| format!("column.{name}.{entry}"))),
            1 => lines.push(inline),
            2 => lines.extend([format!("[check.column.{name}]")].into_iter().chain(entries)),
            3 => lines.push(inline + ","),
            _ => lines.push(format!("column.{inline}")),
        }
    }
    lines.extend((style == 3).then(|| "}".into()));
    lines.iter().enumerate().map(|(at, line)| format!("{line}  # in {at} rows\n")).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn an_update_settles_good_data_for_good_and_keeps_every_comment(
        style in 0..5usize,
        columns in prop::collection::vec(prop::sample::subsequence(&COLUMN_RULES, 1..6), 2),
        header in prop::sample::select(&["a#,b,id", "id,a#,b", "id,new,b", "id,a#,new"]),
        cells in prop::collection::vec((1..13u8, 1..13u8), 2..6),
        (line_break, start) in (prop::sample::select(&["\n", "\r\n"]), prop::sample::select(&["", "\u{feff}"])),
    ) {
        let rules = spell(style, &columns);
        let new = table(header, cells.len(), |at| match cells[at] {
            (a, b) if header.starts_with("id") => format!("{at},{a},{b}"),
            (a, b) => format!("{a},{b},{at}"),
        });
        let files = [("1.csv", "id,a#,b\n0,3,4\n1,4,4\n2,4,3\n"), ("2.csv", &new)];
        let text = settled(&format!("{start}{}", rules.replace('\n', line_break)), &files);
        for comment in rules.lines().map(|line| &line[line.rfind("  # ").unwrap()..]) {
            prop_assert!(text.contains(comment), "{comment} is lost in\n{text}");
        }
        prop_assert!(text.starts_with(start) && text.ends_with('\n'));
        prop_assert_eq!(text.matches('\n').count(), text.matches(line_break).count());
    }
}
