//! Finds parts by their paths. Each container is listed once, however many of its parts are named.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use crate::paths::as_part;
use crate::source::refusal::SharedError;
use crate::source::{ContainerLimits, Part, Refusal, Source};

/// The workbooks and archives that have been asked about. It holds on to their directories
/// and temporary files, so the walk does not put all of its own here.
pub(crate) struct Catalog {
    limits: ContainerLimits,
    by_file: HashMap<PathBuf, Result<Option<Contents>, SharedError>>,
}

struct Contents {
    parts: Vec<Part>,
    places: BTreeMap<String, usize>,
    code_page_warning: Option<String>,
}

impl Catalog {
    pub(crate) fn new(limits: ContainerLimits) -> Catalog {
        Catalog { limits, by_file: HashMap::new() }
    }

    fn contents(&mut self, file: &Path) -> io::Result<Option<&Contents>> {
        let list = || Ok(Part::list(file, &self.limits)?.map(Contents::new));
        let contents = self.by_file.entry(file.into()).or_insert_with(list);
        contents.as_ref().map(Option::as_ref).map_err(SharedError::get)
    }

    /// The part of `file` called `name` or, if that is a workbook or an archive, the parts in it.
    /// `None` if `file` has no parts.
    pub(crate) fn parts(&mut self, file: &Path, name: &str) -> io::Result<Option<Vec<Part>>> {
        self.contents(file)?.map(|contents| contents.named(name)).transpose()
    }

    pub(crate) fn code_page_warning(&mut self, file: &Path) -> Option<&str> {
        self.contents(file).ok()??.code_page_warning.as_deref()
    }

    /// The one table that `path` names: a file, a part, or the only table of a workbook or an archive.
    pub(crate) fn find(&mut self, path: &Path) -> io::Result<Source> {
        let parts = match as_part(path) {
            Some((file, name)) => self.parts(file, name)?,
            None => self.contents(path)?.map(|contents| contents.parts.clone()),
        };
        let Some(parts) = parts else { return Ok(Source::File(path.into())) };
        let mut tables: Vec<&Part> =
            parts.iter().filter(|part| part.is_table() || part.path == path).collect();
        // Whoever names a workbook means the sheet that it shows.
        if tables.iter().any(|table| !table.is_hidden_table()) {
            tables.retain(|table| !table.is_hidden_table());
        }
        match tables[..] {
            [table] => Ok(Source::Part(Box::new(table.clone()))),
            [] => Err(Part::no_table(path, &parts)),
            [first, ..] => Err(io::Error::other(format!(
                "it holds several tables; name one by adding #{} to the path",
                as_part(path).map_or(&*first.name, |(_, name)| first.name[name.len()..]
                    .trim_start_matches('#'))
            ))),
        }
    }
}

impl Contents {
    fn new(parts: Vec<Part>) -> Contents {
        let places = parts.iter().enumerate().map(|(at, part)| (part.name.clone(), at)).collect();
        Contents { code_page_warning: Part::code_page_warning(&parts), places, parts }
    }

    fn named(&self, name: &str) -> io::Result<Vec<Part>> {
        if let Some(&at) = self.places.get(name) {
            return Ok(vec![self.parts[at].clone()]);
        }
        let prefix = format!("{name}#");
        let within = self.places.range(prefix.clone()..);
        let within = within.take_while(|(name, _)| name.starts_with(&prefix));
        let parts: Vec<Part> = within.map(|(_, &at)| self.parts[at].clone()).collect();
        if !parts.is_empty() {
            return Ok(parts);
        }
        let absent = Part::absent(name, &self.parts);
        Err(match &self.code_page_warning {
            Some(warning) => Refusal::Absent(format!("{absent}; {warning}")).into(),
            None => absent,
        })
    }
}
