import datetime
import html
import re
import subprocess
import sys

import pandas
from support import InFolder, frames_of

import gridcheck
from gridcheck import _options


def changes(diff):
    return [(row["change"], row["key"]["id"]) for row in diff.rows]


class Diffs(InFolder):
    def test_files_and_frames_are_compared_in_any_pairing(self):
        olds = [self.write("old.csv", "id;n\na;1\nb;2\n"), *frames_of(id=["a", "b"], n=[1, 2])]
        news = [self.write("new.csv", "id,n\nb,3\nc,4\n"), *frames_of(id=["b", "c"], n=[3, 4])]
        for old, new in [*zip(olds, reversed(news), strict=True), (olds[0], news[0])]:
            diff = gridcheck.diff(old, new, key="id")
            self.assertTrue(diff.changed and diff)
            self.assertCountEqual(
                changes(diff), [("removed", "a"), ("edited", "b"), ("added", "c")]
            )

    def test_the_spelling_of_a_date_or_a_boolean_is_no_change(self):
        day = datetime.datetime.fromisoformat("2024-01-31 00:00")
        noon = day.replace(hour=12, tzinfo=datetime.timezone.utc)
        frames = frames_of(id=["a"], day=[day], at=[noon], ok=[True])
        same = self.write("same.csv", "id,day,at,ok\na,2024-01-31,2024-01-31T12:00:00Z,TRUE\n")
        other = self.write("other.csv", "id,day,at,ok\na,2024-01-30,2024-01-31T12:00:01Z,maybe\n")
        for frame in frames:
            self.assertEqual(gridcheck.diff(same, frame).rows, [])
            self.assertFalse(gridcheck.diff(frame, frames[0]))
            [row] = gridcheck.diff(frame, other, key="id").rows
            self.assertEqual(list(row["edits"]), ["day", "at", "ok"])
        self.assertTrue(gridcheck.diff(same, frames[0], compare="text"))

    def test_a_parquet_file_equals_its_frame(self):
        at = datetime.datetime.fromisoformat("2024-01-31 03:00:00.250+01:00")
        columns = {"id": ["a"], "at": [at], "ok": [True], "raw": [b"\xff"], "size": [{"kg": 1.0}]}
        frames = frames_of(**columns, numbers=[[1.0, 2.5]], moments=[[at]])
        frames[1].write_parquet("a.parquet")
        for frame in frames:
            diff = gridcheck.diff("a.parquet", frame, key="id")
            self.assertFalse(diff, str(diff))

    def test_rules_say_how_cells_are_read(self):
        old, new = self.write("a.csv", "id,n\na,007\n"), pandas.DataFrame({"id": ["a"], "n": [7]})
        rules = {"check": [{"files": "a.csv", "column": {"n": {"type": "text"}}}]}
        self.assertFalse(gridcheck.diff(old, new))
        self.assertTrue(gridcheck.diff(old, new, rules))
        self.assertTrue(gridcheck.diff(old, {"a.csv": new}, rules))

    def test_one_version_is_compared_with_its_previous_one(self):
        self.write("old/a.csv", "id;n\na;1\nb;2\n")
        path, frame = self.write("a.csv", "id;n\na;1\n"), pandas.DataFrame({"id": ["b"], "n": [2]})
        for version, gone in ((path, "b"), ({"a.csv": frame}, "a")):
            diff = gridcheck.diff(version, previous="old", key="id")
            self.assertEqual(changes(diff), [("removed", gone)])
        self.assertRaisesRegex(gridcheck.UsageError, "name the frame", gridcheck.diff, frame)

    def test_what_cannot_be_compared_raises(self):
        good, bad = self.write("a.csv", "id,n\na,1\n"), self.write("b.csv", 'id,n\na,"1\n')
        for says, new in {"absent.csv": "absent.csv", "never closes": bad}.items():
            self.assertRaisesRegex(gridcheck.UsageError, says, gridcheck.diff, good, new)

    def test_a_diff_shows_itself_after_its_versions_are_gone(self):
        old = self.write("a.csv", "id,n\na,1\n")
        diff = gridcheck.diff(old, pandas.DataFrame({"id": ["a"], "n": ["<script>"]}), key="id")
        old.unlink()
        self.assertIn("1 → <script>", str(diff))
        self.assertRegex(repr(diff), "^<gridcheck.Diff 1 of 1 table changed")
        shown = diff._repr_html_()
        self.assertEqual(shown.count("<"), 2)
        self.assertIn(html.escape(diff.report("html")), shown)
        self.assertRaises(gridcheck.UsageError, diff.report, "junit")

    def test_the_options_are_the_commands_flags(self):
        text = subprocess.check_output([sys.executable, "-m", "gridcheck", "diff", "-h"], text=True)
        flags = {
            it.replace("-", "_") for it in re.findall(r"(?m)^ {2}(?:-., | {4})--([\w-]+)", text)
        }
        handled = {"help", "format", "output", "color", "config", "no_header", "no_row_labels"}
        self.assertEqual(flags - handled, set(_options.DiffOptions.__annotations__))
