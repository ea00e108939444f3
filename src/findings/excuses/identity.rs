//! The violations that a baseline knows in one file, and what makes two violations the same.
//!
//! Baselines are kept for years, so the digests of a version must never change.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use crate::read::Layout;
use crate::result::Finding;

/// A violation, wherever in its file it stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fingerprint {
    pub rule: String,
    /// Its name, else its number after `#`, and `-` for none.
    pub column: String,
    pub digest: u64,
    /// Whether the digest is of version 1, which is still matched but no longer made for a file.
    pub is_version_1: bool,
}

pub(crate) type ViolationCounts = BTreeMap<Fingerprint, u64>;

impl Fingerprint {
    /// `row` is the [digest](digest_of) of the row or the key that `finding` is about. A finding
    /// about the whole table has none, and is known by the header and by what was measured. Either
    /// way, its [facts](Finding::with_facts) tell it from that of another rule with the same id.
    pub(super) fn new(finding: &Finding, row: Option<u64>, layout: &Layout) -> Fingerprint {
        let column = match finding.place.column {
            Some(column) => {
                layout.name(column as usize - 1).map_or_else(|| format!("#{column}"), Into::into)
            }
            None => "-".into(),
        };
        let data = row.unwrap_or_else(|| match &finding.measured {
            Some(measured) => digest_with_header(&[&measured.exact], layout),
            None => digest_with_header(&values_in(&finding.message), layout),
        });
        Fingerprint {
            rule: finding.rule.to_string(),
            column: column.replace("\r\n", "\n").replace('\r', "\n"),
            digest: digest_of([&finding.facts[..], format!("{data:016x}").as_bytes()].into_iter()),
            is_version_1: false,
        }
    }

    /// The same violation as version 1 knew it: by its row alone, or by the header and the message.
    pub(super) fn in_version_1(
        &self,
        finding: &Finding,
        row: Option<u64>,
        layout: &Layout,
    ) -> Fingerprint {
        let digest = row.unwrap_or_else(|| digest_with_header(&[&finding.message], layout));
        Fingerprint { digest, is_version_1: true, ..self.clone() }
    }
}

fn digest_with_header(texts: &[&str], layout: &Layout) -> u64 {
    let names = layout.names().iter().map(String::as_str);
    digest_of(texts.iter().copied().chain(names).map(str::as_bytes))
}

/// The quoted texts and the numbers of a message, without its wording. So a rule about the whole
/// table needs facts only for what its message rounds, or says in words.
fn values_in(message: &str) -> Vec<&str> {
    let mut values = Vec::new();
    for (at, piece) in message.split('"').enumerate() {
        if at % 2 == 1 {
            values.push(piece);
        } else {
            let words = piece.split(' ').map(|word| word.trim_matches([',', ':', ';', '(', ')']));
            values.extend(words.filter(|word| word.bytes().any(|byte| byte.is_ascii_digit())));
        }
    }
    values
}

/// The first 64 bits of the SHA-256 of the cells, each followed by a NUL, which no cell holds.
/// Every kind of line break in a cell counts as a line feed.
pub(crate) fn digest_of<'c>(cells: impl Iterator<Item = &'c [u8]>) -> u64 {
    let mut hasher = Sha256::new();
    for mut rest in cells {
        while let Some(at) = memchr::memchr(b'\r', rest) {
            hasher.update(&rest[..at]);
            rest = &rest[at + 1..];
            if !rest.starts_with(b"\n") {
                hasher.update(b"\n");
            }
        }
        hasher.update(rest);
        hasher.update([0]);
    }
    hasher.finalize().iter().take(8).fold(0, |digest, &byte| digest << 8 | u64::from(byte))
}

/// What a baseline tells the check of one file, and what it hears back.
#[derive(Debug, Default)]
pub(crate) struct KnownViolations {
    pub listed: ViolationCounts,
    /// Whether every violation is accepted, as the baseline is being written.
    pub accepts_all: bool,
    /// The entries that the file still needs. It stays unset if the file cannot be read.
    pub remaining: OnceLock<ViolationCounts>,
}

#[test]
fn a_digest_tells_cells_apart_but_not_line_breaks() {
    let of = |cells: &[&str]| digest_of(cells.iter().map(|cell| cell.as_bytes()));
    assert_eq!(of(&["a\r\nb\rc", "d"]), of(&["a\nb\nc", "d"]));
    assert_ne!(of(&["a\r\r\nb"]), of(&["a\nb"]));
    assert_ne!(of(&["ab", "c"]), of(&["a", "bc"]));
    assert_ne!(of(&["a"]), of(&["a", ""]));
}

#[test]
fn the_values_of_a_message_outlast_its_wording() {
    assert_eq!(values_in(r#""a b" adds up to -2.5, not 1"#), ["a b", "-2.5", "1"]);
    assert_eq!(values_in(r#"the sum of "a b" is -2.5 (wanted: 1)"#), ["a b", "-2.5", "1"]);
}
