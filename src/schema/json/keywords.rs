//! Reads a schema's keywords, and notes each one that will not be checked.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::references::References;
use super::{formats, pattern};
use crate::document::{Data, Mistake, Node};
use crate::plan::ColumnRef;
use crate::rules::pattern::Pattern;
use crate::rules::range::SIDES;
use crate::rules::subschema::{Counted, Instance, Keyword, Properties, Subschema, Types};
use crate::schema::Notes;
use crate::value::{Decimal, Kind, OwnedCell};
use crate::words::{nearest, shorten};

/// The keys that ask nothing of the data: the standard's, OpenAPI's and those of nf-core.
const ANNOTATIONS: &str = "$schema $id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment \
    $defs definitions title description default examples deprecated readOnly writeOnly \
    contentEncoding contentMediaType contentSchema example externalDocs discriminator xml version \
    markdownDescription enumDescriptions enumNames errorMessage meta help_text fa_icon hidden mimetype";

/// The keywords that a misspelt one may have meant.
const COMMON: &str = "type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf \
    minLength maxLength pattern format items minItems maxItems uniqueItems required properties \
    patternProperties additionalProperties dependentRequired allOf anyOf oneOf description";

const BOUNDS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];

/// A few references can stand for a tree of any size, which each row would have to walk.
const MAX_SIZE: usize = 200_000;
const MAX_DEPTH: usize = 64;

pub(super) struct Reader<'a, 'n> {
    pub notes: &'a mut Notes<'n>,
    references: References<'a>,
    /// Up to draft 7, a `$ref` replaces the schema that it stands in.
    ref_hides_siblings: bool,
    /// The keywords that became rules on the whole table, by their values.
    pub taken: HashSet<*const Node>,
    /// The schemas that are being read, from the outermost.
    open: Vec<*const Node>,
    done: HashMap<*const Node, (Arc<Subschema>, Extent)>,
    /// That of the parts so far of the innermost open schema.
    extent: Extent,
}

/// Of a schema with its references written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    size: usize,
    depth: usize,
}

impl<'a, 'n> Reader<'a, 'n> {
    pub(super) fn new(root: &'a Node, notes: &'a mut Notes<'n>) -> Result<Self, Mistake> {
        let mut ref_hides_siblings = false;
        if let Some(node) = root.get("$schema") {
            let address = node.text()?;
            let is = |drafts: &[&str]| drafts.iter().any(|draft| address.contains(draft));
            ref_hides_siblings = is(&["/draft-0"]);
            if !is(&[
                "/draft-06/",
                "/draft-07/",
                "/2019-09/",
                "/2020-12/",
                "json-schema.org/schema",
            ]) {
                let message = "this `$schema` is not one of the drafts from 6 to 2020-12";
                notes.unsupported(&node.span, message);
            }
        }
        Ok(Reader {
            notes,
            references: References::new(root),
            ref_hides_siblings,
            taken: HashSet::new(),
            open: Vec::new(),
            done: HashMap::new(),
            extent: Extent::default(),
        })
    }

    /// The keys of `schema` that count, with their values.
    fn entries(&self, schema: &'a Node) -> impl Iterator<Item = &'a (Node, Node)> + use<'a> {
        let is_replaced = self.ref_hides_siblings && schema.get("$ref").is_some();
        let entries = schema.entries().unwrap_or_default().iter();
        entries.filter(move |(key, _)| !is_replaced || matches!(key.text(), Ok("$ref")))
    }

    /// The keys and values that always apply where `schemas` do: their own, and those behind `$ref`
    /// and `allOf`.
    pub(super) fn gather(&self, schemas: &[&'a Node]) -> Result<Vec<&'a (Node, Node)>, Mistake> {
        let (mut all, mut seen, mut waiting) = (Vec::new(), HashSet::new(), schemas.to_vec());
        while let Some(schema) = waiting.pop() {
            if !seen.insert(std::ptr::from_ref(schema)) {
                continue;
            }
            for entry @ (key, value) in self.entries(schema) {
                match key.text()? {
                    "$ref" => waiting.extend(self.references.follow(value)?),
                    "allOf" => waiting.extend(value.list()?),
                    _ => all.push(entry),
                }
            }
        }
        Ok(all)
    }

    pub(super) fn read(&mut self, node: &'a Node) -> Result<Arc<Subschema>, Mistake> {
        let id = std::ptr::from_ref(node);
        let too_deep =
            || node.mistake(format!("schemas nest more than {MAX_DEPTH} levels deep here"));
        if self.open.len() > MAX_DEPTH {
            return Err(too_deep());
        }
        if !self.done.contains_key(&id) {
            let outer = std::mem::take(&mut self.extent);
            self.open.push(id);
            let schema = self.read_anew(node)?;
            self.open.pop();
            let Extent { size, depth } = std::mem::replace(&mut self.extent, outer);
            // To find what is unevaluated, the branches are judged once more.
            let passes = if node.get("unevaluatedProperties").is_some() { 2 } else { 1 };
            let extent = Extent { size: passes * size + 1, depth: depth + 1 };
            self.done.insert(id, (Arc::new(schema), extent));
        }
        let (schema, extent) = &self.done[&id];
        self.extent.size += extent.size;
        self.extent.depth = self.extent.depth.max(extent.depth);
        if self.extent.depth > MAX_DEPTH {
            return Err(too_deep());
        } else if self.extent.size > MAX_SIZE {
            let message =
                format!("with each `$ref` written out, there are over {MAX_SIZE} schemas");
            return Err(node.mistake(message));
        }
        Ok(Arc::clone(schema))
    }

    fn read_anew(&mut self, node: &'a Node) -> Result<Subschema, Mistake> {
        if let Data::Switch(is_on) = node.data {
            return Ok(Subschema::new(if is_on { Vec::new() } else { vec![Keyword::Never] }));
        }
        let is_replaced = self.ref_hides_siblings && node.get("$ref").is_some();
        let mut keywords = Vec::new();
        for (key, value) in node.entries()? {
            let name = key.text()?;
            if is_annotation(name) {
                continue;
            } else if is_replaced && name != "$ref" {
                self.has_no_effect(key, "beside `$ref` in this draft; put both in an `allOf`")?;
            } else if !self.taken.contains(&std::ptr::from_ref(value)) {
                self.read_keyword(key, value, node, &mut keywords)?;
            }
        }
        if !is_replaced {
            keywords.extend(self.properties(node)?);
            keywords.extend(self.items(node)?);
        }
        let message = node.get("errorMessage").and_then(|message| message.text().ok());
        Ok(Subschema { keywords, message: message.map(Into::into) })
    }

    fn read_keyword(
        &mut self,
        key: &Node,
        value: &'a Node,
        schema: &'a Node,
        keywords: &mut Vec<Keyword>,
    ) -> Result<(), Mistake> {
        let name = key.text()?;
        if let Some(at) = BOUNDS.iter().position(|&bound| bound == name) {
            keywords.push(bound(number(value)?, at));
            return Ok(());
        }
        let lacks = |other: &str| schema.get(other).is_none();
        match name {
            "$ref" => keywords.extend(self.reference(value)?),
            "type" => keywords.push(Keyword::Type(types(value, schema)?)),
            "const" => keywords.push(Keyword::listing(vec![Instance::of(value)])),
            "enum" => {
                keywords.push(Keyword::listing(value.list()?.iter().map(Instance::of).collect()))
            }
            "multipleOf" => match value.decimal()? {
                step if step > Decimal::ZERO => keywords.push(Keyword::MultipleOf(step)),
                _ => return Err(value.mistake("`multipleOf` must be above 0")),
            },
            "minLength" | "maxLength" => {
                keywords.push(Keyword::Count(Counted::Characters, counts(name, value)?))
            }
            "minItems" | "maxItems" => {
                keywords.push(Keyword::Count(Counted::Items, counts(name, value)?))
            }
            "minProperties" | "maxProperties" => {
                keywords.push(Keyword::Count(Counted::Properties, counts(name, value)?))
            }
            "pattern" => keywords.extend(self.pattern(value)?.map(Keyword::Pattern)),
            "format" => keywords.extend(self.format(value)?),
            "exists" => keywords.push(Keyword::Exists(value.switch()?)),
            "uniqueItems" => keywords.extend(value.switch()?.then_some(Keyword::UniqueItems)),
            "contains" => {
                let limit = |key: &str, default| schema.get(key).map_or(Ok(default), count);
                let range = limit("minContains", 1)?..=limit("maxContains", u64::MAX)?;
                keywords.push(Keyword::Contains(self.read(value)?, range));
            }
            "required" => keywords.extend(required(value)?),
            "propertyNames" => keywords.push(Keyword::PropertyNames(self.read(value)?)),
            "unevaluatedProperties" => keywords.push(Keyword::Unevaluated(self.read(value)?)),
            "dependentRequired" | "dependentSchemas" | "dependencies" => {
                for (name, needed) in value.entries()? {
                    keywords.push(self.dependent(name, needed)?);
                }
            }
            "allOf" => keywords.extend(self.read_all(value)?.into_iter().map(Keyword::Also)),
            "anyOf" => keywords.push(Keyword::AnyOf(self.read_all(value)?)),
            "oneOf" => keywords.push(Keyword::OneOf(self.read_all(value)?)),
            "not" => keywords.push(Keyword::Not(self.read(value)?)),
            "if" => keywords.push(Keyword::If {
                condition: self.read(value)?,
                then: self.read_at(schema, "then")?.unwrap_or_default(),
                otherwise: self.read_at(schema, "else")?.unwrap_or_default(),
            }),
            "then" | "else" if lacks("if") => self.has_no_effect(key, "without `if`")?,
            "minContains" | "maxContains" if lacks("contains") => {
                self.has_no_effect(key, "without `contains`")?
            }
            "additionalItems" if schema.get("items").is_none_or(|items| items.list().is_err()) => {
                self.has_no_effect(key, "unless `items` is a list")?
            }
            "uniqueEntries" if lacks("items") => {
                self.has_no_effect(key, "here; it belongs beside `items`")?
            }
            // These are read together with another keyword.
            "then"
            | "else"
            | "minContains"
            | "maxContains"
            | "nullable"
            | "properties"
            | "patternProperties"
            | "additionalProperties"
            | "items"
            | "prefixItems"
            | "additionalItems" => {}
            _ => {
                let near = nearest(name, COMMON.split(' ')).filter(|&near| near != name);
                let help =
                    near.map(|near| format!(" (did you mean `{near}`?)")).unwrap_or_default();
                let name = shorten(name.as_bytes(), 60);
                self.notes
                    .unsupported(&key.span, format!("the keyword `{name}` is not checked{help}"));
            }
        }
        Ok(())
    }

    fn has_no_effect(&mut self, key: &Node, place: &str) -> Result<(), Mistake> {
        let name = shorten(key.text()?.as_bytes(), 60);
        self.notes.suspect(&key.span, format!("`{name}` has no effect {place}"));
        Ok(())
    }

    fn read_all(&mut self, list: &'a Node) -> Result<Vec<Arc<Subschema>>, Mistake> {
        list.filled_list()?.iter().map(|schema| self.read(schema)).collect()
    }

    /// The schema at `key`, unless it is absent or taken.
    fn read_at(&mut self, schema: &'a Node, key: &str) -> Result<Option<Arc<Subschema>>, Mistake> {
        let node = schema.get(key).filter(|&node| !self.taken.contains(&std::ptr::from_ref(node)));
        node.map(|node| self.read(node)).transpose()
    }

    fn reference(&mut self, reference: &Node) -> Result<Option<Keyword>, Mistake> {
        let Some(target) = self.references.follow(reference)? else {
            let address = shorten(reference.text()?.as_bytes(), 200);
            let message = format!("the `$ref` to {address} leaves this file, and is not followed");
            self.notes.unsupported(&reference.span, message);
            return Ok(None);
        };
        if self.open.contains(&std::ptr::from_ref(target)) {
            return Err(
                reference.mistake("this `$ref` makes a cycle: it is part of what it refers to")
            );
        }
        Ok(Some(Keyword::Also(self.read(target)?)))
    }

    fn dependent(&mut self, name: &Node, needed: &'a Node) -> Result<Keyword, Mistake> {
        let schema = match needed.data {
            Data::List(_) => Arc::new(Subschema::new(required(needed)?)),
            _ => self.read(needed)?,
        };
        Ok(Keyword::Dependent(property_name(name)?, schema))
    }

    fn properties(&mut self, schema: &'a Node) -> Result<Vec<Keyword>, Mistake> {
        let (mut properties, mut keywords) = (Properties::default(), Vec::new());
        for (name, node) in schema.entries_at("properties")? {
            // Older sample sheets list under a property the others that it needs.
            if let Some(needed) = node.get("dependentRequired").filter(|list| list.list().is_ok()) {
                self.taken.insert(needed);
                keywords.push(self.dependent(name, needed)?);
            }
            if properties.named.insert(property_name(name)?, self.read(node)?).is_some() {
                return Err(name.mistake("this property is described twice"));
            }
        }
        for (pattern, node) in schema.entries_at("patternProperties")? {
            let schema = self.read(node)?;
            properties.patterns.extend(self.pattern(pattern)?.map(|pattern| (pattern, schema)));
        }
        properties.others = self.read_at(schema, "additionalProperties")?;
        if properties.named.len() + properties.patterns.len() > 0 || properties.others.is_some() {
            keywords.push(Keyword::Properties(properties));
        }
        Ok(keywords)
    }

    fn items(&mut self, schema: &'a Node) -> Result<Vec<Keyword>, Mistake> {
        let mut keywords = Vec::new();
        let tuple = schema.get("items").filter(|items| items.list().is_ok());
        if let Some(tuple) = tuple {
            let (first, rest) = (self.read_all(tuple)?, self.read_at(schema, "additionalItems")?);
            keywords.push(Keyword::Items { first, rest });
        }
        let first = schema.get("prefixItems").map_or(Ok(Vec::new()), |list| self.read_all(list))?;
        let rest = if tuple.is_none() { self.read_at(schema, "items")? } else { None };
        if !first.is_empty() || rest.is_some() {
            keywords.push(Keyword::Items { first, rest });
        }
        Ok(keywords)
    }

    fn pattern(&mut self, node: &Node) -> Result<Option<Pattern>, Mistake> {
        let regex = pattern::as_search(node.text()?).ok_or_else(|| {
            node.mistake("this pattern is not valid: a bracket or an escape is incomplete")
        })?;
        match Pattern::new(ColumnRef::Cells, &regex, node.text()?) {
            Ok(pattern) => Ok(Some(pattern)),
            Err(why) if why.contains("not supported") => {
                self.notes
                    .unsupported(&node.span, format!("the `pattern` is not checked, as {why}"));
                Ok(None)
            }
            Err(why) => Err(node.mistake(why)),
        }
    }

    fn format(&mut self, node: &Node) -> Result<Vec<Keyword>, Mistake> {
        let whole = |min: i64, max: i64| {
            let limit = |limit: i64| Kind::Number.parse_literal(&limit.to_string()).into();
            vec![bound(limit(min), 0), bound(limit(max), 1)]
        };
        Ok(match node.text()? {
            "int32" => whole(i32::MIN.into(), i32::MAX.into()),
            "int64" => whole(i64::MIN, i64::MAX),
            "float" | "double" | "password" | "path" => Vec::new(),
            "file-path" => vec![Keyword::IsFolder(false)],
            "directory-path" => vec![Keyword::IsFolder(true)],
            "path-exists" => vec![Keyword::Exists(true)],
            "file-path-exists" => vec![Keyword::Exists(true), Keyword::IsFolder(false)],
            "directory-path-exists" => vec![Keyword::Exists(true), Keyword::IsFolder(true)],
            name => {
                let format = formats::named(name);
                if format.is_none() {
                    let name = shorten(name.as_bytes(), 60);
                    self.notes
                        .unsupported(&node.span, format!("the `format` {name:?} is not checked"));
                }
                format.into_iter().map(Keyword::Format).collect()
            }
        })
    }
}

pub(super) fn is_annotation(key: &str) -> bool {
    key.starts_with("x-") || ANNOTATIONS.split(' ').any(|known| known == key)
}

/// A header's names have no outer spaces, so a name that had them would match no column.
pub(super) fn property_name(node: &Node) -> Result<String, Mistake> {
    Ok(node.scalar()?.trim().into())
}

fn required(list: &Node) -> Result<Vec<Keyword>, Mistake> {
    list.list()?.iter().map(|name| property_name(name).map(Keyword::Required)).collect()
}

fn types(names: &Node, schema: &Node) -> Result<Types, Mistake> {
    let is_nullable = schema.get("nullable").map_or(Ok(false), Node::switch)?;
    let mut types = if is_nullable { Types::NULL } else { Types::NONE };
    let known = ["string", "number", "integer", "boolean", "array", "object", "null"];
    for name in names.one_or_more()? {
        types = types
            | match name.one_of(&known, "type")? {
                "string" => Types::STRING,
                "number" => Types::NUMBER,
                "integer" => Types::INTEGER,
                "boolean" => Types::BOOLEAN,
                "array" => Types::ARRAY,
                "object" => Types::OBJECT,
                _ => Types::NULL,
            };
    }
    Ok(types)
}

fn number(node: &Node) -> Result<OwnedCell, Mistake> {
    node.decimal()?;
    node.untyped_cell()
}

/// For the keyword at `at` in [`BOUNDS`].
fn bound(limit: OwnedCell, at: usize) -> Keyword {
    let (side, is_inclusive) = SIDES[at];
    Keyword::Bound { limit, side, is_inclusive }
}

/// To the standard, `2.0` is a whole number.
fn count(node: &Node) -> Result<u64, Mistake> {
    let whole = node.scalar()?.strip_suffix(".0").and_then(|digits| digits.parse().ok());
    whole.map_or_else(|| node.count(), Ok)
}

/// What a keyword such as `minItems` or `maxLength` allows.
pub(super) fn counts(keyword: &str, limit: &Node) -> Result<RangeInclusive<u64>, Mistake> {
    Ok(if keyword.starts_with("min") { count(limit)?..=u64::MAX } else { 0..=count(limit)? })
}
