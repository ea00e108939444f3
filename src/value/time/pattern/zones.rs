//! The names of time zones that `%Z` reads.

/// Abbreviations, and the minutes east of UTC that each can mean.
#[rustfmt::skip]
pub(super) const ZONES: &[(&str, &[i16])] = &[
    ("UTC", &[0]), ("GMT", &[0]), ("UT", &[0]), ("Z", &[0]),
    // Europe and Africa
    ("WET", &[0]), ("WEST", &[60]), ("BST", &[60]), ("CET", &[60]), ("CEST", &[120]),
    ("MET", &[60]), ("MEST", &[120]), ("MEZ", &[60]), ("MESZ", &[120]), ("EET", &[120]),
    ("EEST", &[180]), ("MSK", &[180]), ("WAT", &[60]), ("CAT", &[120]), ("SAST", &[120]),
    ("EAT", &[180]),
    // The Americas
    ("NST", &[-210]), ("NDT", &[-150]), ("ADT", &[-180]), ("EST", &[-300]), ("EDT", &[-240]),
    ("CDT", &[-300]), ("MST", &[-420]), ("MDT", &[-360]), ("PST", &[-480]), ("PDT", &[-420]),
    ("AKST", &[-540]), ("AKDT", &[-480]), ("HST", &[-600]), ("HDT", &[-540]), ("BRT", &[-180]),
    // Asia and Oceania
    ("IDT", &[180]), ("PKT", &[300]), ("WIB", &[420]), ("WITA", &[480]), ("WIT", &[540]),
    ("HKT", &[480]), ("SGT", &[480]), ("JST", &[540]), ("KST", &[540]), ("AWST", &[480]),
    ("ACST", &[570]), ("ACDT", &[630]), ("AEST", &[600]), ("AEDT", &[660]), ("NZST", &[720]),
    ("NZDT", &[780]),
    // Chicago, Havana or China; India, Ireland or Israel; the Atlantic or Arabia
    ("CST", &[-360, -300, 480]), ("IST", &[330, 60, 120]), ("AST", &[-240, 180]),
];
