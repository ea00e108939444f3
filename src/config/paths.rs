//! Arithmetic on paths. None of it follows links: a linked folder is governed where it is linked.

use std::path::{Component, Path, PathBuf};

use crate::result::shorten;

/// Without `.` components, so that the current folder is the empty path.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// The parent and the file name of a path that has no `.` components. It is asked several times a
/// file, and so skips the standard library's parsing where it can.
pub(crate) fn folder_and_name(path: &Path) -> (&Path, &[u8]) {
    match path.to_str().filter(|_| cfg!(unix)).and_then(|text| text.rsplit_once('/')) {
        Some((folder, name)) if !folder.is_empty() && name != ".." => {
            (Path::new(folder), name.as_bytes())
        }
        _ => {
            (path.parent().unwrap_or(path), path.file_name().unwrap_or_default().as_encoded_bytes())
        }
    }
}

pub(crate) fn absolute(base: &Path, path: &Path) -> PathBuf {
    base.join(path).components().fold(PathBuf::new(), |mut whole, part| {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
        }
        whole
    })
}

/// The way from the folder `base` to `path`. Both are absolute.
pub(crate) fn relative(base: &Path, path: &Path) -> PathBuf {
    let shared = base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    base.components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(path.components().skip(shared))
        .collect()
}

/// As results spell a path: with `/`, and bytes that are not UTF-8 in hex.
pub(crate) fn shown(path: &Path) -> String {
    let text = path
        .to_str()
        .map_or_else(|| shorten(path.as_os_str().as_encoded_bytes(), usize::MAX), str::to_owned);
    match text {
        _ if text.is_empty() => ".".into(),
        _ if cfg!(windows) => text.replace('\\', "/"),
        _ => text,
    }
}
