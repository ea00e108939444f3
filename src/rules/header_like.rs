//! `header-like`.

use std::sync::Arc;

use crate::document::Mistake;
use crate::engine::Rule;
use crate::findings::{About, Example, Findings};
use crate::plan::{BoundCheck, FileReference, HeaderSlot, Wanted};
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::words::quoted;

pub(super) const FAMILY: Family = Family {
    rules: &[&HEADER_LIKE],
    keys: &[Key::new(
        Scope::Check,
        "header-like",
        Key::TEXT,
        "A file with the same column names, in the same order.",
    )],
    read,
};

static HEADER_LIKE: About = About::new(
    "header-like",
    "The header is the same as another file's.",
    "The finding is on the first column that differs. The other file is read once a run; if it cannot be, the run exits 2.",
    Example::new("header-like = \"template.csv\"", b"x,y\n3,4\n", b"y,x\n3,4\n")
        .beside("template.csv", "x,y\n1,2\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("header-like") else { return Ok(()) };
    let rule = HeaderLike { file: node.text()?.into(), names: Arc::default() };
    section.implied.header = Some(true);
    section.references.push(FileReference {
        globs: None,
        patterns: Vec::new(),
        file: rule.file.clone(),
        span: node.span.clone(),
        condition: None,
        wanted: Wanted::Header(Arc::clone(&rule.names)),
    });
    section.check.add(rule);
    Ok(())
}

struct HeaderLike {
    file: String,
    names: HeaderSlot,
}

impl Rule for HeaderLike {
    fn check_header(&self, bound: &BoundCheck, out: &mut Findings) {
        let wanted = self.names.get().map_or(&[][..], Vec::as_slice);
        let found = bound.layout.names();
        let Some(column) =
            (0..found.len().max(wanted.len())).find(|&at| found.get(at) != wanted.get(at))
        else {
            return;
        };
        let name = |names: &[String]| {
            names.get(column).map_or("nothing".into(), |name| quoted(name.as_bytes()))
        };
        let is_reordered = found.len() == wanted.len()
            && wanted.len() <= 2000
            && wanted.iter().all(|name| found.contains(name));
        bound.flag_header(out, &HEADER_LIKE, (column < found.len()).then_some(column), || {
            let both = found.get(column).zip(wanted.get(column));
            let hint = both.and_then(|(a, b)| super::columns::name_difference(a, b, bound.layout));
            let (found, wanted, number) = (name(found), name(wanted), column + 1);
            let other = format!("{} has {wanted}", self.file);
            Finding::new(format!("the header has {found} in column {number}, where {other}"))
                .with_hint(hint)
                .with_hint(is_reordered.then_some("the names are the same, in another order"))
        });
    }
}
