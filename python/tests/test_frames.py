import datetime

import pandas
import polars
from support import POSITIVE, InFolder, places

import gridcheck


class Frames(InFolder):
    def frames(self, **columns):
        return [kind(columns) for kind in (pandas.DataFrame, polars.DataFrame, polars.LazyFrame)]

    def test_a_frame_stands_for_a_path(self):
        for frame in self.frames(n=[1, None, -3], day=[datetime.date(2024, 1, 31)] * 3):
            run = gridcheck.check(frame, POSITIVE + "column.day.type = 'date'")
            self.assertEqual(places(run), [("frame.csv", "range", 4)])

    def test_a_frame_has_the_previous_version_of_its_name(self):
        self.write("old/a.csv", "n\n1\n2\n")
        self.write("a.csv", "n\n1\n2\n")
        rules, frame = "[[check]]\nchange.removed.max = 0", pandas.DataFrame({"n": [1]})
        run = gridcheck.check({"a.csv": frame}, rules, previous="old")
        self.assertEqual(places(run), [("a.csv", "change", None)])
        with self.assertRaisesRegex(gridcheck.UsageError, "name of its file"):
            gridcheck.check(frame, rules, previous="old")

    def test_no_row_is_guessed_away(self):
        rules = "[[check]]\ncolumn.a = { required = true, max-length = 1 }"
        for frame in self.frames(a=["# note", None, "x", "a;b\nc", "Source: the survey", None]):
            run = gridcheck.check(frame, rules)
            self.assertEqual([found["row"] for found in run.findings], [2, 3, 5, 6, 7])

    def test_rules_for_the_original_file_fit_its_frame(self):
        layout = (
            "delimiter = ';'\nencoding = 'latin1'\nskip-lines = 2\nskip-footer = 1\nescape = '\\'\n"
        )
        rules = f"[[check]]\n{layout}decimal = 'comma'\nthousands = '.'\ncolumn.kg.max = 2\n"
        for frame in self.frames(kg=[1.125, 2.5], town=["Orléans", "a\\"]):
            run = gridcheck.check(frame, rules + "column.town.one-of = ['Orléans', 'a\\']")
            self.assertEqual(places(run), [("frame.csv", "range", 3)])

    def test_the_files_that_a_frame_is_compared_with_keep_their_layout(self):
        self.write("sites.csv", "Sites\nid;kg\nA;1,5\n")
        self.write("old.csv", "Orders\nid;site\n1;A\n")
        self.write(
            "gridcheck.toml",
            "[[check]]\ndelimiter = ';'\nskip-lines = 1\nheader = true\n"
            "[[check]]\nexclude = 'sites.csv'\nunique-across-files = [['id']]\n"
            "column.site.references = { file = 'sites.csv', column = 'id' }",
        )
        for frame in self.frames(id=[2, 1], site=["A", "A"]):
            self.assertEqual(
                places(gridcheck.check(frame)), [("frame.csv", "unique-across-files", 3)]
            )

    def test_frames_that_are_given_together_share_no_key(self):
        rules = "[[check]]\nunique-across-files = [['id']]"
        first, second, _ = self.frames(id=[1, 2])[0], *self.frames(id=[3, 2])[1:]
        self.assertEqual(
            places(gridcheck.check([first, second], rules)),
            [("frame-1.csv", "unique-across-files", 3), ("frame-2.csv", "unique-across-files", 3)],
        )
        run = gridcheck.check([self.write("a.csv", "id\n3\n"), second], rules)
        self.assertEqual([file["status"] for file in run.files], ["fail", "fail"])

    def test_a_frame_refers_to_another_in_place_of_the_file(self):
        self.write("sites.csv", "id\nB\n")
        for target in ("file = 'sites.csv'", "files = 'site*.csv'"):
            rules = (
                "[[check]]\ndelimiter = ';'\n[[check]]\nfiles = '-orders.csv'\n"
                f"column.site.references = {{ {target}, column = 'id' }}"
            )
            for sites in self.frames(name=["x"], id=["A"]):
                frames = {"-orders.csv": self.frames(site=["A", "B"])[0], "sites.csv": sites}
                self.assertEqual(
                    places(gridcheck.check(frames, rules)), [("-orders.csv", "reference", 3)]
                )

    def test_a_null_is_missing_under_any_list_of_markers(self):
        rules = "[[check]]\nmissing = ['NA']\ncolumn.n.type = 'integer'\ncolumn.k.required = true"
        for frame in self.frames(n=[None, 1, 2], k=["a", None, "NA"]):
            self.assertEqual(
                places(gridcheck.check(frame, rules)),
                [("frame.csv", "required", 3), ("frame.csv", "required", 4)],
            )

    def test_a_frame_must_match_a_check_and_a_dict_names_it(self):
        self.write("data/gridcheck.toml", POSITIVE + "files = 'orders.csv'")
        good, bad, _ = self.frames(n=[1])[0], *self.frames(n=[-1])[1:]
        self.assertEqual(
            places(gridcheck.check(good, "data/gridcheck.toml")), [("frame.csv", "unmatched", None)]
        )
        self.assertEqual(
            places(gridcheck.check({"data/orders.csv": bad})), [("data/orders.csv", "range", 2)]
        )

    def test_frames_and_paths_mix(self):
        run = gridcheck.check([self.write("a.csv", "n\n1\n"), *self.frames(n=[-1])], POSITIVE)
        self.assertEqual([file["status"] for file in run.files], ["pass", "fail", "fail", "fail"])
        self.assertFalse(run.passed)

    def test_a_pandas_index_is_a_column_unless_it_only_counts(self):
        frame = pandas.DataFrame({"n": [1, -1], "kg": [1.0, None]})
        self.assertEqual(gridcheck.check(frame[1:], POSITIVE).files[0]["columns"], 2)
        self.assertEqual(
            places(gridcheck.check(frame.set_index("n"), POSITIVE)), [("frame.csv", "range", 3)]
        )
        self.assertEqual(frame["kg"].dtype, "float64")

    def test_a_fraction_beside_a_missing_value_is_kept(self):
        for frame in self.frames(n=[1.5, None]):
            self.assertEqual(places(gridcheck.check(frame, POSITIVE)), [("frame.csv", "type", 2)])

    def test_rules_inferred_from_a_frame_or_its_file_fit_it(self):
        file = self.write("data/sites.csv", "id;n\na;1\nb;2\n")
        for good, bad in zip(
            self.frames(id=["a", "b"], n=[1, 2]), self.frames(id=["a"], n=["x"]), strict=True
        ):
            for rules in (gridcheck.infer(good), gridcheck.infer(file)):
                self.assertTrue(gridcheck.check(good, rules))
                self.assertEqual(
                    [found["rule"] for found in gridcheck.check(bad, rules).findings], ["type"]
                )
