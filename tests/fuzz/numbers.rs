//! Two cells under rules that parse, order and subtract them, against `bigdecimal`. A third line puts
//! the second cell at that place in a long column of the first.
#![no_main]

use bigdecimal::BigDecimal;
use gridcheck::{Checker, Rules};

/// The grammar of a number, kept to exponents that `bigdecimal` compares quickly.
fn number(text: &str) -> Option<BigDecimal> {
    let unsigned = |text: &'_ str| text.strip_prefix(['+', '-']).unwrap_or(text).to_owned();
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let is_number = is_digits(&unsigned(mantissa).replacen('.', "", 1))
        && is_digits(&unsigned(exponent))
        && exponent.len() <= 3;
    is_number.then(|| {
        format!(
            "{}0{}e{exponent}",
            if text.starts_with('-') { "-" } else { "" },
            unsigned(mantissa)
        )
        .parse()
        .unwrap()
    })
}

/// In a column of `a` that fills three blocks, does one `b` break `below = "equal"`?
fn breaks_long_column(a: &str, b: &str, place: usize) -> bool {
    let rules = Rules::from_toml("[[check]]\ncolumn.'#1'.below = 'equal'").unwrap();
    let rows = (150 << 10) / (a.len() + 12);
    // The second column keeps the lines apart, as identical ones take a shortcut.
    let row = |at: usize| [if at == place % rows { b } else { a }.to_owned(), format!("{at:05}")];
    Checker::new().jobs(1).rules(&rules).check_grid((0..rows).map(row)).unwrap().violations() > 0
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((a, b)) = text.split_once('\n').filter(|_| !text.contains('\0')) else { return };
    let (b, place) = b.split_once('\n').map_or((b, None), |(b, place)| (b, place.parse().ok()));
    if let (Some(first), Some(second), Some(place)) = (number(a), number(b), place) {
        assert_eq!(breaks_long_column(a, b, place), first != second);
    }
    let rules = concat!(env!("CARGO_MANIFEST_DIR"), "/numbers.toml");
    let result = Checker::new().jobs(1).config(rules).check_grid([[a, a], [b, b]]).unwrap();
    if let (Some(a), Some(b)) = (number(a), number(b)) {
        let breaks = |rule: &str| {
            result
                .findings()
                .iter()
                .any(|finding| finding.rule() == rule && finding.place().column() == Some(1))
        };
        let one = BigDecimal::from(1);
        assert_eq!(
            [breaks("type"), breaks("below-equal"), breaks("unique")],
            [false, a != b, a == b]
        );
        assert_eq!([breaks("below-increasing"), breaks("below-step")], [b <= a, &b - &a != one]);
    }
});
