//! Two cells under rules that parse, order and subtract them, against `bigdecimal`.
#![no_main]

use bigdecimal::BigDecimal;
use gridcheck::Checker;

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

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((a, b)) = text.split_once('\n').filter(|_| !text.contains('\0')) else { return };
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
