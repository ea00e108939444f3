//! Files that are called CSV, and are something else.

use serde::de::IgnoredAny;

/// What a file with a NUL byte is.
pub(super) const BINARY: &str = "binary data, or else UTF-16 with no byte order mark, which --encoding utf-16le or utf-16be reads";

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a zip archive, such as an .xlsx or .ods workbook"),
    (b"\xD0\xCF\x11\xE0", "an Office document, such as an .xls workbook"),
    (b"%PDF-", "a PDF document"),
    (b"PAR1\x15", "a Parquet file"),
    (b"ARROW1\0", "an Arrow file"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"\x93NUMPY", "a NumPy array file"),
    (b"\x89PNG", "a PNG image"),
    (b"\xFF\xD8\xFF", "a JPEG image"),
    (b"version https://git-lfs", "a Git LFS pointer (`git lfs pull` fetches the data)"),
];

/// What the file is, judged by its first bytes before any decoding.
pub(super) fn signature(head: &[u8]) -> Option<&'static str> {
    let first = head.first()?;
    SIGNATURES
        .iter()
        .find(|(magic, _)| magic[0] == *first && head.starts_with(magic))
        .map(|&(_, name)| name)
}

/// What the file is, judged by the start of its text.
pub(super) fn document(sample: &[u8], is_whole: bool) -> Option<&'static str> {
    let text = sample.trim_ascii_start();
    let starts = |prefix: &str| {
        text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
    };
    let ends = |suffix: &str| text.trim_ascii_end().ends_with(suffix.as_bytes());
    match text.first()? {
        b'<' if starts("<!doctype html") || starts("<html") => Some("an HTML document"),
        b'<' if ["<head", "<body", "<table", "<!--"].into_iter().any(starts)
            && ["</html>", "</body>", "</table>"].into_iter().any(ends) =>
        {
            Some("an HTML document")
        }
        b'<' if starts("<?xml") => Some("an XML document"),
        b'{' | b'[' if is_json(text, is_whole) => Some("a JSON document"),
        _ => None,
    }
}

fn is_json(text: &[u8], is_whole: bool) -> bool {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    let closes = matches!(text.trim_ascii_end().last(), Some(b'}' | b']'));
    values.find_map(Result::err).map_or(closes, |error| error.is_eof() && !is_whole)
}
