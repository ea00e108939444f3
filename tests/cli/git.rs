//! The recipes and the flag that rely on git, with the real one.
#![cfg(unix)]

use crate::sandbox::{Run, Sandbox};

/// Runs `script` apart from the user's own settings, and from any repository that runs the tests.
pub fn with_git(sandbox: &Sandbox, script: &str) -> Run {
    sandbox.shell(&format!(
        "unset $(git rev-parse --local-env-vars)
         export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES=\"$PWD\"
         commit() {{ git add -A && git -c user.name=test -c user.email= commit -qm change; }}
         {script}"
    ))
}

#[test]
fn the_changed_files_recipe_never_passes_bad_data() {
    let page = std::fs::read_to_string("docs/ci.md").unwrap();
    let section = page.split("## Changed files only").nth(1).unwrap();
    let recipe = section.split("```").nth(1).unwrap().strip_prefix("sh\n").unwrap();
    let sandbox = Sandbox::with(&[("origin/old.csv", "1,2\n"), ("origin/other.csv", "1,2\n")]);
    let setup = "set -e; cd origin; git init -qb main; commit
        branch() { git checkout -qb $1 main; }
        branch good; echo 3,4 > 'né w.csv'; commit
        branch bad; echo 3,3 > 'né w.csv'; commit
        branch rules; printf '[[check]]\\ncells.max = 1' > gridcheck.toml; commit";
    assert_eq!(with_git(&sandbox, setup).code, 0);
    let run = |flags: &str| {
        let clone = format!("rm -rf clone; git clone -q {flags} \"file://$PWD/origin\" clone");
        with_git(&sandbox, &format!("{clone} && cd clone || exit 9\n{recipe}"))
    };
    let good = run("-b good");
    assert!(good.code == 0 && good.stdout.contains("PASS 1 file:"), "{good:?}");
    assert_eq!(run("-b good --depth 1").code, 0);
    for flags in ["-b bad", "-b bad --depth 1", "-b bad --depth 1 --no-single-branch", "-b rules"] {
        assert_eq!(run(flags).code, 1, "{flags}");
    }
    with_git(&sandbox, "cd origin; git branch -f main bad");
    assert_eq!(run("-b main --depth 1").code, 1);
}

#[test]
fn the_example_in_the_help_fails_when_git_does() {
    let sandbox = Sandbox::with(&[("repo/a.csv", "1,2\n")]);
    let help = sandbox.run(&["--help"]).stdout;
    let example = help.lines().find(|line| line.contains("git diff")).unwrap();
    assert_ne!(with_git(&sandbox, &format!("cd repo; {example}")).code, 0);
    let changed = format!("cd repo; git init -q; commit; echo 1,1 > a.csv; {example}");
    assert_eq!(with_git(&sandbox, &changed).code, 1);
}

#[test]
fn tracked_leaves_out_untracked_files_and_submodules() {
    let sandbox = Sandbox::with(&[("repo/data/a.csv", "1,2\n"), ("repo/module/b.csv", "1,1\n")]);
    assert_eq!(with_git(&sandbox, "cd repo; gridcheck --tracked --allow-empty").code, 2);
    with_git(
        &sandbox,
        "cd repo/module; git init -q; commit; cd ..; git init -q; echo ignored.csv > .gitignore; commit",
    );
    for name in ["data/new.csv", "data/ignored.csv", "new/c.csv", "new/gridcheck.toml"] {
        sandbox.write(format!("repo/{name}"), "1,1\n");
    }
    let statuses =
        |line: &str| with_git(&sandbox, &format!("{line} --tracked -f jsonl")).statuses();
    assert_eq!(statuses("cd repo; gridcheck"), ["data/a.csv pass"]);
    assert_eq!(statuses("cd repo/data; gridcheck .."), ["../data/a.csv pass"]);
}

#[test]
fn tracked_works_in_a_hook_of_a_linked_worktree() {
    let hook = "#!/bin/sh\ncd data && gridcheck --tracked --allow-empty >&2\n";
    let sandbox = Sandbox::with(&[("repo/data/a.csv", "1,2\n"), ("hook", hook)]);
    let setup = "set -e; cd repo; git init -q; commit; git worktree add -q ../linked
        install ../hook .git/hooks/pre-commit";
    assert_eq!(with_git(&sandbox, setup).code, 0);
    for folder in ["repo", "linked"] {
        let commit = |text: &str| {
            let change =
                format!("cd {folder}; echo {text} > data/a.csv; echo 1,1 > data/untracked.csv");
            with_git(
                &sandbox,
                &format!("{change}; git -c user.name=test -c user.email= commit -qam change"),
            )
        };
        assert!(commit("1,1").stderr.contains("FAIL 1 file"), "{folder}");
        assert_eq!(commit("3,4").code, 0, "{folder}");
    }
}

#[test]
fn a_tracked_table_that_is_not_on_disk_is_an_error() {
    let files = ["near/a.csv", "near/gone.csv", "far/b.csv", "far/notes.txt", "far/.c.csv"];
    let sandbox = Sandbox::with(&[]);
    files.iter().for_each(|name| sandbox.write(format!("repo/{name}"), "1,2\n"));
    with_git(
        &sandbox,
        "cd repo; git init -q; commit; git sparse-checkout set near; rm near/gone.csv",
    );
    let statuses = |args: &str| {
        with_git(&sandbox, &format!("cd repo; gridcheck --tracked -f jsonl {args}")).statuses()
    };
    assert_eq!(statuses(""), ["far/b.csv error", "near/a.csv pass", "near/gone.csv error"]);
    assert_eq!(statuses("--exclude far --exclude gone.csv"), ["near/a.csv pass"]);
    assert_eq!(statuses("near"), ["near/a.csv pass", "near/gone.csv error"]);
}

#[test]
fn an_expected_file_must_be_tracked() {
    let rules = "[[check]]\nexpect-files = ['a.csv', 'b.csv', 'new/c.csv']\n[[check]]\nfiles = '*.csv'\nexpect-files = { min = 2 }";
    let sandbox = Sandbox::with(&[("repo/gridcheck.toml", rules), ("repo/a.csv", "1,2\n")]);
    with_git(
        &sandbox,
        "cd repo; git init -q; commit; cp a.csv b.csv; mkdir new; cp a.csv new/d.csv",
    );
    let run = with_git(&sandbox, "cd repo; gridcheck --tracked -f jsonl");
    assert_eq!(run.statuses(), ["*.csv fail", "a.csv pass", "b.csv fail", "new/c.csv fail"]);
    assert!(run.stdout.contains("git does not track it"));
}
