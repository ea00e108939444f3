//! The source keeps to the layers and the shape in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex_automata::meta::Regex;

/// The modules in the page's table of layers, from the top down. Each may use those after it.
fn documented_order() -> Vec<String> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let section = page.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(Into::into).collect()
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    let regex = Regex::new(pattern).unwrap();
    regex
        .captures_iter(text)
        .map(|found| text[found.get_group(1).unwrap().range()].to_owned())
        .collect()
}

/// A path from the crate's root, such as `["engine", "sink", "Sink"]`.
type Path = Vec<String>;

/// The code of each module, up to its tests and without comments.
struct Modules(BTreeMap<Path, String>);

impl Modules {
    fn read() -> Modules {
        let mut modules = BTreeMap::new();
        for entry in walkdir::WalkDir::new("src") {
            let file = entry.unwrap().into_path();
            let stem = file.with_extension("");
            let parts = stem.iter().skip(1).map(|part| part.to_string_lossy().into_owned());
            let module: Path = parts.filter(|part| part != "mod").collect();
            let is_rust = file.extension().is_some_and(|extension| extension == "rs");
            if is_rust && !module.contains(&"tests".into()) {
                let text = fs::read_to_string(file).unwrap();
                let lines =
                    text.lines().take_while(|line| !["#[test]", "mod tests {"].contains(line));
                let code = lines.filter(|line| !line.trim_start().starts_with("//"));
                modules.insert(module, code.collect::<Vec<_>>().join("\n"));
            }
        }
        Modules(modules)
    }

    /// `None` for a path into another crate.
    fn absolute(&self, module: &[String], text: &str) -> Option<Path> {
        let mut path = module.to_vec();
        for (at, part) in text.split("::").enumerate() {
            match part {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "self" => {}
                _ => path.push(part.into()),
            }
            if at == 0 && part != "crate" && part != "super" && !self.0.contains_key(&path) {
                return None;
            }
        }
        Some(path)
    }

    fn imports(&self, module: &[String], keyword: &str) -> Vec<Path> {
        let trees = captures(&format!(r"(?m){keyword} ([^;]+);"), &self.0[module]);
        let paths = trees.iter().flat_map(|tree| flatten(tree));
        paths.filter_map(|path| self.absolute(module, &path)).collect()
    }

    /// What the code of a module names. To pass a name on with `pub use` is not to use it.
    fn used(&self, module: &[String]) -> Vec<Path> {
        let mut code = self.0[module].clone();
        for statement in captures(r"(\buse [^;]+;)", &self.0[module]) {
            code = code.replacen(&statement, "", 1);
        }
        let words = BTreeSet::from_iter(code.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let mut used = self.imports(module, EXPORT);
        used.retain(|path| words.contains(path.last().unwrap().as_str()));
        used.extend(self.imports(module, r"^ *use"));
        let inline = captures(r"((?:\w+::)+\w+)", &code);
        used.extend(inline.iter().filter_map(|path| self.absolute(module, path)));
        used
    }

    /// The module that defines what `path` names, through any `use`.
    fn home(&self, path: &[String]) -> Path {
        let Some(length) = (1..=path.len()).rfind(|&length| self.0.contains_key(&path[..length]))
        else {
            return Path::new();
        };
        let (module, rest) = path.split_at(length);
        let mut exports = self.imports(module, r"^(?:pub\S* )?use").into_iter();
        match exports.find(|export| export.last() == rest.first()) {
            Some(export) => self.home(&export),
            None => module.to_vec(),
        }
    }
}

const EXPORT: &str = r"^pub\S* use";

/// Turns `a::{b, c::{d as e}}` into `a::b` and `a::c::d`.
fn flatten(tree: &str) -> Vec<String> {
    let (mut paths, mut prefixes) = (Vec::new(), vec![String::new()]);
    for piece in tree.split_inclusive(['{', ',', '}']) {
        let name = piece.trim_end_matches(['{', ',', '}']).split_whitespace().next();
        let path = prefixes.concat() + name.unwrap_or("");
        match name {
            Some(name) if piece.ends_with('{') => prefixes.push(name.into()),
            Some(_) => paths.push(path),
            None => {}
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

#[test]
fn no_import_points_up() {
    let (order, modules) = (documented_order(), Modules::read());
    let mut faults = Vec::new();
    for module in modules.0.keys() {
        if ["lib", "main", "testing"].contains(&module[0].as_str()) {
            continue;
        }
        let at = order.iter().position(|known| *known == module[0]);
        let at = at.unwrap_or_else(|| panic!("{} is in no layer", module[0]));
        // A name from the crate's root is in no layer, and so is refused too.
        for used in [modules.used(module), modules.imports(module, EXPORT)].concat() {
            if !order[at..].contains(&used[0]) {
                faults.push(format!("{} uses {}", module.join("::"), used.join("::")));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_entries_of_a_folder_do_not_import_each_other_in_a_ring() {
    let modules = Modules::read();
    // Each import is an arrow between the two entries where the paths of its ends part.
    let mut arrows = BTreeSet::new();
    for module in modules.0.keys() {
        for home in modules.used(module).iter().map(|path| modules.home(path)) {
            let shared = module.iter().zip(&home).take_while(|(a, b)| a == b).count();
            let entry = |path: &Path| match path.get(..=shared) {
                Some(entry) => entry.join("/"),
                None => path.join("/") + "/mod",
            };
            if home != *module {
                arrows.insert((entry(module), entry(&home)));
            }
        }
    }
    assert!(arrows.contains(&("engine/check".into(), "engine/pipeline".into())));
    // An arrow from where none ends, or to where none starts, is on no ring.
    loop {
        let (starts, ends): (BTreeSet<_>, BTreeSet<_>) = arrows.iter().cloned().unzip();
        let before = arrows.len();
        arrows.retain(|(from, to)| ends.contains(from) && starts.contains(to));
        if arrows.len() == before {
            break;
        }
    }
    assert_eq!(arrows, BTreeSet::new());
}

#[test]
fn no_folder_but_that_of_the_rules_has_more_than_twenty_entries() {
    let entries = walkdir::WalkDir::new("src").min_depth(1).into_iter().map(Result::unwrap);
    for folder in entries.filter(|entry| entry.file_type().is_dir()) {
        let count = fs::read_dir(folder.path()).unwrap().count();
        let is_exempt = folder.path() == std::path::Path::new("src/rules");
        assert!(count <= 20 || is_exempt, "{} has {count}", folder.path().display());
    }
}
