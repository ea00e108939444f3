//! The rules that `init` writes, as a gate on the next delivery.

use crate::init::table;
use crate::sandbox::Sandbox;

const HEADER: &str = "order,day,region,kg,boxes,express,note";

/// A fraction that looks random.
fn chance(seed: usize) -> f64 {
    ((seed as f64 + 1.0) * 12.9898).sin().abs() * 43758.5453 % 1.0
}

fn delivery(month: usize) -> String {
    table(HEADER, 200 + 10 * (month % 2), |row| {
        let serial = month * 300 + row;
        let pick = |salt: usize, count: usize| (chance(serial * 7 + salt) * count as f64) as usize;
        format!(
            "A-{serial:06},2025-{month:02}-{:02},{},{:.2},{},{},ring door {} twice",
            1 + row / 8,
            ["North", "South", "West"][pick(1, 3)],
            20.0 + 30.0 * chance(serial * 7),
            1 + pick(2, 6) * pick(3, 6),
            pick(4, 2),
            ["one", "two", "6", "b 4"][pick(5, 4)].repeat(1 + pick(6, 9)),
        )
    })
}

/// Rewrites one column in every `nth` row.
fn with_column(text: &str, column: usize, nth: usize, change: impl Fn(&str) -> String) -> String {
    let lines: Vec<&str> = text.lines().collect();
    table(lines[0], lines.len() - 1, |row| {
        let mut cells: Vec<String> = lines[row + 1].split(',').map(String::from).collect();
        if row % nth == 0 {
            cells[column] = change(&cells[column]);
        }
        cells.join(",")
    })
}

fn rules_of(files: &[(&str, &str)]) -> (Sandbox, String) {
    let sandbox = Sandbox::with(files);
    assert_eq!(sandbox.run(&["init"]).code, 0);
    let rules = sandbox.read("gridcheck.toml");
    assert_eq!(sandbox.run(&[]).code, 0, "{rules}");
    (sandbox, rules)
}

fn line<'a>(rules: &'a str, column: &str) -> &'a str {
    rules.lines().find(|line| line.starts_with(&format!("{column} = "))).expect(rules)
}

#[test]
fn the_next_good_delivery_passes_and_bad_ones_fail() {
    for history in [1, 3] {
        let files: Vec<_> =
            (1..=history).map(|month| (format!("2025-0{month}.csv"), delivery(month))).collect();
        let (sandbox, rules) =
            rules_of(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
        let good = delivery(11);
        let scaled = |factor: f64| {
            with_column(&good, 3, 1, |kg| (kg.parse::<f64>().unwrap() * factor).to_string())
        };
        let set = |column: usize, nth: usize, value: &str| {
            with_column(&good, column, nth, |_| value.into())
        };
        let deliveries = [
            ("", good.clone()),
            ("statistic", scaled(2.2046)),
            ("statistic", scaled(0.01)),
            ("range", set(3, 500, "-9999")),
            ("range", set(4, 500, "2500")),
            ("range", set(5, 50, "9")),
            ("range", set(1, 500, "1970-01-01")),
            ("statistic", set(3, 1, "33.33")),
            ("statistic", with_column(&good, 3, 1, |kg| kg[..2].into())),
            ("statistic", set(2, 1, "West")),
            ("statistic", with_column(&good, 6, 1, str::to_uppercase)),
            ("statistic", with_column(&good, 6, 1, |note| note[..8].into())),
            ("one-of", set(2, 500, "north")),
            ("required", set(4, 500, "")),
            ("pattern", with_column(&good, 0, 1, |order| order.replace("-00", "-"))),
            ("shape", good.lines().take(30).map(|line| format!("{line}\n")).collect()),
            ("column-order", good.replacen("boxes,express", "express,boxes", 1)),
            ("extra-column", good.replace('\n', ",x\n")),
            ("unique-across-files", delivery(1)),
        ];
        for (rule, text) in deliveries {
            sandbox.write("2025-11.csv", &text);
            let run = sandbox.jsonl(&["2025-11.csv"]);
            let is_right = if rule.is_empty() {
                run.code == 0
            } else {
                !run.summary()["by_rule"][rule].is_null()
            };
            assert!(is_right, "{rule}: {run:?}\n{rules}");
        }
    }
}

#[test]
fn what_grows_has_no_upper_bound() {
    let file = |from: usize| {
        table("customer_id,year,total,seen", 60, |row| {
            format!(
                "{},{},{},2024-01-{:02}",
                500 + row * 7 % 23,
                2020 + row % 3,
                (from + row) * (from + row),
                1 + row * 5 % 28
            )
        })
    };
    let (_, rules) = rules_of(&[("1.csv", &file(10)), ("2.csv", &file(70))]);
    for column in ["customer_id", "year", "total", "seen"] {
        let line = line(&rules, column);
        assert!(line.contains(", min =") && !line.contains("max ="), "{rules}");
    }
}

#[test]
fn a_placeholder_is_missing_in_its_own_column_and_may_not_take_over() {
    let file = |nth: usize| {
        let depth = |row: usize| if row % nth == 1 { -9999.0 } else { 5.0 + chance(row) };
        table("depth,gain", 200, |row| format!("{:.1},{}", depth(row), row * 37 % 101))
    };
    let (sandbox, rules) = rules_of(&[("a.csv", &file(40))]);
    assert!(line(&rules, "depth").contains(r#"missing = ["", "-9999"]"#), "{rules}");
    assert!(!line(&rules, "gain").contains("9999"), "{rules}");
    sandbox.write("a.csv", file(2));
    assert_eq!(sandbox.jsonl(&[]).summary()["by_rule"], serde_json::json!({ "statistic": 1 }));
}

#[test]
fn near_misses_become_comments() {
    let file = table("id,sku,kg", 300, |row| match row {
        7 => "3,AB-1007,tbd".into(),
        8 | 9 => format!("{row},old,1.5"),
        _ => format!("{row},AB-{},{:.1}", 1000 + row % 40, 9.0 * chance(row)),
    });
    let (_, rules) = rules_of(&[("a.csv", &file)]);
    assert!(line(&rules, "id").contains("unique = true holds for all but 1 row"), "{rules}");
    assert!(line(&rules, "sku").ends_with("{4,}\" holds for all but 2 rows"), "{rules}");
    assert!(line(&rules, "kg").ends_with("all but 1 row, such as \"tbd\""), "{rules}");
}

#[test]
fn foreign_keys_are_found_by_name_or_by_code_and_must_hold() {
    let customers =
        table("id,town", 30, |row| format!("{},{}", row * 3 + 1, ["Ash", "Elm"][row % 2]));
    let products = table("code,cost", 30, |row| format!("P{row:03},{}", row * 7 % 11));
    let shops = table("id,floor", 30, |row| format!("{},{}", row + 1, row * 7 % 11));
    let orders = table("customer_id,bought,shop_id", 90, |row| {
        format!("{},P{:03},{}", row * 7 % 30 * 3 + 1, row * 11 % 30, row * 13 % 60)
    });
    let (sandbox, rules) = rules_of(&[
        ("customers.csv", &customers),
        ("products.csv", &products),
        ("shops.csv", &shops),
        ("orders/2025.csv", &orders),
    ]);
    assert!(line(&rules, "bought").contains("column = \"code\""), "{rules}");
    assert!(!line(&rules, "shop_id").contains("references"), "{rules}");
    sandbox.write("orders/2025.csv", orders + "2,P001,1\n");
    assert_eq!(sandbox.jsonl(&[]).summary()["by_rule"], serde_json::json!({ "reference": 1 }));
}

#[test]
fn folders_get_checks_of_their_own_only_if_their_data_differs() {
    let file = |unit: &str, level: f64| {
        table("unit,heat", 80, |row| format!("{unit},{:.1}", level + 9.0 * chance(row)))
    };
    let (celsius, kelvin) = (file("C", 20.0), file("K", 293.0));
    let checks = |a: &str, b: &str, second: &str| {
        rules_of(&[(a, &celsius), (b, second)]).1.matches("[[check]]").count()
    };
    assert_eq!(checks("lab/1.csv", "field/1.csv", &kelvin), 2);
    assert_eq!(checks("lab/1.csv", "field/1.csv", &celsius), 1);
    assert_eq!(checks("2024/1.csv", "2025/1.csv", &kelvin), 1);
}

#[test]
fn line_numbers_make_no_groups() {
    for (lines, are_groups) in [([1, 2, 3], false), ([10, 30, 20], true)] {
        let text = table("invoice,line,day", 90, |row| {
            format!("I{},{},2024-01-{:02}", row / 3, lines[row % 3], row / 3 + 1)
        });
        let (_, rules) = rules_of(&[("a.csv", &text)]);
        assert_eq!(rules.contains("group-by"), are_groups, "{rules}");
    }
}

#[test]
fn amounts_are_guarded_as_numbers() {
    type Spell = fn(&str, usize) -> String;
    let spellings: [(&str, Spell); 5] = [
        ("unit = \"£\"", |whole, cents| format!("£{}.{cents:02}", whole.replace('_', ","))),
        ("unit = \"€\"", |whole, cents| format!("{},{cents:02} €", whole.replace('_', "."))),
        ("unit = \"R$\"", |whole, cents| format!("R$ {},{cents:02}", whole.replace('_', " "))),
        ("unit = \"%\"", |whole, cents| format!("{}.{cents:02}%", whole.replace('_', ""))),
        ("required", |whole, cents| format!("{}.{cents:02}", whole.replace('_', ","))),
    ];
    for (key, spell) in spellings {
        let file = |month: usize, factor: f64| {
            table("who;paid", 60, |row| {
                let whole = ((200.0 + 1500.0 * chance(month * 60 + row)) * factor) as usize;
                let whole = match whole / 1000 {
                    0 => whole.to_string(),
                    thousands => format!("{thousands}_{:03}", whole % 1000),
                };
                format!("{};{}", ["Ash", "Elm"][row % 2], spell(&whole, row * 7 % 100))
            })
        };
        let (sandbox, rules) = rules_of(&[("1.csv", &file(1, 1.0)), ("2.csv", &file(2, 1.0))]);
        assert!(rules.contains(&format!("paid = {{ type = \"number\", {key}")), "{rules}");
        let good = file(3, 1.0);
        let with_row = |paid: &str| format!("{good}Ash;{paid}\n");
        let negative = with_row(&format!("-{}", spell("500", 0)));
        for (code, text) in
            [(0, &good), (1, &file(3, 100.0)), (1, &with_row("tbc")), (1, &negative)]
        {
            sandbox.write("3.csv", text);
            assert_eq!(sandbox.run(&[]).code, code, "{rules}\n{text}");
        }
    }
}

#[test]
fn codes_rates_and_other_columns_are_not_bent_into_amounts() {
    let text = table("phone;vat;ratio;paid", 60, |row| {
        let vat = [0, 5, 20][row % 3];
        format!("555 {} 100;{vat}%;1.{};{}.000,50 €", 100 + row, 101 + row, 1 + row)
    });
    let (_, rules) = rules_of(&[("a.csv", &text)]);
    assert!(line(&rules, "phone").contains("type = \"text\""), "{rules}");
    assert!(line(&rules, "vat").contains("one-of"), "{rules}");
    assert!(
        line(&rules, "ratio").contains("\"number\"") && !rules.contains("thousands"),
        "{rules}"
    );
}

#[test]
fn init_says_which_rules_a_few_rows_keep_out() {
    let text = table("claim_id,day", 120, |row| {
        let day = if row == 7 { "31/02".into() } else { format!("{:02}/01", 1 + row / 4) };
        format!("C{:04},{day}/2025", row.max(1))
    });
    let said = Sandbox::with(&[("a.csv", &text)]).run(&["init"]).stderr;
    assert!(said.contains("claim_id: unique = true holds for all but 1 row"), "{said}");
    assert!(said.contains("day: type = \"date\"") && said.contains("31/02/2025"), "{said}");
}
