//! Spells one path as a glob, with wildcards for the pieces that change.

use std::path::Path;

use super::pieces::{NamePiece, PieceKind, cut};
use crate::paths::{Container, split_part, unpacked};

/// Which of a path's numbers, months and hashes may change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Varying {
    All,
    /// Only the date in `2025-01-table3.csv`.
    Dates,
    /// All but the first few, as in `site3/part-0.csv`.
    After(usize),
    Nothing,
}

/// How much a glob lets a name differ. The examples are for `orders_2025-01.csv`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leeway {
    /// `*.csv`
    AnyName,
    /// `orders_*.csv`
    SameWords,
    /// `orders_[0-9]*.csv`
    SameStart,
    /// `orders_[0-9][0-9][0-9][0-9]-[0-9][0-9].csv`
    SameDigits,
}

pub(super) fn glob(path: &Path, varying: Varying, leeway: Leeway) -> String {
    spell(path, &mut Speller::new(path, varying), leeway)
}

fn spell(path: &Path, speller: &mut Speller, leeway: Leeway) -> String {
    let Some((file, part)) = split_part(path) else {
        return speller.path(path, leeway, &extension(path));
    };
    // The ending of a workbook or an archive stands within the path, where letter case counts.
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let file_glob = speller.path(file, leeway, &literal(&name[stem(file).len()..]));
    let part_glob = if Container::of(file) == Some(Container::Archive) {
        spell(Path::new(part), speller, leeway)
    } else if leeway == Leeway::SameDigits {
        speller.name(part, leeway)
    } else {
        // `Sheet2` is seldom the next `Sheet1`.
        let varying =
            if speller.varying == Varying::All { Varying::Dates } else { speller.varying };
        Speller::new(Path::new(part), varying).name(part, Leeway::SameStart)
    };
    format!("{file_glob}#{part_glob}")
}

/// The name without its extension or compression.
pub(super) fn stem(path: &Path) -> String {
    unpacked(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// With its dot, and in lower case, which matches any case.
pub(super) fn extension(path: &Path) -> String {
    let spelled = |extension: &std::ffi::OsStr| literal(Path::new(&extension.to_ascii_lowercase()));
    unpacked(path).extension().map(|text| format!(".{}", spelled(text))).unwrap_or_default()
}

/// Bytes that are not UTF-8 cannot be written in TOML, so a wildcard stands for them.
pub(super) fn literal(path: impl AsRef<Path>) -> String {
    let text = path.as_ref().to_string_lossy().replace('\\', "\\\\");
    let escaped = globset::escape(&text).replace('\u{fffd}', "*");
    if escaped.starts_with('!') { format!("\\{escaped}") } else { escaped }
}

struct Speller {
    varying: Varying,
    has_year: bool,
    /// How many pieces that could change have been spelled.
    seen: usize,
}

impl Speller {
    fn new(path: &Path, varying: Varying) -> Speller {
        let has_year = varying == Varying::Dates
            && cut(&path.to_string_lossy()).iter().any(NamePiece::starts_with_year);
        Speller { varying, has_year, seen: 0 }
    }

    fn path(&mut self, path: &Path, leeway: Leeway, extension: &str) -> String {
        let mut glob = String::new();
        for folder in path.parent().into_iter().flatten() {
            glob += &self.name(&folder.to_string_lossy(), Leeway::SameStart);
            glob.push('/');
        }
        glob + &self.name(&stem(path), leeway) + extension
    }

    fn name(&mut self, name: &str, leeway: Leeway) -> String {
        let pieces = cut(name);
        let varies: Vec<bool> = (0..pieces.len()).map(|at| self.varies(&pieces, at)).collect();
        let (mut glob, mut at) = (String::new(), 0);
        while let Some(piece) = pieces.get(at) {
            if !varies[at] {
                glob += &literal(piece.text);
            } else if leeway == Leeway::SameDigits {
                glob += &same_digits(piece);
            } else {
                glob += &if leeway == Leeway::SameStart { same_start(piece) } else { "*".into() };
                at = end_of_run(&pieces, &varies, at);
            }
            at += 1;
        }
        match leeway {
            Leeway::AnyName => "*".into(),
            // `v1*` would take `v10` too.
            Leeway::SameWords if !glob.ends_with(|c: char| c == '*' || c.is_ascii_digit()) => {
                glob + "*"
            }
            _ => glob,
        }
    }

    fn varies(&mut self, pieces: &[NamePiece], at: usize) -> bool {
        let piece = pieces[at];
        if !piece.changes() {
            return false;
        }
        self.seen += 1;
        match self.varying {
            Varying::All => true,
            Varying::Dates => {
                let ends_word = at > 0 && pieces[at - 1].kind == PieceKind::Word;
                piece.kind != PieceKind::Number
                    || piece.starts_with_year()
                    || (self.has_year && piece.text.len() == 2 && !ends_word)
            }
            Varying::After(kept) => self.seen > kept,
            Varying::Nothing => false,
        }
    }
}

/// The last piece that one wildcard covers. `2025-01-31T10` and `2025-Q1` are each one run.
fn end_of_run(pieces: &[NamePiece], varies: &[bool], start: usize) -> usize {
    let joins = |piece: NamePiece| {
        piece.kind == PieceKind::Gap || (piece.kind == PieceKind::Word && piece.text.len() == 1)
    };
    let run = (start..pieces.len()).take_while(|&at| varies[at] || joins(pieces[at]));
    run.filter(|&at| varies[at]).last().unwrap_or(start)
}

fn same_start(piece: &NamePiece) -> String {
    match piece.kind {
        PieceKind::Number => "[0-9]*".into(),
        PieceKind::Calendar => {
            any_of(piece.turns().iter().map(|name| name.chars().take(3).collect())) + "*"
        }
        _ => "[0-9a-fA-F]".repeat(4) + "*",
    }
}

fn same_digits(piece: &NamePiece) -> String {
    match piece.kind {
        // A count with no leading zero grows longer.
        PieceKind::Number if piece.text.len() == 1 => "{[0-9],[0-9][0-9]}".into(),
        PieceKind::Number => "[0-9]".repeat(piece.text.len()),
        PieceKind::Calendar => any_of(piece.turns().into_iter()),
        _ => "?".repeat(piece.text.len()),
    }
}

fn any_of(names: impl Iterator<Item = String>) -> String {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    format!("{{{}}}", distinct.join(","))
}
