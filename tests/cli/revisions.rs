//! Which commit holds the previous versions, and the CI recipes on checkouts like the real ones.
#![cfg(unix)]

use crate::git::with_git;
use crate::sandbox::{Run, Sandbox};

/// No version can meet this, so each run has a finding that names the version.
const UNMET: &str = "[[check]]\nfiles = ['*.csv', 'notes.txt']\nchange.added.min = 100\n";
const KEEPS_ROWS: &str = "[[check]]\nchange.removed.max = 0\n";

/// Runs `script` in the repository `origin`, whose branch `main` has the tags m1, m2 and m3. The
/// branch `update` leaves it at m2, and has u1 and u2. Each commit adds a row to `data/a.csv`.
fn run_with(rules: &str, script: &str) -> Run {
    let sandbox = Sandbox::with(&[
        ("origin/data/gridcheck.toml", rules),
        ("origin/data/a.csv", "id\nfirst\n"),
        ("origin/data/notes.txt", "id\nfirst\n"),
        ("origin/other/b.csv", "id\nfirst\n"),
        ("origin/README.md", "Data\n"),
    ]);
    let setup = r#"set -e
        unset $(env | grep -Eo '^(GITHUB|CI)_[A-Z_]*') BEFORE
        export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=a@b GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=a@b
        root=$PWD; url=file://$root/origin
        grow() { echo $1 >> data/a.csv; commit; git tag $1; }
        sha() { git -C "$root/origin" rev-parse $1; }
        clone() { git clone -q "$@" "$url" "$root/clone"; cd "$root/clone"; }
        # As a runner does: no clone, so no origin/HEAD, and only what it asks for.
        fetch() {
            at=$1; shift; git init -q "$root/job"; cd "$root/job"; git remote add origin "$url"
            git fetch -q --no-tags origin $at "$@"; git checkout -q --detach $at
        }
        all='+refs/heads/*:refs/remotes/origin/*'
        merge() { git checkout -q --detach main; git merge -q --no-ff -X theirs -m merge update; git tag merged; git checkout -q main; }
        cd origin; git init -qb main; grow m1; grow m2; git checkout -qb update; grow u1; grow u2
        git checkout -q main; grow m3"#;
    let tags = r#"trap 'git -C "$root/origin" show-ref --tags > "$root/tags"' EXIT"#;
    let mut run = with_git(&sandbox, &format!("{setup}\n{tags}\n{script}"));
    for line in sandbox.read("tags").lines() {
        let (hash, tag) = line.split_once(" refs/tags/").unwrap();
        run.stdout = run.stdout.replace(&format!("({})", &hash[..7]), &format!("({tag})"));
    }
    run
}

#[track_caller]
fn assert_base(script: &str, name: &str) {
    let run = run_with(UNMET, script);
    assert!(run.code == 1 && run.stdout.contains(name), "{script}\n{run:?}");
}

#[track_caller]
fn assert_refused(script: &str, advice: &str) {
    let run = run_with(UNMET, script);
    let says = run.stderr.contains(advice) || run.stdout.contains(advice);
    assert!(run.code == 2 && says, "{script}\n{run:?}");
}

const CHECK: &str = "gridcheck data/a.csv";

#[test]
fn the_default_branch_is_judged_by_its_last_change_to_a_tracked_table() {
    for edit in ["true", "echo x >> README.md", "echo x > report.csv", "chmod +x other/b.csv"] {
        assert_base(&format!("{edit}; {CHECK}"), "the parent of HEAD (m2)");
    }
    for edit in [
        "echo x >> other/b.csv",
        "rm other/b.csv",
        "echo x > new.csv; git add new.csv",
        "echo x >> data/notes.txt",
    ] {
        assert_base(&format!("{edit}; cd data; gridcheck a.csv"), " HEAD (m3)");
    }
}

#[test]
fn a_first_commit_has_nothing_before_it() {
    for then in ["true", "commit"] {
        let run = run_with(
            UNMET,
            &format!("cp -r data ../new; cd ../new; git init -q; {then}; gridcheck"),
        );
        assert!(run.code == 0 && run.stdout.contains("PASS"), "{run:?}");
    }
}

#[test]
fn a_branch_is_judged_whole() {
    for setup in [
        "git checkout -q update",
        "git checkout -q update; echo x >> data/a.csv",
        "git checkout -q --detach update",
        "git worktree add -q ../linked update; cd ../linked",
        "clone -b update",
        "clone -b update -o elsewhere",
        "clone; git reset -q --hard m1; git checkout -q update",
        "clone -b update; git remote add fork \"$url\"; git fetch -q fork update:refs/remotes/fork/main",
        "clone -b update --depth 3 --no-single-branch",
    ] {
        assert_base(&format!("{setup}; {CHECK}"), "the merge base with main (m2)");
    }
    assert_base("git checkout -q update; cd ..; gridcheck origin/data/a.csv", "main (m2)");
    assert_base(&format!("git checkout -qb fresh; {CHECK}"), "the parent of HEAD (m2)");
}

#[test]
fn the_default_branch_may_have_any_name() {
    for (name, setup) in [
        ("master", "git checkout -q update"),
        ("trunk", "git checkout -q update"),
        ("live", "git branch main m1; clone -b update"),
        ("live", "git checkout -q update; git config init.defaultBranch live"),
    ] {
        assert_base(&format!("git branch -m {name}; {setup}; {CHECK}"), &format!("{name} (m2)"));
    }
    assert_base(&format!("git branch -m live; git branch -qD update; {CHECK}"), "of HEAD (m2)");
    assert_refused(&format!("git branch -m live; {CHECK}"), "git config init.defaultBranch");
}

#[test]
fn a_commit_is_judged_against_head_on_any_branch() {
    for place in ["git checkout -q update", "git worktree add -q ../linked update; cd ../linked"] {
        let hook = r#"hook=$root/origin/.git/hooks/pre-commit; mkdir -p "${hook%/*}"
            printf '#!/bin/sh\ncd data && gridcheck a.csv\n' > "$hook"; chmod +x "$hook""#;
        let script = format!("{hook}; {place}; echo x >> data/a.csv; git commit -am x 2>&1");
        assert_base(&script, " HEAD (u2)");
    }
}

#[test]
fn missing_history_is_an_error_whose_advice_works() {
    for flags in ["--depth 1", "-b update --depth 1", "-b update --depth 1 --no-single-branch"] {
        assert_refused(&format!("clone {flags}; {CHECK}"), "shallow");
    }
    assert_base(&format!("clone --depth 2; {CHECK}"), "the parent of HEAD (m2)");
    for flags in ["-b update --single-branch", "-b update --depth 1"] {
        let follow = format!(r#"eval "$({CHECK} 2>&1 | grep -o '`git [^`]*`' | tr -d '`')""#);
        assert_base(&format!("clone {flags}; {follow}; {CHECK}"), "main (m2)");
    }
    assert_refused(
        "program=$(command -v gridcheck); PATH=/nowhere $program data",
        "git is not installed",
    );
}

#[test]
fn since_takes_any_name_of_a_commit() {
    assert_base(&format!("{CHECK} --since HEAD~2"), "HEAD~2 (m1)");
    assert_base(&format!("git tag -am note v1 m1; {CHECK} --since v1"), "v1 (m1)");
    for revision in ["nothing", "^m1", "m1..m2", "HEAD:data"] {
        assert_refused(&format!("{CHECK} --since '{revision}'"), "git fetch");
    }
    assert_refused(&format!("{CHECK} --since=--all"), "--since needs a commit");
    assert_refused(&format!("clone --depth 1; {CHECK} --since HEAD~2"), "shallow");
}

const PULL_REQUEST: &str =
    "merge; export GITHUB_SHA=$(sha merged) GITHUB_REF=refs/pull/1/merge GITHUB_BASE_REF=main";
const MERGE_REQUEST: &str = "export CI_COMMIT_SHA=$(sha u2) CI_DEFAULT_BRANCH=main \
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_TARGET_BRANCH_SHA= \
    CI_MERGE_REQUEST_DIFF_BASE_SHA=$(sha m2)";

#[test]
fn github_names_the_target_and_the_default_branch() {
    for flags in ["\"$all\"", "--depth 2"] {
        assert_base(&format!("{PULL_REQUEST}; fetch $GITHUB_SHA {flags}; {CHECK}"), "main (m3)");
    }
    assert_refused(
        &format!("{PULL_REQUEST}; fetch $GITHUB_SHA --depth 1; {CHECK}"),
        "fetch-depth: 0",
    );

    let event = r#"git branch -m live; git branch main m1; git branch release u1
        export GITHUB_EVENT_PATH=$root/event.json GITHUB_BASE_REF=
        printf '{"repository": {"default_branch": "live"}, "pull_request": {"head": {"sha": "%s"}}}' \
            $(sha u2) > "$GITHUB_EVENT_PATH"; fetch $(sha u2) "$all""#;
    let push = "GITHUB_SHA=$(sha u2) GITHUB_REF=refs/heads/update";
    assert_base(&format!("{event}; {push} {CHECK}"), "live (m2)");
    let head_only =
        format!("GITHUB_SHA={:040} GITHUB_REF=refs/pull/1/merge GITHUB_BASE_REF=release", 1);
    assert_base(&format!("{event}; {head_only} {CHECK}"), "release (u1)");
}

#[test]
fn gitlab_names_the_base_of_a_merge_request() {
    assert_base(&format!("{MERGE_REQUEST}; fetch $(sha u2) --depth 20; {CHECK}"), "main (m2)");
    assert_refused(&format!("{MERGE_REQUEST}; fetch $(sha u2) --depth 2; {CHECK}"), "GIT_DEPTH: 0");
    let merged = "merge; CI_COMMIT_SHA=$(sha merged) CI_MERGE_REQUEST_TARGET_BRANCH_SHA=$(sha m3)";
    assert_base(&format!("{MERGE_REQUEST}; {merged}; fetch $CI_COMMIT_SHA; {CHECK}"), "main (m3)");
}

#[test]
fn the_variables_of_another_repository_are_ignored() {
    let variables = format!(
        "GITHUB_SHA={0:040} GITHUB_REF=refs/pull/1/merge GITHUB_BASE_REF=other \
         CI_COMMIT_SHA={0:040} CI_DEFAULT_BRANCH=update",
        1
    );
    assert_base(&format!("git checkout -q update; {variables} {CHECK}"), "main (m2)");
}

/// The shell lines in the CI page from `first` to the line before `after`.
fn recipe(first: &str, after: &str) -> String {
    let page = std::fs::read_to_string("docs/ci.md").unwrap();
    let rest = &page[page.find(first).unwrap()..];
    rest[..rest.find(after).unwrap()].to_owned()
}

/// Adds two commits to `branch`. If `is_bad`, the first of them loses a row.
fn push(branch: &str, is_bad: bool) -> String {
    let edit = if is_bad { "grep -v first data/a.csv > a; mv a data/a.csv" } else { "true" };
    format!("git checkout -q {branch}; {edit}; grow p1; grow p2")
}

#[test]
fn the_github_recipe_judges_all_of_a_push_or_a_pull_request() {
    let step = recipe("gridcheck data ${BEFORE", "- uses").replace('\n', " ");
    for is_bad in [false, true] {
        let pushed = "export GITHUB_SHA=$(sha p2) GITHUB_REF=refs/heads/main BEFORE=$(sha m3)";
        for (branch, event) in [("main", pushed), ("update", PULL_REQUEST)] {
            // So that the merge keeps every row of the default branch.
            let start = "git checkout -q update; git merge -q -X theirs -m merge main";
            let job = "fetch $GITHUB_SHA \"$all\"; GITHUB_STEP_SUMMARY=$root/summary.md";
            let script = format!("{start}; {}; {event}; {job}; {step}", push(branch, is_bad));
            let run = run_with(KEEPS_ROWS, &script);
            assert_eq!(
                (run.code, run.stdout.contains("::error")),
                (is_bad.into(), is_bad),
                "{run:?}"
            );
        }
    }
}

#[test]
fn the_gitlab_recipe_judges_all_of_a_push_or_a_branch() {
    let script = recipe("BEFORE=\n", "artifacts:");
    let zeros = "0".repeat(40);
    for (branch, before, is_bad, code) in [
        ("main", "$(sha m3)", false, 0),
        ("main", "$(sha m3)", true, 1),
        ("main", zeros.as_str(), false, 0),
        ("update", "$(sha p1)", false, 0),
        ("update", "$(sha p1)", true, 1),
    ] {
        let job = format!(
            "export CI_COMMIT_SHA=$(sha p2) CI_COMMIT_BRANCH={branch} CI_DEFAULT_BRANCH=main \
             CI_COMMIT_BEFORE_SHA={before}; fetch $CI_COMMIT_SHA \"$all\""
        );
        let run = run_with(KEEPS_ROWS, &format!("{}; {job}\n{script}", push(branch, is_bad)));
        assert!(run.code == code && run.stdout.contains("1 file"), "{branch} {before} {run:?}");
    }
}

#[test]
fn the_changed_files_recipe_sees_a_deleted_table() {
    let script = recipe("if git diff -z", "```");
    let branch =
        "cp data/a.csv data/c.csv; commit; git checkout -qb less; git rm -q data/c.csv; grow p1";
    let run =
        run_with(KEEPS_ROWS, &format!("{branch}; git checkout -q main; clone -b less\n{script}"));
    assert!(run.code == 1 && run.stdout.contains("c.csv"), "{run:?}");
}
