//! A Data Package resource's `bytes` and `hash`.

use std::sync::{Arc, OnceLock};

use crate::engine::Rule;
use crate::findings::{About, Example, Findings};
use crate::result::Finding;
use crate::rules::Family;
use crate::source::Digest;
use crate::words::{counted, shorten};

pub(super) const FAMILY: Family = Family { rules: &[&CHECKSUM], ..Family::WITHOUT_KEYS };

static CHECKSUM: About = About::new(
    "checksum",
    "A resource has the `bytes` and the `hash` that its descriptor states.",
    "The hash is MD5, unless it starts with `sha1:`, `sha256:`, `sha384:` or `sha512:`. The parts of a resource are measured one after another, and each gets the finding.",
    Example::new("", b"id\n1\n", b"id\n12\n")
        .beside("datapackage.json", r#"{"resources": [{"path": "data.csv", "bytes": 5, "schema": {"fields": [{"name": "id"}]}}]}"#),
);

pub(crate) struct Checksum {
    pub bytes: Option<u64>,
    /// In hex.
    pub hash: Option<String>,
    pub found: Arc<OnceLock<Digest>>,
}

impl Rule for Checksum {
    fn check_file(&self, out: &mut Findings) {
        let Some(found) = self.found.get() else { return };
        let mut flag = |message: String| {
            let hint = "the file has changed since the descriptor was written, perhaps only in its line ends";
            out.add(&CHECKSUM, 0, 0, || Finding::new(message).with_hint(Some(hint)));
        };
        if let Some(bytes) = self.bytes.filter(|&bytes| bytes != found.bytes) {
            let size = counted(found.bytes, "byte");
            flag(format!("the resource has {size}, but its `bytes` is {bytes}"));
        }
        if let Some(hash) =
            self.hash.as_ref().filter(|hash| !hash.eq_ignore_ascii_case(&found.hash))
        {
            let hash = shorten(hash.as_bytes(), 128);
            flag(format!("the resource's hash is {}, but its `hash` is {hash}", found.hash));
        }
    }
}
