//! The rules that `init` writes between columns, for code lists, and for series of months and weeks.

use crate::init::table;
use crate::sandbox::Sandbox;

/// A number below `count` that looks random, and differs with the `salt`.
fn pick(row: usize, salt: usize, count: usize) -> usize {
    let fraction = ((row * 31 + salt + 1) as f64 * 12.9898).sin().abs() * 43758.5453 % 1.0;
    (fraction * count as f64) as usize
}

struct Gate {
    sandbox: Sandbox,
    rules: String,
}

impl Gate {
    fn of(text: &str) -> Gate {
        let sandbox = Sandbox::with(&[("a.csv", text)]);
        let run = sandbox.run(&["init"]);
        assert_eq!(run.code, 0, "{}", run.stderr);
        let gate = Gate { rules: sandbox.read("gridcheck.toml"), sandbox };
        assert_eq!(gate.sandbox.run(&[]).code, 0, "{}", gate.rules);
        gate
    }

    fn assertions(&self) -> Vec<String> {
        let rules: toml::Table = self.rules.parse().unwrap();
        let all = rules["check"][0].get("assert").and_then(toml::Value::as_array);
        all.into_iter().flatten().map(|text| text.as_str().unwrap().into()).collect()
    }

    fn line(&self, column: &str) -> &str {
        let start = format!("{column} = ");
        self.rules.lines().find(|line| line.starts_with(&start)).expect(&self.rules)
    }

    fn refuses(&self, text: &str, rule: &str) -> bool {
        self.sandbox.write("a.csv", text);
        self.sandbox.jsonl(&[]).stdout.contains(&format!("\"rule\":\"{rule}\""))
    }
}

#[test]
fn sums_and_products_are_found_once() {
    let text = table("qty,price,net,fee,tax,extra,total", 120, |row| {
        let (qty, price) = (1 + pick(row, 0, 9), 100 + pick(row, 1, 900));
        let (net, fee, tax) = (qty * price, pick(row, 2, 500), pick(row, 3, 700));
        let amounts = [price, net, fee, tax, fee + tax, net + fee + tax];
        let amounts = amounts.map(|cents| format!("{}.{:02}", cents / 100, cents % 100));
        format!("{qty},{}", amounts.join(","))
    });
    let gate = Gate::of(&text);
    let mut found = gate.assertions();
    found.sort();
    assert_eq!(found, ["extra = fee + tax", "net = qty * price", "total = net + extra"]);
    assert!(gate.rules.contains("\"net = qty * price\",  # holds in 120 rows\n"), "{}", gate.rules);
    assert!(gate.refuses(&format!("{text}2,3.00,6.00,1.00,1.00,2.00,8.01\n"), "assert"));
}

#[test]
fn rounded_figures_get_a_tolerance() {
    let text = table("a,b,sum,hits,tries,rate", 200, |row| {
        let [a, b] = [0, 1].map(|salt| pick(row, salt, 100_000) as f64 / 1000.0);
        let (hits, tries) = (pick(row, 2, 90), pick(row, 3, 60));
        let rate = if tries == 0 { 0.0 } else { 100.0 * hits as f64 / tries as f64 };
        format!("{a:.1},{b:.1},{:.1},{hits},{tries},{rate:.2}", a + b)
    });
    let wanted = ["abs(a + b - sum) <= 0.2", "tries = 0 or abs(100 * hits / tries - rate) <= 0.01"];
    assert_eq!(Gate::of(&text).assertions(), wanted);
}

#[test]
fn a_total_is_found_among_rare_rows_far_down_the_file() {
    let text = table("site,hurt_a,hurt_b,hurt_c,hurt_d,all", 30_000, |row| {
        let is_event = row > 5000 && row % 600 == 0;
        let [a, b, d] = [0, 1, 2].map(|salt| if is_event { pick(row, salt, 6) } else { 0 });
        format!("S{row},{a},{b},0,{d},{}", a + b + d)
    });
    assert_eq!(Gate::of(&text).assertions(), ["all = hurt_a + hurt_b + hurt_c + hurt_d"]);
}

#[test]
fn a_relation_that_a_few_rows_break_becomes_a_comment_and_the_others_stay() {
    let text = table("a  b,c,d,e,f", 40_000, |row| {
        let [a, c, e] = [0, 1, 2].map(|salt| 1 + pick(row, salt, 50));
        format!("{a},{c},{},{e},{}", a + c + usize::from(row == 33_333), c * e)
    });
    let gate = Gate::of(&text);
    assert_eq!(gate.assertions(), ["f = c * e"]);
    let comment = "# assert = ['d = \"a  b\" + c'] holds for all but 1 row\n";
    assert!(gate.rules.contains(comment), "{}", gate.rules);
}

#[test]
fn odd_names_and_missing_cells_are_no_obstacle() {
    let text = table("in,\"it's \"\"x\"\"\",2024,größe", 80, |row| {
        let [a, b, c] = [0, 1, 2].map(|salt| pick(row, salt, 90));
        format!("{a},{},{c},{}", if row % 9 == 1 { "NA".into() } else { b.to_string() }, a + b + c)
    });
    assert_eq!(Gate::of(&text).assertions(), [r#"größe = "in" + "it's ""x""" + "2024""#]);
}

#[test]
fn orders_need_a_reason_and_are_not_repeated() {
    let header = "t_min,t_mean,t_max,half,full,booked,left,small,large";
    let text = table(header, 300, |row| {
        let low = pick(row, 0, 20) as f64 - 5.5;
        let mean = low + pick(row, 1, 4) as f64;
        let high = mean + pick(row, 2, 4) as f64;
        let goals = pick(row, 3, 6);
        let day = 1 + pick(row, 5, 20);
        let dates = format!("2024-03-{day:02},2024-03-{:02}", day + pick(row, 6, 8));
        let (small, large) = (pick(row, 7, 100), 99 + pick(row, 8, 1000));
        format!("{low},{mean},{high},{},{goals},{dates},{small},{large}", pick(row, 4, goals + 1))
    });
    let mut found = Gate::of(&text).assertions();
    found.sort();
    assert_eq!(found, ["booked <= left", "half <= full", "t_mean <= t_max", "t_min <= t_mean"]);
}

#[test]
fn columns_that_have_only_just_not_crossed_get_no_order() {
    let text = table("ours,theirs", 200, |row| {
        let gap: usize = (1..4).map(|salt| pick(row, salt, 40)).sum();
        let ours = 500 + pick(row, 0, 500);
        format!("{ours},{}", ours + if row == 7 { 1 } else { gap })
    });
    assert_eq!(Gate::of(&text).assertions(), [""; 0]);
}

#[test]
fn a_funnel_is_in_order_but_figures_that_grow_with_a_region_are_not() {
    let text = table("day,region,visits,carts,orders,returns,kind,staff", 25 * 20, |row| {
        let (day, region) = (1 + row / 20, row % 20);
        let size = 100 * (1 + region * region);
        let [visits, carts, orders, returns, staff] =
            [80, 40, 20, 10, 140].map(|share| size * (share + pick(row, share, 5)) / 100);
        format!("2024-03-{day:02},R{region},{visits},{carts},{orders},{returns},shop,{staff}")
    });
    let mut found = Gate::of(&text).assertions();
    found.sort();
    assert_eq!(found, ["carts <= visits", "orders <= carts", "returns <= orders"]);
}

#[test]
fn a_copy_of_a_column_repeats_none_of_its_rules() {
    let text = table("a,b,total,adjusted", 100, |row| {
        let (a, b) = (pick(row, 0, 50), pick(row, 1, 50));
        format!("{a},{b},{0},{0}", a + b)
    });
    assert_eq!(Gate::of(&text).assertions(), ["total = a + b"]);
}

#[test]
fn a_code_determines_its_label() {
    let text = table("order,zip,city,state,flag", 300, |row| {
        let zip = pick(row, 0, 24);
        let flag = if zip == 3 { "held" } else { "fine" };
        format!("A{row},0{},City {},State {},{flag}", 1000 + zip, zip / 2, zip / 6)
    });
    let gate = Gate::of(&text);
    assert!(gate.line("city").contains("determined-by = [\"zip\"]"), "{}", gate.rules);
    assert!(gate.line("state").contains("determined-by = [\"city\"]"), "{}", gate.rules);
    assert_eq!(gate.rules.matches("determined-by").count(), 2, "{}", gate.rules);
    assert!(gate.refuses(&format!("{text}A900,01000,City 1,State 0,fine\n"), "determined-by"));
}

#[test]
fn a_wide_table_has_its_one_sum_and_nothing_by_chance() {
    let header = Vec::from_iter((0..300).map(|at| format!("c{at}"))).join(",");
    let text = table(&header, 60, |row| {
        let cell = |at: usize| pick(row * 300 + at, 0, 1000);
        let cells = (0..300).map(|at| if at == 150 { cell(7) + cell(290) } else { cell(at) });
        Vec::from_iter(cells.map(|number| number.to_string())).join(",")
    });
    assert_eq!(Gate::of(&text).assertions(), ["c150 = c7 + c290"]);
}

#[test]
fn each_name_of_a_code_list_is_unique() {
    let letter = |number: usize| char::from(b'A' + number as u8);
    let gate = Gate::of(&table("name,alpha3,dial,people", 200, |row| {
        let code = format!("{}{}X", letter(row / 26), letter(row % 26));
        format!("Land {row},{code},{},{}", row * 37 % 900 + 100, row * 7919 % 1000 * 9973)
    }));
    for column in ["name", "alpha3", "dial"] {
        assert!(gate.line(column).contains("unique = true"), "{}", gate.rules);
    }
    assert!(!gate.line("people").contains("unique"), "{}", gate.rules);

    let people = Gate::of(&table("id,name", 200, |row| format!("{row},Person {row}")));
    assert!(!people.line("name").contains("unique"), "{}", people.rules);
}

#[test]
fn a_series_of_months_weeks_or_quarters_has_no_gaps() {
    let periods: [fn(usize) -> String; 3] = [
        |at| format!("{}-{:02}", 1990 + at / 12, 1 + at % 12),
        // 2015 has 53 weeks.
        |at| if at < 53 { format!("2015-W{:02}", at + 1) } else { format!("2016-W{:02}", at - 52) },
        |at| format!("{}Q{}", 1990 + at / 4, 1 + at % 4),
    ];
    for period in periods {
        let series = |gap: usize| {
            table("period,level", 80, |row| {
                format!("{},{}", period(row + usize::from(row >= gap)), pick(row, 0, 50))
            })
        };
        let gate = Gate::of(&series(usize::MAX));
        assert!(gate.refuses(&series(40), "below-step"), "{}", gate.rules);
    }
}

#[test]
fn a_series_may_be_within_the_groups_of_several_columns() {
    // The first rows are all of one region.
    let text = table("region,age,month,cases", 2 * 3 * 240, |row| {
        let (region, age, month) = (["North", "South"][row / 720], row % 3, row % 720 / 3);
        let month = format!("{}-{:02}", 2000 + month / 12, 1 + month % 12);
        format!("{region},band {age},{month},{}", pick(row, 0, 50))
    });
    let gate = Gate::of(&text);
    assert_eq!(gate.line("group-by"), "group-by = [\"region\", \"age\"]");
    let with_gap = text.lines().filter(|line| !line.starts_with("South,band 1,2005-03"));
    assert!(gate.refuses(&Vec::from_iter(with_gap).join("\n"), "below-step"));
}

#[test]
fn seasons_and_part_numbers_are_no_months() {
    let gate = Gate::of(&table("season,part", 40, |row| {
        format!("{}-{:02},{}-{:02}", 2001 + row % 9, 2 + row % 9, 4700 + row, 1 + row % 12)
    }));
    assert!(!gate.rules.contains("\"date\""), "{}", gate.rules);
}
