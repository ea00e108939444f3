#!/usr/bin/env bash
# Commits through the real pre-commit, with the hook as it is published. Only its language is
# overridden, so that it runs the gridcheck that is already built. Usage: hook_test.sh BINARY
set -euo pipefail
manifest=$(realpath "$(dirname "$0")/../.pre-commit-hooks.yaml")
PATH=$(dirname "$(realpath "$1")"):$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for name in $(git rev-parse --local-env-vars); do unset "$name"; done
export PRE_COMMIT_HOME=$work/cache GIT_CONFIG_GLOBAL=$work/gitconfig GIT_CONFIG_NOSYSTEM=1
git config --global user.name test
git config --global user.email ''

git init -q "$work/hook"
cd "$work/hook"
cp "$manifest" .
git add -A
git commit -qm hook

git init -q "$work/data"
cd "$work/data"
cat >.pre-commit-config.yaml <<END
repos:
  - repo: $work/hook
    rev: $(git -C "$work/hook" rev-parse HEAD)
    hooks:
      - id: gridcheck
        language: system
        args: [--report, jsonl=$work/report.jsonl]
END
pre-commit install >/dev/null

fail() {
    cat "$work/log"
    echo "hook test failed: $1"
    exit 1
}

accepts() {
    git commit -qm change >"$work/log" 2>&1 || fail "$1"
    # A hook that was skipped lets the commit through too.
    grep -q 'Passed$' "$work/log" || fail "$1"
}

# The second argument is what the hook must say.
refuses() {
    if git commit -qm change >"$work/log" 2>&1 || ! grep -q "$2" "$work/log"; then fail "$1"; fi
    git reset -q --hard
}

echo '{"resources": [{"name": "map", "path": "map.png"}]}' >datapackage.json
git add -A
accepts "a package with no tables"

mkdir raw
printf 'id\n1\n2\n' >sites.csv
printf 'site\n2\n' >visits.csv
printf 'id\n1\n' >notes.txt
printf '1,2\n"' >raw/broken.csv
cat >gridcheck.toml <<END
exclude = ["raw/**"]
[[check]]
files = "visits.csv"
column.site.references = { file = "sites.csv", column = "id" }
[[check]]
files = "notes.txt"
column.id.type = "integer"
END
git add -A
accepts "a file that the rules exclude"

printf 'id\n1\n' >sites.csv
git add -A
printf 'id\n1\n2\n' >sites.csv
refuses "a referenced row that is deleted, though only in what is staged" "visits.csv:2"

git rm -q sites.csv
refuses "a referenced file that is deleted" "sites.csv"

git rm -q visits.csv
refuses "the last file of a check that is deleted" "no file matches"

echo x >>notes.txt
git add -A
refuses "a file that only the rules name" "notes.txt:3"

echo '[[check' >>gridcheck.toml
git add -A
refuses "a broken rules file" "gridcheck.toml"

mkdir .hidden
printf '1,2\n"' >.hidden/broken.csv
git add -A
refuses "a hidden file" "broken.csv"

printf '1,2\n"' >scratch.csv
git rm -q --cached notes.txt
accepts "untracked files, one broken and one the last of its check"

git worktree add -q "$work/linked"
cd "$work/linked"
echo 3 >>visits.csv
git add -A
refuses "a bad row in a linked worktree" "visits.csv:3"
cd "$work/data"

mkdir many
for at in $(seq 4000); do echo 1,2 >"many/a-name-that-is-long-enough-to-fill-a-command-line-$at.csv"; done
printf '[[check]]\nfiles = "many"\n' >>gridcheck.toml
git add many gridcheck.toml
accepts "thousands of files"
grep -q '"files":4002,' "$work/report.jsonl" || fail "one report for all files"

git reset -q --hard HEAD^
printf 'exclude = ["raw/**"]\n[[check]]\nfiles = "*.csv"\nchange.removed.max = 0\n' >gridcheck.toml
git add gridcheck.toml
accepts "a rule on changes"

git switch -qc update
echo 3 >>sites.csv
git add sites.csv
accepts "a row that is added on a branch"

printf 'id\n1\n2\n' >sites.csv
git add sites.csv
refuses "a row that is removed, though the default branch never had it" "sites.csv"

git rm -q visits.csv
refuses "a table that is deleted" "visits.csv"

git rm -q --cached visits.csv
refuses "a table that is deleted, though only in what is staged" "visits.csv"
echo "hook test passed"
