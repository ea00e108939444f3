//! Any text as an expression. It is refused at a place in the rules, or it judges a row the same
//! way alone as it does among others.
#![no_main]

use gridcheck::{Checker, Rules};

const ROWS: [[&str; 3]; 4] =
    [["1", "2.5", "0"], ["x", "", "1e1999"], ["2024-01-31", "10:00", "true"], ["-3", "3", "007"]];

libfuzzer_sys::fuzz_target!(|expression: &str| {
    let escaped: String = expression.chars().map(|c| format!("\\U{:08X}", u32::from(c))).collect();
    let text = format!("[[check]]\nheader = true\nassert = \"{escaped}\"\n");
    let checker = match Rules::from_toml(&text) {
        Ok(rules) => Checker::new().jobs(1).rules(&rules),
        Err(mistake) => return assert!(text.get(mistake.span().unwrap()).is_some()),
    };
    let failures = |rows: &[[&str; 3]]| {
        let result = checker.check_grid([["a", "b", "c"]].iter().chain(rows)).unwrap();
        result.by_rule().find(|(rule, _)| *rule == "assert").map_or(0, |(_, count)| count)
    };
    // Some inputs get enough rows for three blocks.
    let copies = if expression.ends_with("  ") { 2000 } else { 1 };
    let together = failures(&ROWS.repeat(copies));
    if !expression.to_lowercase().contains("above") {
        assert_eq!(together, ROWS.chunks(1).map(failures).sum::<u64>() * copies as u64);
    }
});
