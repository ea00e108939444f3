//! `expect-files`: files that must be there. The walk judges it, as no table can.

use crate::document::{Mistake, Node};
use crate::findings::{About, Example};
use crate::plan::Written;
use crate::result::{Finding, Need, Overrun, Scale, Setting};
use crate::rules::{Family, Key, Scope};
use crate::words::counted;

pub(super) const FAMILY: Family = Family {
    rules: &[&EXPECT_FILES],
    keys: &[Key::new(
        Scope::Check,
        "expect-files",
        r#"{"type": ["array", "object"], "items": {"type": "string"}, "additionalProperties": false, "properties": {"min": {"type": "integer", "minimum": 0}, "max": {"type": "integer", "minimum": 0}}}"#,
        "A list of files that must be there, or `{ min, max }` for the number of files that the check matches.",
    )],
    ..Family::WITHOUT_KEYS
};

pub(crate) static EXPECT_FILES: About = About::new(
    "expect-files",
    "The files that a check expects are there.",
    "An absent file is a result of its own, and so is a wrong number of files. Either is judged when the run walks the folder in which the files belong or is given their archive, and is reported by one shard.",
    Example::new("expect-files = [\"data.csv\"]", b"1,2\n", b"1,2\n").failing_as("data (1).csv"),
);

pub(crate) enum ExpectedFiles {
    /// Relative to the rules file.
    Names(Vec<(String, Setting)>),
    Count(FileCount),
}

#[derive(Clone, Copy)]
pub(crate) struct FileCount {
    min: u64,
    max: u64,
    /// Those of `min` and `max`.
    settings: [Setting; 2],
}

impl ExpectedFiles {
    pub(crate) fn read(node: &Node, written: &Written) -> Result<ExpectedFiles, Mistake> {
        if node.entries().is_err() {
            let read = |name| Ok((read_name(name)?, written.setting(name)));
            let names = node.one_or_more()?.iter().map(read).collect::<Result<_, _>>()?;
            return Ok(ExpectedFiles::Names(names));
        }
        node.allow_only(&["min", "max"])?;
        let bound = |key: &str| node.get(key).map(Node::count).transpose();
        match (bound("min")?, bound("max")?) {
            (None, None) => Err(node.mistake("`expect-files` needs a `min` or a `max`")),
            (Some(min), Some(max)) if min > max => Err(node.min_above_max()),
            (min, max) => Ok(ExpectedFiles::Count(FileCount {
                min: min.unwrap_or(0),
                max: max.unwrap_or(u64::MAX),
                settings: ["min", "max"].map(|key| written.setting(node.get(key).unwrap_or(node))),
            })),
        }
    }
}

fn read_name(node: &Node) -> Result<String, Mistake> {
    let name = node.text()?;
    if name.contains(['*', '?']) || name.is_empty() {
        let help = "to count the files that match a glob, put it in `files` and write expect-files = { min = 1 }";
        return Err(node.mistake("`expect-files` takes names, not globs").help(help));
    }
    Ok(name.into())
}

impl FileCount {
    /// What is wrong with finding `count` files.
    pub(crate) fn fault(self, count: u64) -> Option<Finding> {
        let bound = if count < self.min {
            format!("at least {}", self.min)
        } else if count > self.max {
            format!("at most {}", self.max)
        } else {
            return None;
        };
        let is_max = count > self.max;
        let limit = if is_max { self.max } else { self.min };
        let need = Need::Bound(Overrun::new(Scale::Size, count as f64, limit as f64, is_max));
        let message = format!("the check matches {}, but expects {bound}", counted(count, "file"));
        let breach = (count > 0).then(|| self.settings[usize::from(is_max)].needs(need));
        Some(Finding::new(message).with_breach(breach))
    }
}
