//! One table of a `[[check]]`, as a family of rules reads it.

use std::collections::HashMap;

use super::choices::Literal;
use crate::document::{Mistake, Node};
use crate::engine::CheckRules;
use crate::findings::About;
use crate::plan::{ColumnRef, FileReference, Selector};
use crate::read::ReadOptions;
use crate::result::Setting;
use crate::value::{Kind, Value, trim};

/// The table of the rules file in which a key stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scope {
    Top,
    Check,
    /// `cells`, or `column.NAME`.
    Cells,
    Grid,
    EachRow,
    EachColumn,
}

pub(crate) struct Section<'a> {
    pub scope: Scope,
    pub node: &'a Node,
    /// A column under `column.NAME`, and every cell elsewhere.
    pub target: ColumnRef,
    pub check: &'a mut CheckRules,
    /// Reading options that the rules imply.
    pub implied: &'a mut ReadOptions,
    pub references: &'a mut Vec<FileReference>,
    pub all_types: &'a DeclaredTypes,
    /// The ids of the rules that several keys imply, once one of them has.
    pub implied_rules: Vec<&'static str>,
}

impl<'a> Section<'a> {
    pub(crate) fn get(&self, key: &str) -> Option<&'a Node> {
        self.node.get(key)
    }

    /// Whether no other key of this section has implied `rule` yet.
    pub(crate) fn is_first_to_add(&mut self, rule: &About) -> bool {
        let is_first = !self.implied_rules.contains(&rule.id);
        self.implied_rules.push(rule.id);
        is_first
    }

    /// Where the value of `key` is written.
    pub(crate) fn setting(&self, key: &str) -> Option<Setting> {
        self.get(key).map(|node| self.check.written.setting(node))
    }

    /// Whether `key = true`.
    pub(crate) fn is_on(&self, key: &str) -> Result<bool, Mistake> {
        self.get(key).map_or(Ok(false), Node::switch)
    }

    pub(crate) fn column(&mut self, name: &Node) -> Result<ColumnRef, Mistake> {
        Ok(self.check.column(Selector::parse(name.text()?)))
    }

    /// A list of keys, each a list of columns. `example` shows how to write one.
    pub(crate) fn keys(
        &mut self,
        keys: &Node,
        example: &str,
    ) -> Result<Vec<Vec<ColumnRef>>, Mistake> {
        let mut all = Vec::new();
        for key in keys.list()? {
            let names = key.filled_list().map_err(|mistake| {
                mistake.help(format!("each key is a list of its own, as in {example}"))
            })?;
            all.push(names.iter().map(|name| self.column(name)).collect::<Result<_, _>>()?);
        }
        Ok(all)
    }

    /// The target's declared type, and otherwise the one that `cells` declares.
    pub(crate) fn declared(&mut self) -> Option<Kind> {
        let of_cells = self.check.cells.as_ref().and_then(|typing| typing.declared.clone());
        self.check.typing(self.target).declared.clone().or(of_cells)
    }

    /// Notes that the rule at `node` needs cells of `kind`.
    pub(crate) fn need(&mut self, kind: Kind, node: &Node) -> Result<(), Mistake> {
        let typing = self.check.typing(self.target);
        if matches!(kind, Kind::Sortable) {
            typing.needed.get_or_insert(kind);
            return Ok(());
        }
        let known = typing
            .declared
            .as_ref()
            .or(typing.needed.as_ref().filter(|needed| !matches!(needed, Kind::Sortable)));
        if let Some(known) = known.filter(|known| !known.serves(&kind)) {
            let (needed, known) = (kind.describe(), known.describe());
            return Err(node.mistake(format!(
                "this rule needs {needed} in each cell, but the type here is {known}"
            )));
        }
        typing.needed = Some(kind);
        Ok(())
    }

    /// A value that cells are compared with, read as the target's cells are.
    pub(crate) fn literal(&mut self, node: &Node) -> Result<Literal, Mistake> {
        let mut untyped = Literal::read(node)?;
        if self.check.keeps_spaces && trim(&untyped.cell.raw) != untyped.cell.raw {
            untyped.cell.value = Value::Verbatim;
            return Ok(Literal { is_final: true, ..untyped });
        }
        let Some(kind) = self.declared() else { return Ok(untyped) };
        Ok(Literal { cell: untyped.as_kind(&kind).into(), ..untyped })
    }

    /// The duration or type with a `format` that some other check of the rules file declares for the target.
    pub(crate) fn declared_elsewhere(&self) -> Option<&Kind> {
        let named = match self.target {
            ColumnRef::Column(at) => {
                self.all_types.get(&Some(self.check.columns[at].selector.clone()))
            }
            ColumnRef::Cells => None,
        };
        named.or(self.all_types.get(&None))
    }
}

/// The first duration or type with a `format` that a rules file declares for each column, and under `None` for all cells.
pub(crate) type DeclaredTypes = HashMap<Option<Selector>, Kind>;
