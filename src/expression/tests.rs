use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, Signed, Zero};
use proptest::prelude::*;
use proptest::sample::select;

use super::{Answer, Evaluation, Expression, VariableCells};
use crate::testing::seeded;
use crate::value::{Decimal, Kind, Missing, Notation, Parser};

/// The cells of the columns `a`, `b` and `c`.
type Row = [&'static str; 3];

/// The answers as a batch gets them. Each must also be that of its row alone, and have a message.
fn answers(expression: &Expression, rows: &[Row], tolerance: Option<&str>) -> Vec<Answer> {
    let missing = Missing::default();
    let parser = Parser { kind: &Kind::Sortable, missing: &missing, notation: Notation::POINT };
    let variables = expression.variables.iter().map(|variable| {
        let column = ["a", "b"].iter().position(|name| *name == variable.column).unwrap_or(2);
        VariableCells {
            kind: &Kind::Sortable,
            values: rows.iter().map(|row| parser.parse(row[column].as_bytes())).collect(),
            raw: Box::new(move |row| rows[row][column].as_bytes()),
        }
    });
    let tolerance = tolerance.and_then(Decimal::parse);
    let evaluation =
        Evaluation::new(expression, variables.collect(), rows.len(), tolerance.as_ref());
    let mut answers = vec![Answer::True; rows.len()];
    evaluation.for_each_untrue(|row, answer| answers[row] = answer);
    for (row, &answer) in answers.iter().enumerate() {
        assert_eq!(answer, evaluation.answer(row), "{} in {:?}", expression.text, rows[row]);
        if matches!(answer, Answer::False | Answer::Incomputable) {
            assert!(!evaluation.explain(row, |_, _| None).message().is_empty());
        }
    }
    answers
}

/// A tree of operators, for the model.
#[derive(Clone, Debug)]
struct Tree(&'static str, Vec<Tree>);

/// A numerator and a positive denominator. True is 1, and false is 0.
type Ratio = (BigInt, BigInt);

fn ratio(text: &str) -> Option<Ratio> {
    let (digits, _) = text.parse::<BigDecimal>().ok()?.with_scale(40).into_bigint_and_exponent();
    Some((digits, BigInt::from(10).pow(40)))
}

impl Tree {
    fn text(&self) -> String {
        let operands: Vec<String> = self.1.iter().map(Tree::text).collect();
        match (self.0, &operands[..]) {
            (leaf, []) => leaf.into(),
            ("round", [x]) => format!("round({x}, 1)"),
            ("is null", [x]) => format!("({x} is null)"),
            (name, [x]) => format!("({name}({x}))"),
            ("coalesce", [x, y]) => format!("coalesce({x}, {y})"),
            (operator, [x, y]) => format!("({x} {operator} {y})"),
            _ => unreachable!(),
        }
    }

    /// `Ok(None)` is null, and `Err` is what cannot be computed.
    fn model(&self, row: &Row, tolerance: &Ratio) -> Result<Option<Ratio>, ()> {
        let operand = |at: usize| self.1[at].model(row, tolerance);
        let truth = |holds: bool| Some((BigInt::from(u8::from(holds)), BigInt::from(1)));
        match self.0 {
            leaf if self.1.is_empty() => {
                let text = "abc".find(leaf).map_or(leaf, |column| row[column]);
                return if text.is_empty() { Ok(None) } else { ratio(text).map(Some).ok_or(()) };
            }
            "is null" => return Ok(truth(operand(0)?.is_none())),
            "coalesce" => return operand(0)?.map_or_else(|| operand(1), |x| Ok(Some(x))),
            "and" | "or" => {
                let decisive = truth(self.0 == "or");
                let left = operand(0)?;
                if left == decisive {
                    return Ok(left);
                }
                let right = operand(1)?;
                return Ok(if right == decisive || left.is_some() { right } else { None });
            }
            _ => {}
        }
        let (Some((p, q)), Some((r, s))) = (operand(0)?, operand(self.1.len() - 1)?) else {
            return Ok(None);
        };
        let (x, y, unit) = (&p * &s, &r * &q, &q * &s);
        let is_near = (&x - &y).abs() * &tolerance.1 <= &tolerance.0 * &unit;
        Ok(match self.0 {
            "not" => truth(p.is_zero()),
            "abs" => Some((p.abs(), q)),
            "round" => {
                let (tenths, rest) = (p.abs() * 10 / &q, p.abs() * 10 % &q);
                Some(((tenths + u8::from(rest * 2 >= q)) * p.signum(), 10.into()))
            }
            "-" if self.1.len() == 1 => Some((-p, q)),
            "+" => Some((x + y, unit)),
            "-" => Some((x - y, unit)),
            "*" => Some((p * r, unit)),
            "/" | "%" if r.is_zero() => return Err(()),
            "/" => Some((x * y.signum(), y.abs())),
            "%" => Some((x % y, unit)),
            "<" => truth(x < y),
            ">" => truth(x > y),
            "<=" => truth(x < y || is_near),
            ">=" => truth(x > y || is_near),
            "=" => truth(is_near),
            _ => truth(!is_near),
        })
    }
}

fn branch(
    operators: &'static [&'static str],
    operands: impl Strategy<Value = Tree>,
    count: usize,
) -> impl Strategy<Value = Tree> {
    (select(operators), prop::collection::vec(operands, count)).prop_map(|(a, b)| Tree(a, b))
}

fn conditions() -> impl Strategy<Value = Tree> {
    let leaves = select(&["a", "b", "c", "a", "b", "c", "0", "3", "0.5", "1e18"][..]);
    let numbers = leaves.prop_map(|leaf| Tree(leaf, Vec::new())).prop_recursive(3, 8, 2, |inner| {
        prop_oneof![
            3 => branch(&["+", "-", "*", "/", "%", "coalesce"], inner.clone(), 2),
            1 => branch(&["-", "abs", "round"], inner, 1),
        ]
    });
    let comparisons = prop_oneof![
        8 => branch(&["<", "<=", "=", "<>", ">=", ">"], numbers.clone(), 2),
        1 => branch(&["is null"], numbers, 1),
    ];
    comparisons.prop_recursive(2, 4, 2, |inner| {
        prop_oneof![branch(&["and", "or"], inner.clone(), 2), branch(&["not"], inner, 1)]
    })
}

fn rows(cells: &'static str) -> impl Strategy<Value = Vec<Row>> {
    prop::collection::vec(prop::array::uniform3(select(Vec::from_iter(cells.split('|')))), 1..12)
}

const NUMBERS: &str = "|0|1|-1|2|3|-3|0.5|0.25|-0.25|1.5|0.1|1e-12|1e-30|92233720368|-9223372036854775807|1e30|0.30000000000000004|0.49999999999999999|123456789012345678901234.5";
const ANYTHING: &str = "||0|1|007|2.5|1e1999|1e-1999|1e99999|x|É|true|$5|2024-01-31|2024-02-01|9999-12-31T23:00-02:00|10:00";
const OPERANDS: &str = "a|b|c|a|b|above(a)|1|2.5|'x'|'1'|'2024-01-31'|true|interval '1d'|interval '1mo'|date '2024-02-01'|length(a)|lower(b)|coalesce(a, b)|coalesce(c, 'x')|abs(a - b)|round(c, -1)|-a";
const TOKENS: &str = "a|é|1|1e|.|'x'|'|\"|\"a\"|(|)|,|-|+|*|=|<|not|and|in|is|null|between|round|above|interval|date| ";

fn words(list: &'static str) -> impl Strategy<Value = &'static str> + Clone {
    select(Vec::from_iter(list.split('|')))
}

fn mixed_conditions() -> impl Strategy<Value = String> {
    let side = prop_oneof![
        2 => words(OPERANDS).prop_map(String::from),
        1 => (words(OPERANDS), words("+|-|*|/"), words(OPERANDS)).prop_map(|(x, by, y)| format!("{x} {by} {y}")),
    ];
    let shapes =
        words("X = Y|X <> Y|X < Y|X >= Y|X in (Y, Z)|X not between Y and Z|X is null or Y");
    (shapes, prop::array::uniform3(side))
        .prop_map(|(shape, [x, y, z])| shape.replace('X', &x).replace('Y', &y).replace('Z', &z))
        .prop_filter("its types do not fit", |text| Expression::parse(text, true).is_ok())
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn numbers_and_nulls_follow_the_model(
        tree in conditions(),
        rows in rows(NUMBERS),
        tolerance in prop::option::of(Just("0.5")),
    ) {
        let limit = ratio(tolerance.unwrap_or("0")).unwrap();
        let expected = rows.iter().map(|row| match tree.model(row, &limit) {
            Ok(Some((truth, _))) => if truth.is_zero() { Answer::False } else { Answer::True },
            Ok(None) => Answer::Null,
            Err(()) => Answer::Incomputable,
        });
        let expression = Expression::parse(&tree.text(), false).unwrap();
        prop_assert_eq!(answers(&expression, &rows, tolerance), Vec::from_iter(expected));
    }

    #[test]
    fn lanes_agree_with_rows_on_any_cells(text in mixed_conditions(), rows in rows(ANYTHING)) {
        answers(&Expression::parse(&text, true).unwrap(), &rows, None);
    }

    #[test]
    fn any_text_is_parsed_or_refused_at_a_place_in_it(
        tokens in prop::collection::vec(words(TOKENS), 0..9),
        separator in words("| "),
    ) {
        let text = tokens.join(separator);
        match Expression::parse(&text, true) {
            Ok(expression) => prop_assert!(text.get(expression.root.span).is_some()),
            Err(mistake) => prop_assert!(text.get(mistake.span).is_some()),
        }
    }
}

#[test]
fn operators_and_functions_mean_what_they_do_in_sql() {
    let truths = [
        "1 + 2 * 3 - 4 - 1 = 2 and 12 / 2 / 3 = 2 and -7 % 3 = -1",
        "true or true and false",
        "NOT 1 > 2 AND a BETWEEN 7 AND 8 AND a NOT IN (1, +2)",
        "1 / 3 * 3 = 1 and round(2.5) = 3 and round(-0.125, 2) = -0.13 and round(1250, -2) = 1300",
        "a = 7 and a = '007' and a <> '7' and a < '10' and length(a) = 3",
        "upper(b) = 'IT''S É' and length(b) = 6 and b <> a and b in (1, 'it''s e\u{301}')",
        "c + interval '1 month' = '2024-02-29' and c - date '2024-01-01' = interval '30 days'",
        "(c + 3 * interval '12h' - c) / interval '1d' = 1.5",
        "time '10:00' + interval '15h' > time '23:00'",
    ];
    for text in truths {
        let expression = Expression::parse(text, false).unwrap();
        let row = ["007", "it's é", "2024-01-31"];
        assert_eq!(answers(&expression, &[row], None), [Answer::True], "{text}");
    }
}

#[test]
fn absurd_expressions_are_refused_and_the_largest_others_work() {
    type Maker = fn(usize) -> String;
    let shapes: [(Maker, usize); 6] = [
        (|n| format!("{}a = 1{}", "(".repeat(n), ")".repeat(n)), 60),
        (|n| format!("{}a{} = 1", "abs(".repeat(n), ")".repeat(n)), 60),
        (|n| format!("{}a = 1", "not ".repeat(n)), 60),
        (|n| format!("{}a = 1", "- ".repeat(n)), 60),
        (|n| format!("a{} = 1", "+0".repeat(n)), 250),
        (|n| format!("a = 1{}", " and a".repeat(n)), 250),
    ];
    for (shape, largest) in shapes {
        let expression = Expression::parse(&shape(largest), false).unwrap();
        let found = answers(&expression, &[["1"; 3], ["0"; 3], ["x"; 3]], None);
        assert_eq!(found, [Answer::True, Answer::False, Answer::Incomputable]);
        for absurd in [300, 3000, 1_000_000] {
            assert!(Expression::parse(&shape(absurd), false).is_err());
        }
    }
}
