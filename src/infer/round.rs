//! Round numbers, as a person would write a bound.

/// The roundest number from `near` to `far`, which may lie on either side. Of two that are as
/// round, it is the one closer to `near`.
pub(crate) fn roundest(near: f64, far: f64) -> f64 {
    let size = near.abs().max(far.abs());
    if !size.is_normal() {
        return near;
    }
    let top = size.log10().ceil() as i32;
    for (exponent, step) in
        (top - 15..=top).rev().flat_map(|power| [(power, 5.0), (power, 2.0), (power, 1.0)])
    {
        let steps = near / (step * 10f64.powi(exponent));
        let digits = step * if far < near { steps.floor() } else { steps.ceil() };
        // Multiplying would make 0.30000000000000004 of 3 tenths.
        let number: f64 = format!("{digits}e{exponent}").parse().unwrap_or(near);
        if (near.min(far)..=near.max(far)).contains(&number) {
            return number;
        }
    }
    near
}

pub(crate) fn literal(number: f64) -> String {
    if number == 0.0 {
        "0".into()
    } else if (1e-4..1e7).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

#[test]
fn the_roundest_number_lies_between_the_two() {
    let cases = [
        (137.0, 260.0, "200"),
        (0.34, 0.28, "0.3"),
        (-3.0, 4.0, "0"),
        (1013.0, 1031.0, "1020"),
        (-7.2, -11.0, "-10"),
        (3.2e12, 9e12, "5e12"),
    ];
    for (near, far, wanted) in cases {
        assert_eq!(literal(roundest(near, far)), wanted);
    }
}
