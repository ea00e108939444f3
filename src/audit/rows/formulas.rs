//! A sum, a product or an order of columns that holds in nearly every other row.

use super::reading::{is_named_as_code, kind_of, sample, sought_rows};
use crate::audit::doubt::{Cells, Doubt, rows};
use crate::audit::stretch::Stretch;
use crate::read::Class;
use crate::relations::{self, Equation, Ground, Operation, Order, Role, Sample, Words};
use crate::value::Kind;
use crate::words::{SHOWN, shorten};

const MAX_EQUATIONS: usize = 12;
const MAX_ORDERS: usize = 12;
/// A relation that more than one in so many rows break is none.
const ROWS_AN_EXCEPTION: usize = 25;
/// The search takes longer for each exception that it allows.
const MAX_SOUGHT_EXCEPTIONS: usize = 12;

pub(crate) fn broken_formulas(stretch: &Stretch) -> Vec<Doubt> {
    let kinds = Vec::from_iter(stretch.columns.iter().map(kind_of));
    let read_as = |at: usize| match &kinds[at] {
        kind @ Kind::Number if !is_named_as_code(&stretch.columns[at]) => {
            Some((Role::Number, kind))
        }
        kind @ Kind::Moment(..) => Some((Role::Date, kind)),
        _ => None,
    };
    let sought = sought_rows(stretch);
    let tolerated = (sought.len() / ROWS_AN_EXCEPTION).clamp(1, MAX_SOUGHT_EXCEPTIONS);
    let few = sample(stretch, &sought, read_as);
    let mut equations = relations::equations(&few, tolerated);
    // An equation that no row breaks explains the ones that nearly hold beside it.
    equations.sort_by_key(|equation| equation.exceptions.len());
    let equations = relations::independent_equations(equations, MAX_EQUATIONS);
    let words = Vec::from_iter(stretch.columns.iter().map(|column| Words::of(&column.name)));
    let mut orders =
        relations::orders(&few, tolerated, |low, high| words[low].lie_below(&words[high]));
    orders.retain(|order| order.ground == Ground::Expected);
    let mut orders = relations::direct_orders(&few, orders, &equations);
    orders.truncate(MAX_ORDERS);

    let mut used = Vec::from_iter(orders.iter().flat_map(|order| [order.lesser, order.greater]));
    used.extend(equations.iter().flat_map(|it| it.operands.iter().chain([&it.result])));
    if used.is_empty() {
        return Vec::new();
    }
    let all_rows = Vec::from_iter(0..stretch.rows());
    let all = sample(stretch, &all_rows, |at| read_as(at).filter(|_| used.contains(&at)));
    let tolerated = (stretch.rows() / ROWS_AN_EXCEPTION).max(1);
    let equations = equations.iter().filter_map(|equation| equation.tried_on(&all, tolerated));
    let of_equations = equations.flat_map(|equation| of_equation(stretch, &all, &equation));
    of_equations.chain(orders.iter().flat_map(|order| of_order(stretch, &all, order))).collect()
}

fn text(stretch: &Stretch, row: usize, at: usize) -> String {
    stretch.columns[at].cell(row).map_or(String::new(), |cell| shorten(cell.text, SHOWN))
}

fn sureness(exceptions: usize, support: usize) -> f64 {
    0.95 - (5.0 * exceptions as f64 / support as f64).min(0.3)
}

fn of_equation(stretch: &Stretch, all: &Sample, equation: &Equation) -> Vec<Doubt> {
    let Equation { result, operands, support, exceptions, .. } = equation;
    if exceptions.len() * ROWS_AN_EXCEPTION > support + ROWS_AN_EXCEPTION {
        return Vec::new();
    }
    let formula = equation
        .text(&Vec::from_iter(operands.iter().map(|&at| stretch.columns[at].title.clone())));
    let point = stretch.notation.point;
    let most_decimals = stretch.columns[*result]
        .values()
        .map(|value| stretch.decimals(value.text))
        .max()
        .unwrap_or(0);
    let doubt = |&row: &usize| {
        let (value, found) = (equation.value(all, row), all.columns[*result].numbers()[row]);
        // Figures that were rounded one by one often miss by a little more than their last digit.
        let is_rounding = (value - found).abs() <= 3.0 * equation.tolerance;
        // A small count is often withheld as 0, while the rate that it gave stays.
        let is_withheld = value == 0.0
            && matches!(equation.operation, Operation::Quotient | Operation::Percentage);
        if is_rounding || is_withheld {
            return None;
        }
        let right = format!("{value:.most_decimals$}").replace('.', &char::from(point).to_string());
        let terms =
            equation.text(&Vec::from_iter(operands.iter().map(|&at| text(stretch, row, at))));
        let claim = format!("is not {formula}, as it is in {}: {terms} = {right}", rows(*support));
        let doubt = Doubt::new(
            *result,
            Cells::Rows(vec![row]),
            claim,
            sureness(exceptions.len(), *support),
        );
        // One of the operands may be the wrong cell. It is then likely to be a stranger in its column.
        let is_usual =
            |&at: &usize| stretch.columns[at].cell(row).is_some_and(|cell| cell.count > 1);
        let is_exact = equation.tolerance == 0.0 || operands.iter().all(is_usual);
        Some(doubt.suggesting(Some(right.as_bytes()).filter(|_| is_exact)))
    };
    exceptions.iter().filter_map(doubt).collect()
}

fn of_order(stretch: &Stretch, all: &Sample, &Order { lesser, greater, .. }: &Order) -> Vec<Doubt> {
    let pairs = || all.columns[lesser].numbers().iter().zip(all.columns[greater].numbers());
    let broken = Vec::from_iter(
        pairs().enumerate().filter(|(_, (low, high))| low > high).map(|(row, _)| row),
    );
    let support = pairs().filter(|(low, high)| low <= high).count();
    if broken.len() * ROWS_AN_EXCEPTION > support + ROWS_AN_EXCEPTION {
        return Vec::new();
    }
    let is_date = stretch.columns[greater].cells_of(Class::Date) > 0;
    let (wrong, right) = if is_date { ("before", "later") } else { ("less than", "greater") };
    let doubt = |&row: &usize| {
        let (other, title) = (text(stretch, row, lesser), &stretch.columns[lesser].title);
        let claim =
            format!("is {wrong} {other} in {title}, but is equal or {right} in {}", rows(support));
        Doubt::new(greater, Cells::Rows(vec![row]), claim, sureness(broken.len(), support) - 0.05)
    };
    broken.iter().map(doubt).collect()
}
