//! Warnings about a Table Schema or a Data Package itself.

use crate::engine::{About, Example, Family};

pub(super) const FAMILY: Family =
    Family { rules: &[&UNSUPPORTED, &DESCRIPTOR], ..Family::WITHOUT_KEYS };

pub(crate) static UNSUPPORTED: About = About::new(
    "unsupported",
    "A schema or a package asks for nothing that gridcheck cannot check.",
    "A resource that is not CSV, or a feature such as `jsonSchema`, is reported and left unchecked.",
    Example {
        name: "schema.json",
        ..Example::new(
            "schema = \"schema.json\"",
            br#"{"fields": [{"name": "tags", "type": "array"}]}"#,
            br#"{"fields": [{"name": "tags", "type": "array", "constraints": {"jsonSchema": {}}}]}"#,
        )
        .beside("data.csv", "tags\n[]\n")
    },
)
.warning();

pub(crate) static DESCRIPTOR: About = About::new(
    "descriptor",
    "A descriptor has no near miss of a key that matters.",
    "A key such as `primaryKeys`, or `foreignKeys` outside its schema, is valid metadata that checks nothing. A resource whose name has another letter case on disk is checked, with this warning.",
    Example {
        name: "schema.json",
        ..Example::new("schema = \"schema.json\"", br#"{"fields": [{"name": "id"}], "primaryKey": ["id"]}"#, br#"{"fields": [{"name": "id"}], "primaryKeys": ["id"]}"#)
            .beside("data.csv", "id\n1\n")
    },
)
.warning();
