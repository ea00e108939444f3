//! The relationships that lead from one part of an `.xlsx` or `.xlsb` to others.

use std::collections::HashMap;
use std::io;

use super::bounds::MAX_SHEETS;
use super::errors;
use super::package::{ZipPackage, plain_name};
use super::xml::{XmlCursor, local_name, name_attribute};
use crate::cancel::Cancel;

pub(super) struct Relationship {
    /// The last word of its type, such as `worksheet`.
    kind: String,
    pub part: String,
}

impl Relationship {
    /// For a link to a sheet: whether that has cells, and not a chart, a dialog or macros.
    pub(super) fn is_worksheet(&self) -> bool {
        !["chartsheet", "dialogsheet", "xlMacrosheet", "xlIntlMacrosheet"].contains(&&*self.kind)
    }
}

/// The links from the part `source`, by their ids. The package itself has the empty name.
pub(super) fn relationships(
    package: &ZipPackage,
    source: &str,
    cancel: &Cancel,
) -> io::Result<HashMap<String, Relationship>> {
    let (folder, file) = source.rsplit_once('/').unwrap_or(("", source));
    let name = format!("{folder}/_rels/{file}.rels");
    let mut links = HashMap::new();
    if !package.has(&name) {
        return Ok(links);
    }
    package.read_part(&name, cancel, |part| {
        XmlCursor::new(part).each_tag(|tag, _| {
            if local_name(tag) == "Relationship" {
                let kind = name_attribute(tag, "Type")?;
                let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
                let part = resolve(folder, &name_attribute(tag, "Target")?);
                links.insert(name_attribute(tag, "Id")?, Relationship { kind, part });
            }
            errors::check_count("parts", links.len(), MAX_SHEETS)
        })
    })?;
    Ok(links)
}

/// The name of the part that `target` means within `folder`.
fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with(['/', '\\']) { "" } else { folder };
    let path = plain_name(&format!("{folder}/{target}"));
    let mut steps = Vec::new();
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// The part that a link of this kind leads to, or else the one with the usual name.
pub(super) fn find_part(
    package: &ZipPackage,
    links: &HashMap<String, Relationship>,
    kind: &str,
    usual_name: &str,
) -> Option<String> {
    let linked = links.values().filter(|link| link.kind == kind).map(|link| &link.part).min();
    linked.cloned().or_else(|| package.has(usual_name).then(|| usual_name.to_owned()))
}
