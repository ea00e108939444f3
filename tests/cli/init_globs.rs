//! The rules that `gridcheck init` writes apply to the next delivery.

use crate::sandbox::Sandbox;

const GOOD: &str = "item,price\noak,3\nelm,5\nash,4\n";
const BAD: &str = "item,price\noak,3\nelm,dear\nash,4\n";
const OTHER: &str = "town,pupils,area\nYew,12,1.5\nFir,8,2.5\n";

#[test]
fn a_bad_next_delivery_fails() {
    for (today, tomorrow) in [
        ("2025-01.csv", "2025-02.csv"),
        ("prices.csv", "prices_v2.csv"),
        ("January.csv", "February.csv"),
        ("2025/12/prices.csv", "2026/01/prices.csv"),
        ("dt=2025-01-01/part-0.csv", "dt=2025-01-02/part-0.csv"),
    ] {
        let sandbox = Sandbox::with(&[(today, GOOD), ("towns.csv", OTHER)]);
        assert_eq!((sandbox.run(&["init"]).code, sandbox.run(&[]).code), (0, 0), "{today}");
        sandbox.write(tomorrow, BAD);
        assert_eq!(sandbox.jsonl(&[tomorrow]).summary()["by_rule"]["type"], 1, "{tomorrow}");
    }
}

#[test]
fn rules_from_one_file_apply_to_its_series_and_not_to_its_other_neighbours() {
    let sandbox =
        Sandbox::with(&[("2025-01.csv", GOOD), ("2025-02.csv", BAD), ("towns.csv", OTHER)]);
    assert_eq!(sandbox.run(&["init", "2025-01.csv"]).code, 0);
    let results = sandbox.jsonl(&[]).results();
    assert_eq!(results[1]["by_rule"]["type"], 1);
    assert_eq!(results[2]["unmatched"], true);
}
