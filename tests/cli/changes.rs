//! The rules that compare a table with its previous version.

use std::collections::BTreeMap;

use gridcheck::{Checker, FileResult, Status};
use proptest::prelude::*;

use crate::sandbox::{Sandbox, findings, seeded};

fn delivery(check: &str, old: &str, new: &str) -> Sandbox {
    let rules = format!("[[check]]\n{check}");
    Sandbox::with(&[("new/gridcheck.toml", &rules), ("new/a.csv", new), ("old/a.csv", old)])
}

fn compare(check: &str, old: &str, new: &str) -> FileResult {
    let (sandbox, mut results) = (delivery(check, old, new), Vec::new());
    let checker = Checker::new().previous(sandbox.path("old"));
    let each = |result| {
        results.push(result);
        Ok(())
    };
    checker.check_paths([sandbox.path("new")], each).unwrap();
    results.remove(0)
}

fn rules_broken(check: &str, old: &str, new: &str) -> Vec<String> {
    let result = compare(check, old, new);
    assert_eq!(result.error(), None);
    result.findings().iter().map(|finding| finding.rule().into()).collect()
}

#[track_caller]
fn assert_says(check: &str, (old, new): (&str, &str), words: &[&str]) {
    let result = compare(check, old, new);
    let [finding] = result.findings() else { panic!("{:?}", result.findings()) };
    for words in words {
        assert!(finding.message().contains(words), "{}", finding.message());
    }
}

const COUNTRIES: &str =
    "code,name,currency\nDE,Germany,EUR\nFR,France,EUR\nNA,Namibia,NAD\nTR,Turkey,TRY\n";
const NONE: [&str; 0] = [];

#[test]
fn a_finding_shows_the_first_keys_and_their_old_values() {
    let new = "code,name,currency\nTR,Türkiye,\nDE,Germany,EUR\nSS,South Sudan,SSP\n";
    let says = |bound: &str, words: &[&str]| {
        assert_says(&format!("change = {{ key = ['code'], {bound} }}"), (COUNTRIES, new), words)
    };
    says(
        "removed.max = 1",
        &["2 rows were removed", "at most 1 may be: FR (France, EUR), NA (Namibia, NAD)"],
    );
    says("removed.max = '49%'", &["2 rows (50% of 4) were removed"]);
    says("added.max = 0", &["1 row was added", "none may be: SS (South Sudan, SSP)"]);
    says("edited.max = 0", &["TR (name: Turkey → Türkiye, currency: TRY → empty)"]);
    says("emptied.max = 0", &["1 cell was emptied", ": TR (currency: TRY → empty)"]);
    says("changed.max = 3", &["4 rows were changed", "added SS", "removed FR", "and 1 more"]);
    says("added.min = 2", &["1 row was added", "at least 2"]);
}

#[test]
fn a_new_spelling_order_or_column_is_no_change() {
    let old = "id,name,kg\n1,Ash,1.5\n2,Elm,2\n";
    let respelled = [
        "\"kg\";\"ID\";\"name\"\r\n2,0;2;\"Elm\"\r\n1,50;1;\"Ash\"\r\n",
        "id,x,name,kg\n1.0,a, Ash ,1.50\n2,b,Elm,2e0\n",
    ];
    for key in ["", "key = ['id'],"] {
        for new in respelled {
            assert_eq!(
                rules_broken(&format!("change = {{ {key} changed.max = 0 }}"), old, new),
                NONE
            );
            assert_eq!(
                rules_broken(&format!("change = {{ {key} changed.min = 1 }}"), old, new),
                ["change"]
            );
        }
    }
}

#[test]
fn the_old_version_need_not_have_the_delimiter_that_the_rules_now_state() {
    let check = "delimiter = ';'\nchange = { key = ['id'], changed.max = 0 }";
    assert_eq!(rules_broken(check, "id,kg\n1,5\n2,6\n", "id;kg\n1;5\n2;6\n"), NONE);
    assert_eq!(rules_broken(check, "id,kg\n1,5\n2,6\n", "id;kg\n1;5\n"), ["change"]);
}

#[test]
fn a_header_with_no_rows_below_it_is_no_row_that_was_lost() {
    assert_eq!(rules_broken("change.removed.max = 0", "k,n\n", "k,n\na,1\nb,2\n"), NONE);
    assert_eq!(rules_broken("change.removed.max = 0", "x,y\n", "k,n\na,1\nb,2\n"), ["change"]);
}

#[test]
fn nothing_is_lost_unseen() {
    let old = "id,zip,note\n1,01234,a\n2,99999,b\n";
    let losses = [
        ("a dropped column", "emptied", "id,zip\n1,01234\n2,99999\n"),
        ("a renamed column", "edited", "id,zip,remark\n1,01234,a\n2,99999,b\n"),
        ("a lost zero", "edited", "id,zip,note\n1,1234,a\n2,99999,b\n"),
        ("swapped names", "edited", "id,note,zip\n1,01234,a\n2,99999,b\n"),
        ("a blanked row", "removed", "id,zip,note\n,,\n2,99999,b\n"),
        ("a marker", "emptied", "id,zip,note\n1,01234,NA\n2,99999,b\n"),
        ("all rows", "removed", "id,zip,note\n"),
        ("all bytes", "removed", ""),
    ];
    for (what, kind, new) in losses {
        let check = format!(
            "missing = ['', 'NA']\ncolumn.zip.type = 'text'\ngrid.rows.min = 0\nchange = {{ key = ['id'], {kind}.max = 0 }}"
        );
        assert!(rules_broken(&check, old, new).contains(&"change".into()), "{what}");
    }
    let labels = "row-labels = true\nchange.changed.max = 0";
    assert_eq!(rules_broken(labels, ",a,b\nx,1,2\n", ",a,b\ny,1,2\n"), ["change"]);
}

#[test]
fn rows_that_cannot_be_paired_do_not_pass() {
    let check = "change.key = ['id']\ncolumn.n.previous = 'equal'";
    assert_says(check, ("code,n\na,1\n", "id,n\na,2\n"), &["has no column \"id\""]);
    assert_eq!(
        rules_broken(&format!("allow = 1\n{check}"), "code,n\na,1\n", "id,n\na,2\n").len(),
        1
    );
    let optional = format!("{check}\ncolumn.id.optional = true");
    assert_says(&optional, ("id,n\na,1\n", "k,n\na,2\n"), &["a column of the key is absent"]);
    assert_eq!(compare(check, "\0\0\0", "id,n\na,2\n").status(), Status::Error);
    assert_says(check, ("id,n\na,1\nb,1,1\nc,1\n", "id,n\na,1\n"), &["leaves out 1 malformed row"]);
}

#[test]
fn a_rule_that_needs_a_key_is_refused_without_one() {
    let checks = [
        "change.edited.max = 0",
        "change.emptied.max = 0",
        "column.n.previous = 'equal'",
        "assert = 'n > previous(n)'",
    ];
    for check in checks {
        let run = delivery(check, "n\n1\n", "n\n2\n").run(&["new", "--previous", "old"]);
        assert!(run.code == 2 && run.stderr.contains("needs a key"), "{check}: {}", run.stderr);
    }
}

#[test]
fn a_key_repeats_even_with_a_gap_and_is_reported_once() {
    let (old, new) = ("a,b,n\nx,,1\ny,z,1\n", "a,b,n\nx,,1\ny,z,1\nx,,2\n");
    let check = "unique = [['a', 'b']]\nchange = { key = ['a', 'b'], removed.max = 0 }";
    assert_eq!(rules_broken(check, old, new), ["unique"]);
    // Each of two old rows with one key finds its own successor.
    let check = "change.key = ['a', 'b']\ncolumn.n.previous = 'equal'";
    assert_eq!(rules_broken(check, new, new), ["unique"]);
}

#[test]
fn each_cell_is_held_to_its_own_old_value() {
    let check = "change.key = ['region']
        column.area.previous = 'equal'
        column-glob.'total*' = { type = 'integer', previous = 'non-decreasing' }
        column.price.previous.max-change = '20%'
        column.day.previous.step = '1d'";
    let old = "region,area,total,price,day\nNorth,12,100,50,2024-01-31\nSouth,30,200,-50,2024-01-31\nWest,4,,0,\n";
    let new = "total2,day,region,area,total,price\n0,2020-01-01,East,7,1,900\n0,2024-02-01,South,31,200,-60\n0,2024-02-02,North,12,99,60.01\n0,2024-02-01,West,,0,0\n";
    let expected = [
        "previous-equal 3:4",
        "previous-step 4:2",
        "previous-non-decreasing 4:5",
        "previous-max-change 4:6",
        "previous-equal 5:4",
    ];
    assert_eq!(findings(&compare(check, old, new)), expected);
}

#[test]
fn an_old_cell_of_any_length_is_compared_whole() {
    let table = |end: &str| {
        let rows =
            [0, 253, 254, 255, 5000].map(|len| format!("k{len},{}{end},1\n", "x".repeat(len)));
        format!("id,text,n\n{}", rows.concat())
    };
    let check = "change.key = ['id']\ncells.previous = 'equal'";
    assert_eq!(rules_broken(check, &table("a"), &table("a")), NONE);
    assert_eq!(rules_broken(check, &table("a"), &table("b")), ["previous-equal"; 5]);
}

#[test]
fn a_percentage_also_limits_the_change_down_a_column() {
    let result = compare("column.n.below.max-change = '10%'", "", "n\n100\n110\n122\n");
    assert_eq!(findings(&result), ["below-max-change 4:1"]);
}

#[test]
fn expressions_see_old_cells() {
    let (old, new) = (
        "id,state,n\na,shut,1\nb,open,1\nc,open,x\n",
        "id,state,n\nb,shut,2\na,open,2\nc,open,5\nd,shut,9\n",
    );
    let lines = |rule: &str| {
        let result =
            compare(&format!("column.n.type = 'integer'\nchange.key = ['id']\n{rule}"), old, new);
        Vec::from_iter(result.findings().iter().map(|finding| finding.place().line()))
    };
    assert_eq!(lines("assert = 'n = previous(n) + 1'"), []);
    assert_eq!(lines("assert = 'n = previous(n) or n = above(n)'"), []);
    assert_eq!(lines("assert = 'previous(state) is not null'"), [Some(5)]);
    assert_eq!(lines("when = \"state = 'shut'\"\ncolumn.n.previous = 'equal'"), [Some(2)]);
    assert_eq!(
        lines("when = \"previous(state) = 'shut'\"\ncolumn.n.previous = 'equal'"),
        [Some(3)]
    );
    let frozen = "when = \"previous(state) = 'shut'\"\nchange = { key = ['id'], changed.max = 0 }";
    assert_says(frozen, (old, new), &["1 row was changed", "edited a (state: shut → open"]);
}

#[test]
fn statistics_and_the_row_count_move_within_their_limits() {
    let (old, new) = ("k,kg\nA,4\nB,5\nC,6\n", "kg,k\n8,D\n10,E\n12,F\n,G\n");
    let limits = [
        ("column.kg.median", "'100%'", "'99%'"),
        ("column-glob.'kg*'.mean", "5", "4.9"),
        ("column.kg.standard-deviation", "1", "0.99"),
        ("column.kg.standard-deviation", "'100%'", "'99%'"),
        ("cells.missing-share", "'25%'", "'24%'"),
        ("column.k.distinct", "1", "'33%'"),
        ("grid.rows", "'34%'", "0"),
    ];
    for (key, wide, narrow) in limits {
        let count = |limit| rules_broken(&format!("{key}.max-change = {limit}"), old, new).len();
        assert_eq!((count(wide), count(narrow)), (0, 1), "{key}");
    }
    assert_says("column.kg.median.max-change = 1", (old, new), &["is 10, and was 5 in"]);
}

#[test]
fn a_baseline_accepts_one_loss_and_not_another_of_its_size() {
    let check = "change = { key = ['code'], removed.max = 0 }";
    let sandbox = delivery(check, COUNTRIES, &COUNTRIES.replace("FR,France,EUR\n", ""));
    let code = |flag| sandbox.run(&["new", "--previous", "old", flag, "known"]).code;
    assert_eq!((code("--write-baseline"), code("--baseline")), (0, 0));
    sandbox.write("new/a.csv", COUNTRIES.replace("TR,Turkey,TRY\n", ""));
    assert_eq!(code("--baseline"), 1);
}

#[test]
fn a_row_that_breaks_with_its_past_is_a_bad_row_and_may_be_allowed() {
    let new = COUNTRIES.replace("Turkey", "Türkiye");
    let check = "change.key = ['code']\ncolumn.name.previous = 'equal'";
    let sandbox = delivery(check, COUNTRIES, &new);
    assert_eq!(sandbox.run(&["new", "--previous", "old", "--good-rows", "good"]).code, 1);
    assert_eq!(sandbox.read("good/new/a.csv"), COUNTRIES.replace("TR,Turkey,TRY\n", ""));
    assert_eq!(
        compare(&format!("{check}\ncolumn.name.allow = 1"), COUNTRIES, &new).status(),
        Status::Pass
    );
}

type Row = (u8, [Option<u8>; 2]);

fn rows() -> impl Strategy<Value = Vec<Row>> {
    prop::collection::vec(
        (0..12u8, prop::array::uniform2(prop::option::weighted(0.8, 0..3u8))),
        1..12,
    )
}

/// The padding spreads the rows over several blocks.
fn text(rows: &[Row], is_respelled: bool, padding: usize) -> String {
    let mut text = if is_respelled { "b,pad,id,a\n" } else { "id,a,b,pad\n" }.to_owned();
    for (id, cells) in rows {
        let tail = if is_respelled { ".0" } else { "" };
        let [a, b] = cells.map(|cell| cell.map_or(String::new(), |n| format!("{n}{tail}")));
        let pad = "x".repeat(padding + 1);
        text += &if is_respelled {
            format!("{b},{pad},k{id},{a}\n")
        } else {
            format!("k{id},{a},{b},{pad}\n")
        };
    }
    text
}

/// Whether a table has exactly these counts, and is seen not to have one more of any.
fn has_counts(key: &str, counts: &[(&str, usize)], old: &str, new: &str) -> bool {
    let broken = |more: usize| {
        let bounds = counts.iter().map(|(kind, count)| {
            format!("change.{kind} = {{ min = {0}, max = {0} }}\n", count + more)
        });
        rules_broken(&format!("header = true\n{key}\n{}", String::from_iter(bounds)), old, new)
            .len()
    };
    (broken(0), broken(1)) == (0, counts.len())
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_counts_are_those_of_a_plain_model(old in rows(), new in rows(), padding in prop::sample::select(&[0, 20_000][..])) {
        let mut left = old.clone();
        for row in &new {
            if let Some(at) = left.iter().position(|old| old == row) {
                left.remove(at);
            }
        }
        let added = new.len() - (old.len() - left.len());
        let counts = [("added", added), ("removed", left.len()), ("changed", added + left.len())];
        prop_assert!(has_counts("", &counts, &text(&old, false, padding), &text(&new, true, padding)));

        let (old, new) = (BTreeMap::from_iter(old), BTreeMap::from_iter(new));
        let pairs = Vec::from_iter(old.iter().filter_map(|(id, old)| Some((old, new.get(id)?))));
        let cells = pairs.iter().flat_map(|(old, new)| old.iter().zip(*new));
        let counts = [
            ("added", new.len() - pairs.len()),
            ("removed", old.len() - pairs.len()),
            ("edited", pairs.iter().filter(|(old, new)| old != new).count()),
            ("emptied", cells.filter(|(old, new)| old.is_some() && new.is_none()).count()),
        ];
        let old = text(&Vec::from_iter(old), false, padding);
        let new = text(&Vec::from_iter(new.into_iter().rev()), true, padding);
        // Without `edited` and `emptied`, rows are paired by their keys alone.
        for counts in [&counts[..], &counts[..2]] {
            prop_assert!(has_counts("change.key = ['id']", counts, &old, &new));
        }
    }
}
