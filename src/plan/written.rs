//! Where a check stands in its rules file, so that a violation can name the setting that it breaks.

use std::sync::Arc;

use crate::document::Node;
use crate::result::{Breach, Need, Setting};

/// What the evidence for a learned rule counts.
const COUNTED: [&str; 6] = ["row", "version", "file", "table", "group", "deliver"];

#[derive(Clone, Default)]
pub(crate) struct Written {
    /// The text of the rules file, without those that it extends.
    text: Arc<str>,
    /// The check itself. `None` if no rules file has it.
    pub check: Option<Setting>,
}

impl Written {
    pub(crate) fn new(text: &Arc<str>, check: &Node) -> Written {
        let written = Written { text: Arc::clone(text), check: None };
        Written { check: Some(written.setting(check)), ..written }
    }

    pub(crate) fn setting(&self, node: &Node) -> Setting {
        Setting { at: node.span.start, is_extended: node.span.start > self.text.len() }
    }

    /// The breach of a row that breaks the expression at `node`. `init` ends the line of each that it
    /// learns with its evidence, such as `# holds in 1200 rows`. Any other is what a person knows to be true.
    pub(crate) fn exception_to(&self, node: &Node) -> Breach {
        let rest = self.text.get(node.span.end..).and_then(|rest| rest.lines().next());
        let comment = rest.and_then(|rest| rest.split_once('#')).map_or("", |(_, text)| text);
        let why = "this rule has no comment with evidence, so a person wrote it";
        self.setting(node).needs(Need::EXCEPTION).doubted(!is_evidence(comment), why)
    }
}

/// A person's comment may have a count too, but seldom starts with it.
fn is_evidence(comment: &str) -> bool {
    let words = Vec::from_iter(comment.split_whitespace());
    let (["holds" | "seen", "in", count, noun, ..] | ["in", count, noun, ..]) = words[..] else {
        return false;
    };
    count.starts_with(|c: char| c.is_ascii_digit()) && COUNTED.iter().any(|it| noun.starts_with(it))
}
