//! The order and the marks in which a cell writes a day.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FieldShape {
    Year,
    /// A day, a month or a short year.
    Short(u8),
    MonthName,
}

/// How a day is written. Its time is left out, as programs drop a midnight or a fraction.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DayShape {
    pub fields: [FieldShape; 3],
    pub mark: u8,
}

impl DayShape {
    /// For a cell of the class of a date, which a version or a phone number has too.
    pub(super) fn of(text: &[u8]) -> Option<DayShape> {
        use FieldShape::{MonthName, Short, Year};
        let is_mark = |byte: &u8| matches!(byte, b'-' | b'/' | b'.' | b',' | b' ' | b'T');
        let mark = *text.iter().find(|byte| is_mark(byte) && **byte != b'T')?;
        // The T of `OCT` is no mark.
        let has_month = text.iter().take(8).any(u8::is_ascii_alphabetic);
        let parts = text.split(|byte| is_mark(byte) && !(has_month && *byte == b'T'));
        let mut parts = parts.filter(|part| !part.is_empty());
        let mut may_be_leap = true;
        let mut field = || match parts.next()? {
            [b'0'..=b'2', b'0'..=b'9', tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
                may_be_leap = ((tens - b'0') * 10 + (ones - b'0')).is_multiple_of(4);
                Some(Year)
            }
            [first, _, _, ..] if first.is_ascii_alphabetic() => Some(MonthName),
            [ones @ b'0'..=b'9'] => Some(Short(ones - b'0')),
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
                Some(Short((tens - b'0') * 10 + (ones - b'0')))
            }
            _ => None,
        };
        let fields = [field()?, field()?, field()?];
        let is_whole = parts.next().is_none() || text.contains(&b':');
        let is_day_and_month = |a, b| has_day(a, b, may_be_leap) || has_day(b, a, may_be_leap);
        let is_day = match fields {
            [Year, Short(a), Short(b)] | [Short(a), Short(b), Year] => is_day_and_month(a, b),
            // `1.2.3` is a version.
            [Short(a), Short(b), Short(c)] => {
                (mark == b'/' || text.len() >= 8)
                    && (is_day_and_month(a, b) || is_day_and_month(b, c))
            }
            [Short(_) | Year, MonthName, Short(_) | Year]
            | [MonthName, Short(_), Short(_) | Year] => true,
            _ => false,
        };
        (is_whole && is_day).then_some(DayShape { fields, mark })
    }

    /// The same for all days in one format.
    pub(super) fn format(self) -> DayShape {
        let blank =
            |field| if let FieldShape::Short(_) = field { FieldShape::Short(0) } else { field };
        DayShape { fields: self.fields.map(blank), ..self }
    }
}

fn has_day(month: u8, day: u8, may_be_leap: bool) -> bool {
    let days = match month {
        2 => 28 + u8::from(may_be_leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}
