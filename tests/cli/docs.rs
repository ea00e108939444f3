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

/// Each `$` line of a `console` block is run beside a copy of the fixtures.
#[test]
fn console_blocks_show_real_output() {
    for page in pages() {
        let sandbox = Sandbox::with(&[]);
        sandbox.shell(&format!("cp -R '{}/fixtures' .", env!("CARGO_MANIFEST_DIR")));
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```").enumerate().map(|(at, block)| {
            match block.strip_prefix("console\n").filter(|_| at % 2 == 1) {
                Some(session) => session.lines().filter_map(|line| line.strip_prefix("$ ")).fold(
                    "console\n".to_owned(),
                    |shown, line| {
                        let run =
                            sandbox.shell(&line.replace("cargo run --release --", "gridcheck"));
                        format!("{shown}$ {line}\n{}{}", run.stderr, run.timeless())
                    },
                ),
                None => block.to_owned(),
            }
        });
        assert_current(&page, &blocks.collect::<Vec<_>>().join("```"));
    }
}

#[test]
fn toml_blocks_are_valid_rules_files() {
    for page in pages().into_iter().filter(|page| !page.ends_with("rule-reference.md")) {
        for block in fs::read_to_string(&page).unwrap().split("```toml\n").skip(1) {
            let rules = block.split("```").next().unwrap();
            let sandbox = Sandbox::with(&[
                ("gridcheck.toml", rules),
                ("sensors.csv", "id\nS1\n"),
                ("template.csv", "id\n"),
                ("orders/a.csv", "id\n1\n"),
                ("stock.csv", "shop,article\n1,2\n"),
                ("schema.json", "{\"fields\": []}"),
            ]);
            let outcome = gridcheck::Checker::new()
                .config(sandbox.path("gridcheck.toml"))
                .check_reader("a.csv", &b"1\n"[..]);
            assert!(outcome.is_ok(), "{}: {outcome:?}", page.display());
        }
    }
}

fn flags() -> Vec<String> {
    let help = Sandbox::with(&[]).shell("gridcheck -h; gridcheck init -h").stdout;
    help.lines()
        .filter(|line| line.trim_start().starts_with('-'))
        .filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--")))
        .map(Into::into)
        .collect()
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
