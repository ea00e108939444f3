//! Which files and sheets a `[[check]]` applies to.

use std::ops::Range;
use std::path::Path;

use crate::document::{Mistake, Node};
use crate::paths::{Container, Globs, split_innermost};
use crate::plan::Written;
use crate::rules::expected_files::ExpectedFiles;

pub(crate) struct FileChoice {
    pub files: Option<Globs>,
    /// The first of `files`, as it is written.
    pub first_glob: String,
    exclude: Globs,
    /// If there are any, the check is for these sheets alone.
    pub sheets: Vec<String>,
    pub is_optional: bool,
    pub expected: Option<ExpectedFiles>,
    /// Those of `files` that name one file, by their places there, unless they may be absent.
    pub literals: Vec<(usize, Range<usize>, String)>,
    /// Where `files` is and what it says, unless it may match nothing.
    pub must_match: Option<(Range<usize>, String)>,
}

impl FileChoice {
    pub(super) fn read(check: &Node, written: &Written) -> Result<FileChoice, Mistake> {
        let list = |key: &str| check.get(key).map_or(Ok(&[][..]), Node::one_or_more);
        let (files, patterns) = (check.get("files"), list("files")?);
        let texts = patterns.iter().map(Node::text).collect::<Result<Vec<_>, _>>()?;
        let is_optional = check.get("optional").map_or(Ok(false), Node::switch)?;
        let expected =
            check.get("expect-files").map(|node| ExpectedFiles::read(node, written)).transpose()?;
        // With `expect-files`, an absent file is a violation, and no mistake in the rules.
        let must_match = !is_optional && expected.is_none();
        Ok(FileChoice {
            files: files.map(|_| Node::globs(patterns)).transpose()?,
            first_glob: texts
                .iter()
                .find(|text| !text.starts_with('!'))
                .copied()
                .unwrap_or("*")
                .into(),
            exclude: Node::globs(check.items_at("exclude"))?.excluding(),
            sheets: list("sheet")?
                .iter()
                .map(|sheet| sheet.text().map(Into::into))
                .collect::<Result<_, _>>()?,
            is_optional,
            expected,
            literals: if must_match { literals(patterns) } else { Vec::new() },
            must_match: files
                .filter(|_| must_match)
                .map(|files| (files.span.clone(), texts.join(", "))),
        })
    }

    /// `relative` is the path as the rules file sees it.
    pub(crate) fn matches(&self, relative: &Path) -> bool {
        let is_chosen = |(file, part): (&Path, &str)| {
            Container::of(file) == Some(Container::Workbook)
                && self.sheets.iter().any(|sheet| sheet == part)
        };
        (self.sheets.is_empty() || split_innermost(relative).is_some_and(is_chosen))
            && self.files.as_ref().is_none_or(|files| files.matches(relative))
            && !self.exclude.matches(relative)
    }

    /// Whether `exclude`, or a glob with `!`, is what keeps a path from matching.
    pub(super) fn excludes(&self, relative: &Path) -> bool {
        let Some(files) = &self.files else { return self.exclude.matches(relative) };
        files.takes_back(relative) || (files.matches(relative) && self.exclude.matches(relative))
    }

    /// Whether it names the path closely enough to bring its extension into the walk.
    pub(super) fn names(&self, relative: &Path) -> bool {
        self.files.as_ref().is_some_and(|files| files.names(relative))
            && !self.exclude.matches(relative)
    }
}

fn literals(patterns: &[Node]) -> Vec<(usize, Range<usize>, String)> {
    let literal = |(at, node): (usize, &Node)| {
        let text = node
            .text()
            .ok()
            .filter(|text| !text.starts_with('!') && !text.contains(['*', '?', '[', '{']))?;
        Some((at, node.span.clone(), text.into()))
    };
    patterns.iter().enumerate().filter_map(literal).collect()
}
