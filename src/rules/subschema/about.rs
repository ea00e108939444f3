//! The ids that only a JSON Schema gives.

use crate::findings::{About, Example};
use crate::rules::Family;

pub(crate) const FAMILY: Family =
    Family { rules: &[&MULTIPLE_OF, &SCHEMA], ..Family::WITHOUT_KEYS };

pub(super) static MULTIPLE_OF: About = About::new(
    "multiple-of",
    "The number is a whole multiple of a JSON Schema's `multipleOf`.",
    "The division is exact, so `0.07` is a multiple of `0.01`.",
    Example::new("schema = \"schema.json\"", b"price\n0.07\n", b"price\n0.075\n")
        .beside("schema.json", r#"{"properties": {"price": {"multipleOf": 0.01}}}"#),
);

pub(super) static SCHEMA: About = About::new(
    "schema",
    "The row fits those keywords of a JSON Schema that have no rule of their own.",
    "These are `anyOf`, `oneOf`, `not`, `contains`, `propertyNames`, `minProperties`, `maxProperties` and the schema `false`. A fault under `then`, `else` or `allOf` has the id of the keyword that fails there.",
    Example::new("schema = \"schema.json\"", b"id,mail,phone\n1,,555\n", b"id,mail,phone\n1,,\n")
        .beside("schema.json", r#"{"anyOf": [{"required": ["mail"]}, {"required": ["phone"]}]}"#),
);
