//! The relationships that lead from one part of an `.xlsx` or `.xlsb` to others.

use std::collections::{HashMap, HashSet};
use std::io;

use super::bounds::MAX_SHEETS;
use super::errors::{self, damaged};
use super::package::{ZipPackage, plain_name};
use super::xml::{local_name, name_attribute};
use crate::cancel::Cancel;

/// The links from one part, by their ids.
pub(super) struct Links(HashMap<String, Link>);

struct Link {
    /// The last word of its type, such as `worksheet`.
    kind: String,
    part: String,
}

impl Links {
    /// The package itself is the `source` with the empty name.
    pub(super) fn read(package: &ZipPackage, source: &str, cancel: &Cancel) -> io::Result<Links> {
        let (folder, file) = source.rsplit_once('/').unwrap_or(("", source));
        let name = format!("{folder}/_rels/{file}.rels");
        let mut links = HashMap::new();
        if package.has(&name) {
            package.each_tag(&name, cancel, |tag, _| {
                if local_name(tag) == "Relationship" {
                    let kind = name_attribute(tag, "Type")?;
                    let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
                    let part = resolve(folder, &name_attribute(tag, "Target")?);
                    links.insert(name_attribute(tag, "Id")?, Link { kind, part });
                }
                errors::check_count("parts", links.len(), MAX_SHEETS)
            })?;
        }
        Ok(Links(links))
    }

    /// The part that a link of this kind leads to.
    pub(super) fn target(&self, kind: &str) -> Option<&str> {
        self.0.values().filter(|link| link.kind == kind).map(|link| &*link.part).min()
    }

    /// That part, or else the one with the `usual` name, if it is there. Some writers link to parts
    /// that they leave out. A cell that needs one then fails.
    pub(super) fn find(&self, package: &ZipPackage, kind: &str, usual: &str) -> Option<String> {
        let name = self.target(kind).unwrap_or(usual);
        package.has(name).then(|| name.to_owned())
    }
}

/// What the workbook's own part says.
#[derive(Default)]
pub(super) struct Outline {
    /// Those that have cells, and not a chart, a dialog or macros.
    pub sheets: Vec<SheetPart>,
    /// The parts of all sheets.
    pub parts: HashSet<String>,
    pub is_1904: bool,
    /// Whether the program that wrote it left the formulas to be calculated when it is opened.
    pub awaits_calculation: bool,
}

pub(super) struct SheetPart {
    pub name: String,
    pub is_hidden: bool,
    pub part: String,
}

impl Outline {
    /// Adds the sheet that the link `id` leads to.
    pub(super) fn add(
        &mut self,
        name: String,
        is_hidden: bool,
        id: &str,
        links: &Links,
    ) -> io::Result<()> {
        // A module of macros from an old workbook is listed as a hidden sheet with no part.
        if id.is_empty() && is_hidden {
            return Ok(());
        }
        let Some(Link { kind, part }) = links.0.get(id) else {
            return Err(damaged(format!("the sheet {name:?} has no part")));
        };
        if !self.parts.insert(part.clone()) {
            return Err(damaged("two sheets have the same part"));
        }
        if !["chartsheet", "dialogsheet", "xlMacrosheet", "xlIntlMacrosheet"].contains(&&**kind) {
            self.sheets.push(SheetPart { name, is_hidden, part: part.clone() });
        }
        Ok(())
    }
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
