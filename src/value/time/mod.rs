//! Dates and times: their formats, their zones, and the periods between them.

mod duration;
mod format;
mod iso;
mod moment;
mod pattern;
mod period;
mod relative;
mod zone;

pub(crate) use duration::parse_duration;
pub(crate) use format::{DateFormat, LocalFormat};
pub(crate) use moment::Form;
pub(crate) use pattern::parse_any_format;
pub(crate) use period::{Period, describe_nanos};
pub(crate) use relative::{RelativeTime, parse_instant};
pub(crate) use zone::Zone;
