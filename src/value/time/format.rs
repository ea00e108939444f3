//! How the dates of a column are written.

use super::pattern::Pattern;
use super::{Form, Zone, iso};
use crate::value::{Offset, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DateFormat {
    /// ISO 8601 as programs write it: `T` or a space, and seconds or none.
    Iso,
    /// XML Schema's part of ISO 8601, with seconds.
    Standard,
    /// A strptime pattern.
    Pattern(Pattern),
    /// One of the others, in which a time with no offset is local to a zone.
    Local(Box<LocalFormat>),
}

impl DateFormat {
    /// The error says why `pattern` cannot be used.
    pub(crate) fn pattern(pattern: &str) -> Result<DateFormat, String> {
        Pattern::new(pattern).map(DateFormat::Pattern)
    }

    /// Refuses a format under which every cell of `form` would have the same value.
    pub(crate) fn for_form(self, form: Option<Form>) -> Result<DateFormat, String> {
        match &self {
            DateFormat::Pattern(pattern)
                if form == Some(Form::Time) && !pattern.has_time_of_day() =>
            {
                Err("a time needs a field such as %H or %M".into())
            }
            _ => Ok(self),
        }
    }

    /// A pattern that a Table Schema gives.
    pub(crate) fn schema_pattern(pattern: &str, form: Option<Form>) -> Result<DateFormat, String> {
        let mut pattern = Pattern::new(pattern)?;
        pattern.is_from_schema = true;
        DateFormat::Pattern(pattern).for_form(form)
    }

    /// ISO 8601, and then the patterns in which people most often write `form`.
    pub(crate) fn common(form: Option<Form>) -> Vec<DateFormat> {
        const DAYS: &str = "%Y-%m-%d|%d.%m.%Y|%d/%m/%Y|%m/%d/%Y|%Y/%m/%d|%d-%m-%Y|%m-%d-%Y|%Y%m%d|%d %b %Y|%d-%b-%Y|%d %B %Y|%b %d, %Y|%B %d, %Y|%b %d %Y|%d.%m.%y|%d/%m/%y|%m/%d/%y|%Y-%m";
        const CLOCKS: [&str; 4] = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
        let timed = DAYS.split('|').flat_map(|day| CLOCKS.map(|clock| format!("{day} {clock}")));
        let patterns: Vec<String> = match form {
            Some(Form::Time) => CLOCKS.map(Into::into).to_vec(),
            Some(Form::Date) => DAYS.split('|').map(Into::into).collect(),
            _ => timed.chain(DAYS.split('|').map(Into::into)).collect(),
        };
        let formats = patterns.iter().flat_map(|pattern| DateFormat::pattern(pattern));
        [DateFormat::Iso].into_iter().chain(formats).collect()
    }

    /// The strptime pattern, unless this is ISO 8601.
    pub(crate) fn format(&self) -> Option<&str> {
        let DateFormat::Pattern(pattern) = self.spelling() else { return None };
        Some(&pattern.source)
    }

    /// This format without its zone.
    pub(crate) fn spelling(&self) -> &DateFormat {
        if let DateFormat::Local(local) = self { &local.spelling } else { self }
    }

    pub(crate) fn zone(&self) -> Option<&Zone> {
        if let DateFormat::Local(local) = self { Some(&local.zone) } else { None }
    }

    /// With no `form`, any of the three will do.
    #[inline]
    pub(crate) fn parse(&self, text: &[u8], form: Option<Form>) -> Option<Value> {
        match self {
            DateFormat::Pattern(pattern) => pattern.parse(text, form),
            DateFormat::Local(local) => local.parse(text, form),
            _ => self.parse_iso(text, form),
        }
    }

    #[inline(always)]
    pub(crate) fn parse_iso(&self, text: &[u8], form: Option<Form>) -> Option<Value> {
        let (value, found) = iso::parse(text, matches!(self, DateFormat::Standard))?;
        form.is_none_or(|form| form == found).then_some(value)
    }
}

/// How the local times of one zone are written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LocalFormat {
    pub spelling: DateFormat,
    pub zone: Zone,
}

impl LocalFormat {
    fn parse(&self, text: &[u8], form: Option<Form>) -> Option<Value> {
        match self.spelling.parse(text, form)? {
            day if form == Some(Form::Date) => Some(self.zone.localize(day)),
            Value::Date(local, Offset::NONE) => self.zone.read(local),
            with_offset => Some(with_offset),
        }
    }
}
