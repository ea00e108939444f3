//! `when`: the rows that a check applies to.

use std::sync::Arc;

use super::assertion::{Formula, explain};
use super::choices::Choices;
use super::family::Family;
use super::section::Section;
use crate::document::{Mistake, Node};
use crate::engine::{CheckRules, Filter, RowBatch};
use crate::expression::Answer;
use crate::findings::{About, Example, Findings};
use crate::plan::{ColumnRef, Selector};

pub(super) const FAMILY: Family = Family { rules: &[&WHEN], ..Family::WITHOUT_KEYS };

static WHEN: About = About::new(
    "when",
    "The expression in `when` can be computed for each row.",
    "A check applies to the rows for which its `when` is true, and not to those for which it is false or null. A row for which it cannot be computed gets this finding, so that it does not escape the check unnoticed.",
    Example::new(
        "when = \"qty >= 3\"\ncolumn.note.required = true",
        b"qty,note\n1,\n3,bulk\n",
        b"qty,note\n1,\nthree,\n",
    ),
);

/// Comes after the check's other keys, so that the values are read as their columns' types.
pub(crate) fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(when) = section.get("when") else { return Ok(()) };
    // The same words select other rows if spaces count.
    let spaces = if section.check.keeps_spaces { "\0untrimmed" } else { "" };
    if when.text().is_ok() {
        read_expression(when, section.check)?;
        section.check.condition += spaces;
        return Ok(());
    }
    let mut lists = Vec::new();
    for (name, values) in when.entries()? {
        let (name, values) = (name.text()?, values.one_or_more()?);
        section.target = section.check.column(Selector::parse(name));
        let listed = values.iter().map(|value| section.literal(value)).collect::<Result<_, _>>()?;
        lists.push((section.target, Choices::new(listed)));
        section.check.when_columns.push(section.target);
        let texts: Vec<&str> = values.iter().flat_map(Node::scalar).collect();
        section.check.condition += &format!("{name}\0{}\0\0{spaces}", texts.join("\0"));
    }
    section.check.filter = (!lists.is_empty()).then(|| Arc::new(WhenListed(lists)) as _);
    Ok(())
}

/// Makes `check` apply to the rows for which `expression` is true.
pub(crate) fn read_expression(expression: &Node, check: &mut CheckRules) -> Result<(), Mistake> {
    let formula = Formula::read(expression, check, false)?;
    check.condition = expression.text()?.trim().into();
    check.when_columns.clone_from(&formula.columns);
    check.filter = Some(Arc::new(When(formula)));
    Ok(())
}

struct When(Formula);

impl Filter for When {
    fn select(&self, all: &RowBatch, selection: &mut Vec<u32>, out: &mut Findings) {
        let Some(evaluation) = self.0.on(all, None, out) else { return selection.clear() };
        let mut is_selected = vec![true; all.len()];
        evaluation.for_each_untrue(|row, answer| {
            is_selected[row] = false;
            // The check's own `type` rule will not see this row, so a mistyped cell counts too.
            if matches!(answer, Answer::Mistyped | Answer::Incomputable) {
                all.flag_row(out, &WHEN, row, || explain(&evaluation, all, row));
            }
        });
        selection.retain(|&row| is_selected[row as usize]);
    }
}

struct WhenListed(Vec<(ColumnRef, Choices)>);

impl Filter for WhenListed {
    fn select(&self, all: &RowBatch, selection: &mut Vec<u32>, _: &mut Findings) {
        let mut key = Vec::new();
        for (target, choices) in &self.0 {
            if let Some(column) = all.columns(*target).next() {
                let choices = choices.for_parser(all.parser(column));
                selection.retain(|&row| {
                    choices.contains(all.cell(row as usize, column), None, &mut key)
                });
            } else if !choices.has_empty() {
                selection.clear();
            }
        }
    }
}
