//! Which character separates the cells.

use super::trial::{self, CANDIDATES, Trial};
use crate::read::lines::first_line;
use crate::read::{Block, Class, Delimiter, Expectation, classify};

/// The delimiter that Excel's `sep=;` line declares, and the length of that line.
pub(super) fn declared(text: &[u8]) -> Option<(Delimiter, usize)> {
    let rest = text.strip_prefix(b"\"").unwrap_or(text);
    let &[b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', mark, ..] = rest else { return None };
    let is_whole_line = first_line(&rest[5..]).0.iter().all(|&byte| byte == mark || byte == b'"');
    let is_mark = mark == b'\t' || (mark.is_ascii_punctuation() && mark != b'"');
    (is_whole_line && is_mark).then(|| (Delimiter::ascii(mark), first_line(text).1))
}

/// `block` holds `text`, and may be left split.
pub(super) fn guess(text: &[u8], block: &mut Block, expected: &Expectation) -> Delimiter {
    let (by_name, options) = (Delimiter::of_name(expected.is_tsv), expected.options);
    let rivals = rivals(text, by_name);
    if rivals.is_empty() {
        return by_name;
    }
    let candidates = Vec::from_iter(std::iter::once(by_name).chain(rivals));
    if let Some(clear) = clear_winner(text, &candidates, block, expected) {
        return clear;
    }
    let run = |&delimiter: &Delimiter| (delimiter, Trial::run(text, &options.syntax(delimiter)));
    let mut trials = Vec::from_iter(candidates[1..].iter().map(run));
    if trials.iter().all(|(rival, trial)| trial.score(*rival == Delimiter::SPACES) == 0.0) {
        return by_name;
    }
    trials.insert(0, run(&by_name));
    best_of(text, &trials)
}

/// The other delimiters that occur in `text`.
fn rivals(text: &[u8], by_name: Delimiter) -> Vec<Delimiter> {
    let all = CANDIDATES.into_iter().map(Delimiter::ascii).chain([Delimiter::SPACES]);
    let occurs = |rival: &Delimiter| memchr::memchr(rival.as_bytes()[0], text).is_some();
    all.filter(|&rival| rival != by_name).filter(occurs).collect()
}

/// A mark that splits a sound header and even rows, if no other candidate gives even rows.
/// [`best_of`] would choose it whatever the cells hold, so none below the header is judged.
fn clear_winner(
    text: &[u8],
    candidates: &[Delimiter],
    block: &mut Block,
    &Expectation { options, limits, .. }: &Expectation,
) -> Option<Delimiter> {
    let mut marks = candidates.iter().filter(|&&candidate| candidate != Delimiter::SPACES);
    let (mark, width) =
        marks.find_map(|&mark| Some((mark, trial::sound_header(text, options.syntax(mark))?)))?;
    let mut others = candidates.iter().filter(|&&candidate| candidate != mark);
    if !others.all(|&other| trial::is_surely_uneven(text, options.syntax(other))) {
        return None;
    }
    block.split(&options.syntax(mark), &limits);
    trial::is_surely_even(block, width).then_some(mark)
}

/// The first of `trials` is of the delimiter that the file's name suggests.
fn best_of(text: &[u8], trials: &[(Delimiter, Trial)]) -> Delimiter {
    let on_marks = || trials.iter().filter(|(delimiter, _)| *delimiter != Delimiter::SPACES);
    let has_sound_header = on_marks().any(|(_, trial)| trial.has_sound_header());
    let splits_on_a_mark = on_marks().any(|(_, trial)| trial.is_even());
    let mut best = (trials[0].0, 0.0);
    for (delimiter, trial) in trials {
        let is_spaces = *delimiter == Delimiter::SPACES;
        // Marks within cells must not outvote the one that also splits the header.
        if has_sound_header && !trial.is_even() {
            continue;
        }
        if is_spaces
            && ((splits_on_a_mark && !trial.has_decimal_commas()) || is_a_column_of_dates(text))
        {
            continue;
        }
        let score = trial.score(is_spaces);
        if score > best.1 + 1e-9 {
            best = (*delimiter, score);
        }
    }
    best.0
}

/// Such as `03 Jan 2024`, perhaps under a name.
fn is_a_column_of_dates(text: &[u8]) -> bool {
    let lines =
        || text.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()).take(50);
    // Numbers with spaces between them have fields enough for a date too.
    let is_date = |line: &&[u8]| {
        let words = || line.split(|&byte| byte == b' ');
        classify(line) == Class::Date
            && words().any(|word| !word.is_empty() && classify(word) != Class::Number)
            && line.iter().any(|byte| byte.is_ascii_alphabetic() || *byte == b':')
            && words().count() <= 5
    };
    lines().filter(is_date).count() * 2 > lines().count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cancel::Cancel;
    use crate::read::{Limits, ReadOptions};
    use crate::testing::seeded;

    /// A table of three columns, with `@` for its delimiter, and some lines that do not fit it.
    fn table() -> impl Strategy<Value = String> {
        let name = r#"[a-c]{2}|[a-c]{2}|a b|"a,b"|a;b|7|"#;
        let cell = r#"[0-9]{1,2}|1,5|ab|a b|1 2|a;b|a\|b|"a@b"|"a\nb"|5"||a\\"#;
        let odd = r#"| |@@|a|a@b|1 2 3|1;2;3|"a"b@1@2|# a|"a"#;
        let row = |cell: &str| {
            proptest::string::string_regex(&format!("({cell})(@({cell})){{2}}")).unwrap()
        };
        let line = prop_oneof![12 => row(cell), 1 => odd];
        (row(name), prop::collection::vec(line, 0..14), "\n|\r\n|\r", "\n?").prop_map(
            |(header, rows, line_end, end)| [vec![header], rows].concat().join(&line_end) + &end,
        )
    }

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn stopping_early_agrees_with_judging_every_candidate(
            table in table(),
            delimiter in "[,,;|\t ]",
            option in prop::sample::select(&[("header", "true"), ("comment", "#"), ("escape", "\\")][..]),
            is_tsv: bool,
        ) {
            let text = table.replace('@', &delimiter).into_bytes();
            let (mut options, mut block) = (ReadOptions::default(), Block::default());
            options.set(option.0, option.1).unwrap();
            let expected = Expectation {
                options: &options,
                is_tsv,
                names: &[],
                inherited_names: None,
                limits: Limits::default(),
                cancel: &Cancel::new(),
                transcript: None,
                threads: 1,
            };
            let by_name = Delimiter::of_name(is_tsv);
            let candidates = std::iter::once(by_name).chain(rivals(&text, by_name));
            let trials = Vec::from_iter(candidates.map(|it| (it, Trial::run(&text, &options.syntax(it)))));
            block.load(&text);
            prop_assert_eq!(guess(&text, &mut block, &expected), best_of(&text, &trials));
        }
    }
}
