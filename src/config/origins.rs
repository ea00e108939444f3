//! Where a run's rules come from.

use std::path::PathBuf;
use std::sync::Arc;

use super::RulesFile;
use crate::read::ReadOptions;

#[derive(Clone, Debug, Default)]
pub(crate) struct RuleOrigins {
    pub rules: Option<NamedRules>,
    pub no_config: bool,
    pub schema: Option<PathBuf>,
    pub flags: ReadOptions,
    pub audits: bool,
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
