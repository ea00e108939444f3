//! A proposed check: `propose` fills it in, `trial` weakens it, and `render` writes it.

use std::collections::{BTreeMap, BTreeSet};

use super::rule::Rule;

#[derive(Default)]
pub(super) struct Draft {
    pub comment: String,
    pub files: Vec<String>,
    pub expected: Option<ExpectedFiles>,
    /// The reading options, with their values as the command line takes them.
    pub options: Vec<(String, String)>,
    /// What stands for no value, beside an empty cell.
    pub markers: BTreeSet<String>,
    pub tolerance: Option<f64>,
    /// How the rules file names each column.
    pub columns: Vec<String>,
    pub group_by: Vec<usize>,
    pub sections: BTreeMap<Subject, Section>,
    /// In all of its files together.
    pub rows: u64,
}

impl Draft {
    pub(super) fn section(&mut self, subject: Subject) -> &mut Section {
        self.sections.entry(subject).or_default()
    }

    pub(super) fn proposals(&self) -> impl Iterator<Item = &Proposal> {
        self.sections.values().flat_map(|section| &section.proposals)
    }
}

pub(super) enum ExpectedFiles {
    Named(Vec<String>),
    AtLeast(usize),
}

/// What a rule is about, in the order of the rules file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Subject {
    Check,
    Cells,
    EachColumn,
    EachRow,
    Grid,
    Column(usize),
}

/// All that is proposed for one subject.
#[derive(Default)]
pub(super) struct Section {
    pub proposals: Vec<Proposal>,
    /// Numbers such as -9999, which stand for no value in this column alone.
    pub placeholders: Vec<f64>,
    pub near_misses: Vec<NearMiss>,
}

impl Section {
    pub(super) fn add(&mut self, proposals: impl IntoIterator<Item: Into<Proposal>>) {
        self.proposals.extend(proposals.into_iter().map(Into::into));
    }

    pub(super) fn remove(&mut self, is_unwanted: impl Fn(&Rule) -> bool) -> usize {
        self.proposals.extract_if(.., |proposal| is_unwanted(&proposal.rule)).count()
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.proposals.iter().map(|proposal| &proposal.rule)
    }
}

pub(super) struct Proposal {
    pub rule: Rule,
    /// What to try if the rule fails, from the strongest to the weakest.
    pub fallbacks: Vec<Rule>,
    /// Whether it holds only within the groups of `group-by`.
    pub is_grouped: bool,
    /// The evidence, for a comment, where it is not obvious.
    pub reason: Option<String>,
}

impl Proposal {
    /// The first of `rules`, which falls back on the others.
    pub(super) fn first_of(rules: impl IntoIterator<Item = Rule>) -> Option<Proposal> {
        let mut rules = rules.into_iter();
        let first = rules.next()?;
        Some(Proposal { fallbacks: rules.collect(), ..first.into() })
    }

    pub(super) fn because(rule: Rule, reason: impl Into<String>) -> Proposal {
        Proposal { reason: Some(reason.into()), ..rule.into() }
    }
}

impl From<Rule> for Proposal {
    fn from(rule: Rule) -> Proposal {
        Proposal { rule, fallbacks: Vec::new(), is_grouped: false, reason: None }
    }
}

/// A rule that so few rows break that they, and not the rule, may be wrong. It becomes a comment.
pub(super) struct NearMiss {
    pub rule: Rule,
    /// `None` if only a sample was counted.
    pub rows: Option<u64>,
    pub example: Option<String>,
}
