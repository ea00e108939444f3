//! An excerpt shows one finding with its other cell, and no faulty cell as clean.

use crate::sandbox::Sandbox;

/// The excerpt's lines, with single spaces and no edge. A saved run must draw the same.
fn excerpt(rules: &str, data: &str, args: &[&str]) -> Vec<String> {
    let rules = format!("[[check]]\n{rules}");
    let sandbox = Sandbox::with(&[("gridcheck.toml", &rules), ("t.csv", data)]);
    let lines = |table: String| -> Vec<String> {
        let lines = table.lines().filter(|line| line.contains('│'));
        lines
            .map(|line| Vec::from_iter(line.replace('│', "").split_whitespace()).join(" "))
            .collect()
    };
    let live = lines(sandbox.run(&[&["--report", "jsonl=run.jsonl"], args].concat()).stdout);
    assert_eq!(lines(sandbox.run(&["report", "run.jsonl"]).stdout), live);
    live
}

#[test]
fn a_first_occurrence_is_shown_however_far_above() {
    let rows: String = (1..=30_000).map(|id| format!("{id},x\n")).collect();
    assert_eq!(
        excerpt("column.id.unique = true", &format!("id,tag\n{rows}7,y\n"), &[]),
        ["line id tag", "8 (7) ·", "⋮", "30000 29999 x", "30001 30000 x", "30002 [7] y"]
    );
}

#[test]
fn a_far_column_is_shown_with_its_name() {
    let data = "a,b,c,d,e,f,g,h,i,j,k\n9,0,0,0,0,0,0,0,0,0,1\n";
    assert_eq!(
        excerpt("compare = [['a', '<', 'k']]", data, &[]),
        ["line a … d e f g h i j k", "2 (9) … 0 0 0 0 0 0 0 [1]"]
    );
}

#[test]
fn a_mirrored_cell_is_shown() {
    let cell = |row, column| if (row, column) == (11, 0) { "5" } else { "1" };
    let row = |row| Vec::from_iter((0..12).map(|column| cell(row, column))).join(",") + "\n";
    let lines = excerpt("grid.symmetric = true", &String::from_iter((0..12).map(row)), &[]);
    assert_eq!(lines[1..3], ["1 · · · · · · · · … (1)", "⋮"]);
    assert_eq!(lines[5], "12 [5] 1 1 1 1 1 1 1 … ·");
}

#[test]
fn other_faulty_cells_get_a_lesser_mark_though_they_are_not_listed() {
    for limit in ["1", "0"] {
        assert_eq!(
            excerpt("cells.max = 5", "1,2\n7,8\n1,9\n1\n", &["--max-findings", limit]),
            ["line #1 #2", "1 1 2", "2 [7] {8}", "3 1 {9}", "{4} 1"]
        );
    }
}

#[test]
fn long_values_are_cut_to_where_they_differ() {
    for length in [26, 300] {
        let start = "é".repeat(length);
        let data = format!("1,{start}-one\n1,{start}-two\n");
        let lines = excerpt("cells.below = 'equal'", &data, &[]);
        assert_eq!(lines[1..], ["1 1 (…éééé-one)", "2 1 […éééé-two]"]);
    }
}
