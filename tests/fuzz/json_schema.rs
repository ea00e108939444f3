//! Any text as a JSON Schema, in JSON and in YAML, and as the `pattern` of one: no panic.
#![no_main]

use gridcheck::Checker;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let pattern = serde_json::json!({"properties": {"a": {"pattern": text}}}).to_string();
    let folder = tempfile::tempdir().unwrap();
    for (name, schema) in [("s.json", text), ("s.yaml", text), ("pattern.json", &pattern)] {
        let path = folder.path().join(name);
        std::fs::write(&path, schema).unwrap();
        let checker = Checker::new().jobs(1).schema(path);
        if let Ok(result) = checker.check_reader("a.csv", &b"a,b\n1,x\n,[2]\n"[..]) {
            assert!(result.rows() <= 2);
        }
    }
});
