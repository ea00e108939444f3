//! The table for files that the built-in rule does not suit.

use crate::sandbox::Sandbox;

fn people(rows: usize) -> String {
    (0..rows).fold("name,age\n".into(), |text, at| text + &format!("p{at},{}\n", 20 + at))
}

fn mixed() -> Sandbox {
    Sandbox::with(&[
        ("a-people.csv", &people(40)),
        ("b-tiny.csv", &people(2)),
        ("grid.csv", "1,0,2\n1,0,2\n1,5,2\n"),
        ("late-fault.csv", &(people(50) + "Zoe,3,4\n")),
        ("passing.csv", "1,2\n1,2\n"),
        ("ragged.csv", &people(9).replace("p2,22", "p2,2,2")),
        ("void.csv", ""),
    ])
}

#[test]
fn other_tables_get_a_line_below_structural_faults_and_grids() {
    let run = mixed().run(&[]);
    assert_eq!(run.code, 1);
    insta::assert_snapshot!(run.timeless());
}

#[test]
fn a_saved_run_gives_the_same_overview() {
    let sandbox = mixed();
    let live = sandbox.run(&["--report", "jsonl=run.jsonl"]);
    assert_eq!(sandbox.run(&["report", "run.jsonl"]).timeless(), live.timeless());
}

#[test]
fn verbose_shows_all_and_quiet_only_the_totals() {
    let sandbox = mixed();
    let verbose = sandbox.run(&["-v"]).stdout;
    assert!(verbose.contains("a-people.csv:3: column 1") && verbose.contains("gridcheck init"));
    assert_eq!(sandbox.run(&["-q"]).stdout.lines().count(), 1);
}

#[test]
fn a_grid_with_a_few_faults_keeps_the_usual_table() {
    let good = |rows| "1,2,3\n".repeat(rows);
    for grid in
        [good(1) + "1,9,3\n" + &good(1), good(3) + "7,8,9\n" + &good(3), "1,1,3\n".repeat(9)]
    {
        let text = Sandbox::with(&[("a.csv", &grid)]).run(&[]).stdout;
        assert!(text.contains("status  file") && !text.contains("--audit"), "{text}");
    }
}

#[test]
fn many_grids_beside_another_table_keep_some_detail() {
    let sandbox = Sandbox::with(&[("people.csv", &people(40))]);
    (0..30).for_each(|at| sandbox.write(format!("{at}.csv"), "1,0,2\n1,0,2\n1,5,2\n"));
    let text = sandbox.run(&[]).stdout;
    assert!(text.contains("[5]") && text.contains("and 20 more files"), "{text}");
}

#[test]
fn a_rules_file_keeps_the_usual_table() {
    let rules = "[[check]]\ncells = { below = \"equal\" }\n";
    let sandbox = Sandbox::with(&[("in/gridcheck.toml", rules), ("in/a.csv", &people(40))]);
    let text = sandbox.run(&[]).stdout;
    assert!(text.contains("in/a.csv:3: column 1") && !text.contains("built-in"), "{text}");
}

#[test]
#[cfg(unix)]
fn any_folder_takes_under_a_hundred_lines() {
    let names: Vec<String> = (0..40).map(|at| format!("\"absent{at}.csv\"")).collect();
    let rules = format!(
        "[[check]]\nfiles = [\"*.csv\", {}]\ncells = {{ type = \"integer\" }}\n",
        names.join(",")
    );
    let sandbox = Sandbox::with(&[("0/gridcheck.toml", &rules), ("z.csv", "<!DOCTYPE html>\n")]);
    for at in 0..120 {
        sandbox.write(format!("0/{at}.csv"), "1,2\n1,x\n");
        sandbox.write(format!("{at}t/table.csv"), "Title\n".repeat(at % 9) + "\n" + &people(30));
        sandbox.write(format!("{at}t/ragged.csv"), people(30).replace("p2,22", "p2,2,2"));
        sandbox.write(format!("{at}t/grid.csv"), "1,2\n1,2\n1,3\n");
        sandbox.write(format!("{at}t/blank.csv"), "1;2\n\n1;2\n");
        std::os::unix::fs::symlink("gone", sandbox.path(format!("{at}t/link.csv"))).unwrap();
    }
    for args in [&[][..], &["--max-findings", "0"]] {
        let run = sandbox.run(args);
        let text = run.stdout + &run.stderr;
        assert!(text.lines().count() < 100 && text.contains("nor 39 others"), "{text}");
        for said in [
            "Structural faults: 121 files",
            "z.csv: this is not CSV",
            "Could not be checked: 120 files",
            "-v shows all",
        ] {
            assert!(text.contains(said), "{said} in {text}");
        }
    }
}

#[test]
fn a_folder_of_nothing_but_broken_files_is_short_too() {
    let sandbox = Sandbox::with(&[]);
    (0..300).for_each(|at| sandbox.write(format!("{at}.csv"), ""));
    let text = sandbox.run(&[]).stdout;
    assert!(text.lines().count() < 100 && text.contains("and 280 more files"), "{text}");
}

#[test]
fn files_that_share_one_fault_do_not_bury_the_others() {
    let rules = "[[check]]\nfiles = 'z.csv'\ncolumn.n.min = 0";
    let sandbox = Sandbox::with(&[("gridcheck.toml", rules), ("z.csv", "k,n\na,-1\n")]);
    for at in 0..60 {
        sandbox.write(format!("{at}.csv"), "1,2\n");
        sandbox.write(format!("{at}.7z"), "7z");
    }
    let text = sandbox.run(&[]).stdout;
    assert!(text.lines().count() < 30 && text.contains("z.csv:2: column 2"), "{text}");
    assert_eq!(text.matches("holds for 59 more files too").count(), 2, "{text}");
}
