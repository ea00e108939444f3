"""A frame's cells keep their types, in each library."""

import datetime
import decimal
import os
import subprocess
import sys
import unittest
import zoneinfo

import numpy
import pandas
import polars
from support import InFolder, frames_of, places, pyarrow

import gridcheck

DAY = datetime.date(2024, 1, 31)
MIDNIGHT = datetime.datetime.fromisoformat("2024-01-31 00:00")
NOON = MIDNIGHT.replace(hour=12)
BERLIN = zoneinfo.ZoneInfo("Europe/Berlin")


def faults(frame, **rules):
    """The rows and rules of the findings on the column `a`."""
    run = gridcheck.check(frame, {"check": [{"column": {"a": rules}}]})
    assert "error" not in run.files[0], run.files
    return [(found["row"], found["rule"]) for found in run.findings]


def cells(frame, name="a"):
    """The text of each cell that is not missing."""
    run = gridcheck.check(frame, {"check": [{"column": {name: {"pattern": "never"}}}]})
    return [found["value"] for found in run.findings if found["rule"] == "pattern"]


class EachLibrary(InFolder):
    def test_a_midnight_is_a_datetime_and_a_date(self):
        for frame in frames_of(a=[MIDNIGHT, None]):
            self.assertEqual(faults(frame, type="datetime") + faults(frame, type="date"), [])
        for frame in frames_of(a=[MIDNIGHT, NOON]):
            self.assertEqual(faults(frame, type="datetime"), [])
            self.assertEqual(faults(frame, type="date"), [(3, "type")])

    def test_a_date_passes_any_format_and_text_does_not(self):
        rules = {"type": "date", "format": "%d.%m.%Y"}
        for frame in frames_of(a=[DAY]):
            self.assertEqual(faults(frame, **rules), [])
        for frame in frames_of(a=["31.01.2024", "2024-01-31"]):
            self.assertEqual(faults(frame, **rules), [(3, "type")])

    def test_a_table_schema_takes_the_types(self):
        fields = '[{"name":"a","type":"datetime"},{"name":"b","type":"time"},'
        fields += '{"name":"c","type":"integer"},{"name":"d","type":"boolean"}]'
        schema = self.write("schema.json", '{"fields":' + fields + "}")
        for frame in frames_of(a=[NOON, None], b=[NOON.time(), None], c=[1, None], d=[True, False]):
            self.assertEqual(gridcheck.check(frame, schema=schema).findings, [])

    def test_a_moment_keeps_its_zone(self):
        winter, summer = NOON.replace(tzinfo=BERLIN), NOON.replace(month=7, tzinfo=BERLIN)
        for frame in frames_of(a=[winter, summer, None]):
            bounds = {"min": "2024-01-31T11:00:01Z", "max": "2024-07-31T10:00:00Z"}
            self.assertEqual(faults(frame, type="datetime", **bounds), [(2, "range")])
        for frame in frames_of(a=[winter.replace(year=1880)]):
            self.assertEqual(faults(frame, type="datetime"), [])

    def test_integers_and_decimals_are_exact(self):
        for frame in frames_of(a=[2**63 - 2, 2**63 - 1]):
            self.assertEqual(faults(frame, unique=True, max=2**63 - 2), [(3, "range")])
        texts = ["12345678901234567890.000000001", "0.000000010"]
        for frame in frames_of(a=[*map(decimal.Decimal, texts), None]):
            self.assertEqual(cells(frame), texts)

    def test_a_list_is_one_cell_of_json(self):
        for frame in frames_of(a=[[1, None], [], None], b=[[{"é": DAY}]] * 3):
            self.assertEqual(cells(frame), ["[1,null]", "[]"])
            self.assertEqual(cells(frame, "b")[0], '[{"é":"2024-01-31"}]')

    def test_a_struct_gives_dotted_names(self):
        for frame in frames_of(size=[{"kg": -1, "box": {"cm": 2}}, None]):
            self.assertEqual(
                (cells(frame, "size.kg"), cells(frame, "size.box.cm")), (["-1"], ["2"])
            )

    def test_durations_and_bytes(self):
        spans = [datetime.timedelta(hours=36), datetime.timedelta(seconds=-0.5)]
        for frame in frames_of(a=spans, b=[b"ok", b"\xff"]):
            self.assertEqual(cells(frame), ["36:00:00", "-0:00:00.5"])
            self.assertEqual(faults(frame, type="duration"), [])
            self.assertEqual(cells(frame, "b"), ["ok", "\\xff"])

    def test_nan_is_missing_only_in_pandas(self):
        of_pandas, *others = frames_of(a=[0.5, float("nan"), None])
        self.assertEqual(faults(of_pandas, type="number"), [])
        for frame in others:
            self.assertEqual(faults(frame, type="number"), [(3, "type")])

    def test_rows_keep_their_numbers_across_batches(self):
        for frame in frames_of(a=[*range(200_001), -1]):
            self.assertEqual(faults(frame, min=0), [(200_003, "range")])

    def test_a_frame_with_nothing_in_it_does_not_meet_its_rules(self):
        rules = {"check": [{"column": {"a": {"required": True}}}]}
        for frame in (*frames_of(), *frames_of(b=[])):
            self.assertFalse(gridcheck.check(frame, rules).passed)

    def test_inferred_rules_have_the_types(self):
        for frame in frames_of(at=[NOON, NOON.replace(day=2)], size=[{"kg": 1}, {"kg": 2}]):
            rules = gridcheck.infer(frame)
            self.assertRegex(rules, r'(?s)"datetime".*size\.kg')
            self.assertTrue(gridcheck.check(frame, rules))


class Pandas(InFolder):
    def test_each_kind_of_gap_is_missing(self):
        gaps = [None, numpy.nan, pandas.NA, pandas.NaT, decimal.Decimal("NaN")]
        frame = pandas.DataFrame({"a": pandas.Series(gaps, dtype=object), "b": 1})
        self.assertEqual(len(faults(frame, required=True, missing=["-"])), len(gaps))

    def test_each_cell_of_a_mixed_column_has_its_own_type(self):
        values = [DAY, "2024-01-31", 7, numpy.float32(0.1), numpy.array([1, 2]), {"k": pandas.NA}]
        frame = pandas.DataFrame({"a": pandas.Series(values, dtype=object)})
        self.assertEqual(cells(frame)[2:], ["7", "0.1", "[1,2]", '{"k":null}'])
        self.assertEqual(faults(frame[:2], type="date", format="%d.%m.%Y"), [(3, "type")])

    def test_extension_types(self):
        for values, dtype, texts in [
            ([2**63 - 1, None], "Int64", [str(2**63 - 1)]),
            ([2**64 - 1], "uint64", [str(2**64 - 1)]),
            ([0.1, None], "Float32", ["0.1"]),
            ([0.1], "float16", ["0.1"]),
            ([True, None], "boolean", ["True"]),
            (["x", None], "string", ["x"]),
            (["x", None], "category", ["x"]),
            ([NOON, None], "category", ["2024-01-31 12:00:00"]),
            ([0.5, None], "Sparse[float]", ["0.5"]),
            (["2024-01", None], "period[M]", ["2024-01"]),
            ([1, None], "datetime64[ns]", ["1970-01-01 00:00:00.000000001"]),
            ([-1, None], "timedelta64[ns]", ["-0:00:00.000000001"]),
        ]:
            frame = pandas.DataFrame({"a": pandas.Series(values, dtype=dtype)})
            self.assertEqual(cells(frame), texts, dtype)
        codes = pandas.Categorical.from_codes([0, -1], [2**63 - 1])
        self.assertEqual(cells(pandas.DataFrame({"a": codes})), [str(2**63 - 1)])

    def test_half_a_surrogate_pair_does_not_pass(self):
        run = gridcheck.check(pandas.DataFrame({"a": ["\ud800"]}, dtype=object))
        self.assertIn("not Unicode", run.files[0]["error"]["message"])

    def test_a_finding_has_the_label_of_its_row(self):
        rules = {"check": [{"column": {"n": {"unique": True}}, "grid": {"rows": {"min": 9}}}]}
        for index in ([30, 10, 20], ["c", "a", "b"], [(1, "a"), (1, "b"), (2, "a")]):
            frame = pandas.DataFrame({"n": [1, 2, 1]}, index=pandas.Index(index))
            for given in (frame, {"./in/a.csv": frame}, {os.path.abspath("a.csv"): frame}):
                run = gridcheck.check(given, rules)
                [found] = [found for found in run.findings if "index" in found]
                self.assertEqual((found["index"], found["other"]["index"]), (index[2], index[0]))
                self.assertEqual(list(run.to_pandas()["index"].dropna()), [index[2]])

    def test_pyarrow_is_not_needed(self):
        script = (
            "import sys; sys.modules['pyarrow'] = None; import gridcheck, pandas\n"
            "frame = pandas.DataFrame({'a': pandas.to_datetime(['2024-01-31 12:00']), 'b': 'x'})\n"
            "gridcheck.check(frame, \"[[check]]\\ncolumn.a.type = 'datetime'\").raise_for_violations()"
        )
        subprocess.run([sys.executable, "-c", script], check=True)


class Polars(InFolder):
    def test_narrow_and_coded_types(self):
        for values, dtype, texts in [
            ([0.1, None], polars.Float32, ["0.1"]),
            (["x", None], polars.Categorical, ["x"]),
            (["x", None], polars.Enum(["x"]), ["x"]),
            ([[1, 2], None], polars.Array(polars.Int8, 2), ["[1,2]"]),
            ([None], polars.Null, []),
        ]:
            self.assertEqual(cells(polars.Series("a", values, dtype).to_frame()), texts, dtype)

    def test_a_moment_beyond_the_calendar_is_a_finding(self):
        for dtype, count in ((polars.Date, 2**30), (polars.Datetime("ms"), -(2**63))):
            frame = polars.DataFrame({"a": [0, count, None]}).cast(dtype)
            kind = "date" if dtype == polars.Date else "datetime"
            self.assertEqual(faults(frame, type=kind), [(3, "type")])


@unittest.skipUnless(pyarrow, "pyarrow is not installed")
class Arrow(InFolder):
    def test_types_in_tables_batches_and_pandas(self):
        for values, dtype, texts in [
            ([0.1, None], pyarrow.float32(), ["0.1"]),
            (["x", None], pyarrow.dictionary(pyarrow.int8(), pyarrow.string()), ["x"]),
            ([[("k", 1)], None], pyarrow.map_(pyarrow.string(), pyarrow.int8()), ['{"k":1}']),
            ([1, None], pyarrow.timestamp("ns"), ["1970-01-01 00:00:00.000000001"]),
            ([None], pyarrow.null(), []),
        ]:
            table = pyarrow.table({"a": pyarrow.array(values, dtype)})
            of_pandas = table.to_pandas(types_mapper=pandas.ArrowDtype)
            for frame in (table, table.to_batches()[0], of_pandas):
                self.assertEqual(cells(frame), texts, dtype)

    def test_a_table_is_named_and_numbered_like_any_frame(self):
        run = gridcheck.check(pyarrow.table({"n": [1, -1]}), "[[check]]\ncolumn.n.min = 0")
        self.assertEqual(places(run), [("frame.csv", "range", 3)])
