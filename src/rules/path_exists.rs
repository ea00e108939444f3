//! `path-exists`. It asks the file system about a name, and opens nothing.

use std::io::ErrorKind;
use std::path::{Component, Path, Prefix};

use crate::document::Mistake;
use crate::engine::{RowBatch, Rule};
use crate::findings::{About, Example, Findings};
use crate::paths::file_on_disk;
use crate::plan::ColumnRef;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};

pub(super) const FAMILY: Family = Family {
    rules: &[&PATH_EXISTS],
    keys: &[Key::new(
        Scope::Cells,
        "path-exists",
        Key::SWITCH,
        "Every cell names a file or a folder that exists, relative to the data file.",
    )],
    read,
};

pub(super) static PATH_EXISTS: About = About::new(
    "path-exists",
    "The cell names a file or a folder that exists.",
    "A relative path starts at the folder of the data file, or of its workbook or archive. For standard input it starts at the folder of `--stdin-name`, or else at the current one. Links are followed, and nothing is opened.",
    Example::new(
        "column.reads.path-exists = true",
        b"sample,reads\nliver,liver.fastq\n",
        b"sample,reads\nlung,lung.fastq\n",
    )
    .beside("liver.fastq", "@read1\nGATTACA\n+\nIIIIIII\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    if section.is_on("path-exists")? {
        section.check.add(PathExists(section.target));
    }
    Ok(())
}

struct PathExists(ColumnRef);

impl Rule for PathExists {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let folder = folder(batch);
        for column in batch.columns(self.0) {
            for (row, cell) in batch.present(column) {
                let text = String::from_utf8_lossy(cell.text());
                if let Some(fault) = fault(folder, &text) {
                    batch.flag(out, &PATH_EXISTS, row, column, |subject| {
                        Finding::new(format!("{subject} {fault}")).with_hint(hint(&text))
                    });
                }
            }
        }
    }
}

/// Where the relative paths of a table start.
pub(super) fn folder<'a>(batch: &RowBatch<'a>) -> &'a Path {
    batch.file_name().and_then(|name| file_on_disk(name).parent()).unwrap_or(Path::new(""))
}

/// Why `text` names nothing in `folder`.
pub(super) fn fault(folder: &Path, text: &str) -> Option<String> {
    if text.is_empty() {
        return Some("is not a path".into());
    }
    if is_share_or_device(Path::new(text)) {
        return Some("names a network share or a device, and is not looked up".into());
    }
    let path = folder.join(text);
    Some(match path.metadata().err()?.kind() {
        _ if path.is_symlink() => "is a link that leads nowhere".into(),
        ErrorKind::NotFound | ErrorKind::NotADirectory => "does not exist".into(),
        other => format!("cannot be looked up: {other}"),
    })
}

/// Windows would connect to the host in `\\host\share`.
fn is_share_or_device(path: &Path) -> bool {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    !matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
}

pub(super) fn hint(text: &str) -> Option<&'static str> {
    if text.contains("://") {
        Some("a URL is not looked up; check it with a `pattern`")
    } else if text.starts_with(['~', '$']) || text.contains('*') {
        Some("`~`, variables and globs are not expanded")
    } else if text.contains('\\') && !cfg!(windows) {
        Some("a backslash separates folders only on Windows; write /")
    } else if Path::new(text).is_relative() {
        Some("a relative path starts at the folder of the data file")
    } else {
        None
    }
}
