//! Columns of which one never exceeds the other.
//!
//! Most such pairs are an accident: the two differ in scale, or have not happened to cross yet. So an
//! order needs a [`Ground`].

use super::equation::{Equation, Operation};
use super::sample::{Column, ENOUGH_SUPPORT, MAX_FOUND, Role, Sample};

/// Columns merely differ in scale unless shuffling the rows would break this share of them.
const MIN_OVERLAP: f64 = 0.05;
/// A trend that stops short of this many rows has met a limit.
const MIN_HELD_BACK: f64 = 20.0;
/// From fewer rows, a margin says little of the next ones.
const MARGIN_ROWS: f64 = 50.0;

/// Fewer neighbours are often in order by chance.
const FUNNEL_STEPS: usize = 3;

/// Why an order should last, from the best to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ground {
    /// The caller expects it, as of `min` and `max`.
    Expected,
    /// Many rows come up to the limit, and none passes it, as with goals at half time and at the end.
    Limit,
    /// The columns rise and fall together, and no row comes near a tie.
    Margin,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Order {
    pub lesser: usize,
    pub greater: usize,
    pub ground: Ground,
    /// The rows that keep it, and not merely because of a zero.
    pub support: usize,
    /// The rows that break it.
    pub exceptions: Vec<usize>,
}

/// All that at most `tolerated` rows break. `is_expected` is given the lesser column first.
pub(crate) fn orders(
    sample: &Sample,
    tolerated: usize,
    is_expected: impl Fn(usize, usize) -> bool,
) -> Vec<Order> {
    let (copies, mut found, mut judged) = (sample.copies(), Vec::new(), 0);
    for role in [Role::Date, Role::Number] {
        let columns = Vec::from_iter(sample.having(role));
        // Neighbours come first, in case the search is cut short.
        let pairs = (1..columns.len()).flat_map(|step| columns.iter().zip(&columns[step..]));
        for (lesser, greater) in pairs.flat_map(|(&a, &b)| [(a, b), (b, a)]) {
            let (low, high) = (&sample.columns[lesser], &sample.columns[greater]);
            let is_apart = low.range().1 <= high.range().0;
            if (is_apart && !is_expected(lesser, greater)) || !holds(low, high, tolerated) {
                continue;
            }
            found.extend(judge(sample, lesser, greater, is_expected(lesser, greater), copies));
            judged += 1;
            if judged == MAX_FOUND {
                return found;
            }
        }
    }
    found
}

fn holds(low: &Column, high: &Column, tolerated: usize) -> bool {
    let pairs = low.numbers.iter().zip(&high.numbers);
    pairs.filter(|(low, high)| low > high).nth(tolerated).is_none()
}

/// The steps of columns that stand side by side and only fall or only rise, as `visits`, `carts`,
/// `orders` and `returns` do. Each is a lesser and a greater column, whose order is to be expected.
pub(crate) fn funnels(
    sample: &Sample,
    tolerated: usize,
    equations: &[Equation],
) -> Vec<(usize, usize)> {
    // That a total exceeds the part beside it says nothing of the other neighbours.
    let implied = Vec::from_iter(equations.iter().flat_map(|it| implied_orders(sample, it)));
    let is_step = |&(lesser, greater): &(usize, usize)| {
        let (low, high) = (&sample.columns[lesser], &sample.columns[greater]);
        (low.role, high.role) == (Role::Number, Role::Number)
            && !implied.contains(&(lesser, greater))
            && holds(low, high, tolerated)
            && overlap(low, high) >= MIN_OVERLAP
    };
    let rising = Vec::from_iter((1..sample.columns.len()).map(|at| (at - 1, at)));
    let falling = Vec::from_iter(rising.iter().map(|&(left, right)| (right, left)));
    let runs = [&rising, &falling].into_iter().flat_map(|pairs| pairs.split(|it| !is_step(it)));
    runs.filter(|run| run.len() >= FUNNEL_STEPS).flatten().copied().collect()
}

/// `None` if the order has no ground.
pub(super) fn judge(
    sample: &Sample,
    lesser: usize,
    greater: usize,
    is_expected: bool,
    copies: f64,
) -> Option<Order> {
    let (low, high) = (&sample.columns[lesser], &sample.columns[greater]);
    // Amounts vary by factors, and that an amount is above zero is no news.
    let are_amounts = low.role == Role::Number && low.range().0 >= 0.0;
    let (mut gaps, mut exceptions) = (Vec::new(), Vec::new());
    for (row, (&low, &high)) in low.numbers.iter().zip(&high.numbers).enumerate() {
        if low > high {
            exceptions.push(row);
        } else if low <= high && are_amounts && low > 0.0 {
            gaps.push((high - low) / high);
        } else if low <= high && !are_amounts && (low, high) != (0.0, 0.0) {
            gaps.push(high - low);
        }
    }
    let (support, untied) = (gaps.len(), gaps.iter().filter(|&&gap| gap > 0.0).count());
    if support < ENOUGH_SUPPORT || untied < ENOUGH_SUPPORT / 2 {
        return None;
    }
    let (overlap, distinct) = (overlap(low, high), low.distinct.min(high.distinct));
    let is_unlikely = overlap >= MIN_OVERLAP && overlap * support as f64 >= 5.0;
    let median = *gaps.select_nth_unstable_by(support / 2, f64::total_cmp).1;
    let within = |reach: f64| gaps.iter().filter(|&&gap| gap <= reach).count() as f64;
    let (nearest, next) = (within(median / 4.0), within(median / 2.0) - within(median / 4.0));
    // The rows that would lie past a tie, if they thinned out towards it at the same rate.
    let held_back = nearest * (nearest / next.max(1.0)).min(1.0);
    // Rows that stop just short of a tie have met no limit.
    let held_back = held_back.min(8.0 * within(median / 32.0));
    // A thing that is listed again has much the same gap as before. That it ties again is some news.
    let ties = ((support - untied) as f64).min(held_back);
    let held_back = (held_back / copies).max(ties / copies.sqrt());
    let has_margin = within(median / 3.0) == 0.0 && support as f64 / copies >= MARGIN_ROWS;
    let ground = if is_expected || (is_unlikely && low.role == Role::Date) {
        Ground::Expected
    } else if is_unlikely && distinct > 2 && held_back >= MIN_HELD_BACK {
        Ground::Limit
    } else if is_unlikely && distinct >= ENOUGH_SUPPORT && has_margin {
        Ground::Margin
    } else {
        return None;
    };
    Some(Order { lesser, greater, ground, support, exceptions })
}

/// The chance that a number of `low`, other than zero, exceeds that of `high` in any other row.
fn overlap(low: &Column, high: &Column) -> f64 {
    let (mut pairs, mut crossed, mut below) = (0.0, 0.0, 0);
    for &number in low.sorted.iter().filter(|&&number| number != 0.0) {
        below += high.sorted[below..].iter().take_while(|&&other| other < number).count();
        crossed += below as f64;
        pairs += high.sorted.len() as f64;
    }
    crossed / pairs
}

/// Those that follow neither from the others nor from `equations`. The best grounded come first.
pub(crate) fn direct_orders(
    sample: &Sample,
    mut all: Vec<Order>,
    equations: &[Equation],
) -> Vec<Order> {
    let mut above = vec![Vec::new(); sample.columns.len()];
    let known = equations.iter().flat_map(|equation| implied_orders(sample, equation));
    for (lesser, greater) in known.chain(all.iter().map(|it| (it.lesser, it.greater))) {
        above[lesser].push(greater);
    }
    all.retain(|order| {
        let edges = &mut above[order.lesser];
        let own = edges.iter().rposition(|&at| at == order.greater).expect("it was added");
        edges.swap_remove(own);
        let is_direct = !reaches(&above, order.lesser, order.greater);
        above[order.lesser].extend(is_direct.then_some(order.greater));
        is_direct
    });
    all.sort_by_key(|order| (order.ground, std::cmp::Reverse(order.support)));
    all
}

/// Pairs of a lesser and a greater column, such as a part and its total.
fn implied_orders(sample: &Sample, equation: &Equation) -> Vec<(usize, usize)> {
    let Equation { result, operation, ref operands, .. } = *equation;
    let range = |at: usize| sample.columns[at].range();
    let mut pairs = Vec::new();
    for &operand in operands {
        let others = || operands.iter().filter(|&&at| at != operand).map(|&at| range(at));
        let neutral = match operation {
            Operation::Sum => 0.0,
            Operation::Product if range(operand).0 >= 0.0 => 1.0,
            _ => continue,
        };
        if others().all(|(least, _)| least >= neutral) {
            pairs.push((operand, result));
        } else if others().all(|(_, most)| most <= neutral) {
            pairs.push((result, operand));
        }
    }
    pairs
}

fn reaches(above: &[Vec<usize>], from: usize, to: usize) -> bool {
    let (mut is_seen, mut waiting) = (vec![false; above.len()], vec![from]);
    while let Some(at) = waiting.pop() {
        waiting
            .extend(above[at].iter().filter(|&&next| !std::mem::replace(&mut is_seen[next], true)));
    }
    is_seen[to]
}
