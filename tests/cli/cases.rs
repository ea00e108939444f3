//! Runs the small cases in `tests/cases`, each in an empty folder.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::sandbox::{Sandbox, gzip};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    /// The text of `a.csv`, or of `name`.
    input: Option<String>,
    name: Option<String>,
    encode: Option<String>,
    /// The number of gzip members.
    gzip: Option<usize>,
    /// The text of `gridcheck.toml`.
    rules: Option<String>,
    files: BTreeMap<String, String>,
    args: Vec<String>,
    /// By default 1 if there are `findings`, and otherwise 0.
    exit: Option<i32>,
    /// Every violation of the input, as `rule`, `rule LINE` or `rule LINE:COLUMN`.
    findings: Option<Vec<String>>,
    warnings: Option<Vec<String>>,
    shape: Option<[u64; 2]>,
    /// Every result's status, by path.
    status: Option<BTreeMap<String, String>>,
    /// A pattern in a message, a hint or standard error.
    says: Option<String>,
}

impl Case {
    fn lay_out(&self, name: &str) -> Sandbox {
        let sandbox = Sandbox::with(&[]);
        self.files.iter().for_each(|(path, text)| sandbox.write(path, text));
        self.rules.iter().for_each(|rules| sandbox.write("gridcheck.toml", rules));
        let Some(text) = &self.input else { return sandbox };
        let bytes: Vec<u8> = match self.encode.as_deref() {
            Some("utf-16") => {
                format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(label) => {
                encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.into()
            }
            None => text.clone().into(),
        };
        sandbox.write(
            name,
            self.gzip.map_or(bytes.clone(), |members| {
                bytes.chunks(bytes.len().div_ceil(members)).flat_map(gzip).collect()
            }),
        );
        sandbox
    }

    fn faults(&self) -> Vec<String> {
        let name = self.name.as_deref().unwrap_or("a.csv");
        let run =
            self.lay_out(name).jsonl(&self.args.iter().map(String::as_str).collect::<Vec<_>>());
        let (results, mut faults) = (run.results(), Vec::new());
        let mut expect = |is_right: bool, what: &str| {
            faults.extend((!is_right).then(|| format!("{what}: {run:?}")))
        };
        let exit = self.exit.unwrap_or(self.findings.iter().flatten().next().is_some().into());
        expect(run.code == exit, "exit");
        if let Some(wanted) = &self.status {
            let mut statuses = run.statuses();
            statuses.sort();
            expect(
                wanted.iter().map(|(path, status)| format!("{path} {status}")).eq(statuses),
                "status",
            );
        }
        if let Some(pattern) = &self.says {
            let findings = results
                .iter()
                .flat_map(|result| result["findings"].as_array().unwrap())
                .map(|finding| format!("{} {}", finding["message"], finding["hint"]));
            let errors = results
                .iter()
                .filter(|result| result["status"] == "error")
                .map(|result| format!("{} {}", result["path"], result["error"]["message"]));
            let words = findings.chain(errors).collect::<String>() + &run.stderr;
            expect(
                regex_automata::meta::Regex::new(&format!("(?i){pattern}"))
                    .unwrap()
                    .is_match(&words),
                "says",
            );
        }
        if let Some(result) = results
            .iter()
            .find(|result| result["path"] == name)
            .filter(|_| self.input.is_some() && exit != 2)
        {
            expect(
                self.shape.is_none_or(|[rows, columns]| {
                    result["rows"] == rows && result["columns"] == columns
                }),
                "shape",
            );
            expect(
                self.findings.as_ref().is_none_or(|wanted| are_listed(wanted, result, "error")),
                "findings",
            );
            expect(
                self.warnings.as_ref().is_none_or(|wanted| are_listed(wanted, result, "warning")),
                "warnings",
            );
        } else {
            expect(self.input.is_none() || exit == 2, "no result");
            let has_wishes =
                self.findings.is_some() || self.warnings.is_some() || self.shape.is_some();
            expect(!has_wishes, "no result to hold `findings`, `warnings` or `shape` against");
        }
        faults
    }
}

fn are_listed(wanted: &[String], result: &Value, severity: &str) -> bool {
    let listed = result["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] == severity);
    let mut left: Vec<String> = listed
        .map(|finding| {
            format!(
                "{} {}:{}",
                finding["rule"].as_str().unwrap(),
                finding["line"],
                finding["column"]
            )
        })
        .collect();
    let is_start = |want: &String, found: &String| {
        found.strip_prefix(want).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ':']))
    };
    wanted.iter().all(|want| {
        left.iter().position(|found| is_start(want, found)).map(|at| left.remove(at)).is_some()
    }) && left.is_empty()
}

#[test]
fn every_case_is_right() {
    let (mut count, mut faults) = (0, Vec::new());
    for path in std::fs::read_dir("tests/cases").unwrap().map(|entry| entry.unwrap().path()) {
        // That file has a form of its own, and `table_schema` runs it.
        if path.ends_with("fields.toml") {
            continue;
        }
        let cases: BTreeMap<String, Case> =
            toml::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        assert!(!cases.is_empty());
        count += cases.len();
        for (name, case) in cases {
            faults.extend(
                case.faults().iter().map(|fault| format!("{} {name}: {fault}", path.display())),
            );
        }
    }
    assert!(count > 100 && faults.is_empty(), "{}", faults.join("\n\n"));
}
