//! The flags, and the [`Checker`] that they describe.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use gridcheck::{Checker, Error, Format};

use super::list::read_list;

const EXAMPLES: &str = "\
Examples:
  gridcheck data/                        check every table below data/
  gridcheck init data/                   write rules that fit the data, to edit
  gridcheck --report html=report.html    also write a page to send on
  gridcheck -f jsonl --shard 1/3         check a third, for `gridcheck report`
  gridcheck --stdin-name data/new.csv    check standard input as if it were that file
  git diff -z --name-only --diff-filter=d >.list && gridcheck --files-from .list --allow-empty

Exit codes: 0 all passed, 1 some data failed, 2 something could not be checked.";

/// Validate folders of CSV, TSV, Excel, Parquet and JSON lines files.
///
/// `gridcheck init` writes rules from your good data, and those can judge each delivery against
/// the one before it.
///
/// Each file is checked by the nearest gridcheck.toml or datapackage.json. With neither, every
/// cell must equal the cell below it and differ from the cell to its right.
#[derive(Parser)]
#[command(name = "gridcheck", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, args_override_self = true, disable_help_subcommand = true, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Files and folders to check; - is standard input [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Print the man page, as roff
    #[arg(long, exclusive = true)]
    pub man: bool,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a gridcheck.toml inferred from good data, or update one
    Init(Box<InitArgs>),
    /// Show the rows, cells and columns that differ between two versions
    #[command(
        after_help = "Exit codes: 0 no change, 1 a change, 2 something could not be compared."
    )]
    Diff(Box<DiffArgs>),
    /// Merge saved runs, and render them in any format
    Report {
        /// Reports in the jsonl format; - is standard input
        #[arg(required = true, value_name = "FILE.jsonl")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Say what a rule means, with a passing and a failing example
    Explain {
        /// A rule's id, `all`, or `json-schema` for an editor [default: list the rules]
        rule: Option<String>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The report's format
    #[arg(short, long, default_value = "table", value_parser = PossibleValuesParser::new(Format::all().map(Format::name)).try_map(|name| name.parse::<Format>()))]
    pub format: Format,
    /// Write the report to FILE, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Set by `--max-findings 0`.
    #[arg(skip)]
    pub is_unfolded: bool,
    /// Also write a report to FILE (repeatable)
    #[arg(long, value_name = "FORMAT=FILE", value_parser = extra_report)]
    pub report: Vec<(Format, PathBuf)>,
    /// Show every file in the table
    #[arg(short, long, overrides_with = "quiet")]
    pub verbose: bool,
    /// Show only the totals in the table
    #[arg(short, long)]
    pub quiet: bool,
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Never show a progress bar
    #[arg(long)]
    pub no_progress: bool,
}

#[derive(Args)]
#[command(mut_arg("since", |arg| arg.requires("update")), mut_arg("folder", |arg| arg.requires("update")))]
pub struct InitArgs {
    /// A folder, or a file; the rules go into that folder
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Make the smallest edit to the rules that lets good data pass
    #[arg(long, conflicts_with = "force")]
    pub update: bool,
    /// Replace a rules file that is already there
    #[arg(long)]
    pub force: bool,
    /// Print the rules, and write no file
    #[arg(long, conflicts_with = "force")]
    pub stdout: bool,
    /// With --update, learn nothing from the violations that FILE lists
    #[arg(long, value_name = "FILE", requires = "update")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    previous: PreviousArgs,
}

impl InitArgs {
    pub fn checker(&self) -> Result<Checker, Error> {
        let checker = self.previous.apply(self.input.checker()?);
        Ok(if let Some(path) = &self.baseline { checker.baseline(path) } else { checker })
    }
}

#[derive(Args)]
pub struct DiffArgs {
    /// An old and a new file or folder, or one to compare with its previous version [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The columns that pair the rows [default: from the rules, or else found]
    #[arg(short, long, value_name = "COLUMN,...", value_delimiter = ',')]
    key: Vec<String>,

    #[command(flatten)]
    pub previous: PreviousArgs,

    /// The report's format
    #[arg(short, long, default_value = "table", value_parser = PossibleValuesParser::new(["table", "jsonl", "markdown", "html"]).try_map(|name| name.parse::<Format>()), help_heading = "Output")]
    pub format: Format,
    /// Write the report to FILE, and not to standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Also write a report to FILE, as the Python package does to compare only once
    #[arg(long, value_name = "FORMAT=FILE", value_parser = extra_report, hide = true)]
    pub report: Vec<(Format, PathBuf)>,
    /// Rows listed of each kind, or 0 for all rows and columns; counts stay exact
    #[arg(long, value_name = "N", help_heading = "Output")]
    pub max_rows: Option<usize>,
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: ColorChoice,

    /// Use this rules file for every file
    #[arg(long, value_name = "FILE", conflicts_with = "no_config", help_heading = "Rules")]
    pub config: Option<PathBuf>,
    /// Use the --config file as if it were at PATH, where its globs then start
    #[arg(long, value_name = "PATH", requires = "config", hide = true)]
    config_as: Option<PathBuf>,
    /// Ignore gridcheck.toml and datapackage.json files
    #[arg(long, help_heading = "Rules")]
    no_config: bool,
    /// Read every file by this Table Schema or JSON Schema
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub schema: Option<PathBuf>,
    /// Whether untyped numbers are equal by value, or only if spelled alike
    #[arg(long, value_name = "HOW", default_value = "value", help_heading = "Rules")]
    compare: CompareAs,
    #[command(flatten)]
    input: InputArgs,
}

impl DiffArgs {
    pub fn checker(&self) -> Result<Checker, Error> {
        let mut checker = self
            .input
            .checker()?
            .key(&self.key)
            .no_config(self.no_config)
            .compare_text(self.compare == CompareAs::Text);
        if let Some(path) = &self.config {
            checker = match &self.config_as {
                Some(place) => checker.config_as(path, place),
                None => checker.config(path),
            };
        }
        if let Some(path) = &self.schema {
            checker = checker.schema(path);
        }
        Ok(self.previous.apply(checker))
    }
}

#[derive(Args)]
pub struct PreviousArgs {
    /// Compare each table with its version at the git revision REV
    #[arg(long, value_name = "REV", conflicts_with = "folder", help_heading = "Previous version")]
    pub since: Option<String>,
    /// Compare each table with the one at the same path below DIR
    #[arg(long = "previous", value_name = "DIR", help_heading = "Previous version")]
    pub folder: Option<PathBuf>,
}

impl PreviousArgs {
    fn apply(&self, checker: Checker) -> Checker {
        match (&self.since, &self.folder) {
            (Some(revision), _) => checker.since(revision),
            (_, Some(folder)) => checker.previous(folder),
            _ => checker,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum CompareAs {
    Value,
    Text,
}

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub struct RunArgs {
    /// Warn of cells that do not fit their column; needs no rules
    #[arg(long)]
    audit: bool,
    /// Use this rules file for every file
    #[arg(long, value_name = "FILE", conflicts_with = "no_config")]
    config: Option<PathBuf>,
    /// Use the --config file as if it were at PATH, where its globs then start
    #[arg(long, value_name = "PATH", requires = "config")]
    config_as: Option<PathBuf>,
    /// Ignore gridcheck.toml and datapackage.json files
    #[arg(long)]
    no_config: bool,
    /// Check every file against this Table Schema or JSON Schema
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Whether untyped numbers are equal by value, or only if spelled alike
    #[arg(long, value_name = "HOW", default_value = "value")]
    compare: CompareAs,
    /// Make every warning a violation
    #[arg(long)]
    deny_warnings: bool,
    /// Fail a file that no check matches, whatever the rules file says
    #[arg(long)]
    deny_unmatched: bool,
    /// Let a file pass that no check matches
    #[arg(long, conflicts_with = "deny_unmatched")]
    allow_unmatched: bool,
    /// The time that "now" and "today" in rules mean, in ISO 8601 [default: the clock]
    #[arg(long, value_name = "TIME")]
    now: Option<String>,
    /// Check standard input as if it were the file NAME
    #[arg(long, value_name = "NAME")]
    pub stdin_name: Option<PathBuf>,
    /// Set a reading option for standard input alone, as in delimiter=tab
    #[arg(long, value_name = "KEY=VALUE")]
    pub stdin_option: Vec<String>,

    #[command(flatten)]
    previous: PreviousArgs,

    /// Accept the violations that FILE lists
    #[arg(long, value_name = "FILE", help_heading = "Old faults")]
    baseline: Option<PathBuf>,
    /// Accept today's violations, and list them in FILE
    #[arg(long, value_name = "FILE", conflicts_with_all = ["prune_baseline", "fail_fast"], help_heading = "Old faults")]
    pub write_baseline: Option<PathBuf>,
    /// Remove what is fixed from the baseline; it never adds
    #[arg(long, conflicts_with = "fail_fast", help_heading = "Old faults")]
    prune_baseline: bool,
    /// List the violations that the baseline accepts
    #[arg(long, help_heading = "Old faults")]
    show_accepted: bool,

    /// Write each file without the rows that have a violation, below DIR
    #[arg(long, value_name = "DIR", conflicts_with = "fail_fast", help_heading = "Rows out")]
    good_rows: Option<PathBuf>,
    /// Write the rows that have a violation, with their lines and reasons, below DIR
    #[arg(long, value_name = "DIR", conflicts_with = "fail_fast", help_heading = "Rows out")]
    bad_rows: Option<PathBuf>,
    /// Write each failing table as a workbook with its faults marked, below DIR
    #[arg(long, value_name = "DIR", conflicts_with = "fail_fast", help_heading = "Rows out")]
    marked: Option<PathBuf>,

    /// Stop at the first violation
    #[arg(long, help_heading = "Running")]
    fail_fast: bool,
    /// Findings listed for each file, or 0 for all; counts stay exact
    #[arg(long, value_name = "N", default_value = "20", help_heading = "Running")]
    pub max_findings: usize,

    /// Check the paths in FILE (lines, or NUL-separated) that pass the filters
    #[arg(long, value_name = "FILE", help_heading = "Walking")]
    pub files_from: Option<PathBuf>,
    /// Leave out submodules, and files that git does not track
    #[arg(long, help_heading = "Walking")]
    tracked: bool,
    /// Do not fail when there is no file to check
    #[arg(long, help_heading = "Walking")]
    allow_empty: bool,
    /// Check only part K of N, chosen by a hash of the path
    #[arg(long, value_name = "K/N", help_heading = "Walking")]
    shard: Option<String>,
    /// List what the run depends on and check nothing, for the Python package's shards
    #[arg(long, hide = true)]
    pub list_inputs: bool,
    /// Compare with the commits that --list-inputs named
    #[arg(long, value_name = "JSON", hide = true)]
    bases: Option<String>,
}

/// The flags that `init` shares with a check.
#[derive(Args)]
#[command(next_help_heading = "Reading (guessed unless given)")]
pub struct InputArgs {
    /// Read a data frame, which the Python package has saved in FILE, as if it were the file NAME
    #[arg(long, num_args = 2, value_names = ["NAME", "FILE"], hide = true)]
    frame: Vec<PathBuf>,
    /// Take these files, and not those with the usual extensions (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = "Walking")]
    include: Vec<String>,
    /// Leave out these files and folders (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = "Walking")]
    exclude: Vec<String>,
    /// Take hidden files and folders
    #[arg(long, help_heading = "Walking")]
    hidden: bool,
    /// Follow links to folders
    #[arg(long, help_heading = "Walking")]
    follow_links: bool,
    /// Go at most N levels below a PATH
    #[arg(long, value_name = "N", help_heading = "Walking")]
    max_depth: Option<usize>,

    /// Threads that check [default: one a core]
    #[arg(short, long, value_name = "N", help_heading = "Running")]
    jobs: Option<usize>,
    /// The longest row, up to 1GiB [default: 64MiB]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Running")]
    max_row_bytes: Option<usize>,
    /// The most cells in a row [default: 1000000]
    #[arg(long, value_name = "N", help_heading = "Running")]
    max_columns: Option<usize>,
    /// Memory for rules that remember rows, for each file [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Running")]
    max_memory: Option<usize>,

    /// The character between cells
    #[arg(long, value_name = "CHAR|tab|space")]
    delimiter: Option<String>,
    /// The character around cells [default: "]
    #[arg(long, value_name = "CHAR|none")]
    quote: Option<String>,
    /// The character that makes the next one literal
    #[arg(long, value_name = "CHAR")]
    escape: Option<String>,
    /// Such as utf-8, utf-16 or windows-1252
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// The first row names the columns
    #[arg(long, overrides_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// The first N rows name the columns
    #[arg(long, value_name = "N")]
    header_rows: Option<String>,
    /// Skip N rows under the header, such as units
    #[arg(long, value_name = "N")]
    skip_after_header: Option<String>,
    /// The first column names the rows
    #[arg(long, overrides_with = "no_row_labels")]
    row_labels: bool,
    /// The first column is data
    #[arg(long)]
    no_row_labels: bool,
    /// Skip N lines above the table; 0 turns off the guess at titles
    #[arg(long, value_name = "N")]
    skip_lines: Option<String>,
    /// Skip N lines below the table; 0 turns off the guess at notes
    #[arg(long, value_name = "N")]
    skip_footer: Option<String>,
    /// Skip lines that start with MARK, wherever they are
    #[arg(long, value_name = "MARK")]
    comment: Option<String>,
    /// The decimal mark
    #[arg(long, value_name = "point|comma")]
    decimal: Option<String>,
    /// The character between groups of digits
    #[arg(long, value_name = "CHAR")]
    thousands: Option<String>,
    /// Blank rows are data
    #[arg(long)]
    keep_blank_rows: bool,
    /// RFC 4180: guess nothing and skip nothing
    #[arg(long)]
    strict: bool,
}

impl InputArgs {
    pub fn checker(&self) -> Result<Checker, Error> {
        let mut checker = Checker::new()
            .include(&self.include)?
            .exclude(&self.exclude)?
            .hidden(self.hidden)
            .follow_links(self.follow_links);
        for pair in self.frame.chunks_exact(2) {
            checker = checker.frame(&pair[0], &pair[1]);
        }
        if let Some(depth) = self.max_depth {
            checker = checker.max_depth(depth);
        }
        if let Some(jobs) = self.jobs {
            checker = checker.jobs(jobs);
        }
        if let Some(bytes) = self.max_row_bytes {
            checker = checker.max_row_bytes(bytes);
        }
        if let Some(count) = self.max_columns {
            checker = checker.max_columns(count);
        }
        if let Some(bytes) = self.max_memory {
            checker = checker.max_memory(bytes);
        }
        let switch = |yes: bool, no: bool| yes.then_some("true").or(no.then_some("false"));
        let options = [
            ("delimiter", self.delimiter.as_deref()),
            ("quote", self.quote.as_deref()),
            ("escape", self.escape.as_deref()),
            ("encoding", self.encoding.as_deref()),
            ("header", switch(self.header, self.no_header)),
            ("header-rows", self.header_rows.as_deref()),
            ("skip-after-header", self.skip_after_header.as_deref()),
            ("row-labels", switch(self.row_labels, self.no_row_labels)),
            ("skip-lines", self.skip_lines.as_deref()),
            ("skip-footer", self.skip_footer.as_deref()),
            ("comment", self.comment.as_deref()),
            ("decimal", self.decimal.as_deref()),
            ("thousands", self.thousands.as_deref()),
            ("keep-blank-rows", switch(self.keep_blank_rows, false)),
            ("strict", switch(self.strict, false)),
        ];
        for (name, value) in options {
            if let Some(value) = value {
                checker = checker.read_option(name, value)?;
            }
        }
        Ok(checker)
    }
}

impl RunArgs {
    /// The files that these flags read.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.config, &self.schema, &self.files_from, &self.baseline].into_iter().flatten()
    }

    pub fn apply(&self, checker: Checker) -> Result<Checker, Error> {
        let mut checker = checker
            .audit(self.audit)
            .no_config(self.no_config)
            .compare_text(self.compare == CompareAs::Text)
            .deny_warnings(self.deny_warnings)
            .prune_baseline(self.prune_baseline)
            .show_accepted(self.show_accepted)
            .fail_fast(self.fail_fast)
            .max_findings(self.max_findings)
            .allow_empty(self.allow_empty);
        if self.deny_unmatched || self.allow_unmatched {
            checker = checker.deny_unmatched(self.deny_unmatched);
        }
        if let Some(path) = &self.config {
            checker = match &self.config_as {
                Some(place) => checker.config_as(path, place),
                None => checker.config(path),
            };
        }
        if let Some(path) = &self.schema {
            checker = checker.schema(path);
        }
        checker = self.previous.apply(checker);
        if let Some(path) = &self.baseline {
            checker = checker.baseline(path);
        }
        if let Some(path) = &self.write_baseline {
            checker = checker.write_baseline(path);
        }
        if let Some(folder) = &self.good_rows {
            checker = checker.good_rows(folder);
        }
        if let Some(folder) = &self.bad_rows {
            checker = checker.bad_rows(folder);
        }
        if let Some(folder) = &self.marked {
            checker = checker.marked(folder);
        }
        if let Some(time) = &self.now {
            checker = checker.now(time)?;
        }
        if let Some(list) = &self.files_from {
            checker = checker.files_from(read_list(list)?);
        }
        if self.tracked {
            checker = checker.tracked()?;
        }
        if let Some(name) = &self.stdin_name {
            checker = checker.stdin_name(name)?;
        }
        for option in &self.stdin_option {
            let Some((name, value)) = option.split_once('=') else {
                return Err(Error::Usage(format!(
                    "--stdin-option takes KEY=VALUE, not {option:?}"
                )));
            };
            checker = checker.stdin_option(name, value)?;
        }
        if let Some(bases) = &self.bases {
            checker = checker.bases(bases)?;
        }
        if let Some(shard) = &self.shard {
            checker = checker.shard(shard)?;
        }
        Ok(checker)
    }
}

fn extra_report(text: &str) -> Result<(Format, PathBuf), Error> {
    let (format, path) = text
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or_else(|| Error::Usage("write FORMAT=FILE, such as html=report.html".into()))?;
    Ok((format.parse()?, path.into()))
}

/// `K`, `KB` and `KiB` are all 1024 bytes.
fn size(text: &str) -> Result<usize, &'static str> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = unit.trim().to_lowercase();
    let prefix = unit.trim_end_matches("ib").trim_end_matches('b');
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix);
    let bytes = || digits.parse::<usize>().ok()?.checked_mul(1024usize.checked_pow(power? as u32)?);
    bytes().ok_or("write a size such as 4096, 512KiB, 64MiB or 2GiB")
}
