//! The folders that rows go to, and what keeps them apart from a run's inputs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::record::{JOURNAL, Kind, Occupant, Record, is_bookkeeping};
use crate::config::RuleOrigins;
use crate::engine::Options;
use crate::error::Error;
use crate::paths::{absolute, file_on_disk, shown};
use crate::walk::{Selection, Walk};

#[derive(Clone, Debug, Default)]
pub(crate) struct OutputFolders {
    pub good_rows: Option<PathBuf>,
    pub bad_rows: Option<PathBuf>,
    pub marked: Option<PathBuf>,
    /// The files that the run's reports go to, and so no rows may.
    pub reports: Vec<PathBuf>,
}

/// A folder that rows are to go to. It need not exist yet.
pub(super) struct Place {
    given: PathBuf,
    /// Absolute, with its links resolved.
    pub real: PathBuf,
    pub kind: Kind,
}

/// A folder that is open for one kind of output.
#[derive(Clone, Debug)]
pub(super) struct Folder {
    /// As the user gave it.
    pub given: PathBuf,
    pub kind: Kind,
    pub record: Arc<Record>,
}

impl OutputFolders {
    pub(crate) fn is_empty(&self) -> bool {
        self.good_rows.is_none() && self.bad_rows.is_none() && self.marked.is_none()
    }

    /// What the walk keeps out of.
    pub(crate) fn real_paths(&self) -> Result<Vec<PathBuf>, Error> {
        Ok(self.places()?.into_iter().map(|place| place.real).collect())
    }

    pub(super) fn places(&self) -> Result<Vec<Place>, Error> {
        let all = [
            (&self.good_rows, Kind::GoodRows),
            (&self.bad_rows, Kind::BadRows),
            (&self.marked, Kind::Marked),
        ];
        let mut places = Vec::new();
        for (given, kind) in all {
            let Some(given) = given else { continue };
            let real = resolve(given).map_err(|error| unusable(given, &error))?;
            places.push(Place { given: given.clone(), real, kind });
        }
        if let [good, bad, ..] = &places[..]
            && bad.kind == Kind::BadRows
            && (good.real.starts_with(&bad.real) || bad.real.starts_with(&good.real))
        {
            return Err(Error::Usage(
                "good and bad rows need two folders, neither of which is in the other".into(),
            ));
        }
        Ok(places)
    }
}

/// A table that the walk finds in an output folder, and so would pass over.
pub(super) struct Hidden {
    /// As the run names it.
    path: PathBuf,
    /// The innermost of the places that hold it, and its name there.
    place: usize,
    name: PathBuf,
}

impl Place {
    /// Fails if the run needs a file in one of the places. It returns the tables that the walk
    /// merely comes across there, which may be earlier outputs.
    pub(super) fn tables_within(
        places: &[Place],
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        origins: &RuleOrigins,
    ) -> Result<Vec<Hidden>, Error> {
        let holder = |real: &Path| {
            let holders = (0..places.len()).filter(|&at| real.starts_with(&places[at].real));
            holders.max_by_key(|&at| &places[at].real)
        };
        let refuse_if_within = |input: &Path| {
            let at = holder(&file_on_disk(input).canonicalize().unwrap_or_default());
            at.map_or(Ok(()), |at| Err(holds_input(&places[at].given, input)))
        };
        paths.iter().try_for_each(|path| refuse_if_within(path))?;
        let mut hidden = Vec::new();
        if places.iter().all(|place| !place.real.exists()) {
            return Ok(hidden);
        }
        Walk::new(paths, selection, options, origins)?.dry_run(|input, is_table| {
            let own_place = with_real_folder(input).unwrap_or_default();
            let Some(place) = holder(&own_place).filter(|_| is_table) else {
                return refuse_if_within(input);
            };
            let name = own_place.strip_prefix(&places[place].real).unwrap_or(&own_place);
            hidden.push(Hidden { path: input.into(), place, name: name.into() });
            Ok(())
        })?;
        Ok(hidden)
    }
}

impl Folder {
    /// Fails if any of `hidden` is no output: a slip such as `--good-rows data` must not keep
    /// `data` from being checked.
    pub(super) fn open_all(places: Vec<Place>, hidden: &[Hidden]) -> Result<Vec<Folder>, Error> {
        let refusal = |table: &Hidden| holds_input(&places[table.place].given, &table.path);
        // This is known without leaving a record among someone's data.
        let lacks_record = |table: &&Hidden| !places[table.place].real.join(JOURNAL).exists();
        let hidden = hidden.iter().filter(|table| !is_bookkeeping(&table.name));
        if let Some(table) = hidden.clone().find(lacks_record) {
            return Err(refusal(table));
        }
        let mut folders: Vec<Folder> = Vec::new();
        for Place { given, real, kind } in &places {
            let record = match folders.iter().find(|open| open.record.folder == *real) {
                Some(open) => Arc::clone(&open.record),
                None => Arc::new(Record::open(real).map_err(|error| unusable(given, &error))?),
            };
            folders.push(Folder { given: given.clone(), kind: *kind, record });
        }
        for table in hidden {
            let occupant = folders[table.place].record.occupant(&table.name);
            if !matches!(occupant, Ok(Occupant::Output | Occupant::Nothing)) {
                return Err(refusal(table));
            }
        }
        Ok(folders)
    }
}

/// Resolves the links in as much of `folder` as exists.
fn resolve(folder: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(folder)?;
    let from = |above: &Path| {
        Some(absolute(&above.canonicalize().ok()?, folder.strip_prefix(above).ok()?))
    };
    folder.ancestors().find_map(from).ok_or_else(|| io::ErrorKind::NotFound.into())
}

/// `file` itself may be a link, and stays one.
fn with_real_folder(file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
}

fn holds_input(folder: &Path, input: &Path) -> Error {
    Error::Usage(format!(
        "{} is an input, or an output that has changed or has no record, so rows cannot be written to {}; move it, or give them a folder of their own",
        shown(input),
        shown(folder)
    ))
}

pub(super) fn unusable(folder: &Path, error: &io::Error) -> Error {
    Error::Usage(format!("cannot write to the folder {}: {error}", shown(folder)))
}
