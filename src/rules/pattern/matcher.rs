//! Compiles a regular expression to the quickest engine that can match it against whole cells.

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::{primitives::StateID, start};
use regex_automata::{Anchored, Input, meta};
use regex_syntax::hir::{Hir, Look};

use super::alphabet::Alphabet;
use super::ascii::AsciiTable;
use super::look_around::{self, LookAround, MAX_COMPILED_BYTES, TOO_LARGE};

/// Past this, building the table takes longer than it saves.
const MAX_TABLE_BYTES: usize = 256 << 10;
/// Room for one `\w`. A pattern with more rarely fits a table as it is, so trying only takes time.
const MAX_UNNARROWED_BYTES: usize = 32 << 10;

pub(super) struct Matcher {
    /// The characters that `engine` knows, if not all.
    alphabet: Option<Alphabet>,
    engine: Engine,
    /// A quicker way to the same answer, for most cells of most patterns.
    pub ascii: Option<AsciiTable>,
}

enum Engine {
    /// One table look-up a byte, with none of a search's set-up for each short cell.
    Table(Box<dense::DFA<Vec<u32>>>, StateID),
    General(meta::Regex),
    LookAround(LookAround),
}

impl Matcher {
    pub(super) fn new(regex: &str) -> Result<Matcher, String> {
        if regex.len() > 1 << 16 {
            return Err(TOO_LARGE.into());
        }
        let (parsed, has_look_around) = look_around::parse(regex)?;
        if !has_look_around
            && let Some(engine) = table(&anchored(parsed.clone()), MAX_UNNARROWED_BYTES)
        {
            return Ok(Matcher::with(None, engine));
        }
        Matcher::narrowed(&parsed, has_look_around)
    }

    /// Far smaller, at the price of respelling the cells that are not ASCII.
    pub(super) fn narrowed(parsed: &Hir, has_look_around: bool) -> Result<Matcher, String> {
        let alphabet = Alphabet::of(parsed);
        let whole = anchored(alphabet.narrow(parsed));
        let engine = if has_look_around {
            Engine::LookAround(LookAround::new(&whole)?)
        } else if let Some(engine) = table(&whole, MAX_TABLE_BYTES) {
            engine
        } else {
            let config = meta::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES));
            let regex = meta::Builder::new().configure(config).build_from_hir(&whole);
            Engine::General(regex.map_err(|_| TOO_LARGE)?)
        };
        Ok(Matcher::with(Some(alphabet), engine))
    }

    fn with(alphabet: Option<Alphabet>, engine: Engine) -> Matcher {
        let ascii = match &engine {
            Engine::Table(table, start) => AsciiTable::of(table, *start),
            Engine::General(_) | Engine::LookAround(_) => None,
        };
        Matcher { alphabet, engine, ascii }
    }

    #[inline]
    pub(super) fn matches(&self, text: &[u8]) -> bool {
        match &self.alphabet {
            Some(alphabet) if !text.is_ascii() => self.engine.matches(&alphabet.respell(text)),
            _ => self.engine.matches(text),
        }
    }
}

impl Engine {
    #[inline(always)]
    fn matches(&self, text: &[u8]) -> bool {
        match self {
            // The dead state leads only to itself. Not looking for it lets the processor work on
            // several cells at once.
            Engine::Table(table, start) => {
                let state = text.iter().fold(*start, |state, &byte| table.next_state(state, byte));
                table.is_match_state(table.next_eoi_state(state))
            }
            Engine::General(regex) => regex.is_match(Input::new(text)),
            Engine::LookAround(pattern) => pattern.matches(text),
        }
    }
}

fn anchored(pattern: Hir) -> Hir {
    Hir::concat(vec![Hir::look(Look::Start), pattern, Hir::look(Look::End)])
}

fn table(whole: &Hir, automaton_bytes: usize) -> Option<Engine> {
    let limit = Some(MAX_TABLE_BYTES);
    let config = thompson::Config::new()
        .nfa_size_limit(Some(automaton_bytes))
        .which_captures(thompson::WhichCaptures::None);
    let automaton = thompson::Compiler::new().configure(config).build_from_hir(whole).ok()?;
    let config = dense::Config::new()
        .start_kind(StartKind::Anchored)
        .dfa_size_limit(limit)
        .determinize_size_limit(limit);
    let table = dense::Builder::new().configure(config).build_from_nfa(&automaton).ok()?;
    let start = table.start_state(&start::Config::new().anchored(Anchored::Yes)).ok()?;
    Some(Engine::Table(Box::new(table), start))
}
