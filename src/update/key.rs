//! The way to a value in a rules file. Unlike a position, it outlasts edits elsewhere.

use std::fmt;

use toml_edit::Item;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Step {
    Name(String),
    Index(usize),
}

/// Such as `check`, 0, `column`, `kg`, `max`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Key(pub Vec<Step>);

impl Key {
    pub(super) fn join(&self, name: &str) -> Key {
        self.with(Step::Name(name.into()))
    }

    pub(super) fn with(&self, step: Step) -> Key {
        Key(self.0.iter().cloned().chain([step]).collect())
    }

    pub(super) fn first(&self, steps: usize) -> Key {
        Key(self.0.iter().take(steps).cloned().collect())
    }

    pub(super) fn parent(&self) -> Key {
        self.first(self.0.len().saturating_sub(1))
    }

    /// The last step, unless that is an index.
    pub(super) fn name(&self) -> Option<&str> {
        if let Some(Step::Name(name)) = self.0.last() { Some(name) } else { None }
    }

    pub(super) fn check(&self) -> Key {
        self.first(2)
    }

    /// The place of its check in the rules file.
    pub(super) fn check_index(&self) -> usize {
        if let Some(&Step::Index(at)) = self.0.get(1) { at } else { 0 }
    }

    /// The column, glob or `cells` that it stands under, or else its check.
    pub(super) fn section(&self) -> Key {
        match self.first(3).name() {
            Some("column" | "column-glob") => self.first(4),
            Some("cells") => self.first(3),
            _ => self.check(),
        }
    }

    /// The steps after the first few, as a dotted key.
    pub(super) fn dotted_from(&self, steps: usize) -> String {
        let names = self.0.iter().skip(steps).filter_map(|step| match step {
            Step::Name(name) => Some(toml_edit::Key::new(name).to_string()),
            Step::Index(_) => None,
        });
        Vec::from_iter(names).join(".")
    }

    pub(super) fn find<'a>(&self, root: &'a Item) -> Option<&'a Item> {
        self.0.iter().try_fold(root, |item, step| match step {
            Step::Name(name) => item.get(name),
            Step::Index(at) => item.get(at),
        })
    }

    /// Calls `visit` for `item`, which this leads to, and for all that is in it.
    pub(super) fn walk<'a>(&self, item: &'a Item, visit: &mut impl FnMut(&Key, &'a Item)) {
        visit(self, item);
        if let Some(table) = item.as_table_like() {
            for (name, _) in table.iter() {
                self.join(name).walk(&item[name], visit);
            }
        } else {
            for (at, inner) in (0..).map_while(|at| item.get(at)).enumerate() {
                self.with(Step::Index(at)).walk(inner, visit);
            }
        }
    }
}

/// As a person would write it within its check.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.dotted_from(2))
    }
}
