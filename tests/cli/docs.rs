//! The docs say what the product does. `UPDATE_DOCS=1 cargo test docs` rewrites what is generated.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::Sandbox;

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain(["README.md".into()])
        .collect()
}

/// What stands between `start` and `end` on the pages that people write, each with its page.
fn pieces(start: &str, end: &str) -> Vec<(PathBuf, String)> {
    let mut pieces = Vec::new();
    for page in pages().into_iter().filter(|page| !page.ends_with("rule-reference.md")) {
        for rest in fs::read_to_string(&page).unwrap().split(start).skip(1) {
            pieces.push((page.clone(), rest.split_once(end).unwrap().0.into()));
        }
    }
    assert!(pieces.len() > 10, "few pages have {start:?}");
    pieces
}

fn assert_current(path: &Path, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, text).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), text, "{} is out of date", path.display());
}

#[test]
fn generated_pages_have_not_drifted() {
    assert_current(Path::new("docs/rule-reference.md"), &gridcheck::explain(Some("all")).unwrap());
    assert_current(
        Path::new("docs/gridcheck.schema.json"),
        &gridcheck::explain(Some("json-schema")).unwrap(),
    );
}

/// Each `$` line of a `console` block is run beside a copy of the fixtures. A `toml` block that
/// starts with `# Save as FILE` or `# Add to FILE` is saved first, as a reader would save it.
#[test]
fn console_blocks_show_real_output() {
    let mut replayed = 0;
    for page in pages() {
        let sandbox = Sandbox::with(&[]);
        sandbox.shell(&format!("cp -R '{}/fixtures' .", env!("CARGO_MANIFEST_DIR")));
        let mut blocks: Vec<String> =
            fs::read_to_string(&page).unwrap().split("```").map(Into::into).collect();
        for block in blocks.iter_mut().skip(1).step_by(2) {
            let (language, text) = block.split_once('\n').unwrap();
            let first_line = text.lines().next().unwrap_or_default();
            if let Some(file) = first_line.strip_prefix("# Save as ") {
                sandbox.write(file, text);
            } else if let Some(file) = first_line.strip_prefix("# Add to ") {
                sandbox.write(file, sandbox.read(file) + text);
            } else if language == "console" {
                *block = format!("console\n{}", replay(&sandbox, text));
                replayed += 1;
            }
        }
        assert_current(&page, &blocks.join("```"));
    }
    assert!(replayed > 10, "{replayed}");
}

fn replay(sandbox: &Sandbox, session: &str) -> String {
    let mut shown = String::new();
    for line in session.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let run = sandbox.shell(line);
        shown += &format!("$ {line}\n{}{}", run.stderr, run.timeless());
    }
    shown
}

#[test]
fn links_lead_to_a_page_and_a_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (page, link) in pieces("](", ")") {
        let (file, wanted) = link.split_once('#').unwrap_or((&link, ""));
        let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
        let has_heading = || {
            let text = fs::read_to_string(&target).unwrap();
            text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
        };
        assert!(target.exists() && (wanted.is_empty() || has_heading()), "{page:?}: {link}");
    }
}

#[test]
fn toml_blocks_are_valid_rules_files() {
    for (page, rules) in pieces("```toml\n", "```") {
        let sandbox = Sandbox::with(&[
            ("gridcheck.toml", &rules),
            ("sensors.csv", "id\nS1\n"),
            ("template.csv", "id\n"),
            ("stops.csv", "id,kind\nA,station\n"),
            ("orders/a.csv", "id\n1\n"),
            ("stock.csv", "shop,article\n1,2\n"),
            ("schema.json", "{\"fields\": []}"),
        ]);
        // A block that is saved may name the fixtures, and is run beside them with its page.
        let outcome = if rules.starts_with("# Save as ") {
            rules.parse::<toml::Table>().map(drop).map_err(|error| error.to_string())
        } else {
            let checker = gridcheck::Checker::new().config(sandbox.path("gridcheck.toml"));
            checker.check_reader("a.csv", &b"1\n"[..]).map(drop).map_err(|error| error.to_string())
        };
        assert_eq!(outcome, Ok(()), "{}", page.display());
    }
}

fn flags() -> Vec<String> {
    let help = Sandbox::with(&[]).shell("gridcheck -h; gridcheck init -h").stdout;
    let lines = help.lines().filter(|line| line.trim_start().starts_with('-'));
    let flags =
        lines.filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--")));
    let flags: Vec<String> = flags.map(Into::into).collect();
    assert!(flags.len() > 50, "{help}");
    flags
}

#[test]
fn every_flag_is_documented() {
    let docs: String = pages().iter().map(|page| fs::read_to_string(page).unwrap()).collect();
    let mut undocumented = flags();
    undocumented.retain(|flag| !docs.contains(flag) && flag != "--help" && flag != "--version");
    assert_eq!(undocumented, [""; 0]);
}

#[test]
fn the_man_page_has_every_flag_and_subcommand() {
    let sandbox = Sandbox::with(&[]);
    let page = sandbox.run(&["--man"]).stdout.replace("\\-", "-");
    assert!(page.contains(".TH gridcheck 1"));
    for word in flags().iter().map(String::as_str).chain(["gridcheck init", "gridcheck explain"]) {
        assert!(page.contains(word), "{word}");
    }
}
