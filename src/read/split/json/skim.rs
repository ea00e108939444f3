//! Passes over the lines that bring no new key, on several threads.

use std::ops::Range;
use std::panic::resume_unwind;
use std::thread;

use super::columns::Keys;
use super::gaps::Gaps;
use super::line::next_line;
use crate::read::Limits;

/// Cuts `text` into `parts` of whole lines. For each, returns how many lines at its start add
/// nothing to `keys`, and where the rest of it is.
///
/// The threads are not rayon's: a task that waits there may pick up one that waits for it.
pub(crate) fn skim(
    text: &[u8],
    parts: usize,
    keys: &Keys,
    gaps: &Gaps,
    limits: &Limits,
) -> Vec<(u64, Range<usize>)> {
    if parts <= 1 {
        return vec![(0, 0..text.len())];
    }
    let cut = |part| if part == 0 { 0 } else { next_line(text, text.len() * part / parts).1 };
    let skim_part = |part| {
        let (mut lines, mut rest) = (0, cut(part)..cut(part + 1));
        while !rest.is_empty()
            && let Some(next) = keys.skip_line(text, rest.start, gaps, limits)
        {
            (lines, rest.start) = (lines + 1, next);
        }
        (lines, rest)
    };
    thread::scope(|scope| {
        let spawn = |part| thread::Builder::new().spawn_scoped(scope, move || skim_part(part));
        let others = Vec::from_iter((1..parts).map(spawn));
        let mut skimmed = vec![skim_part(0)];
        skimmed.extend((1..).zip(others).map(|(part, thread)| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Err(_) => skim_part(part),
        }));
        skimmed
    })
}
