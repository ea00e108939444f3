use proptest::prelude::*;
use regex_automata::meta::Regex;

use super::alphabet::Alphabet;
use super::matcher::Matcher;
use crate::testing::seeded;
use crate::value::trim;

const ATOMS: [&str; 16] = [
    "a",
    "é",
    "ª",
    r"\w",
    r"\W",
    r"\d",
    r"\s",
    ".",
    "[^é]",
    r"\p{Greek}",
    "(?i:k)",
    "(?i:é)",
    r"\b",
    r"\B",
    "[à-ÿ]",
    "(?-u:[a-z])",
];
const CHARACTERS: [char; 16] = [
    'a',
    'k',
    '1',
    ' ',
    'é',
    'É',
    'ª',
    'ÿ',
    'λ',
    '٣',
    '\u{212a}',
    '\u{a0}',
    '\u{80}',
    '€',
    '\u{e000}',
    char::MAX,
];

fn patterns() -> impl Strategy<Value = String> {
    prop::sample::select(&ATOMS[..]).prop_map(String::from).prop_recursive(3, 6, 2, |inner| {
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(a, b)| a + &b),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("({a}|{b})")),
            inner.prop_map(|a| format!("(?:{a})*")),
        ]
    })
}

fn cells() -> impl Strategy<Value = Vec<String>> {
    let cell = prop::collection::vec(prop::sample::select(&CHARACTERS[..]), 0..4);
    prop::collection::vec(cell.prop_map(String::from_iter), 60)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn stand_ins_change_no_verdict(pattern in patterns(), cells in cells()) {
        let ours = Matcher::narrowed(&regex_syntax::parse(&pattern).unwrap(), false).unwrap();
        let plain = Regex::new(&format!("^(?:{pattern})$")).unwrap();
        for cell in cells {
            prop_assert_eq!(ours.matches(cell.as_bytes()), plain.is_match(&cell), "{:?}", cell);
            prop_assert!(!ours.matches(&[cell.as_bytes(), b"\xc3"].concat()));
        }
    }

    #[test]
    fn the_ascii_table_accepts_just_the_ascii_that_matches(pattern in patterns(), cells in cells()) {
        let ours = Matcher::new(&pattern).unwrap();
        for (table, cell) in ours.ascii.iter().cycle().zip(cells) {
            let expected = cell.is_ascii() && ours.matches(cell.as_bytes());
            prop_assert_eq!(table.accepts(cell.as_bytes()), expected, "{:?}", cell);
        }
    }

    #[test]
    fn a_cell_with_the_shape_of_a_match_is_one(
        pattern in prop_oneof![patterns(), Just("[a-k]1|[l-z].|. .".to_string())],
        cells in prop::collection::vec("[ \t!0-2a-cj-mé]{0,3}", 100),
    ) {
        let ours = Matcher::new(&pattern).unwrap();
        let shape_of = |cell: &String| ours.ascii.as_ref()?.shape_of(trim(cell.as_bytes()));
        for shape in cells.iter().filter_map(shape_of) {
            let fits = |cell: &&String| shape.fits((format!("{cell:~<20}").as_bytes(), cell.len()));
            for cell in cells.iter().filter(fits).map(String::as_bytes) {
                prop_assert!(ours.matches(cell) && trim(cell) == cell, "{cell:?}");
            }
        }
    }

    #[test]
    fn look_around_at_the_ends_is_a_second_pattern(a in patterns(), b in patterns(), cells in cells()) {
        let [plain_a, plain_b] = [&a, &b].map(|pattern| Matcher::new(pattern).unwrap());
        let forms = [
            (format!("(?={a}$){b}"), true),
            (format!("(?!{a}$){b}"), false),
            (format!("{b}(?<=^{a})"), true),
            (format!("{b}(?<!^{a})"), false),
        ];
        for (pattern, wants_a) in forms {
            let ours = Matcher::new(&pattern).unwrap();
            for cell in cells.iter().map(String::as_bytes) {
                prop_assert_eq!(ours.matches(cell), plain_a.matches(cell) == wants_a && plain_b.matches(cell));
            }
        }
    }
}

#[test]
fn only_a_small_pattern_has_an_ascii_table() {
    let has_table = |pattern: &str| Matcher::new(pattern).unwrap().ascii.is_some();
    assert!(has_table("[a-z]{50}") && !has_table("[a-z]{70}"));
}

#[test]
fn all_codes_of_a_pattern_have_one_shape() {
    let table = Matcher::new("[A-Z]{3}-[0-9]{5}").unwrap().ascii.unwrap();
    let shape = table.shape_of(b"MTH-26726").unwrap();
    assert!(
        shape.fits((b"AZA-09090,and the rest", 9)) && !shape.fits((b"AZA-0909:,and the rest", 9))
    );
}

#[test]
fn a_repeated_unicode_class_compiles_small() {
    let parsed = regex_syntax::parse(r"\w{1,100}").unwrap();
    let narrowed = Alphabet::of(&parsed).narrow(&parsed);
    let automaton = regex_automata::nfa::thompson::Compiler::new().build_from_hir(&narrowed);
    assert!(automaton.unwrap().memory_usage() < 32 << 10);
}

#[test]
fn a_pattern_with_very_many_sets_keeps_all_of_unicode() {
    let words: Vec<String> = ('一'..).take(600).map(|c| format!("{c}x")).collect();
    let parsed = regex_syntax::parse(&format!(r"({})\d", words.join("|"))).unwrap();
    let matcher = Matcher::narrowed(&parsed, false).unwrap();
    assert!(matcher.matches("丁x٣".as_bytes()) && !matcher.matches("λx٣".as_bytes()));
}

#[test]
fn look_around_never_backtracks() {
    let matcher = Matcher::new("((?!.*x)a*)*b").unwrap();
    assert!(!matcher.matches(&[b'a'; 100_000]));
    assert!(matcher.matches(&[&[b'a'; 100_000][..], b"b"].concat()));
}
