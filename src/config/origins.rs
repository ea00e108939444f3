//! Where a run's rules come from.

use std::path::PathBuf;
use std::sync::Arc;

use super::RulesFile;
use crate::engine::Sink;
use crate::read::ReadOptions;

#[derive(Clone, Debug, Default)]
pub(crate) struct RuleOrigins {
    pub rules: Option<NamedRules>,
    pub no_config: bool,
    pub schema: Option<PathBuf>,
    pub flags: ReadOptions,
    pub audits: bool,
    pub trial: Option<Trial>,
}

/// Rules for every file of a run.
#[derive(Clone, Debug)]
pub(crate) enum NamedRules {
    File(PathBuf),
    /// A file that acts, and is named, as if it were at `place`.
    Moved {
        file: PathBuf,
        place: PathBuf,
    },
    Compiled(Arc<RulesFile>),
}

/// An edit of a rules file that is tried before it is saved.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    /// Stands for the rules file in its folder.
    pub rules: Arc<RulesFile>,
    /// Makes a sink for every file.
    pub sink: fn() -> Box<dyn Sink>,
}
