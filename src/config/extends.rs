//! `extends`: gathers the rules files whose checks a rules file takes over.
//!
//! Their spans are moved as if all texts were written one after another. So a span says which
//! file it is in, and no two keys have the same one.

use std::path::{Path, PathBuf};

use super::keys::check_keys;
use crate::document::{Document, Mistake, Node};
use crate::paths::{absolute, shown_from};
use crate::rules::Scope;

const MAX_DEPTH: usize = 32;

/// A rules file that is extended, directly or through others.
pub(crate) struct Extended {
    /// With links resolved.
    pub path: PathBuf,
    pub(super) document: Document,
    /// What has been added to its spans.
    pub(super) start: usize,
}

/// The keys of one rules file.
pub(super) struct Layer {
    pub root: Node,
    pub folder: PathBuf,
}

/// The keys of `document` and of all that it extends, each file once and after those that it
/// extends. The files are added to `extended`, which a mistake may point into.
pub(super) fn layers(
    document: &Document,
    folder: &Path,
    extended: &mut Vec<Extended>,
) -> Result<Vec<Layer>, Mistake> {
    let mut reader =
        Reader { extended, open: Vec::new(), layers: Vec::new(), end: document.size() + 1 };
    reader.add(Layer { root: document.toml()?, folder: folder.into() })?;
    Ok(reader.layers)
}

struct Reader<'a> {
    extended: &'a mut Vec<Extended>,
    /// The files whose `extends` is being followed.
    open: Vec<PathBuf>,
    layers: Vec<Layer>,
    /// Past the last span so far.
    end: usize,
}

impl Reader<'_> {
    fn add(&mut self, layer: Layer) -> Result<(), Mistake> {
        check_keys(&layer.root, Scope::Top)?;
        for name in layer.root.items_at("extends") {
            self.follow(name, &layer.folder)?;
        }
        self.layers.push(layer);
        Ok(())
    }

    fn follow(&mut self, name: &Node, folder: &Path) -> Result<(), Mistake> {
        let path = absolute(folder, Path::new(name.text()?));
        let shown = shown_from(&std::env::current_dir().unwrap_or_default(), &path);
        let real = path.canonicalize().map_err(|error| {
            name.mistake(format!("{shown} cannot be read: {error}"))
                .help("this path starts from the folder of the file that has it")
        })?;
        if !real.is_file() {
            return Err(name.mistake(format!("{shown} is not a file")));
        } else if self.open.contains(&real) {
            return Err(name.mistake(format!("`extends` goes in a circle, back to {shown}")));
        } else if self.extended.iter().any(|known| known.path == real) {
            return Ok(());
        } else if self.open.len() == MAX_DEPTH {
            return Err(name.mistake(format!("`extends` goes more than {MAX_DEPTH} files deep")));
        }
        let document = Document::read(&path, &shown).map_err(|why| name.mistake(why))?;
        let (start, root) = (self.end, document.toml());
        self.end += document.size() + 1;
        self.extended.push(Extended { path: real.clone(), document, start });
        let mut root = root.map_err(|mut mistake| {
            mistake.span = mistake.span.start + start..mistake.span.end + start;
            mistake
        })?;
        root.shift(start);
        self.open.push(real);
        self.add(Layer { root, folder: path.parent().unwrap_or(&path).into() })?;
        self.open.pop();
        Ok(())
    }
}
