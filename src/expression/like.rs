//! The patterns of `like`.
//!
//! Each piece between two `%` is matched at the first place where it fits. That leaves the most
//! room for the others, so no choice is ever taken back.

/// A piece with a `_` is tried at each place, so only a limit keeps its search linear.
const MAX_SEARCHED_PIECE: usize = 256;

/// Characters, with `None` for `_`.
type Piece = Vec<Option<char>>;

pub(super) struct Pattern {
    /// What stands before, between and after the `%` signs.
    pieces: Vec<Piece>,
}

impl Pattern {
    /// The error says what the pattern does wrong.
    pub(super) fn parse(text: &str, escape: Option<char>) -> Result<Pattern, &'static str> {
        let (mut pieces, mut piece) = (Vec::new(), Piece::new());
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            match character {
                _ if Some(character) == escape => {
                    piece.push(Some(characters.next().ok_or("ends in its escape character")?))
                }
                '%' if !pieces.is_empty()
                    && piece.len() > MAX_SEARCHED_PIECE
                    && piece.contains(&None) =>
                {
                    return Err("has a `_` among more than 256 characters between two `%`");
                }
                '%' => pieces.push(std::mem::take(&mut piece)),
                '_' => piece.push(None),
                _ => piece.push(Some(character)),
            }
        }
        pieces.push(piece);
        Ok(Pattern { pieces })
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        let Some(rest) = strip_prefix(text, &self.pieces[0]) else { return false };
        let [_, middle @ .., last] = &self.pieces[..] else { return rest.is_empty() };
        let Some(rest) = strip_suffix(rest, last) else { return false };
        middle.iter().try_fold(rest, |rest, piece| after_first(rest, piece)).is_some()
    }
}

fn fits(wanted: Option<char>, found: Option<char>) -> bool {
    found.is_some() && (wanted.is_none() || wanted == found)
}

fn strip_prefix<'a>(text: &'a str, piece: &[Option<char>]) -> Option<&'a str> {
    let mut rest = text.chars();
    piece.iter().all(|&wanted| fits(wanted, rest.next())).then_some(rest.as_str())
}

fn strip_suffix<'a>(text: &'a str, piece: &[Option<char>]) -> Option<&'a str> {
    let mut rest = text.chars();
    piece.iter().rev().all(|&wanted| fits(wanted, rest.next_back())).then_some(rest.as_str())
}

/// What follows the first place where `piece` fits.
fn after_first<'a>(text: &'a str, piece: &[Option<char>]) -> Option<&'a str> {
    match piece.iter().copied().collect::<Option<String>>() {
        Some(word) => text.split_once(&word).map(|(_, rest)| rest),
        None => text.char_indices().find_map(|(at, _)| strip_prefix(&text[at..], piece)),
    }
}
