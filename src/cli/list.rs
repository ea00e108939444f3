//! The list of paths that `--files-from` names.

use std::io::Read;
use std::path::{Path, PathBuf};

use gridcheck::Error;

pub fn read_list(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut bytes = Vec::new();
    let outcome = if path == Path::new("-") {
        std::io::stdin().read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    outcome.map_err(|error| Error::Usage(format!("{} cannot be read: {error}", path.display())))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let has_lines = !bytes.contains(&0);
    let ends: &[u8] = if has_lines { b"\r\n" } else { b"\0" };
    let mut paths = Vec::new();
    for name in bytes.split(|byte| ends.contains(byte)).filter(|name| !name.is_empty()) {
        let path = path_of(name);
        // git quotes an unusual name, which would then quietly fail the filter on its extension.
        if has_lines && name.starts_with(b"\"") && name.ends_with(b"\"") && !path.exists() {
            return Err(Error::Usage(format!(
                "the list has the quoted name {}; give git -z, so that it writes names as they are",
                path.display()
            )));
        }
        paths.push(path);
    }
    Ok(paths)
}

#[cfg(unix)]
fn path_of(name: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

#[cfg(not(unix))]
fn path_of(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}
