//! Time zones: the instant that a local time stands for.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{self, AmbiguousOffset, TimeZone, TimeZoneDatabase};

use crate::value::{Moment, Offset, Value};

/// Never the machine's own database, so that a verdict is the same everywhere.
static ZONES: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

#[derive(Clone, Debug)]
pub(crate) struct Zone(pub(super) TimeZone);

impl PartialEq for Zone {
    fn eq(&self, other: &Zone) -> bool {
        self.name() == other.name()
    }
}

impl Zone {
    pub(crate) const UTC: Zone = Zone(TimeZone::UTC);

    /// By its IANA name, such as `Europe/Berlin`.
    pub(crate) fn named(name: &str) -> Option<Zone> {
        ZONES.get(name).ok().filter(|zone| !zone.is_unknown()).map(Zone)
    }

    pub(crate) fn all_names() -> Vec<String> {
        ZONES.available().map(|name| name.as_str().into()).collect()
    }

    pub(crate) fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// A day or a bound as a local time here, unless it has an offset. Where the clocks change, it
    /// takes the offset from before the change, so that every day has a start.
    pub(crate) fn localize(&self, value: Value) -> Value {
        let Value::Date(local, Offset::NONE) = value else { return value };
        match self.offsets(local) {
            Some(
                AmbiguousOffset::Unambiguous { offset }
                | AmbiguousOffset::Gap { before: offset, .. }
                | AmbiguousOffset::Fold { before: offset, .. },
            ) => at_offset(local, offset),
            None => value,
        }
    }

    /// `None` if the clocks skip this time. If they show it twice, this is the first reading, marked
    /// as [`Offset::UNSETTLED`].
    pub(super) fn read(&self, local: Moment) -> Option<Value> {
        match self.offsets(local)? {
            AmbiguousOffset::Unambiguous { offset } => Some(at_offset(local, offset)),
            AmbiguousOffset::Gap { .. } => None,
            AmbiguousOffset::Fold { before, .. } => {
                Some(Value::Date(instant(local, before), Offset::UNSETTLED))
            }
        }
    }

    /// The first and the second reading of a time that is [`Offset::UNSETTLED`].
    pub(crate) fn readings(&self, value: Value) -> Option<[Value; 2]> {
        let Value::Date(first, Offset::UNSETTLED) = value else { return None };
        let offset = self.0.to_offset(Timestamp::from_second(first.seconds).ok()?);
        let local = Moment { seconds: first.seconds + i64::from(offset.seconds()), ..first };
        let AmbiguousOffset::Fold { before, after } = self.offsets(local)? else { return None };
        Some([at_offset(local, before), at_offset(local, after)])
    }

    fn offsets(&self, local: Moment) -> Option<AmbiguousOffset> {
        Some(self.0.to_ambiguous_timestamp(local.local(Offset::NONE)?).offset())
    }
}

fn instant(local: Moment, offset: tz::Offset) -> Moment {
    Moment { seconds: local.seconds - i64::from(offset.seconds()), ..local }
}

fn at_offset(local: Moment, offset: tz::Offset) -> Value {
    // Some old offsets have seconds. Rounding up keeps a midnight within its day.
    let minutes = (offset.seconds() + 59).div_euclid(60);
    Value::Date(instant(local, offset), Offset::east(minutes as i16))
}
