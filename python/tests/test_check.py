import datetime
import decimal
import re
import subprocess
import sys
from pathlib import Path

from support import POSITIVE, InFolder, places

import gridcheck
from gridcheck import _options


class Results(InFolder):
    def test_a_run_has_files_findings_and_totals(self):
        self.write("data/a.csv", "n\n1\n")
        self.write("data/b.csv", "n\n1\n-2\n")
        run = gridcheck.check("data", rules=POSITIVE)
        self.assertFalse(run.passed or run)
        self.assertEqual([file["status"] for file in run.files], ["pass", "fail"])
        self.assertEqual(places(run), [("data/b.csv", "range", 3)])
        self.assertEqual((run.findings[0]["value"], run.summary["violations"]), ("-2", 1))
        self.assertTrue(gridcheck.check([Path("data/a.csv")], rules=POSITIVE))

    def test_bad_data_does_not_raise(self):
        for name, content in {
            "a.csv": b"\0\1",
            "b.csv": b"",
            "c.csv": b'n\n"1',
            "d.xlsx": b"PK\3\4",
        }.items():
            self.assertFalse(gridcheck.check(self.write(name, content)).passed)

    def test_checking_nothing_is_no_pass(self):
        self.write("a.csv", "1,2\n1,2\n")
        Path("empty").mkdir()
        for paths in ("absent.csv", "empty", [], {}, iter([])):
            self.assertFalse(gridcheck.check(paths).passed, paths)
        self.assertTrue(gridcheck.check([], allow_empty=True).passed)

    def test_more_findings_are_listed_than_on_a_screen(self):
        path = self.write("a.csv", "n\n" + "-1\n" * 50)
        self.assertEqual(len(gridcheck.check(path, POSITIVE).findings), 50)
        self.assertEqual(len(gridcheck.check(path, POSITIVE, max_findings=2).findings), 2)

    def test_a_path_is_never_a_flag_or_a_subcommand(self):
        for name in ("--audit", "-", "init", "é\u2028.csv"):
            run = gridcheck.check(self.write(name, "n\n-1\n"), POSITIVE)
            self.assertEqual([found["rule"] for found in run.findings], ["range"], name)


class Rules(InFolder):
    def test_rules_are_found_or_named_or_text(self):
        self.write("year=2024/a.csv", "n\n-1\n")
        file = self.write("year=2024/gridcheck.toml", POSITIVE)
        for rules in (None, file, str(file), POSITIVE, "check = [{ column.n.min = 0 }]"):
            self.assertEqual(
                places(gridcheck.check("year=2024", rules)), [("year=2024/a.csv", "range", 2)]
            )

    def test_rules_may_be_a_dict(self):
        name, word = 'size "é".kg', "a\\\x7f'\""
        self.write("a.csv", '"size ""é"".kg",day,word\n0.1,2024-01-31,b\n')
        columns = {
            name: {"min": decimal.Decimal("0.10000000000000000001"), "max": 1e30, "unique": None},
            "day": {"max": datetime.date(2024, 1, 30), "required": True},
            "word": {"one-of": {word, "c"}},
        }
        rules = {"check": [{"files": Path("a.csv"), "column": columns}], "exclude": ["old"]}
        found = [found["column_name"] for found in gridcheck.check("a.csv", rules).findings]
        self.assertEqual(found, list(columns))
        self.assertEqual(places(gridcheck.check("a.csv", {})), [("a.csv", "unmatched", None)])
        with self.assertRaisesRegex(gridcheck.UsageError, "column.n.requierd"):
            gridcheck.check("a.csv", {"check": [{"column": {"n": {"requierd": True}}}]})
        self.assertRaises(TypeError, gridcheck.check, "a.csv", {"check": [{"files": [None]}]})

    def test_update_edits_the_rules_and_warns_of_what_still_fails(self):
        self.assertRaises(gridcheck.UsageError, gridcheck.update, "absent")
        self.write("gridcheck.toml", "[[check]]\ncolumn.n = { type = 'integer', max = 5 }\n")
        self.write("a.csv", "k,n\na,4\nb,6\nc,7\n")
        self.assertIn("updated gridcheck.toml", gridcheck.update())
        self.assertTrue(gridcheck.check())
        self.write("b.csv", 'k,n\na,"1')
        self.assertWarnsRegex(UserWarning, "still fails", gridcheck.update)

    def test_paths_in_text_start_from_the_current_folder(self):
        self.write("ids.txt", "id\n1\n")
        self.write("in/a.csv", "n\n2\n")
        rules = "[[check]]\nfiles = 'in/*.csv'\ncolumn.n.references = { file = 'ids.txt', column = 'id' }"
        self.assertEqual(places(gridcheck.check("in", rules)), [("in/a.csv", "reference", 2)])

    def test_rules_that_match_nothing_do_not_pass(self):
        path = self.write("a.csv", "n\n-1\n-2\n")
        for rules in (POSITIVE + "files = 'b.csv'", "# nothing\n"):
            self.assertEqual(places(gridcheck.check(path, rules)), [("a.csv", "unmatched", None)])
            self.assertTrue(gridcheck.check(path, rules, deny_unmatched=False))

    def test_deny_unmatched_beats_the_rules_unless_it_is_none(self):
        path = self.write("a.csv", "n\n1\n")
        for level, passes in (("error", [False, False, True]), ("off", [False, True, True])):
            rules = f"severity.unmatched = '{level}'\n"
            runs = [gridcheck.check(path, rules, deny_unmatched=it) for it in (True, None, False)]
            self.assertEqual([run.passed for run in runs], passes, level)

    def test_inferred_rules_guard_this_folder_and_the_next(self):
        for folder, cell in (("may", "7"), ("june", "seven")):
            self.write(f"{folder}/sites/a.csv", f"id,n\na,5\nb,{cell}\n")
            self.write(f"{folder}/people/a.csv", "name,age\nx,1\ny,2\n")
        rules = gridcheck.infer("may")
        self.assertFalse(Path("may/gridcheck.toml").exists())
        self.assertTrue(gridcheck.check("may", rules) and gridcheck.check("may/sites", rules))
        self.assertEqual(places(gridcheck.check("june", rules)), [("june/sites/a.csv", "type", 3)])

    def test_infer_warns_of_files_that_it_leaves_out(self):
        self.write("a.csv", "id,n\na,5\nb,6\n")
        self.write("b.csv", 'id,n\n"a')
        with self.assertWarnsRegex(UserWarning, "left out b.csv"):
            self.assertIn("[[check]]", gridcheck.infer("."))


class Usage(InFolder):
    def test_wrong_rules_and_options_raise(self):
        self.write("a.csv", "n\n1\n")
        for says, arguments in {
            "did you mean `required`": {"rules": "[[check]]\ncolumn.n.requierd = true"},
            "cannot be read": {"rules": "absent.toml"},
            "`encoding` takes": {"encoding": "klingon"},
            "invalid value": {"jobs": "many"},
        }.items():
            with self.assertRaisesRegex(gridcheck.UsageError, says):
                gridcheck.check("a.csv", **arguments)
        with self.assertRaisesRegex(TypeError, "did you mean 'audit'"):
            gridcheck.check("a.csv", audits=True)
        with self.assertRaises(TypeError):
            gridcheck.check(3)
        with self.assertRaises(gridcheck.UsageError):
            gridcheck.infer("absent")

    def test_options_reach_the_command(self):
        self.write("a.txt", "day|n\n2030-01-01|1\n")
        rules = "[[check]]\ncolumn.day.max = 'today'"
        options = {"include": ["*.txt", "*.dat"], "delimiter": "|", "audit": False, "quote": None}
        self.assertTrue(gridcheck.check(".", rules, now=datetime.date(2030, 1, 1), **options))
        self.assertFalse(gridcheck.check(".", rules, now="2029-12-31", **options))
        self.assertFalse(gridcheck.check("a.txt", header=False).files[0]["dialect"]["header"])

    def test_the_options_are_the_commands_flags(self):
        def flags(*arguments):
            command = [sys.executable, "-m", "gridcheck", *arguments, "-h"]
            text = subprocess.check_output(command, text=True)
            return {
                name.replace("-", "_")
                for name in re.findall(r"(?m)^ {2}(?:-., | {4})--([\w-]+)", text)
            }

        handled = {"help", "version", "man", "config", "config_as", "stdin_name", "force", "stdout"}
        handled |= {
            "no_header",
            "no_row_labels",
            "allow_unmatched",
            "stdin_option",
            *flags("report"),
        }
        self.assertEqual(flags() - handled, set(_options.CheckOptions.__annotations__))
        of_update = {"update", "since", "previous", "baseline"}
        self.assertEqual(
            flags("init") - handled - of_update, set(_options.InferOptions.__annotations__)
        )
