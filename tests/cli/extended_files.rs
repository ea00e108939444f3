//! No report replaces a rules file that another extends.

use crate::sandbox::Sandbox;

#[test]
fn no_command_writes_its_report_over_one() {
    let base = "[[check]]\ncolumn.n.min = 0\n";
    let sandbox = Sandbox::with(&[
        ("gridcheck.toml", "extends = ['base.rules']"),
        ("base.rules", base),
        ("a.csv", "k,n\na,1\n"),
        ("b.csv", "k,n\na,2\n"),
    ]);
    sandbox.write("run.jsonl", sandbox.jsonl(&[]).stdout);
    for command in [&["a.csv"][..], &["diff", "a.csv", "b.csv"], &["report", "run.jsonl"]] {
        let run = sandbox.run(&[command, &["--output", "base.rules"]].concat());
        assert!(run.code == 2 && run.stderr.contains("base.rules is"), "{run:?}");
        assert_eq!(sandbox.read("base.rules"), base);
    }
}
