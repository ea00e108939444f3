//! Arithmetic on paths. None of it follows links: a linked folder is governed where it is linked.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use crate::words::shorten;

/// Without `.` components, so that the current folder is the empty path.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// The parent and the file name of a path that has no `.` components. It is asked several times a
/// file, and so skips the standard library's parsing where it can.
pub(crate) fn folder_and_name(path: &Path) -> (&Path, &OsStr) {
    #[cfg(unix)]
    {
        use std::os::unix::ffi::OsStrExt;
        let bytes = path.as_os_str().as_bytes();
        if let Some(at @ 1..) = bytes.iter().rposition(|&byte| byte == b'/')
            && !bytes.ends_with(b"..")
        {
            let folder = Path::new(OsStr::from_bytes(&bytes[..at]));
            return (folder, OsStr::from_bytes(&bytes[at + 1..]));
        }
    }
    (path.parent().unwrap_or(path), path.file_name().unwrap_or_default())
}

pub(crate) fn absolute(base: &Path, path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in base.join(path).components() {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    whole
}

/// The way from the folder `base` to `path`. Both are absolute.
pub(crate) fn relative(base: &Path, path: &Path) -> PathBuf {
    let shared = base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// As results spell a path: with `/`, and bytes that are not UTF-8 in hex.
pub(crate) fn shown(path: impl Into<PathBuf>) -> String {
    let text = path.into().into_os_string().into_string();
    let text = text.unwrap_or_else(|raw| shorten(raw.as_encoded_bytes(), usize::MAX));
    match text {
        _ if text.is_empty() => ".".into(),
        _ if cfg!(windows) => text.replace('\\', "/"),
        _ => text,
    }
}

/// An absolute path as messages show it: relative to `cwd`, if the two are on one branch.
pub(crate) fn shown_from(cwd: &Path, path: &Path) -> String {
    let is_near =
        path.starts_with(cwd) || path.parent().is_some_and(|folder| cwd.starts_with(folder));
    if is_near { shown(relative(cwd, path)) } else { shown(path) }
}

/// A path as git prints it.
#[cfg(unix)]
pub(crate) fn path_of(name: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
pub(crate) fn path_of(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}
