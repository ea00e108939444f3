//! The names of tables within a file, such as `book.xlsx#Sheet1` and `delivery.zip#orders/a.csv`.

use std::path::{Path, PathBuf};

use super::endings::has_ending;

const WORKBOOKS: [&str; 5] = [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"];

/// A file that holds tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Container {
    Workbook,
    Archive,
}

impl Container {
    /// By the name alone.
    pub(crate) fn of(path: &Path) -> Option<Container> {
        if has_ending(path, &WORKBOOKS) {
            Some(Container::Workbook)
        } else {
            has_ending(path, &[".zip"]).then_some(Container::Archive)
        }
    }
}

/// Whether the name is that of data which is left alone unless it is asked for, or cannot be read.
pub(crate) fn is_closed_data(path: &Path) -> bool {
    Container::of(path).is_some() || has_ending(path, &[".parquet"])
}

pub(crate) fn part_path(file: &Path, part: &str) -> PathBuf {
    let mut path = file.as_os_str().to_owned();
    path.push("#");
    path.push(part);
    path.into()
}

/// The file and the part, if `path` is spelled as a part is.
pub(crate) fn split_part(path: &Path) -> Option<(&Path, &str)> {
    // Most paths end here, without being checked for UTF-8.
    memchr::memchr(b'#', path.as_os_str().as_encoded_bytes())?;
    let text = path.to_str()?;
    let (at, _) =
        text.match_indices('#').find(|&(at, _)| Container::of(Path::new(&text[..at])).is_some())?;
    Some((Path::new(&text[..at]), &text[at + 1..]))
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
