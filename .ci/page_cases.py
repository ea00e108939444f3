"""The runs that `page_test.py` makes pages of, and what must be seen on each."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Case:
    files: dict[str, str]
    # What the probe of the same name must see.
    expected: dict[str, object] = field(default_factory=dict)
    # What the page must say. A printed page is searched without its spaces.
    text: list[str] = field(default_factory=list)
    args: list[str] = field(default_factory=list)
    # The arguments of a run that comes first.
    before: list[str] = field(default_factory=list)
    address: str = ""
    is_printed: bool = False


def table(**columns: Iterable[object]) -> str:
    rows = [tuple(columns), *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def check(*lines: str) -> dict[str, str]:
    return {"gridcheck.toml": "\n".join(["[[check]]", *lines])}


ATTACKS = ["</script><script>window.ran = 1</script>", "<img src=x onerror=window.ran=1>", "<!--<script>"]
OVERALL_RULES = """
[[check]]
files = "long/*.csv"
column.kg = { type = "number", median = { min = 5, max = 9 } }

[[check]]
exclude = "long/*.csv"
cells.below = "equal"
"""


def overall_files() -> dict[str, str]:
    files = {f"good/{number}.csv": "1,2\n" for number in range(150)}
    files["good/99.csv"] = "1,2\n\n1,2\n"
    files |= {f"some/{number}.csv": "1,2\n1,3\n" for number in range(12)}
    files["some/0.csv"] = "1,2\n\n1,3\n"
    files["ragged.csv"] = "1,2\n1\n1,2\n"
    files["long/a.csv"] = "id,kg\n1,70\n" + "2,two  spaces\n" * 1500
    files[f"{ATTACKS[1]}/cells.csv"] = "".join(f"{attack},1\n" for attack in ATTACKS)
    files["gridcheck.toml"] = OVERALL_RULES
    return files


INTEGERS = check('column.n.type = "integer"')
STATUS = 'column.status.one-of = ["new", "paid"]'
CASES: dict[str, Case] = {}

CASES["overall"] = Case(
    overall_files(),
    {
        "title": "✕ 15 of 165 files failed · gridcheck",
        "linked": {"isOpen": True, "search": "good"},
        "rows": [100, 165],
        "focusAfterMore": True,
        "marked": True,
        "mapNames": ["id", "kg"],
        "gauge": "allowed: 5 to 9",
        "byPath": 11,
        "nothing": "No file matches these filters.",
        "byRule": ["ragged.csv"],
        "address": "#rule=ragged-row",
        "afterBack": 100,
        "wrongCounts": [],
        "warned": "2",
        "tallest": "long/a.csv",
        "listed": 1500,
        "printed": {"rows": 165, "open": 16},
        "afterPrint": 100,
        "ran": False,
        "images": 0,
        "loads": 0,
    },
    text=[*ATTACKS, "two  spaces", "1,500 cells", "1,516 violations", "Expected: "],
    args=["--max-findings", "0"],
    address="#q=good&sort=order&file=good%2F99.csv",
)

CASES["print"] = Case(
    INTEGERS | {f"t{at}.csv": table(id=range(3), n=[f"w{at}", 1, 2] if at != 10 else "xyz") for at in range(10, 60)},
    text=[f"t{at}.csv" for at in range(10, 60)] + [f'"w{at}"' for at in range(11, 60)] + ['"z"'],
    is_printed=True,
)

ROWS = range(5000)
CASES["profile"] = Case(
    {
        "a.csv": table(
            id=range(1, 5001),
            name=[f"name {at}" if at < 1500 else "UNKNOWN" for at in ROWS],
            kg=[99999 if at == 4321 else at % 50 for at in ROWS],
            mixed=["later" if at % 12 == 11 else at % 2000 for at in ROWS],
            code=[9406381333931001 + 2 * at for at in ROWS],
        )
    },
    {
        "titles": ["Column", "Type", "Missing", "Different", "Range", "Values"],
        "name": ["text", "0%", "over 1,024", "", "UNKNOWN × at least 3,500"],
        "kg": ["integer", "0%", "51", "0 to 99999 median 25", "4,999 cells 0 99999"],
        "code": ["integer", "0%", "over 1,024", "9406381333931001 to 9406381333940999", ""],
        "heightsOfIds": 1,
        "barsOfOutlier": "1000000001",
        "doubted": ["kg", "mixed"],
    },
    text=["about 50", "median about", "416 cells of another type", "later × 416"],
    args=["--audit"],
)

CASES["values"] = Case(
    check(STATUS) | {"a.csv": table(status=["Paid", *(f"v{at}" for at in range(29)), *["cancelled"] * 970])},
    {
        "count": ["1,000 cells"],
        "values": ["Values:", "cancelled × 970", "Paid × 1", "v0 × 1", "v1 × 1", "v10 × 1", "and 26 other cells"],
    },
)

NAMES = [f"c{at}" for at in range(1, 101)]
CASES["columns"] = Case(
    check(*(f'column.{name}.type = "integer"' for name in NAMES[:25]))
    | {"a.csv": table(**{name: ["x"] * 100 for name in NAMES[:25]})},
    {"columns": NAMES[:25], "counts": ["100 cells"] * 20 + ["100 more"] * 5},
)

CASES["doubts"] = Case(
    {
        "a.csv": table(id=range(204), kg=[*range(100), "soon", "#DIV/0!", "later", "never", *range(100)]),
        "b.csv": table(id=range(3), kg=range(3)),
    },
    {"headline": ["warning", "4 doubts in 1 of 2 files", "!"], "counts": ["3 cells", "Line 103"]},
    args=["--audit"],
)

CASES["rule"] = Case(
    check('column.n.type = "integer"', "column.kg.max = 9")
    | {"a.csv": table(n=["x"] * 18 + [1] * 13, kg=[1] * 18 + [10] * 13)},
    {
        "both": {"excerpt": ["Line 2: type"], "tiles": 31, "unlisted": "11"},
        "second": {"excerpt": [], "tiles": 13, "unlisted": "3"},
        "first": {"excerpt": ["Line 2: type"], "tiles": 18, "unlisted": "8"},
    },
)

CASES["map"] = Case(
    check('column.c48.type = "integer"')
    | {
        "a.csv": table(**{name: [1, 1, 1, 1, "x" if name == "c48" else 1] for name in NAMES}),
        "b.csv": table(note=['"one\ntwo\nthree"', "four"], c48=[1, "x"]),
    },
    {
        "marked": ["c45 – c48", "c48"],
        "places": ["Line 6", "Line 5"],
        "tiles": ["Line 6, column c45 – c48", "Line 5, column c48"],
    },
)

CASES["history"] = Case(
    INTEGERS | {f"a/{at}.csv": table(n=["x"]) for at in range(300)},
    {"back": ["#q=a%2F&status=fail", "#q=a%2F", ""], "afterMore": {"rows": 300, "open": 10, "moved": 0}},
)

CASES["focus"] = Case(
    INTEGERS | {f"f{at:02}/a.csv": table(n=["x"]) for at in range(20)},
    {
        "afterBack": "Details of f12/a.csv",
        "afterLink": ["Details of f13/a.csv", "#file=f13%2Fa.csv"],
        "afterMore": "f08",
        "afterFolder": ["f15", "f15"],
    },
)

CASES["code"] = Case(
    {
        "ruled/gridcheck.toml": INTEGERS["gridcheck.toml"],
        "ruled/a.csv": table(id=[1, 2], n=["?", "`cell`"]),
        "b.csv": table(id=[1, 2], kg=[1, "#REF!"]),
    },
    {"code": ["gridcheck init", "--audit", "missing"], "backticks": []},
    text=['"`cell`" in "n"'],
    args=["--audit"],
)

CASES["baseline"] = Case(
    INTEGERS | {"a.csv": table(n=[1]), "b.csv": table(n=[f"x{at}" for at in range(10)])},
    {
        "headline": "2 files passed, with 10 accepted faults",
        "statuses": ["Passed\n10 accepted faults", "Passed"],
        "filtered": ["b.csv"],
    },
    text=["The baseline accepts 10 faults in this file"],
    before=["--write-baseline", "baseline.json"],
    args=["--baseline", "baseline.json"],
)
