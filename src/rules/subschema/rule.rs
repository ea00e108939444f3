//! Runs a subschema on each cell of a column, or on each row.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::explain::{Explainer, Fault, Site, miscount};
use super::instance::{Instance, Types};
use super::keyword::{Counted, Keyword, Properties, Subschema};
use super::reading::Reading;
use super::row::{RowShape, Source};
use super::verdict::Judge;
use crate::cache::Cache;
use crate::engine::{RowBatch, Rule};
use crate::findings::Findings;
use crate::plan::{BoundCheck, ColumnRef};
use crate::result::Finding;
use crate::rules::names::HEADER_NAME;
use crate::rules::{columns, path_exists, shape};
use crate::value::Value;
use crate::words::quoted;

/// What the ordinary rules leave of the schema of a column that has one type.
pub(crate) struct EachCell {
    pub target: ColumnRef,
    pub types: Types,
    pub reading: Reading,
    pub schema: Subschema,
}

impl Rule for EachCell {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        // The column's parser goes by spelling alone, and takes `1` for a boolean.
        let may_be_mistyped = batch.layout.is_named || self.types == Types::BOOLEAN;
        if self.schema.keywords.is_empty() && !may_be_mistyped {
            return;
        }
        let typed = Subschema::new(vec![Keyword::Type(self.types)]);
        let judge = Judge { folder: path_exists::folder(batch) };
        for column in batch.columns(self.target) {
            let site = Site { path: batch.column_key(column), column: Some(column) };
            let values = batch.values(column);
            for row in (0..batch.len()).filter(|&row| values[row] != Value::Invalid) {
                let Some(value) = self.reading.read(batch, row, column) else { continue };
                let schema = if self.types.meets(value.own_type()) { &self.schema } else { &typed };
                if !judge.fits(schema, &value) {
                    report(
                        batch,
                        row,
                        Explainer { judge, batch }.faults(schema, &value, &site),
                        out,
                    );
                }
            }
        }
    }
}

/// What the rules on single columns leave of a row's schema.
pub(crate) struct EachRow {
    /// The whole schema, which says how cells are read.
    whole: Arc<Subschema>,
    rest: Subschema,
    /// The properties that every row needs.
    required: Vec<String>,
    by_header: Cache<(Vec<String>, bool, bool), ForHeader>,
}

struct ForHeader {
    /// Only the properties that `schema` looks at.
    shape: RowShape,
    schema: Subschema,
    /// The required properties that have no column.
    absent: Vec<String>,
}

impl EachRow {
    pub(crate) fn new(whole: Arc<Subschema>, rest: Subschema, required: Vec<String>) -> EachRow {
        EachRow { whole, rest, required, by_header: Cache::default() }
    }

    fn bind(&self, table: &BoundCheck) -> Arc<ForHeader> {
        let (names, layout) = (table.layout.names(), table.layout);
        self.by_header.get(&(names.to_vec(), layout.has_labels, layout.is_named), || {
            let columns = names.iter().map(String::as_str).enumerate().take(layout.width);
            let columns = columns.filter(|&(at, _)| at > 0 || table.reads(at)).collect();
            self.for_shape(RowShape::new(&self.whole, &[], columns, layout.is_named))
        })
    }

    fn for_shape(&self, mut shape: RowShape) -> ForHeader {
        let present: HashSet<&String> = shape.0.iter().map(|(name, _)| name).collect();
        let absent = Vec::from_iter(self.required.iter().filter(|n| !present.contains(n)).cloned());
        let mut schema = self.rest.clone();
        schema.keywords.retain(|k| !matches!(k, Keyword::Required(name) if absent.contains(name)));

        // The rules on a column do not see an object that stands in its place.
        let mut misplaced = Properties::default();
        for (name, source) in &shape.0 {
            let types = self.whole.allowed(&[name]);
            if matches!(source, Source::Columns(_))
                && !types.meets(Types::OBJECT)
                && !looks_at(&schema, name)
            {
                let typed = Subschema::new(vec![Keyword::Type(types)]);
                misplaced.named.insert(name.clone(), typed.into());
            }
        }
        schema.keywords.push(Keyword::Properties(misplaced));
        shape.0.retain(|(name, _)| looks_at(&schema, name));
        ForHeader { shape, schema, absent }
    }

    /// An optional property whose column is misspelt, or a file that is meant for another schema,
    /// would escape its rules unnoticed.
    fn point_out_unchecked_columns(
        &self,
        table: &BoundCheck,
        bound: &ForHeader,
        out: &mut Findings,
    ) {
        let header = table.layout.names();
        let unnamed = Vec::from_iter((0..header.len()).filter(|&column| !table.is_named(column)));
        let mut lacking = self.whole.names();
        let is_part = |own: &str, name: &str| {
            own.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let property_count = lacking.len();
        lacking.retain(|name| !header.iter().chain(&bound.absent).any(|own| is_part(own, name)));
        let mut checks_nothing = lacking.len() == property_count && bound.shape.0.is_empty();
        // Each is compared with the whole header.
        for name in lacking.iter().take(100) {
            let near = unnamed.iter().find(|&&at| columns::nearly_spells(&header[at], name));
            let Some(&column) = near else { continue };
            checks_nothing = false;
            table.flag_header(out, &HEADER_NAME, Some(column), || {
                let (near, name) = (table.title(column), quoted(name.as_bytes()));
                Finding::new(format!(
                    "{near} nearly spells the schema's {name}, but is not checked as it"
                ))
            });
        }
        if let Some(name) = lacking.first().filter(|_| checks_nothing) {
            table.flag_header(out, &HEADER_NAME, None, || {
                let name = quoted(name.as_bytes());
                let hint = "list the properties that each file must have under `required`";
                Finding::new(format!("no cell was checked: the file has none of the schema's properties, such as {name}"))
                    .with_hint(Some(hint))
            });
        }
    }
}

/// Whether the verdict on an object may depend on this property.
fn looks_at(schema: &Subschema, name: &str) -> bool {
    let mut is_seen = false;
    schema.visit(&mut |keyword| {
        is_seen |= match keyword {
            Keyword::Required(own) | Keyword::Dependent(own, _) => own == name,
            Keyword::Properties(all) => all.of(name).any(|own| !own.keywords.is_empty()),
            Keyword::Count(Counted::Properties, _)
            | Keyword::Enum(..)
            | Keyword::PropertyNames(_)
            | Keyword::Unevaluated(_) => true,
            _ => false,
        }
    });
    is_seen
}

impl Rule for EachRow {
    fn check_header(&self, table: &BoundCheck, out: &mut Findings) {
        if table.layout.width == 0 {
            return;
        }
        let bound = self.bind(table);
        columns::report_missing(bound.absent.iter().map(|name| (*table, &**name)).collect(), out);

        self.point_out_unchecked_columns(table, &bound, out);
    }

    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let ForHeader { shape, schema, .. } = &*self.bind(batch);
        let judge = Judge { folder: path_exists::folder(batch) };
        if shape.0.is_empty() && judge.fits(schema, &Instance::Object(Vec::new())) {
            return;
        }
        for row in 0..batch.len() {
            let object = shape.read(batch, row);
            if !judge.fits(schema, &object) {
                let mut faults =
                    Explainer { judge, batch }.faults(schema, &object, &Site::default());
                // The rules on its column have reported a cell of the wrong type.
                for member in object.members() {
                    if member.column.is_some_and(|column| batch.typed_columns().contains(&column))
                        && !self.whole.allowed(&[&member.name]).meets(member.value.own_type())
                    {
                        faults.retain(|fault| fault.column != member.column);
                    }
                }
                report(batch, row, faults, out);
            }
        }
    }
}

fn report(batch: &RowBatch, row: usize, faults: Vec<Fault>, out: &mut Findings) {
    let mut told = HashSet::new();
    for Fault { rule, column, message, hint, own_words } in faults {
        let column = column.filter(|&column| column > 0 || batch.reads(column));
        if !told.insert(message.clone()) {
            continue;
        }
        let finding = || Finding::new(&message).with_hint(hint).with_facts([&message]);
        with_message(own_words.as_ref(), out, |out| match column {
            Some(column) => batch.flag(out, rule, row, column, |_| finding()),
            None => batch.flag_row(out, rule, row, finding),
        });
    }
}

/// An ordinary rule on cells, whose findings show the `errorMessage` of their property.
pub(crate) struct WithMessage(pub Box<dyn Rule>, pub Option<Arc<str>>);

impl Rule for WithMessage {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        with_message(self.1.as_ref(), out, |out| self.0.check(batch, out));
    }
}

/// The `message` of a rules file comes first.
fn with_message(message: Option<&Arc<str>>, out: &mut Findings, add: impl FnOnce(&mut Findings)) {
    let outer = out.check_message.clone();
    out.check_message = outer.clone().or(message.cloned());
    add(out);
    out.check_message = outer;
}

/// `minItems` and `maxItems` of the array of rows.
pub(crate) struct RowCount(pub RangeInclusive<u64>);

impl Rule for RowCount {
    fn check_size(&self, _: &BoundCheck, rows: u64, out: &mut Findings) {
        if !self.0.contains(&rows) {
            out.add(&shape::SHAPE, 0, 0, || {
                let message = format!("the grid {}", miscount(rows, "row", &self.0));
                Finding::new(message).with_facts(["rows"])
            });
        }
    }

    fn check_empty(&self, table: &BoundCheck, out: &mut Findings) {
        self.check_size(table, 0, out);
    }
}
