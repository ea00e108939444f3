//! Why a value does not fit a schema, in the words and with the ids of the ordinary rules.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::about::{MULTIPLE_OF, SCHEMA};
use super::instance::{Instance, Member};
use super::keyword::{Counted, Keyword, Subschema};
use super::verdict::{Judge, count, is_url, name_of};
use crate::engine::RowBatch;
use crate::findings::About;
use crate::rules::columns::EXTRA_COLUMN;
use crate::rules::length::LENGTH;
use crate::rules::one_of::ONE_OF;
use crate::rules::path_exists::{self, PATH_EXISTS};
use crate::rules::pattern::PATTERN;
use crate::rules::range::{self, RANGE};
use crate::rules::required::REQUIRED;
use crate::rules::types::TYPE;
use crate::rules::unique::UNIQUE;
use crate::value::TOO_LONG;
use crate::words::{counted, quoted};

/// How many values, columns or alternatives a message lists.
const LISTED: usize = 8;

pub(super) struct Fault {
    pub rule: &'static About,
    /// `None` if it is about the row.
    pub column: Option<usize>,
    pub message: String,
    pub hint: Option<String>,
    /// The nearest `errorMessage`.
    pub own_words: Option<Arc<str>>,
}

/// Where a value is in its row.
#[derive(Clone, Default)]
pub(super) struct Site {
    /// Such as `size.kg` or `tags[0]`. Empty for the row itself.
    pub path: String,
    /// The cell that it is, or is in.
    pub column: Option<usize>,
}

impl Site {
    fn child(&self, name: &str) -> String {
        if self.path.is_empty() { name.into() } else { format!("{}.{name}", self.path) }
    }

    fn member(&self, member: &Member) -> Site {
        Site { path: self.child(&member.name), column: member.column.or(self.column) }
    }

    fn subject(&self, value: &Instance) -> String {
        match self.path.as_str() {
            "" => "this row".into(),
            path => format!("{} in {}", value.shown(), quoted(path.as_bytes())),
        }
    }

    fn fault(&self, rule: &'static About, message: String) -> Fault {
        Fault { rule, column: self.column, message, hint: None, own_words: None }
    }

    /// The members of `object` that `schema` names, with their values.
    fn cited(&self, schema: &Subschema, object: &Instance) -> Option<String> {
        let cite = |name: &&str| match object.member(name) {
            Some(member) => self.member(member).subject(&member.value),
            None => format!("no value in {}", quoted(self.child(name).as_bytes())),
        };
        let names = schema.names();
        (!names.is_empty()).then(|| listed(names.iter().map(cite), ", "))
    }
}

pub(super) struct Explainer<'a> {
    pub judge: Judge<'a>,
    pub batch: &'a RowBatch<'a>,
}

impl Explainer<'_> {
    /// At least one, unless the value fits.
    pub(super) fn faults(&self, schema: &Subschema, value: &Instance, site: &Site) -> Vec<Fault> {
        let mut failed =
            Vec::from_iter(schema.keywords.iter().filter(|k| !self.judge.holds(k, schema, value)));
        // A value of the wrong type gets that finding alone.
        if let Some(&wrong) = failed.iter().find(|keyword| matches!(keyword, Keyword::Type(_))) {
            failed = vec![wrong];
        }
        let mut faults = Vec::from_iter(
            failed.into_iter().flat_map(|keyword| self.of_keyword(keyword, schema, value, site)),
        );
        for fault in faults.iter_mut().filter(|fault| fault.own_words.is_none()) {
            fault.own_words.clone_from(&schema.message);
        }
        faults
    }

    /// For a keyword that fails.
    fn of_keyword(
        &self,
        keyword: &Keyword,
        schema: &Subschema,
        value: &Instance,
        site: &Site,
    ) -> Vec<Fault> {
        let members = value.members().iter();
        match keyword {
            Keyword::Also(schema) => self.faults(schema, value, site),
            Keyword::Required(name) => vec![self.lacks(name, site)],
            Keyword::Items { first, rest } => {
                let items = first.iter().chain(rest.iter().cycle()).zip(value.items());
                let faults = items.enumerate().flat_map(|(at, (schema, item))| {
                    let path = format!("{}[{at}]", site.path);
                    self.faults(schema, item, &Site { path, column: site.column })
                });
                faults.take(LISTED).collect()
            }
            Keyword::Properties(properties) => Vec::from_iter(members.flat_map(|member| {
                properties.of(&member.name).flat_map(move |schema| {
                    let is_other = properties.others.iter().any(|own| Arc::ptr_eq(own, schema));
                    self.of_member(schema, member, site, is_other)
                })
            })),
            Keyword::Unevaluated(others) => {
                let members = self.judge.unevaluated(schema, value).into_iter();
                members.flat_map(|member| self.of_member(others, member, site, true)).collect()
            }
            Keyword::PropertyNames(names) => {
                let wrong = members.filter(|member| !self.judge.fits(names, &name_of(member)));
                Vec::from_iter(wrong.map(|member| {
                    let name = quoted(member.name.as_bytes());
                    let message = format!("the name {name} does not fit `propertyNames`");
                    site.member(member).fault(&SCHEMA, message)
                }))
            }
            Keyword::Dependent(name, schema) => {
                let cause = format!("{} has a value", quoted(site.child(name).as_bytes()));
                because(self.faults(schema, value, site), &cause)
            }
            Keyword::If { condition, then, otherwise } => {
                let (branch, verb) = match self.judge.fits(condition, value) {
                    true => (then, "holds"),
                    false => (otherwise, "does not hold"),
                };
                let cited = site.cited(condition, value).unwrap_or_else(|| site.subject(value));
                because(self.faults(branch, value, site), &format!("`if` {verb} for {cited}"))
            }
            Keyword::AnyOf(schemas) => self.of_choice("anyOf", schemas, value, site),
            Keyword::OneOf(schemas) => self.of_choice("oneOf", schemas, value, site),
            _ => vec![self.of_value(keyword, value, site)],
        }
    }

    fn lacks(&self, name: &str, site: &Site) -> Fault {
        let path = site.child(name);
        let column = self.batch.layout.names().iter().position(|name| *name == path);
        let lack = match column.or(site.column) {
            Some(_) => "has none",
            None => "there is no such column",
        };
        let message = format!("{} needs a value, but {lack}", quoted(path.as_bytes()));
        Fault { column: site.column.or(column), ..site.fault(&REQUIRED, message) }
    }

    fn of_member(
        &self,
        schema: &Subschema,
        member: &Member,
        parent: &Site,
        is_other: bool,
    ) -> Vec<Fault> {
        let site = parent.member(member);
        if is_other && matches!(schema.keywords[..], [Keyword::Never]) {
            let message = format!("{} is not in the schema", quoted(site.path.as_bytes()));
            return vec![site.fault(&EXTRA_COLUMN, message)];
        }
        self.faults(schema, &member.value, &site)
    }

    fn of_choice(
        &self,
        name: &str,
        schemas: &[Arc<Subschema>],
        value: &Instance,
        site: &Site,
    ) -> Vec<Fault> {
        let subject = site.subject(value);
        let numbers = (1..).zip(schemas).filter(|(_, schema)| self.judge.fits(schema, value));
        let numbers = Vec::from_iter(numbers.map(|(number, _)| format!("{number}")));
        if !numbers.is_empty() {
            let numbers = listed(numbers.into_iter(), " and ");
            let message =
                format!("{subject} fits parts {numbers} of `{name}`, but may fit only one");
            let choice = Subschema::new(vec![Keyword::OneOf(schemas.into())]);
            let hint = site.cited(&choice, value).map(|cited| format!("it has {cited}"));
            return vec![Fault { hint, ..site.fault(&SCHEMA, message) }];
        }
        let of_its_type =
            schemas.iter().filter(|schema| schema.allowed(&[]).meets(value.own_type()));
        let mut candidates = Vec::from_iter(of_its_type);
        if let [only] = candidates[..] {
            return self.faults(only, value, site);
        } else if candidates.is_empty() {
            candidates.extend(schemas);
        }
        let first_fault = |schema| self.faults(schema, value, site).into_iter().next();
        let reasons = candidates.into_iter().filter_map(|schema| first_fault(schema));
        let reasons = listed(reasons.map(|fault| fault.message), "; ");
        vec![site.fault(&SCHEMA, format!("{subject} fits no part of `{name}`: {reasons}"))]
    }

    /// For a keyword that fails on the value as a whole.
    fn of_value(&self, keyword: &Keyword, value: &Instance, site: &Site) -> Fault {
        let text = String::from_utf8_lossy(value.text().unwrap_or_default());
        let mut hint = None;
        let (rule, complaint) = match keyword {
            Keyword::Type(types) => (&TYPE, format!("is not {}", types.describe())),
            Keyword::Format(format) => (&TYPE, format!("is not {}", format.description)),
            Keyword::Enum(values, _) if !values.is_empty() => {
                let values = listed(values.iter().map(Instance::shown), ", ");
                (&ONE_OF, format!("is not one of {values}"))
            }
            Keyword::Bound { limit, side, is_inclusive } => {
                let (_, words) = range::wording(*side, *is_inclusive);
                (&RANGE, format!("is {words} {}", limit.cell().shown()))
            }
            Keyword::MultipleOf(step) => match value.number().and_then(|number| number.decimal()) {
                Some(_) => (&MULTIPLE_OF, format!("is not a multiple of {step}")),
                None => (&MULTIPLE_OF, TOO_LONG.into()),
            },
            Keyword::Count(parts, range) => {
                let (rule, noun) = match parts {
                    Counted::Characters => (&LENGTH, "character"),
                    Counted::Items => (&LENGTH, "item"),
                    Counted::Properties => (&SCHEMA, "value"),
                };
                (rule, miscount(count(*parts, value).unwrap_or(0), noun, range))
            }
            Keyword::Contains(schema, range) => {
                let count = self.judge.count_fitting(schema, value);
                (&SCHEMA, miscount(count, "fitting item", range) + " for `contains`")
            }
            Keyword::Pattern(pattern) => (&PATTERN, pattern.complaint()),
            Keyword::Exists(_) if is_url(&text) => {
                hint = Some("severity.path-exists = \"warning\" lets such a file pass".into());
                (&PATH_EXISTS, "is a URL, and nothing is ever fetched".into())
            }
            Keyword::Exists(true) => {
                hint = path_exists::hint(&text).map(Into::into);
                (&PATH_EXISTS, path_exists::fault(self.judge.folder, &text).unwrap_or_default())
            }
            Keyword::Exists(false) => (&PATH_EXISTS, "exists already".into()),
            Keyword::IsFolder(true) => (&PATH_EXISTS, "is a file, and not a folder".into()),
            Keyword::IsFolder(false) => (&PATH_EXISTS, "is a folder, and not a file".into()),
            Keyword::UniqueItems => (&UNIQUE, "has an item twice".into()),
            Keyword::Not(schema) => {
                let cited = site.cited(schema, value).map(|cited| format!(": it has {cited}"));
                (&SCHEMA, format!("is ruled out by `not`{}", cited.unwrap_or_default()))
            }
            _ => (&SCHEMA, "is not allowed by the schema".into()),
        };
        Fault { hint, ..site.fault(rule, format!("{} {complaint}", site.subject(value))) }
    }
}

fn because(mut faults: Vec<Fault>, cause: &str) -> Vec<Fault> {
    for fault in &mut faults {
        fault.hint.get_or_insert_with(|| format!("the schema asks for this because {cause}"));
    }
    faults
}

/// For a `count` that is outside `range`.
pub(super) fn miscount(count: u64, noun: &str, range: &RangeInclusive<u64>) -> String {
    let (bound, limit) =
        if count < *range.start() { ("least", range.start()) } else { ("most", range.end()) };
    format!("has {}, but should have at {bound} {limit}", counted(count, noun))
}

fn listed(mut all: impl Iterator<Item = String>, separator: &str) -> String {
    let first = Vec::from_iter(all.by_ref().take(LISTED)).join(separator);
    if all.next().is_some() { first + separator + "and more" } else { first }
}
