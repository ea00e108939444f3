//! UTF-8 that was read as a one-byte encoding and saved again, as in `OrlÃ©ans`.

use encoding_rs::{Encoding, MACINTOSH, WINDOWS_1252};

use super::evidence::{Claim, Detector, Observed, Suspects};
use crate::profile::{ColumnProfile, Letters};
use crate::read::Class;
use crate::words::quoted;

#[derive(Default)]
pub(super) struct TwiceEncoded {
    suspects: Suspects,
    /// The first run of garbled characters, and what it was.
    example: Option<(String, String)>,
}

/// The first run of characters in `text` that is UTF-8 in disguise, and what it stands for.
fn garbled_run(text: &str) -> Option<(&str, String)> {
    let mut runs = text.split(|letter: char| letter.is_ascii()).filter(|run| !run.is_empty());
    runs.find_map(|run| {
        let encoding = match run.chars().next()? {
            'Â'..='ð' => WINDOWS_1252,
            // `√π` is more likely a formula than garbled text.
            '√' | '‚' | '¬' if run != "√π" => MACINTOSH,
            _ => return None,
        };
        Some((run, decoded(run, encoding)?))
    })
}

/// `None` if a part of it has been lost for good.
fn ungarbled(text: &str) -> Option<String> {
    let encoding = if text.contains(['√', '¬']) { MACINTOSH } else { WINDOWS_1252 };
    decoded(text, encoding).or_else(|| decoded(text, MACINTOSH))
}

fn decoded(run: &str, encoding: &'static Encoding) -> Option<String> {
    let (bytes, _, has_unmapped) = encoding.encode(run);
    let text = str::from_utf8(&bytes).ok().filter(|_| !has_unmapped)?;
    // True text can be valid by chance, as the end of `„groß“` is. That gives one rare letter.
    let is_common = |letter: char| matches!(letter, '\u{a0}'..='\u{17f}' | 'Ș'..='ț' | 'α'..='ω' | '\u{1e00}'..='\u{27bf}' | '\u{fe00}'..);
    (text.chars().count() > 1 || text.chars().all(is_common)).then(|| text.into())
}

impl Detector for TwiceEncoded {
    #[inline]
    fn see(&mut self, cell: &Observed, _: &ColumnProfile) {
        if cell.class != Class::Name || !cell.letters.has(Letters::NOT_ASCII) {
            return;
        }
        if let Some((run, meant)) = str::from_utf8(cell.text).ok().and_then(garbled_run) {
            self.suspects.add(cell);
            self.example.get_or_insert_with(|| (quoted(run.as_bytes()), quoted(meant.as_bytes())));
        }
    }

    fn judge(&self, _: &str, _: &ColumnProfile) -> Vec<Claim> {
        let Some((run, meant)) = &self.example else { return Vec::new() };
        let claim = format!("seems to be encoded twice: the column has {run} for {meant}");
        let hint =
            "UTF-8 was opened in another encoding and saved again; export it from its source";
        vec![Claim { mend: Some(Box::new(ungarbled)), ..self.suspects.claim(claim, Some(hint)) }]
    }
}

#[test]
fn garbled_text_is_told_from_true_text() {
    for (text, meant) in [("OrlÃ©ans", "é"), ("itâ€™s", "’"), ("Ð”Ð°", "Да"), ("caf√©", "é")]
    {
        assert_eq!(garbled_run(text).unwrap().1, meant);
    }
    for text in ["Orléans", "SÃO PAULO", "„groß“", "CAFÉ…", "«été\u{a0}»", "√π", "東京", "Åå"]
    {
        assert_eq!(garbled_run(text), None, "{text}");
    }
}
