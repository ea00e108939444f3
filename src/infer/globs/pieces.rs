//! Cuts a name into what stays from one delivery to the next, and what changes.

/// Names that take turns. Each list is in one language and one style.
const CALENDARS: [&str; 7] = [
    "jan feb mar apr may jun jul aug sep sept oct nov dec",
    "january february march april may june july august september october november december",
    "januar februar märz maerz april mai juni juli august september oktober november dezember",
    "janvier février fevrier mars avril mai juin juillet août aout septembre octobre novembre décembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "mon tue wed thu fri sat sun",
    "monday tuesday wednesday thursday friday saturday sunday",
];
const SHORTEST_HASH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PieceKind {
    Word,
    /// What stands between words and numbers.
    Gap,
    Number,
    /// The name of a month or a weekday.
    Calendar,
    /// A UUID, or other digits in hex.
    Hash,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct NamePiece<'a> {
    pub text: &'a str,
    pub kind: PieceKind,
}

impl NamePiece<'_> {
    pub(super) fn changes(&self) -> bool {
        !matches!(self.kind, PieceKind::Word | PieceKind::Gap)
    }

    pub(super) fn is_date(&self) -> bool {
        self.kind == PieceKind::Calendar || self.starts_with_year()
    }

    /// Whether it is a year, or a date such as `20250131`.
    pub(super) fn starts_with_year(&self) -> bool {
        self.kind == PieceKind::Number
            && (self.text.len() == 4 || self.text.len() >= 6)
            && (self.text.starts_with("19") || self.text.starts_with("20"))
    }

    /// The names that take turns with this one, in its letter case.
    pub(super) fn turns(&self) -> Vec<String> {
        let in_its_case = |name: &str| {
            if !self.text.contains(char::is_lowercase) {
                name.to_uppercase()
            } else if self.text.starts_with(char::is_uppercase) {
                name[..1].to_uppercase() + &name[1..]
            } else {
                name.into()
            }
        };
        calendars_with(self.text).flat_map(|names| names.split(' ')).map(in_its_case).collect()
    }
}

pub(super) fn cut(mut name: &str) -> Vec<NamePiece<'_>> {
    let mut pieces = Vec::new();
    while !name.is_empty() {
        let piece = hash_at(name).unwrap_or_else(|| plain_piece_at(name));
        name = &name[piece.text.len()..];
        pieces.push(piece);
    }
    pieces
}

fn hash_at(name: &str) -> Option<NamePiece<'_>> {
    let is_hex = |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_ascii_hexdigit());
    let end = name.find(|c: char| !c.is_alphanumeric() && c != '-').unwrap_or(name.len());
    let parts: Vec<&str> = name[..end].split('-').take_while(is_hex).collect();
    let text = &name[..parts.join("-").len()];
    let is_hash = parts.first()?.len() >= SHORTEST_HASH
        && text.contains(char::is_alphabetic)
        && text.contains(char::is_numeric);
    is_hash.then_some(NamePiece { text, kind: PieceKind::Hash })
}

fn plain_piece_at(name: &str) -> NamePiece<'_> {
    let kind_of = |c: char| match c {
        '0'..='9' => PieceKind::Number,
        _ if c.is_alphabetic() => PieceKind::Word,
        _ => PieceKind::Gap,
    };
    let kind = name.chars().next().map_or(PieceKind::Gap, kind_of);
    // A capital starts a word, as in `salesJan`.
    let mut pairs = name.chars().zip(name.char_indices().skip(1));
    let end = pairs.find(|&(before, (_, c))| {
        kind_of(c) != kind || (before.is_lowercase() && c.is_uppercase())
    });
    let text = &name[..end.map_or(name.len(), |(_, (at, _))| at)];
    let is_calendar = kind == PieceKind::Word && calendars_with(text).next().is_some();
    NamePiece { text, kind: if is_calendar { PieceKind::Calendar } else { kind } }
}

fn calendars_with(word: &str) -> impl Iterator<Item = &'static str> {
    let word = word.to_lowercase();
    CALENDARS.into_iter().filter(move |names| names.split(' ').any(|name| name == word))
}
