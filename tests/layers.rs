//! The source keeps to the layers in `docs/architecture.md`.

use std::fs;
use std::path::PathBuf;

use regex_automata::meta::Regex;

/// The modules in the page's table of layers, from the top down. Each may use those after it.
fn documented_order() -> Vec<String> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let section = page.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(Into::into).collect()
}

/// Each source file, with its code up to its tests and without comments.
fn sources() -> Vec<(PathBuf, String)> {
    let paths = walkdir::WalkDir::new("src").into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| {
            path.extension().is_some_and(|extension| extension == "rs")
                && !path.ends_with("tests.rs")
        })
        .map(|path| {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| !["#[test]", "mod tests {"].contains(line));
            (
                path,
                lines
                    .filter(|line| !line.trim_start().starts_with("//"))
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        })
        .collect()
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    let regex = Regex::new(pattern).unwrap();
    regex
        .captures_iter(text)
        .map(|found| text[found.get_group(1).unwrap().range()].to_owned())
        .collect()
}

#[test]
fn no_import_points_up() {
    let order = documented_order();
    let mut faults = Vec::new();
    for (path, code) in sources() {
        let module = path.with_extension("").iter().nth(1).unwrap().to_string_lossy().into_owned();
        if ["lib", "main", "testing"].contains(&module.as_str()) {
            continue;
        }
        let at = order
            .iter()
            .position(|known| *known == module)
            .unwrap_or_else(|| panic!("{module} is in no layer"));
        // A name from the crate's root, or a group of them, is in no layer and so is refused too.
        for used in captures(r"\bcrate::(\w+|\{)", &code) {
            if !order[at..].contains(&used) {
                faults.push(format!("{} uses crate::{used}", path.display()));
            }
        }
        let depth = path.iter().count() - 2 - usize::from(path.ends_with("mod.rs"));
        if code.contains(&"super::".repeat(depth + 1)) {
            faults.push(format!("{} reaches the crate's root through super", path.display()));
        }
    }
    assert_eq!(faults, [""; 0]);
}
