//! Tokens to terms, by precedence climbing.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::like::Pattern;
use super::literals::{number, places, typed_literal};
use super::term::{Arithmetic, Comparator, Expression, Operation, Row, Term, Type, Variable};
use super::tokens::{self, Token};
use super::types;
use crate::document::{Data, Mistake, Node};

const MAX_BYTES: usize = 20_000;
const MAX_NESTING: usize = 64;
const MAX_HEIGHT: usize = 256;

const FUNCTIONS: [&str; 9] =
    ["above", "abs", "coalesce", "length", "lower", "previous", "round", "substr", "upper"];
const KEYWORDS: [&str; 6] = ["and", "or", "not", "in", "is", "between"];

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Lowest,
    Or,
    And,
    Not,
    Comparison,
    Concatenation,
    Sum,
    Product,
}

impl Expression {
    /// The span of a mistake is one of `text`.
    pub(crate) fn parse(text: &str, allows_above: bool) -> Result<Expression, Mistake> {
        if text.len() > MAX_BYTES {
            let message = format!("this expression is longer than {MAX_BYTES} bytes");
            return Err(Mistake::new(0..0, message).help("split it, or list values in `one-of`"));
        }
        let tokens = tokens::split(text)?;
        let mut parser = Parser { tokens, at: 0, nesting: 0, variables: Vec::new(), allows_above };
        let root = parser.term(Precedence::Lowest)?;
        if *parser.peek() != Token::End {
            return Err(parser.expected("an operator"));
        }
        types::expect(&root, &[Type::Truth])
            .map_err(|mistake| mistake.help("compare it with something, as in `a + b > 0`"))?;
        Ok(Expression { text: text.into(), root, variables: parser.variables })
    }

    /// How an expression names a column: in double quotes, unless it is a plain word.
    pub(crate) fn column_name(name: &str) -> String {
        let is_word = tokens::split(name).is_ok_and(|tokens| tokens[0].0 == Token::Word(name));
        let mut reserved = KEYWORDS.iter().chain(&["true", "false", "null", "case"]);
        if is_word && !reserved.any(|word| word.eq_ignore_ascii_case(name)) {
            return name.into();
        }
        format!("\"{}\"", name.replace('"', "\"\""))
    }
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
    at: usize,
    nesting: usize,
    variables: Vec<Variable>,
    allows_above: bool,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at].0
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.at].1.clone()
    }

    /// From `start` to the end of the last token that was taken.
    fn span_from(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.at - 1].1.end
    }

    /// Whether this keyword or symbol is next.
    fn sees(&self, wanted: &str) -> bool {
        matches!(self.peek(), Token::Word(next) | Token::Symbol(next) if next.eq_ignore_ascii_case(wanted))
    }

    fn take(&mut self, wanted: &str) -> bool {
        let is_next = self.sees(wanted);
        self.at += usize::from(is_next);
        is_next
    }

    fn require(&mut self, wanted: &str) -> Result<(), Mistake> {
        if self.take(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    fn expected(&self, what: &str) -> Mistake {
        let mistake = Mistake::new(self.span(), format!("expected {what} here"));
        match self.peek() {
            Token::End => Mistake::new(self.span(), format!("the expression ends before {what}")),
            Token::Word(_) => mistake.help(
                "a column's name needs double quotes if it has spaces or is a keyword, as in \"unit price\"",
            ),
            _ => mistake,
        }
    }

    /// The term from `start` to the last token that was taken.
    fn build(
        &self,
        start: usize,
        operation: Operation,
        operands: Vec<Term>,
    ) -> Result<Term, Mistake> {
        let height = operands.iter().map(|operand| operand.height + 1).max().unwrap_or(0);
        if height > MAX_HEIGHT {
            let message = format!("this expression chains more than {MAX_HEIGHT} operations");
            return Err(Mistake::new(self.tokens[self.at - 1].1.clone(), message)
                .help("group them in brackets, or split the expression"));
        }
        let ty = types::of_result(&operation, &operands)?;
        Ok(Term { operation, operands, span: self.span_from(start), ty, height })
    }

    /// A term whose operators all bind more tightly than `floor`.
    fn term(&mut self, floor: Precedence) -> Result<Term, Mistake> {
        if self.nesting > MAX_NESTING {
            let message = format!("this expression is nested more than {MAX_NESTING} levels deep");
            return Err(Mistake::new(self.span(), message));
        }
        self.nesting += 1;
        let mut left = self.operand()?;
        loop {
            let start = left.span.start;
            left = match self.binary_operator() {
                Some((precedence, operation)) if precedence > floor => {
                    self.at += 1;
                    let right = self.term(precedence)?;
                    if precedence == Precedence::Comparison {
                        self.refuse_second_comparison()?;
                    }
                    self.build(start, operation, vec![left, right])?
                }
                None if floor < Precedence::Comparison && self.sees_predicate() => {
                    self.predicate(left)?
                }
                _ => break,
            };
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn binary_operator(&self) -> Option<(Precedence, Operation)> {
        let compare = |comparator| (Precedence::Comparison, Operation::Compare(comparator));
        let sum = |operator| (Precedence::Sum, Operation::Calculate(operator));
        let product = |operator| (Precedence::Product, Operation::Calculate(operator));
        Some(match self.peek() {
            _ if self.sees("or") => (Precedence::Or, Operation::Or),
            _ if self.sees("and") => (Precedence::And, Operation::And),
            Token::Symbol("<") => compare(Comparator::Less),
            Token::Symbol("<=") => compare(Comparator::AtMost),
            Token::Symbol("=" | "==") => compare(Comparator::Equal),
            Token::Symbol("<>" | "!=") => compare(Comparator::Different),
            Token::Symbol(">=") => compare(Comparator::AtLeast),
            Token::Symbol(">") => compare(Comparator::Greater),
            Token::Symbol("||") => (Precedence::Concatenation, Operation::Concatenate),
            Token::Symbol("+") => sum(Arithmetic::Add),
            Token::Symbol("-") => sum(Arithmetic::Subtract),
            Token::Symbol("*") => product(Arithmetic::Multiply),
            Token::Symbol("/") => product(Arithmetic::Divide),
            Token::Symbol("%") => product(Arithmetic::Remainder),
            _ => return None,
        })
    }

    fn refuse_second_comparison(&self) -> Result<(), Mistake> {
        match self.binary_operator() {
            Some((Precedence::Comparison, _)) => {
                Err(Mistake::new(self.span(), "comparisons cannot be chained")
                    .help("write `a < b and b < c`, or `b between a and c`"))
            }
            _ => Ok(()),
        }
    }

    fn sees_predicate(&self) -> bool {
        ["is", "not", "in", "between", "like"].iter().any(|word| self.sees(word))
    }

    /// `is null`, `in`, `between` or `like`, each with or without `not`.
    fn predicate(&mut self, subject: Term) -> Result<Term, Mistake> {
        let start = subject.span.start;
        let mut operands = vec![subject];
        let has_is = self.take("is");
        let is_negated = self.take("not");
        let operation = if has_is {
            self.require("null")?;
            Operation::IsNull
        } else if self.take("in") {
            operands.extend(self.list()?);
            Operation::In
        } else if self.take("between") {
            operands.push(self.term(Precedence::Comparison)?);
            self.require("and")?;
            operands.push(self.term(Precedence::Comparison)?);
            Operation::Between
        } else if self.take("like") {
            operands.push(self.term(Precedence::Comparison)?);
            self.like(&operands[1])?
        } else {
            return Err(self.expected("`in`, `between` or `like`"));
        };
        let term = self.build(start, operation, operands)?;
        if is_negated { self.build(start, Operation::Not, vec![term]) } else { Ok(term) }
    }

    /// Takes the `escape` that may follow `pattern`.
    fn like(&mut self, pattern: &Term) -> Result<Operation, Mistake> {
        let mut escape = None;
        if self.take("escape") {
            escape = match self.peek() {
                Token::Text(text) if text.chars().count() == 1 => text.chars().next(),
                _ => return Err(self.expected("one character in single quotes")),
            };
            self.at += 1;
        }
        if let Operation::Quoted(text) = &pattern.operation
            && let Err(fault) = Pattern::parse(text, escape)
        {
            return Err(Mistake::new(pattern.span.clone(), format!("this pattern {fault}")));
        }
        Ok(Operation::Like(escape))
    }

    /// A column may be named `case` too, but then no value follows it.
    fn sees_case(&self) -> bool {
        const AFTER_A_VALUE: [&str; 5] = ["like", "escape", "then", "else", "end"];
        self.sees("case")
            && match &self.tokens[self.at + 1].0 {
                Token::Word(next) => {
                    !KEYWORDS.iter().chain(&AFTER_A_VALUE).any(|it| it.eq_ignore_ascii_case(next))
                }
                Token::Symbol(next) => *next == "(",
                next => *next != Token::End,
            }
    }

    fn case(&mut self) -> Result<Term, Mistake> {
        let start = self.span().start;
        self.require("case")?;
        let has_subject = !self.sees("when");
        let mut operands = Vec::new();
        if has_subject {
            operands.push(self.term(Precedence::Lowest)?);
        }
        self.require("when")?;
        loop {
            operands.push(self.term(Precedence::Lowest)?);
            self.require("then")?;
            operands.push(self.result()?);
            if !self.take("when") {
                break;
            }
        }
        if self.take("else") {
            operands.push(self.result()?);
        }
        self.require("end")?;
        self.build(start, Operation::Case { has_subject }, operands)
    }

    /// What follows `then` or `else`.
    fn result(&mut self) -> Result<Term, Mistake> {
        let start = self.span().start;
        if self.take("null") {
            return self.build(start, Operation::Null, Vec::new());
        }
        self.term(Precedence::Lowest)
    }

    fn list(&mut self) -> Result<Vec<Term>, Mistake> {
        self.require("(")?;
        let mut items = vec![self.term(Precedence::Lowest)?];
        while self.take(",") {
            items.push(self.term(Precedence::Lowest)?);
        }
        self.require(")")?;
        Ok(items)
    }

    fn operand(&mut self) -> Result<Term, Mistake> {
        let start = self.span().start;
        if self.take("(") {
            let inner = self.term(Precedence::Lowest)?;
            self.require(")")?;
            Ok(Term { span: self.span_from(start), ..inner })
        } else if self.take("not") {
            let inner = self.term(Precedence::Not)?;
            self.build(start, Operation::Not, vec![inner])
        } else if self.take("-") {
            let inner = self.term(Precedence::Product)?;
            self.build(start, Operation::Negate, vec![inner])
        } else if self.sees_case() {
            self.case()
        } else if KEYWORDS.iter().any(|keyword| self.sees(keyword)) {
            Err(self.expected("a value"))
        } else if let Token::Word(name) = *self.peek()
            && self.tokens[self.at + 1].0 == Token::Symbol("(")
        {
            self.call(name)
        } else {
            let operation = self.leaf()?;
            self.build(start, operation, Vec::new())
        }
    }

    /// A column or a literal.
    fn leaf(&mut self) -> Result<Operation, Mistake> {
        let has_plus = self.take("+");
        let operation = match self.peek().clone() {
            Token::Number(digits) => Operation::Number(number(digits, self.span())?),
            _ if has_plus => return Err(self.expected("a number")),
            Token::Text(text) => Operation::Quoted(text.nfc().collect()),
            Token::Name(name) => self.variable(name, Row::Own),
            _ if self.sees("true") || self.sees("false") => Operation::Truth(self.sees("true")),
            _ if self.sees("null") => {
                return Err(Mistake::new(self.span(), "this would make the result null")
                    .help("write `is null` or `is not null`"));
            }
            Token::Word(word) => match self.tokens[self.at + 1].clone() {
                (Token::Text(text), span) => {
                    self.at += 1;
                    typed_literal(word, &text, span)?
                }
                _ => self.variable(word.into(), Row::Own),
            },
            Token::Symbol(_) | Token::End => return Err(self.expected("a value")),
        };
        self.at += 1;
        Ok(operation)
    }

    fn variable(&mut self, column: String, row: Row) -> Operation {
        let variable = Variable { column, row };
        let known = self.variables.iter().position(|known| *known == variable);
        Operation::Variable(known.unwrap_or_else(|| {
            self.variables.push(variable);
            self.variables.len() - 1
        }))
    }

    fn call(&mut self, name: &str) -> Result<Term, Mistake> {
        let name = Node { span: self.span(), data: Data::Text(name.to_lowercase()) };
        let function = name.one_of(&FUNCTIONS, "function")?;
        self.at += 1;
        match function {
            "above" => return self.other_row(&name, Row::Above),
            "previous" => return self.other_row(&name, Row::Previous),
            _ => {}
        }
        let mut operands = self.list()?;
        let operation = match (function, operands.len()) {
            ("abs", 1) => Operation::Abs,
            ("length", 1) => Operation::Length,
            ("lower", 1) => Operation::Lower,
            ("upper", 1) => Operation::Upper,
            ("coalesce", _) => Operation::Coalesce,
            ("substr", 2 | 3) => Operation::Substring,
            ("substr", _) => return Err(name.mistake("`substr` takes text, a start and a length")),
            ("round", 1) => Operation::Round(0),
            ("round", 2) => Operation::Round(places(&operands.remove(1))?),
            ("round", _) => return Err(name.mistake("`round` takes a number and its places")),
            _ => return Err(name.mistake(format!("`{function}` takes one value"))),
        };
        self.build(name.span.start, operation, operands)
    }

    fn other_row(&mut self, name: &Node, row: Row) -> Result<Term, Mistake> {
        if row == Row::Above && !self.allows_above {
            return Err(name
                .mistake("`when` cannot use `above`, since it decides which row is above")
                .help("put the condition in an `assert`, as in `not (condition) or rule`"));
        }
        self.require("(")?;
        let column = match self.peek() {
            Token::Word(column) => column.to_string(),
            Token::Name(column) => column.clone(),
            _ => return Err(self.expected("a column")),
        };
        self.at += 1;
        let help = format!("`{}` takes one column", name.text()?);
        self.require(")").map_err(|mistake| mistake.help(help))?;
        let operation = self.variable(column, row);
        self.build(name.span.start, operation, Vec::new())
    }
}
