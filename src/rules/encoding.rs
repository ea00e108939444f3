//! Bytes that are not text.

use crate::engine::{TableRows, TableRule};
use crate::findings::{About, Example, Findings};
use crate::read::{BadByte, Flaw, Stop, WrongEncoding};
use crate::result::{Finding, Severity};
use crate::rules::Family;

pub(super) const FAMILY: Family = Family { rules: &[&ENCODING], ..Family::WITHOUT_KEYS };

static ENCODING: About = About::new(
    "encoding",
    "Every byte is valid in the file's encoding.",
    "A byte order mark decides the encoding, then the `encoding` option, and otherwise it is UTF-8. A file that is read as UTF-8 and is not gets this finding, at its first bad byte, and no other. In any other encoding, each cell with a bad byte is a violation, and its row is left out of the other rules.",
    Example::new("", "café,1\n".as_bytes(), b"caf\xE9,1\n"),
).fixed();

/// How the finding starts that a folder of such files needs to be told only once.
pub(crate) const NOT_UTF8: &str = "the file is not UTF-8";

pub(super) struct ValidText;

impl TableRule for ValidText {
    fn check_records(&self, rows: &TableRows, out: &mut Findings) {
        for (record, column, _) in rows.flaws().filter(|&(.., flaw)| flaw == Flaw::BadBytes) {
            rows.flag(out, &ENCODING, Severity::Error, record, Some(column), || {
                let name = rows.block.encoding.name();
                Finding::new(format!("this cell has bytes that are not valid {name}")).with_hint(
                    Some("the file may mix encodings, or be in another one; --encoding names it"),
                )
            });
        }
    }

    fn check_stop(&self, stop: &Stop, out: &mut Findings) {
        match stop {
            Stop::Encoding(WrongEncoding::Utf32) => out.add(&ENCODING, 0, 0, || {
                Finding::new("the file is in UTF-32, which cannot be read; save it as UTF-8")
            }),
            Stop::Encoding(WrongEncoding::NotUtf8(bad)) => {
                out.add(&ENCODING, bad.position.row, bad.column, || not_utf8(bad));
            }
            _ => {}
        }
    }
}

/// The advice is in the message, since `init` shows no hints.
fn not_utf8(BadByte { position, excerpt, is_marked, .. }: &BadByte) -> Finding {
    let message = if *is_marked {
        format!(
            "the file is marked as UTF-8, but {excerpt} is in another encoding; save all of it as UTF-8"
        )
    } else {
        format!(
            "{NOT_UTF8}, as {excerpt} shows; save it as UTF-8, or set its encoding, such as --encoding windows-1252"
        )
    };
    Finding::new(message).on_line(position.line)
}
