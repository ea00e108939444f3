//! Look-ahead and look-behind, in linear time.
//!
//! One pass over a cell finds every position at which a look-around holds: forwards for a
//! look-behind, and backwards for a look-ahead. In the pattern itself an empty group takes its
//! place, as a gate that is open only at those positions.

use regex_automata::nfa::thompson::{self, NFA, State, WhichCaptures};
use regex_automata::util::primitives::StateID;
use regex_syntax::ast::ErrorKind;
use regex_syntax::hir::{Capture, Hir, HirKind};

use super::alphabet::map_parts;

pub(super) const MAX_COMPILED_BYTES: usize = 10 << 20;
pub(super) const TOO_LARGE: &str =
    "this pattern is too large: it would compile to more than 10 MiB";

const MAX_LOOK_AROUNDS: usize = 64;

/// The parser knows no look-around, so each becomes a group whose name starts with this.
const MARK: &str = "__look.";

/// Parses `regex`, and says whether it has look-around.
pub(super) fn parse(regex: &str) -> Result<(Hir, bool), String> {
    let mut regex = regex.to_owned();
    for count in 0..=MAX_LOOK_AROUNDS {
        match regex_syntax::parse(&regex) {
            Ok(parsed) => return Ok((parsed, count > 0)),
            Err(regex_syntax::Error::Parse(error))
                if *error.kind() == ErrorKind::UnsupportedLookAround =>
            {
                let opening = error.span().start.offset..error.span().end.offset;
                let side = if regex[opening.clone()].contains('<') { "behind" } else { "ahead" };
                let sign = if regex[opening.clone()].ends_with('!') { "not" } else { "is" };
                regex.replace_range(opening, &format!("(?<{MARK}{count}.{side}.{sign}>"));
            }
            Err(error) => {
                let text = error.to_string();
                let why = text.lines().last().unwrap_or("").trim_start_matches("error: ");
                return Err(format!("this pattern is not valid: {why}"));
            }
        }
    }
    Err(format!("more than {MAX_LOOK_AROUNDS} look-arounds in a pattern are not supported"))
}

pub(super) struct LookAround {
    /// Its group N is the gate for `conditions[N - 1]`.
    automaton: NFA,
    conditions: Vec<Condition>,
}

struct Condition {
    automaton: NFA,
    is_negated: bool,
}

impl LookAround {
    /// `whole` is anchored at both ends.
    pub(super) fn new(whole: &Hir) -> Result<LookAround, String> {
        let mut groups = Vec::new();
        let gated = with_gates(whole, &mut groups);
        let mut room = MAX_COMPILED_BYTES;
        let mut compile = |pattern: &Hir, config: thompson::Config| {
            let config = config.nfa_size_limit(Some(room));
            let automaton = thompson::Compiler::new().configure(config).build_from_hir(pattern);
            let automaton = automaton.map_err(|_| TOO_LARGE)?;
            room = room.saturating_sub(automaton.memory_usage());
            Ok::<NFA, String>(automaton)
        };
        let mut conditions = Vec::new();
        for (name, inner) in groups {
            let mut nested = Vec::new();
            let inner = with_gates(&inner, &mut nested);
            if !nested.is_empty() {
                return Err("look-around within look-around is not supported".into());
            }
            let config =
                NFA::config().which_captures(WhichCaptures::None).reverse(name.contains("ahead"));
            let automaton = compile(&inner, config)?;
            conditions.push(Condition { automaton, is_negated: name.ends_with("not") });
        }
        Ok(LookAround { automaton: compile(&gated, NFA::config())?, conditions })
    }

    pub(super) fn matches(&self, text: &[u8]) -> bool {
        let holds_at = |condition: &Condition| {
            let ends = match_ends(&condition.automaton, text, &[]);
            ends.into_iter().map(|is_match| is_match != condition.is_negated).collect()
        };
        let gates: Vec<Vec<bool>> = self.conditions.iter().map(holds_at).collect();
        match_ends(&self.automaton, text, &gates)[text.len()]
    }
}

/// Moves each look-around to `groups`, with its name. Its gate is the only kind of group left.
fn with_gates(pattern: &Hir, groups: &mut Vec<(String, Hir)>) -> Hir {
    match pattern.kind() {
        HirKind::Capture(Capture { name: Some(name), sub, .. }) if name.starts_with(MARK) => {
            groups.push((name.to_string(), Hir::clone(sub)));
            let index = groups.len() as u32;
            Hir::capture(Capture { index, name: None, sub: Box::new(Hir::empty()) })
        }
        HirKind::Capture(group) => with_gates(&group.sub, groups),
        _ => map_parts(pattern, |part| with_gates(part, groups)),
    }
}

/// For each position in `text`, whether a match ends there. A reversed automaton runs from the end.
fn match_ends(automaton: &NFA, text: &[u8], gates: &[Vec<bool>]) -> Vec<bool> {
    let is_reverse = automaton.is_reverse();
    let mut ends = vec![false; text.len() + 1];
    let mut last_seen = vec![usize::MAX; automaton.states().len()];
    let (mut now, mut later): (Vec<StateID>, Vec<StateID>) = (Vec::new(), Vec::new());
    for step in 0..=text.len() {
        let at = if is_reverse { text.len() - step } else { step };
        let byte = if is_reverse { text[..at].last() } else { text.get(at) };
        now.push(automaton.start_anchored());
        while let Some(id) = now.pop() {
            if std::mem::replace(&mut last_seen[id.as_usize()], step) == step {
                continue;
            }
            match automaton.state(id) {
                State::Match { .. } => ends[at] = true,
                State::Union { alternates } => now.extend(alternates),
                State::BinaryUnion { alt1, alt2 } => now.extend([alt1, alt2]),
                State::Look { look, next } => {
                    let look = if is_reverse { look.reversed() } else { *look };
                    now.extend(automaton.look_matcher().matches(look, text, at).then_some(next));
                }
                State::Capture { group_index, next, .. } => {
                    let group = group_index.as_usize();
                    now.extend((group == 0 || gates[group - 1][at]).then_some(next));
                }
                state => later.extend(byte.and_then(|&byte| after_byte(state, byte))),
            }
        }
        std::mem::swap(&mut now, &mut later);
    }
    ends
}

fn after_byte(state: &State, byte: u8) -> Option<StateID> {
    match state {
        State::ByteRange { trans } => trans.matches_byte(byte).then_some(trans.next),
        State::Sparse(transitions) => transitions.matches_byte(byte),
        State::Dense(transitions) => transitions.matches_byte(byte),
        _ => None,
    }
}
