//! What `--audit` doubts within one column: typos and broken shapes.

use serde_json::Value;

use crate::sandbox::Sandbox;

fn findings(table: &str) -> Vec<Value> {
    let arguments = ["--audit", "--header", "--delimiter", ";", "--max-findings", "0"];
    let results = Sandbox::with(&[("a.csv", table)]).jsonl(&arguments).results();
    results[0]["findings"].as_array().cloned().unwrap_or_default()
}

/// The findings for a column of `usual` values followed by `odd` ones.
fn audit(name: &str, usual: &[String], odd: &[&str]) -> Vec<Value> {
    let values = usual.iter().map(String::as_str).chain(odd.iter().copied());
    let rows: String = values.enumerate().map(|(at, value)| format!("{at};{value}\n")).collect();
    findings(&format!("n;{name}\n{rows}"))
}

/// Each doubted value as `value`, or as `value > suggestion`, in the order of the rows.
fn doubted(usual: &[String], odd: &[&str]) -> Vec<String> {
    let mut found = audit("value", usual, odd);
    found.sort_by_key(|finding| finding["row"].as_u64());
    let describe = |finding: &Value| {
        let at = finding["row"].as_u64().unwrap() as usize - 2;
        let value = usual.get(at).map_or_else(|| odd[at - usual.len()], String::as_str);
        finding["suggestion"].as_str().map_or(value.into(), |right| format!("{value} > {right}"))
    };
    found.iter().map(describe).collect()
}

fn times(count: usize, values: &[&str]) -> Vec<String> {
    values.repeat(count).into_iter().map(String::from).collect()
}

fn each(count: usize, value: impl Fn(usize) -> String) -> Vec<String> {
    (0..count).map(value).collect()
}

/// One of 4,096 words, no two of which are a slip apart.
fn made_up_word(number: usize) -> String {
    let parts = "bal cor den fim gus hap jol kev lun mir nas pol rud sev tam wix".split(' ');
    let parts = Vec::from_iter(parts);
    format!("Al{}{}{}", parts[number % 16], parts[number / 16 % 16], parts[number / 256])
}

const NONE: [&str; 0] = [];

#[test]
fn each_kind_of_slip_is_found_and_mended() {
    let usual = times(40, &["Birmingham", "Saint-Étienne", "Новосибирск", "Stratford upon Avon"]);
    for (typo, right) in [
        ("Birminghxm", "Birmingham"),
        ("Birmingam", "Birmingham"),
        ("Birmimngham", "Birmingham"),
        ("Brimingham", "Birmingham"),
        ("Birm1ngham", "Birmingham"),
        ("birmingham", "Birmingham"),
        ("Saint-Etienne", "Saint-Étienne"),
        ("Новосибриск", "Новосибирск"),
        ("Stratfordupon Avon", "Stratford upon Avon"),
        ("Stratfrod upon Avvon", "Stratford upon Avon"),
    ] {
        assert_eq!(doubted(&usual, &[typo]), [format!("{typo} > {right}")]);
    }
}

#[test]
fn a_typo_is_found_among_thousands_of_values_with_its_evidence() {
    let usual = [each(3000, made_up_word), times(75, &["Birmingham"])].concat();
    let found = audit("city", &usual, &["Birminghxm"]);
    assert_eq!(found.len(), 1);
    let message = found[0]["message"].as_str().unwrap();
    assert!(message.contains("typo of \"Birmingham\", which is in 75 cells"), "{message}");
}

#[test]
fn other_words_are_not_typos() {
    for (usual, rare) in [
        ("Australia", "Austria"),
        ("female", "male"),
        ("Type A", "Type B"),
        ("N Main", "S Main"),
        ("N Main", "NE Main"),
        ("Stage II", "Stage III"),
        ("Apartment", "Apartments"),
        ("Ward 12", "Ward 13"),
        ("Zambia", "Gambia"),
        ("Iran", "Iraq"),
        ("Ireland", "Iceland"),
        ("North Carolina", "South Carolina"),
        ("increasing", "decreasing"),
        ("Portland, OR", "Portland, OH"),
        ("KY", "NY"),
        ("AA", "AA+"),
    ] {
        assert_eq!(doubted(&times(80, &[usual, "Unknown"]), &[rare]), NONE, "{rare}");
    }
}

#[test]
fn names_among_names_are_not_typos() {
    let usual = [each(200, made_up_word), times(30, &["Phillip", "Kristen", "Sarah", "Carla"])];
    for name in ["first_name", "who"] {
        let found = audit(name, &usual.concat(), &["Philip", "Kristin", "Sara", "Karla"]);
        assert_eq!(found, [] as [Value; 0]);
    }
}

#[test]
fn the_rest_of_the_row_tells_a_typo_from_another_value() {
    let rows = "Stamford;CT\nDayton;OH\nAustin;TX\n".repeat(20);
    assert_eq!(findings(&format!("town;state\n{rows}Stanford;CT\n")).len(), 1);
    assert_eq!(findings(&format!("town;state\n{rows}Stanford;CA\n")).len(), 0);
}

#[test]
fn no_value_is_suggested_where_two_are_as_near() {
    assert_eq!(
        doubted(&times(70, &["Shortlisted", "Shortlasted"]), &["Shortlsted"]),
        ["Shortlsted"]
    );
}

#[test]
fn words_of_longer_text_are_mended() {
    let usual = each(60, |at| format!("Flat {at}, Harbour Street, Kingston"));
    let odd =
        ["Flat 70, Habrour Street, Kingstno", "Flat 71, HarbourStreet", "Flat 72, Harbour Streets"];
    assert_eq!(
        doubted(&usual, &odd),
        [
            "Flat 70, Habrour Street, Kingstno > Flat 70, Harbour Street, Kingston",
            "Flat 71, HarbourStreet > Flat 71, Harbour Street"
        ]
    );
}

#[test]
fn broken_codes_are_found_and_mended_where_the_shape_shows_how() {
    let codes = each(200, |at| format!("AB-{:04}", at * 7));
    assert_eq!(
        doubted(&codes, &["AB0123", "AB-01x23", "AB-012", "AB-0x23", "pending"]),
        ["AB0123 > AB-0123", "AB-01x23 > AB-0123", "AB-012", "AB-0x23"]
    );
    assert_eq!(doubted(&codes, &["pending"]), ["pending"]);
    let zips = times(20, &["35233", "36104", "90210"]);
    assert_eq!(doubted(&zips, &["35x33"]), ["35x33 > 35233"]);
    let hashes =
        each(50, |at| format!("{:016x}", (at as u64 + 99).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    assert_eq!(doubted(&hashes, &["9e3779b97f4a7c1"]), ["9e3779b97f4a7c1"]);
}

#[test]
fn codes_may_vary_as_codes_do() {
    assert_eq!(doubted(&each(90, |at| format!("R{}", at + 10)), &["R9", "R100", "R12A"]), NONE);
    assert_eq!(doubted(&each(90, |at| format!("R{:03}", at * 11)), &["R1000", "NA"]), NONE);
    assert_eq!(
        doubted(&each(90, |at| format!("{} kg", at + 10)), &["-12 kg", "<10 kg", "12.5 kg"]),
        NONE
    );
    assert_eq!(doubted(&each(90, |at| format!("12/{}/2024", at % 18 + 13)), &["1/15/2025"]), NONE);
}

#[test]
fn units_marks_and_small_letters_stand_out() {
    assert_eq!(
        doubted(&times(20, &["12", "16"]), &["12 oz.", "1 pint"]),
        ["12 oz. > 12", "1 pint"]
    );
    let towns = times(20, &["Lyon", "Nice"]);
    assert_eq!(doubted(&towns, &["Lyon?", "???", "Why?"]), ["Lyon? > Lyon", "???"]);
    let capitals = each(40, |at| made_up_word(at).to_uppercase());
    assert_eq!(doubted(&capitals, &["BERLlN", "McDONALD"]), ["BERLlN"]);
}
