//! The profiles that `--audit -v` prints.

use crate::sandbox::Sandbox;

#[test]
fn a_profile_marks_its_estimates_and_its_doubts() {
    let row = |at: u64| {
        let name = if at <= 1500 { format!("name {at}") } else { "UNKNOWN".into() };
        let kg = if at == 4321 { 99_999 } else { at % 50 };
        let mixed = if at.is_multiple_of(12) { "later".into() } else { (at % 500).to_string() };
        format!("{at},{name},{kg},{mixed},{}\n", 9_406_381_333_931_001 + 2 * at)
    };
    let text = format!("id,name,kg,mixed,code\n{}", (1..=5000).map(row).collect::<String>());
    let table = Sandbox::with(&[("a.csv", &text)]).run(&["--audit", "-v"]).stdout;
    for (column, says) in [
        ("id", "5000  ~██████████"),
        ("name", "UNKNOWN (≥3500)"),
        ("kg", " █········▁ "),
        ("kg", "1 finding"),
        ("mixed", "later (416)"),
        ("mixed", "416 cells of another type"),
        ("code", "9406381333931003"),
        ("~", "is an estimate"),
    ] {
        let line = table.lines().find(|line| line.starts_with(&format!("  {column} ")));
        assert!(line.is_some_and(|line| line.contains(says)), "{column}, {says}: {table}");
    }
}
