//! Numbers such as `2.400`, whose mark may as well separate thousands.

use memchr::memchr;

use crate::engine::{Table, TableRows, TableRule, TableTracker};
use crate::findings::{About, Example, Findings};
use crate::read::Position;
use crate::result::Finding;
use crate::rules::Family;
use crate::value::{Kind, trim};
use crate::words::{SHOWN, shorten};

pub(super) const FAMILY: Family = Family { rules: &[&AMBIGUOUS_NUMBER], ..Family::WITHOUT_KEYS };

static AMBIGUOUS_NUMBER: About = About::new(
    "ambiguous-number",
    "It is clear whether a mark in a number separates decimals or thousands.",
    "Among whole numbers, `2.400` may be 2.4 or 2400. A number such as `0.5` or `12.75` in any column of numbers settles it, and so does `decimal` or `thousands`.",
    Example::new(
        "column.pay.max = 100",
        b"month;pay\nJan;2.4\nMay;87\n",
        b"month;pay\nJan;2.400\nMay;87\n",
    ),
);

pub(super) struct ClearMarks;

impl TableRule for ClearMarks {
    fn tracker(&self, table: &Table) -> Option<Box<dyn TableTracker>> {
        let (options, layout) = (&table.plan.options, table.layout);
        let is_stated = options.decimal.is_some() || options.thousands.is_some();
        if is_stated || layout.is_sheet || layout.is_named {
            return None;
        }
        let is_computed_with = |kind: &Kind| {
            matches!(kind, Kind::Integer | Kind::Number | Kind::Measured { .. } | Kind::Sortable)
        };
        let columns = table.binding.kinds().filter(|(_, kind)| is_computed_with(kind));
        let mut columns: Vec<Column> =
            columns.map(|(at, _)| Column { at, ..Column::default() }).collect();
        columns.sort_unstable_by_key(|column| column.at);
        columns.dedup_by_key(|column| column.at);
        let mark = layout.notation.point;
        let is_usual_mark = (mark == b',') == (layout.syntax.delimiter.byte() == Some(b';'));
        (!columns.is_empty()).then(|| Box::new(Marks { mark, is_usual_mark, columns }) as _)
    }
}

struct Marks {
    mark: u8,
    /// Whether files with this delimiter usually have it as their decimal mark.
    is_usual_mark: bool,
    /// Empty once a number has shown that it is one.
    columns: Vec<Column>,
}

#[derive(Default)]
struct Column {
    at: usize,
    has_wholes: bool,
    first_doubt: Option<(Position, Vec<u8>)>,
}

enum Spelling {
    Whole,
    /// Three digits follow the mark. A program that writes `87` writes no zero at the end of decimals.
    Either {
        ends_in_zero: bool,
    },
    Decimal,
}

fn spelling(cell: &[u8], mark: u8) -> Option<Spelling> {
    // A sign or a unit may stand around the digits.
    let start = cell.iter().position(|byte| byte.is_ascii_digit() || *byte == mark)?;
    let number = cell
        .get(start..=cell.iter().rposition(u8::is_ascii_digit)?)
        .filter(|digits| !digits.is_empty())?;
    let (whole, rest) =
        number.split_at(number.iter().take_while(|byte| byte.is_ascii_digit()).count());
    match rest {
        [] => Some(Spelling::Whole),
        [first, decimals @ ..] if *first != mark || !decimals.iter().all(u8::is_ascii_digit) => {
            None
        }
        [_, _, _, last] if whole.len() <= 3 && whole.first() > Some(&b'0') => {
            Some(Spelling::Either { ends_in_zero: *last == b'0' })
        }
        _ => Some(Spelling::Decimal),
    }
}

impl TableTracker for Marks {
    fn check(&mut self, TableRows { block, records, .. }: &TableRows) {
        let needs_marks = self.columns.iter().all(|column| column.has_wholes);
        if self.columns.is_empty() || needs_marks && memchr(self.mark, block.bytes()).is_none() {
            return;
        }
        for row in &records.good {
            for column in &mut self.columns {
                let cell = block.cell(row.first_cell as usize + column.at);
                if column.has_wholes && !cell.contains(&self.mark) {
                    continue;
                }
                match spelling(cell, self.mark) {
                    Some(Spelling::Decimal) => return self.columns.clear(),
                    Some(Spelling::Whole) => column.has_wholes = true,
                    Some(Spelling::Either { ends_in_zero })
                        if ends_in_zero || !self.is_usual_mark =>
                    {
                        let position = || block.position(row.record as usize, column.at);
                        column.first_doubt.get_or_insert_with(|| (position(), trim(cell).into()));
                    }
                    _ => {}
                }
            }
        }
    }

    fn finish(&mut self, table: &Table, out: &mut Findings) {
        let mark = char::from(self.mark);
        let name = if mark == '.' { "point" } else { "comma" };
        for column in self.columns.iter().filter(|column| column.has_wholes) {
            let Some((at, text)) = &column.first_doubt else { continue };
            out.add(&AMBIGUOUS_NUMBER, at.row, column.at + 1, || {
                let number = shorten(text, SHOWN);
                let finding = Finding::new(format!(
                    "{number} stands among whole numbers, so its {name} may separate thousands and not decimals"
                ))
                .with_hint(Some(format!("say which, with thousands = \"{mark}\" or decimal = \"{name}\"")));
                table.layout.locate(finding, at.line, Some((column.at, text)))
            });
        }
    }
}
