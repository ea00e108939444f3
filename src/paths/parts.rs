//! The names of tables within a file, such as `book.xlsx#Sheet1` and `delivery.zip#orders/a.csv`.

use std::path::{Path, PathBuf};

use super::endings::{COMPRESSED, has_ending, is_table_name, unpacked};

const WORKBOOKS: [&str; 5] = [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"];
const COMPRESSED_TARS: [&str; 6] = [".tgz", ".tbz", ".tbz2", ".tb2", ".txz", ".tzst"];
const UNSUPPORTED_ARCHIVES: [&str; 9] =
    [".7z", ".rar", ".zipx", ".cab", ".lzh", ".lha", ".arj", ".cpio", ".tlz"];
const UNSUPPORTED_TABLES: [&str; 12] = [
    ".feather",
    ".arrow",
    ".orc",
    ".avro",
    ".dta",
    ".sav",
    ".zsav",
    ".sas7bdat",
    ".xpt",
    ".dbf",
    ".fods",
    ".numbers",
];
/// Compression, encryption and splitting that cannot be undone. They count only after the name of data.
const UNSUPPORTED_WRAPPERS: [&str; 12] =
    [".lz4", ".lz", ".lzma", ".lzo", ".br", ".z", ".sz", ".snappy", ".gpg", ".pgp", ".age", ".001"];

/// A file that holds tables, and is not delimited text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Container {
    Workbook,
    Archive,
    /// In a format that gridcheck cannot open.
    Unsupported,
}

impl Container {
    /// By the name alone.
    pub(crate) fn of(path: &Path) -> Option<Container> {
        if is_table_name(path) {
            None
        } else if has_ending(path, &WORKBOOKS) {
            Some(Container::Workbook)
        } else if is_zip_name(path)
            || has_ending(path, &COMPRESSED_TARS)
            || has_ending(&unpacked(path), &[".tar"])
        {
            Some(Container::Archive)
        } else {
            is_unsupported(path).then_some(Container::Unsupported)
        }
    }
}

pub(crate) fn is_zip_name(path: &Path) -> bool {
    has_ending(path, &[".zip"])
}

/// Such as `a.7z`, `a.csv.lz4` and `a.xlsx.gz`.
fn is_unsupported(path: &Path) -> bool {
    let wraps_data = || {
        let inner = path.with_extension("");
        let packed = [&WORKBOOKS[..], &COMPRESSED_TARS, &[".zip", ".tar"]];
        let mut endings =
            packed.into_iter().chain([&UNSUPPORTED_ARCHIVES[..], &UNSUPPORTED_TABLES]);
        is_table_name(&inner) || endings.any(|endings| has_ending(&unpacked(&inner), endings))
    };
    has_ending(path, &UNSUPPORTED_ARCHIVES)
        || has_ending(path, &UNSUPPORTED_TABLES)
        || ((has_ending(path, &COMPRESSED) || has_ending(path, &UNSUPPORTED_WRAPPERS))
            && wraps_data())
}

pub(crate) fn part_path(file: &Path, part: &str) -> PathBuf {
    let mut path = file.as_os_str().to_owned();
    path.push("#");
    path.push(part);
    path.into()
}

/// The file on disk and the part, if `path` is spelled as a part is.
pub(crate) fn split_part(path: &Path) -> Option<(&Path, &str)> {
    // This is asked several times a file, and few paths have the mark.
    memchr::memchr(b'#', path.as_os_str().as_encoded_bytes())?;
    splits(path).next()
}

/// The workbook or archive that directly holds a part, and the name within that.
pub(crate) fn split_innermost(path: &Path) -> Option<(&Path, &str)> {
    splits(path).last()
}

/// Each workbook or archive around a part, from the outermost, with the rest of the path.
pub(super) fn splits(path: &Path) -> impl Iterator<Item = (&Path, &str)> {
    let text = path.to_str().unwrap_or_default();
    let mut is_in_workbook = false;
    text.match_indices('#').filter_map(move |(at, _)| {
        let file = Path::new(&text[..at]);
        // A sheet may have any name.
        let container = Container::of(file).filter(|_| !is_in_workbook)?;
        is_in_workbook = container == Container::Workbook;
        Some((file, &text[at + 1..]))
    })
}

/// Like [`split_part`], but `None` if a file really has that name.
pub(crate) fn as_part(path: &Path) -> Option<(&Path, &str)> {
    split_part(path).filter(|_| !path.exists())
}

/// The workbook or archive if `path` names a part, and otherwise `path` itself.
pub(crate) fn file_on_disk(path: &Path) -> &Path {
    as_part(path).map_or(path, |(file, _)| file)
}

/// Excel leaves such a file beside each workbook that is open.
pub(crate) fn is_lock_file(path: &Path) -> bool {
    super::folder_and_name(path).1.as_encoded_bytes().starts_with(b"~$")
        && Container::of(path).is_some()
}
