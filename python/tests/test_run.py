import html
import pickle
import subprocess
import sys

from support import POSITIVE, InFolder

import gridcheck


class Showing(InFolder):
    def failure(self, *arguments):
        with self.assertRaises(gridcheck.ViolationsError) as raised:
            gridcheck.check(*arguments).raise_for_violations()
        return raised.exception

    def test_the_message_has_the_totals_and_then_the_findings(self):
        error = self.failure(self.write("a.csv", "n\n-2\n"), POSITIVE)
        totals, _, finding, *_ = str(error).split("\n")
        self.assertEqual(totals, "FAIL 1 file: 1 failed; 1 violation")
        self.assertEqual(finding, 'a.csv:2: column 1: -2 in "n" is below the minimum of 0 [range]')
        self.assertEqual(pickle.loads(pickle.dumps(error)).run.findings, error.run.findings)

    def test_only_a_pass_does_not_raise(self):
        self.assertIsNone(
            gridcheck.check(self.write("a.csv", "n\n2\n"), POSITIVE).raise_for_violations()
        )
        self.assertIn("absent.csv", str(self.failure("absent.csv")))
        self.assertIn("found no CSV", str(self.failure([])))

    def test_a_long_message_is_cut(self):
        for number in range(30):
            self.write(f"{number}.csv", "n\n-2\n")
        self.assertRegex(
            str(self.failure(".", POSITIVE)), r"\A(.*\n){62}\.\.\. and \d+ more lines.*\Z"
        )

    def test_reports(self):
        run = gridcheck.check(self.write("a.csv", "n\n-2\n"), POSITIVE)
        self.assertIn("<testsuite", run.report("junit"))
        self.assertEqual(repr(run), "<gridcheck.Run FAIL 1 file: 1 failed; 1 violation>")
        self.assertRaises(gridcheck.UsageError, run.report, "pdf")

    def test_a_notebook_gets_the_page_and_no_markup_from_cells(self):
        run = gridcheck.check(self.write("a.csv", "n\n'><script>alert(1)</script>\n"), POSITIVE)
        shown = run._repr_html_()
        self.assertEqual(shown.count("<"), 2)
        self.assertEqual(
            html.unescape(shown.split('srcdoc="')[1].split('"')[0]), run.report("html")
        )

    def test_to_pandas_has_its_columns_even_without_findings(self):
        bad = gridcheck.check(self.write("a.csv", "n\n-2\n"), POSITIVE).to_pandas()
        good = gridcheck.check(self.write("a.csv", "n\n2\n"), POSITIVE).to_pandas()
        self.assertEqual(bad[["path", "line", "value"]].values.tolist(), [["a.csv", 2, "-2"]])
        self.assertEqual((len(good), list(good.columns)), (0, list(bad.columns)))

    def test_a_finding_of_an_audit_has_its_suggestion(self):
        path = self.write("a.csv", "town\n" + "Hamburg\nBremen\n" * 60 + "Hambrug\n")
        found = gridcheck.check(path, audit=True).to_pandas()
        self.assertEqual(list(found["suggestion"].dropna()), ["Hamburg"])

    def test_pytest_points_at_the_caller(self):
        self.write("a.csv", "1,2\n1,3\n")
        self.write(
            "test_a.py", "import gridcheck\ndef test(): gridcheck.check().raise_for_violations()"
        )
        done = subprocess.run(
            [sys.executable, "-m", "pytest"], capture_output=True, text=True, check=False
        )
        self.assertIn("gridcheck.ViolationsError: FAIL 1 file", done.stdout)
        self.assertNotIn("_run.py", done.stdout)
