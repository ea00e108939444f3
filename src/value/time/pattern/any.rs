//! Table Schema's format `any`: a weekday, a day, a clock time and a zone, each in a usual spelling.

use std::sync::LazyLock;

use super::{Fields, Item, compile, read};
use crate::value::time::iso;
use crate::value::{Form, Value};

/// `~` stands for each mark between fields, and `%b` for `%B` too. The first that fits wins.
const DAYS: &str = "%Y~%m~%d|%d~%m~%Y|%m~%d~%Y|%d~%m~%y|%m~%d~%y|%d~%b~%Y|%Y~%b~%d|%b~%d~%Y|\
    %d~%b~%y|%Y%m%d|%d%b%Y|%d%b%y|%b %d, %Y|%b. %d, %Y|%d %b, %Y|%d. %b %Y|%d. %m. %Y|\
    %Y年%m月%d日|%G-W%V-%u";
/// Longer than a day, and so never followed by a clock time.
const PERIODS: &str = "%Y|%Y-%m|%Y/%m|%m/%Y|%m-%Y|%Y~%b|%b~%Y|%b, %Y|%G-W%V";
const CLOCKS: &str = "%H:%M:%S%.f|%H:%M|%H:%M:%S,%f|%I:%M:%S%.f %p|%I:%M %p|%I %p|\
    %I:%M:%S%p|%I:%M%p|%I%p";

/// The spellings of each part.
struct Parts {
    weekdays: Vec<Vec<Item>>,
    days: Vec<Vec<Item>>,
    periods: Vec<Vec<Item>>,
    joints: Vec<Vec<Item>>,
    clocks: Vec<Vec<Item>>,
    zones: Vec<Vec<Item>>,
    /// Dates with a time that are not made of those parts.
    wholes: Vec<Vec<Item>>,
}

static PARTS: LazyLock<Parts> = LazyLock::new(|| {
    let ordinals = ["st", "nd", "rd", "th"]
        .map(|end| format!("%d{end} %b %Y|%b %d{end}, %Y|%b %d{end} %Y"))
        .join("|");
    Parts {
        weekdays: spellings("|%a, |%a |%A, |%A "),
        days: spellings(&format!("{DAYS}|{ordinals}")),
        periods: spellings(PERIODS),
        joints: spellings(" |T|, | at |:"),
        clocks: spellings(CLOCKS),
        zones: spellings("|%z| %z| %Z| %Z%z| %z %Z"),
        wholes: spellings("%Y%m%dT%H%M%S%.f|%Y%m%dT%H%M|%Y%m%d%H%M%S|%c|%a %b %d %T %Z %Y"),
    }
});

fn spellings(list: &str) -> Vec<Vec<Item>> {
    let mut patterns = Vec::new();
    for pattern in list.split('|') {
        let marks = if pattern.contains('~') { &["-", "/", ".", " "][..] } else { &[""] };
        for pattern in marks.iter().map(|mark| pattern.replace('~', mark)) {
            if pattern.contains("%b") {
                patterns.push(pattern.replace("%b", "%B"));
            }
            patterns.push(pattern);
        }
    }
    patterns.iter().filter_map(|pattern| compile::items(pattern).ok()).collect()
}

pub(crate) fn parse_any_format(text: &[u8], form: Form) -> Option<Value> {
    let parts = &*PARTS;
    let read_as = |order: &[&Vec<Vec<Item>>]| read_parts(order, text, &Fields::default(), form);
    let is_wanted = |found| (found == Form::Time) == (form == Form::Time);
    let iso = iso::parse(text, false).and_then(|(value, found)| is_wanted(found).then_some(value));
    if form == Form::Time {
        return iso.or_else(|| read_as(&[&parts.clocks, &parts.zones]));
    }
    iso.or_else(|| read_as(&[&parts.weekdays, &parts.days]))
        .or_else(|| read_as(&[&parts.periods]))
        .or_else(|| {
            read_as(&[&parts.weekdays, &parts.days, &parts.joints, &parts.clocks, &parts.zones])
        })
        .or_else(|| read_as(&[&parts.wholes, &parts.zones]))
}

/// Tries each spelling of the first part, with all that can follow it.
fn read_parts(
    parts: &[&Vec<Vec<Item>>],
    text: &[u8],
    fields: &Fields,
    form: Form,
) -> Option<Value> {
    let Some((first, later)) = parts.split_first() else {
        return if text.is_empty() { fields.value(Some(form)) } else { None };
    };
    first.iter().find_map(|items| {
        let mut fields = fields.clone();
        let rest = read(items, text, &mut fields)?;
        read_parts(later, rest, &fields, form)
    })
}
