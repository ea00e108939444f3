//! The rules between the columns of a row: equations, orders, and codes with their labels.

use super::column::Column;
use crate::expression::Expression;
use crate::infer::draft::{Draft, Proposal, Subject};
use crate::infer::names;
use crate::infer::round::{literal, roundest};
use crate::infer::rule::{Bounds, Relation, Rule, Statistic};
use crate::infer::study::FileSample;
use crate::relations::{self, Dependency, Equation, Ground, Operation, Order, Role, Sample};
use crate::value::{Form, Kind};
use crate::words::with_separators;

/// More rows add time, and little evidence. The trial sees them all.
const MAX_ROWS: usize = 8000;
/// Nobody would read more rules than these.
const MAX_EQUATIONS: usize = 6;
const MAX_ORDERS: usize = 6;
const MAX_DEPENDENCIES: usize = 4;

/// `samples` all have these `columns`, and may be files or versions of a file. The columns have their
/// own rules by now.
pub(super) fn propose(columns: &[Column], samples: &[&FileSample], draft: &mut Draft) {
    let sample = distinct_rows(columns, samples);
    let equations = relations::equations(&sample, 0);
    let equations = relations::independent_equations(equations, MAX_EQUATIONS);

    let words = Vec::from_iter(columns.iter().map(|column| relations::Words::of(&column.name)));
    let funnels = foldhash::HashSet::from_iter(relations::funnels(&sample, 0, &equations));
    let mut orders = relations::orders(&sample, 0, |low, high| {
        funnels.contains(&(low, high)) || words[low].lie_below(&words[high])
    });
    orders.retain(|order| !is_needless(order, columns, draft));
    let orders = relations::direct_orders(&sample, orders, &equations);

    let equations = equations.into_iter().map(|it| with_idle_parts(it, &sample, &words));
    let equations = equations.map(|it| (equation_text(&it, columns), it.support));
    let orders = orders.iter().take(MAX_ORDERS).map(|it| (order_text(it, columns), it.support));
    for (text, support) in equations.chain(orders) {
        // A sum may have more parts than an expression can.
        if Expression::parse(&text, false).is_ok() {
            let reason = evidence(support, &sample, draft);
            draft.section(Subject::Check).add([Proposal::because(Rule::Assert(text), reason)]);
        }
    }

    let mut dependencies = relations::dependencies(&sample, 0);
    dependencies.retain(|dependency| has_a_code(dependency, columns));
    let mut dependencies = relations::direct_dependencies(dependencies);
    dependencies.retain(|dependency| !is_said_by_groups(dependency, draft));
    for it in dependencies.iter().take(MAX_DEPENDENCIES) {
        let rule = Rule::DeterminedBy(columns[it.code].name.clone());
        let reason = with_separators(&format!("{} repeats of a code agree", it.support));
        draft.section(Subject::Column(it.label)).add([Proposal::because(rule, reason)]);
    }
}

/// The trial tries a rule on all rows. If most of them say nothing, it is the others that count.
fn evidence(support: usize, sample: &Sample, draft: &Draft) -> String {
    let sampled = sample.files.len();
    with_separators(&if support * 2 >= sampled {
        format!("holds in {} rows", draft.rows.max(sampled as u64))
    } else {
        format!("seen in {support} rows that are not zero")
    })
}

/// Equal rows count once. The files take turns, so that each has its say.
fn distinct_rows(columns: &[Column], samples: &[&FileSample]) -> Sample {
    let longest = samples.iter().map(|sample| sample.kept_rows()).max().unwrap_or(0);
    let mut seen = foldhash::HashSet::default();
    let rows = (0..longest).flat_map(|turn| {
        let files = samples.iter().enumerate();
        files.filter_map(move |(file, sample)| Some((file, sample.scattered_first(turn)?)))
    });
    let rows = rows.filter(|&(file, row)| seen.insert(samples[file].row(row)));
    let rows = Vec::from_iter(rows.take(MAX_ROWS));
    let sampled = |column: &Column| {
        let Column { at, kind, missing, .. } = column;
        let cells = rows.iter().map(|&(file, row)| samples[file].cell(row, *at, kind, missing));
        relations::Column::new(role(column), cells)
    };
    let files = rows.iter().map(|&(file, _)| file).collect();
    let time = columns.iter().position(|it| role(it) == Role::Date || names::is_time(&it.name));
    Sample::new(columns.iter().map(sampled).collect(), files, time)
}

fn role(column: &Column) -> Role {
    match column.kind {
        Kind::Integer if names::is_key(&column.name) => Role::Code,
        Kind::Integer | Kind::Number => Role::Number,
        Kind::Moment(Some(Form::Date | Form::DateTime), _) => Role::Date,
        Kind::Text => Role::Label,
        // Times of day wrap around at midnight.
        _ => Role::None,
    }
}

/// An amount or a date may go with one label only because no two things share it yet.
fn has_a_code(dependency: &Dependency, columns: &[Column]) -> bool {
    let code = &columns[dependency.code];
    matches!(role(code), Role::Code | Role::Label)
        || (code.kind == Kind::Integer && dependency.is_one_to_one)
}

/// Whether the label already has to stay the same in each group of its code.
fn is_said_by_groups(dependency: &Dependency, draft: &Draft) -> bool {
    let section = draft.sections.get(&Subject::Column(dependency.label));
    let mut rules = section.into_iter().flat_map(|section| section.rules());
    draft.group_by == [dependency.code]
        && rules.any(|rule| matches!(rule, Rule::Below(Relation::Equal)))
}

/// Whether the ranges of the two columns say as much. A mere margin is only worth a rule if their
/// medians would not show that they were swapped.
fn is_needless(order: &Order, columns: &[Column], draft: &Draft) -> bool {
    let rules = |at| draft.sections.get(&Subject::Column(at)).into_iter().flat_map(|it| it.rules());
    let limits = |Bounds { min, max }: Bounds| {
        (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY))
    };
    let range = |at| {
        rules(at).find_map(|rule| if let Rule::Range(it) = rule { Some(limits(*it)) } else { None })
    };
    let refuses = |at, other: usize| {
        let medians = columns[other].evidence.median;
        rules(at).any(|rule| match rule {
            Rule::Range(bounds) | Rule::Statistic(Statistic::Median, bounds) => {
                medians.most < limits(*bounds).0 || medians.least > limits(*bounds).1
            }
            _ => false,
        })
    };
    let Order { lesser, greater, ground, .. } = *order;
    range(lesser).zip(range(greater)).is_some_and(|(low, high)| low.1 <= high.0)
        || (ground == Ground::Margin && (refuses(lesser, greater) || refuses(greater, lesser)))
}

/// A column that is zero so far belongs to a sum if it stands among the parts, or beside one of a
/// like name. The sum would otherwise fail on the day that it comes into use.
fn with_idle_parts(mut sum: Equation, sample: &Sample, words: &[relations::Words]) -> Equation {
    if sum.operation != Operation::Sum {
        return sum;
    }
    let is_idle = |at: &usize| sample.columns[*at].is_all_zero();
    let parts = sum.operands.clone();
    for &part in &parts {
        let after = Vec::from_iter((part + 1..words.len()).take_while(is_idle));
        let is_enclosed = parts.contains(&(part + after.len() + 1));
        let is_alike = |at: &usize| words[*at].are_akin_to(&words[part]);
        sum.operands.extend(after.into_iter().filter(|at| is_enclosed || is_alike(at)));
        sum.operands.extend((0..part).rev().take_while(is_idle).filter(is_alike));
    }
    sum.operands.sort_unstable();
    sum.operands.dedup();
    sum
}

fn equation_text(equation: &Equation, columns: &[Column]) -> String {
    let name = |at: &usize| Expression::column_name(&columns[*at].name);
    let (result, operands) = (name(&equation.result), equation.operands.iter().map(name));
    let operands = Vec::from_iter(operands);
    let divides = matches!(equation.operation, Operation::Quotient | Operation::Percentage);
    let guard = if divides { format!("{} = 0 or ", operands[1]) } else { String::new() };
    let formula = equation.text(&operands);
    if equation.tolerance == 0.0 {
        return format!("{guard}{result} = {formula}");
    }
    let tolerance = literal(roundest(equation.tolerance, 2.5 * equation.tolerance));
    format!("{guard}abs({formula} - {result}) <= {tolerance}")
}

fn order_text(order: &Order, columns: &[Column]) -> String {
    let name = |at: usize| Expression::column_name(&columns[at].name);
    format!("{} <= {}", name(order.lesser), name(order.greater))
}
