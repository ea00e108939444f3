//! Files that are not UTF-8.

use crate::sandbox::{Sandbox, check, findings};

#[test]
fn a_file_that_is_not_utf8_gets_one_finding_at_its_first_bad_byte() {
    let rows = "a,1\n".repeat(30_000);
    for (text, place) in [
        (b"name,n\ncaf\xE9,1\nZ\xC3\xBCrich,2\nth\xE9,3\n".to_vec(), "2:1"),
        (b"k;Gr\xF6\xDFe\r\na;1\r\n".to_vec(), "1:2"),
        (b"R\xE9sum\xE9\n\nk,n\na,1\nb,2\n".to_vec(), "1:1"),
        (b"k,n\ra,\"x\ry\xE9\"\r".to_vec(), "3:2"),
        (b"a,1\nb,\xC3".to_vec(), "2:2"),
        ([rows.as_bytes(), b"a,\xE9\n", rows.as_bytes(), b"\xE9,1\n"].concat(), "30001:2"),
        ([rows.as_bytes(), &b"\xE9,1\n".repeat(90_000)].concat(), "30001:1"),
    ] {
        let result = check(text);
        assert_eq!(findings(&result), [format!("encoding {place}")]);
        assert!(result.findings()[0].message().contains("--encoding"));
    }
    assert!(check(b"a,1\ncaf\xE9,1\n").findings()[0].message().contains(r#""caf\xE9,1""#));
}

#[test]
fn no_option_lets_a_bad_byte_pass() {
    let rows = "a,1\n".repeat(30_000);
    for (option, text) in [
        ("skip-lines = 1", [b"\xE9\nk,n\n", rows.as_bytes()].concat()),
        ("skip-footer = 1", [b"k,n\n", rows.as_bytes(), b"\xE9\n"].concat()),
        ("comment = '#'", [b"k,n\n", rows.as_bytes(), b"#\xE9\n"].concat()),
        ("encoding = 'utf-8'", b"k,n\n\xE9,1\n\xE9,2\n".to_vec()),
        ("encoding = 'shift_jis'", b"k,n\na,1\n\x81,2\n".to_vec()),
        ("encoding = 'ascii'", "k,n\na,1\né,2\n".into()),
    ] {
        let rules = format!("severity.encoding = 'off'\n[[check]]\n{option}\ncolumn.n.min = 0");
        let sandbox = Sandbox::with(&[("gridcheck.toml", &rules)]);
        sandbox.write("a.csv", text);
        let run = sandbox.jsonl(&[]);
        assert_eq!(run.code, 1, "{option}");
        assert_eq!(run.summary()["by_rule"], serde_json::json!({"encoding": 1}), "{option}");
    }
}

#[test]
fn the_mark_decides_and_then_the_option() {
    let sandbox = Sandbox::with(&[("marked.csv", "\u{FEFF}é,1\né,1\n")]);
    sandbox.write("old.csv", b"\xE9,1\n\xE9,1\n");
    let run = sandbox.jsonl(&["--encoding", "windows-1252"]);
    let encodings: Vec<_> =
        run.results().iter().map(|file| file["dialect"]["encoding"].clone()).collect();
    assert_eq!((run.code, encodings), (0, vec!["utf-8".into(), "windows-1252".into()]));
    let mixed = check(b"\xEF\xBB\xBFa,1\n\xE9,1\n");
    assert!(mixed.findings()[0].message().contains("marked as UTF-8"));
}

#[test]
fn utf16_without_a_mark_names_the_option_that_reads_it() {
    let sandbox = Sandbox::with(&[("a.csv", "1\0,\x002\0\n\0")]);
    let run = sandbox.run(&[]);
    assert!(run.code == 1 && run.stdout.contains("--encoding utf-16le"), "{run:?}");
    assert_eq!(sandbox.run(&["--encoding", "utf-16le"]).code, 0);
}

fn legacy_folder() -> Sandbox {
    let sandbox = Sandbox::with(&[("good.csv", "k,n\na,1\nb,2\n")]);
    (0..9).for_each(|file| sandbox.write(format!("{file}.csv"), b"k,n\ncaf\xE9,1\n"));
    sandbox
}

#[test]
fn an_audit_says_it_once_for_the_folder() {
    let sandbox = legacy_folder();
    let run = sandbox.run(&["--audit"]);
    assert_eq!((run.code, run.stdout.matches("--encoding").count()), (1, 1), "{run:?}");
    assert!(run.stdout.contains("8 more files too: 1.csv, 2.csv, 3.csv and others"), "{run:?}");
    assert_eq!(sandbox.run(&["--audit", "-v"]).stdout.matches("--encoding").count(), 9);
}

#[test]
fn init_says_it_once_and_its_advice_works() {
    let sandbox = legacy_folder();
    let run = sandbox.run(&["init"]);
    assert_eq!(run.stderr.matches("--encoding").count(), 1, "{run:?}");
    assert!(run.stderr.contains("0.csv: line 2") && run.stderr.contains("8 more files"), "{run:?}");
    let sandbox = legacy_folder();
    assert_eq!(sandbox.run(&["init", "--encoding", "windows-1252"]).code, 0);
    assert_eq!(sandbox.run(&[]).code, 0);
}
