//! What the Python package needs to spread one run over machines. The formats are private to the two.

use std::io;
use std::path::PathBuf;

use super::Checker;
use crate::error::Error;
use crate::walk::Inputs;

impl Checker {
    /// What [`Checker::check_paths`] would depend on: an object of JSON, and then the paths of
    /// files, with a NUL before each.
    #[doc(hidden)]
    pub fn list_inputs(&self, paths: &[PathBuf]) -> Result<Vec<u8>, Error> {
        let (setup, mut selection) = (&self.setup, self.setup.selection.clone());
        selection.reports.0.extend(setup.rows_out.real_paths()?);
        let mut inputs = Inputs::of(paths, &selection, &setup.start(), &setup.origins)?;
        setup.baselines.path.iter().for_each(|baseline| inputs.add(baseline));
        let mut list = serde_json::to_vec(&inputs).map_err(io::Error::from)?;
        for file in &inputs.files {
            list.push(0);
            list.extend(file.as_os_str().as_encoded_bytes());
        }
        Ok(list)
    }

    /// Takes previous versions from the commits that [`Checker::list_inputs`] gave as `bases`.
    #[doc(hidden)]
    pub fn bases(mut self, json: &str) -> Result<Checker, Error> {
        let bases = serde_json::from_str(json);
        let bases = bases.map_err(|error| Error::Usage(format!("--bases is wrong: {error}")))?;
        self.setup.selection.bases = Some(bases);
        Ok(self)
    }
}
