//! The next bound: a round number a little past the figure that broke the last one.

use crate::infer::round::{literal, roundest};
use crate::result::{Overrun, Scale};

/// The new bound, spelled like the `old` one. `None` if it would be one that nothing can break.
pub(super) fn next_bound(overrun: &Overrun, old: &str) -> Option<String> {
    let &Overrun { scale, figure, limit, is_max, opposite } = overrun;
    let is_percent = old.contains('%');
    if scale == Scale::Year {
        let quote = if old.starts_with(['"', '\'']) { "\"" } else { "" };
        let year = if is_max { figure + 2.0 } else { figure };
        let time = if old.contains(':') { "T00:00:00" } else { "" };
        return Some(format!("{quote}{year:04}-01-01{time}{quote}"));
    }
    // A float may round a long figure onto its limit.
    let figure = if is_max { figure.max(limit) } else { figure.min(limit) };
    let excess = (figure - limit).abs().max(figure.abs() * 1e-9);
    let room = match (scale, opposite) {
        // A figure that is only just out, such as -8 among millions, gets little room.
        (Scale::Cell, _) => (figure - opposite.unwrap_or(0.0)).abs().min(20.0 * excess),
        (Scale::Share, _) => (2.0 * figure.min(100.0 - figure)).max(10.0),
        (Scale::Move | Scale::Part, _) if is_max => 2.0 * figure,
        _ => figure.abs(),
    };
    let toward = |share: f64| {
        let bound = if is_max { figure + share * room } else { figure - share * room };
        // Room alone never lets in the other sign.
        if bound * figure < 0.0 || (figure == 0.0 && scale != Scale::Share) { 0.0 } else { bound }
    };
    let mut bound = roundest(toward(0.1), toward(0.5));
    let is_count = matches!(scale, Scale::Length | Scale::Distinct | Scale::Size)
        || (matches!(scale, Scale::Move | Scale::Part) && old.parse::<u64>().is_ok());
    if is_count || (scale == Scale::Cell && figure.fract() == 0.0 && limit.fract() == 0.0) {
        bound = if is_max { bound.ceil() } else { bound.floor() };
    }
    if scale == Scale::Size {
        bound = bound.max(1.0);
    }
    let is_void = match scale {
        Scale::Cell | Scale::Level | Scale::Year => false,
        Scale::Share if is_max => bound >= 100.0,
        Scale::Part if is_max => is_percent && bound >= 100.0,
        Scale::Distinct if !is_max => figure <= 1.0,
        _ => !is_max && bound <= 0.0,
    };
    if is_void || !bound.is_finite() {
        return None;
    }
    Some(match scale {
        _ if is_percent => format!("\"{bound}%\""),
        Scale::Share => literal(format!("{bound}e-2").parse().ok()?),
        Scale::Distinct if !is_max => bound.max(2.0).to_string(),
        _ if is_count => bound.to_string(),
        _ => literal(bound),
    })
}

#[test]
fn a_bound_gets_round_room_in_its_own_spelling() {
    let cases = [
        (Scale::Cell, 70.0, 50.0, "50", Some("100")),
        (Scale::Cell, 2025.0, 2024.0, "2024", Some("2030")),
        (Scale::Cell, 0.0, 5.0, "5", Some("0")),
        (Scale::Cell, -3.0, 0.0, "0", Some("-4")),
        (Scale::Share, 35.0, 30.0, "0.3", Some("0.5")),
        (Scale::Share, 35.0, 30.0, "'30%'", Some("\"50%\"")),
        (Scale::Share, 0.0, 5.0, "'5%'", None),
        (Scale::Part, 3.0, 0.0, "0", Some("5")),
        (Scale::Move, f64::INFINITY, 20.0, "'20%'", None),
        (Scale::Size, 1.0, 10.0, "10", Some("1")),
        (Scale::Distinct, 1.0, 2.0, "2", None),
        (Scale::Year, 2018.0, 2020.0, "2020-01-01", Some("2018-01-01")),
    ];
    for (scale, figure, limit, old, wanted) in cases {
        let overrun = Overrun::new(scale, figure, limit, figure > limit);
        assert_eq!(next_bound(&overrun, old).as_deref(), wanted, "{scale:?} {figure}");
    }
    let just_out = Overrun { opposite: Some(3e7), ..Overrun::new(Scale::Cell, -8.0, 0.0, false) };
    assert_eq!(next_bound(&just_out, "0").as_deref(), Some("-50"));
}
