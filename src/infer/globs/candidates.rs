//! The sets of globs that may do for some files, from the widest to the narrowest.

use std::collections::BTreeSet;
use std::path::Path;

use super::pieces::{NamePiece, PieceKind, cut};
use super::spelling::{Leeway, Varying, extension, glob, literal, stem};

/// Globs for whole folders, and then for the words that all names share.
pub(super) fn for_all(paths: &[&Path]) -> Vec<Vec<String>> {
    let folder = lasting_folder(paths);
    let is_flat = paths.iter().all(|path| path.parent() == Some(folder));
    let starts = match (folder.as_os_str().is_empty(), is_flat) {
        (true, true) => vec![String::new(), "/".into()],
        (true, false) => vec![String::new()],
        (false, true) => vec![format!("{}/", literal(folder))],
        (false, false) => vec![format!("{}/**/", literal(folder))],
    };
    let extensions: BTreeSet<String> = paths.iter().map(|path| extension(path)).collect();
    let named = |name: &str| -> Vec<Vec<String>> {
        let in_folder =
            |start| extensions.iter().map(|end| format!("{start}{name}{end}")).collect();
        starts.iter().map(in_folder).collect()
    };
    let mut candidates = if is_alone_at_the_top(paths) { Vec::new() } else { named("*") };
    if !is_flat {
        let dated_folders =
            [Varying::All, Varying::Dates].map(|varying| spelled(paths, varying, Leeway::AnyName));
        candidates
            .extend(dated_folders.into_iter().filter(|globs| globs.len() == extensions.len()));
    }
    candidates.extend(shared_words(paths).iter().flat_map(|name| named(name)));
    candidates
}

/// Globs for files whose paths differ only in what `varying` covers.
pub(super) fn for_series(paths: &[&Path], varying: Varying, is_alone: bool) -> Vec<Vec<String>> {
    let mut candidates = Vec::new();
    for leeway in [Leeway::AnyName, Leeway::SameWords, Leeway::SameStart, Leeway::SameDigits] {
        let globs = spelled(paths, varying, leeway);
        if is_alone && globs.contains(&format!("*{}", extension(paths[0]))) {
            continue;
        }
        if leeway == Leeway::SameStart {
            candidates.extend(with_suffixes(paths));
        }
        let anchored = globs.iter().map(|glob| format!("/{glob}")).collect();
        let is_at_the_top = globs.iter().all(|glob| !glob.contains('/'));
        candidates.push(globs);
        candidates.extend(is_at_the_top.then_some(anchored));
    }
    candidates
}

/// Such a file says nothing of its folder: it may have been named among others that were not read.
pub(super) fn is_alone_at_the_top(paths: &[&Path]) -> bool {
    matches!(paths, [path] if path.iter().count() == 1)
}

fn spelled(paths: &[&Path], varying: Varying, leeway: Leeway) -> Vec<String> {
    let globs: BTreeSet<String> = paths.iter().map(|path| glob(path, varying, leeway)).collect();
    globs.into_iter().collect()
}

/// For `orders.csv`, globs that take in `orders_v2.csv` and `orders (1).csv`, but not `orders_sent.csv`.
fn with_suffixes(paths: &[&Path]) -> Option<Vec<String>> {
    if cut(&stem(paths[0])).iter().any(NamePiece::changes) {
        return None;
    }
    let (plain, end) = (glob(paths[0], Varying::All, Leeway::SameStart), extension(paths[0]));
    let suffixed = format!("{}[-_ ][0-9v(]*{end}", plain.strip_suffix(&end)?);
    (!plain.contains('#')).then(|| vec![plain, suffixed])
}

/// The deepest folder that holds all of `paths`, and has no date or number in its own.
fn lasting_folder<'a>(paths: &[&'a Path]) -> &'a Path {
    let lasts = |folder: &&Path| {
        !cut(&folder.to_string_lossy()).iter().any(NamePiece::changes)
            && paths.iter().all(|path| path.starts_with(folder))
    };
    paths[0].ancestors().skip(1).find(lasts).unwrap_or(Path::new(""))
}

/// A glob for the words that all names start or end with, such as `log-*` or `*_sales*`.
fn shared_words(paths: &[&Path]) -> Option<String> {
    let stems: Vec<String> = paths.iter().map(|path| stem(path)).collect();
    let mut names: Vec<Vec<NamePiece>> = stems.iter().map(|stem| cut(stem)).collect();
    let start = shared_start(&names);
    names.iter_mut().for_each(|name| name.reverse());
    let mut end = shared_start(&names);
    end.reverse();
    // A lone letter, as the `Z` of a time, tells too little.
    let spell = |pieces: &[NamePiece]| {
        let is_word = |piece: &NamePiece| piece.kind == PieceKind::Word && piece.text.len() > 1;
        let text: String = pieces.iter().map(|piece| piece.text).collect();
        pieces.iter().any(is_word).then(|| literal(text))
    };
    spell(&start).map(|start| start + "*").or_else(|| spell(&end).map(|end| format!("*{end}*")))
}

fn shared_start<'a>(names: &[Vec<NamePiece<'a>>]) -> Vec<NamePiece<'a>> {
    let is_shared = |&(at, piece): &(usize, &NamePiece)| {
        !piece.changes() && names.iter().all(|name| name.get(at) == Some(piece))
    };
    names[0].iter().enumerate().take_while(is_shared).map(|(_, &piece)| piece).collect()
}
