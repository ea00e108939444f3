"""Runs the trials behind docs/comparison.md, and prints what each tool says.

It needs gridcheck and qsv on the PATH, and
`pip install 'frictionless[excel,parquet]' 'pandera[pandas,io]' openpyxl pyarrow`.
"""

import gzip
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import frictionless
import pandas
import pandera.pandas as pandera

# The note takes two lines, so the last row is row 4 but line 5. It breaks every rule below.
TABLE = 'id,qty,price,total,note\n1,2,3,6,"café\nbar"\n2,1,5,5,x\n1,-9,2,7,y\n'


def shell(line: str) -> str:
    done = subprocess.run(line, shell=True, capture_output=True, text=True, check=False)
    return f"exit {done.returncode}: {done.stdout}{done.stderr}"


def gridcheck(rules: str, arguments: str = "a.csv") -> str:
    Path("rules.toml").write_text(f"[[check]]\n{rules}")
    return shell(f"gridcheck --config rules.toml {arguments} | grep -E '\\]$|^note|^error'")


def qsv(schema: dict[str, Any], path: str = "a.csv") -> str:
    Path("schema.json").write_text(json.dumps({"type": "object", "required": ["qty"], **schema}))
    said = shell(f"qsv validate {path} schema.json")
    for report in Path().glob("*.validation-errors.tsv"):
        said += report.read_text()
        report.unlink()
    return said


def run_frictionless(source: Any = "a.csv", **options: Any) -> object:
    report = frictionless.validate(source, **options)
    return report.flatten(["rowNumber", "fieldName", "type", "note"])


def table_schema(**constraints: dict[str, Any]) -> frictionless.Schema:
    names = ["id", "qty", "price", "total"]
    fields = [{"name": n, "type": "integer", "constraints": constraints.get(n, {})} for n in names]
    return frictionless.Schema.from_descriptor(
        {"fields": [*fields, {"name": "note", "type": "string"}]}
    )


def run_pandera(source: Any = None, **schema: Any) -> object:
    try:
        frame = pandas.read_csv("a.csv") if source is None else source
        return len(pandera.DataFrameSchema(**schema).validate(frame, lazy=True)), "rows pass"
    except pandera.errors.SchemaErrors as errors:
        return errors.failure_cases[["index", "column", "check"]].values.tolist()[:2]


def range_trials(path: str, read: Callable[[str], Any]) -> dict[str, Callable[[], object]]:
    positive = {"qty": pandera.Column(checks=pandera.Check.ge(0))}
    return {
        "gridcheck": lambda: gridcheck("column.qty.min = 0", path),
        "qsv": lambda: qsv({"properties": {"qty": {"type": "integer", "minimum": 0}}}, path),
        "frictionless": lambda: run_frictionless(path, schema=table_schema(qty={"minimum": 0})),
        "pandera": lambda: run_pandera(read(path), columns=positive),
    }


def foreign_key() -> object:
    key = {"fields": ["total"], "reference": {"resource": "b", "fields": ["n"]}}
    schema = {**table_schema().to_descriptor(), "foreignKeys": [key]}
    resources = [{"name": "a", "path": "a.csv", "schema": schema}, {"name": "b", "path": "b.csv"}]
    Path("package.json").write_text(json.dumps({"resources": resources}))
    return run_frictionless("package.json")


def qsv_keywords() -> str:
    """A JSON Schema sees one row at a time. These are the keywords that qsv adds to it."""
    return shell("qsv validate --help | grep 'custom keywords'")


def column(name: str, check: pandera.Check) -> object:
    return run_pandera(columns={name: pandera.Column(checks=check)})


TRIALS: dict[str, dict[str, Callable[[], object]]] = {
    "a bad cell, and its place": range_trials("a.csv", pandas.read_csv),
    "a repeated key": {
        "gridcheck": lambda: gridcheck("column.id.unique = true"),
        "qsv": lambda: qsv(
            {"properties": {"id": {"type": "integer"}}, "uniqueCombinedWith": ["id"]}
        ),
        "frictionless": lambda: run_frictionless(schema=table_schema(id={"unique": True})),
        "pandera": lambda: run_pandera(columns={"id": pandera.Column(unique=True)}),
    },
    "a value that is not in another file": {
        "gridcheck": lambda: gridcheck(
            "column.total.references = { file = 'b.csv', column = 'n' }"
        ),
        "qsv": lambda: qsv({"properties": {"total": {"type": "string", "dynamicEnum": "b.csv"}}}),
        "frictionless": foreign_key,
        "pandera": lambda: column("total", pandera.Check.isin(pandas.read_csv("b.csv")["n"])),
    },
    "arithmetic across columns": {
        "gridcheck": lambda: gridcheck("assert = ['total = qty * price']"),
        "qsv": qsv_keywords,
        "frictionless": lambda: run_frictionless(
            checks=[frictionless.checks.row_constraint(formula="total == qty * price")]
        ),
        "pandera": lambda: run_pandera(checks=pandera.Check(lambda t: t.total == t.qty * t.price)),
    },
    "an order between rows": {
        "gridcheck": lambda: gridcheck("column.id.below = 'increasing'"),
        "qsv": qsv_keywords,
        "frictionless": lambda: run_frictionless(
            checks=[frictionless.checks.sequential_value(field_name="id")]
        ),
        "pandera": lambda: column("id", pandera.Check(lambda ids: ids.diff().fillna(1) > 0)),
    },
    "a bound on a column's mean": {
        "gridcheck": lambda: gridcheck("column.qty.mean = { min = 0 }"),
        "qsv": qsv_keywords,
        "frictionless": lambda: [name for name in dir(frictionless.checks) if name[0] != "_"],
        "pandera": lambda: column("qty", pandera.Check(lambda qty: qty.mean() >= 0)),
    },
    "semicolons and Windows-1252, with no options": range_trials("export.csv", pandas.read_csv),
    "gzip": range_trials("c.csv.gz", pandas.read_csv),
    "xlsx": range_trials("d.xlsx", pandas.read_excel),
    "Parquet": range_trials("e.parquet", pandas.read_parquet),
    "a folder, with one set of rules": range_trials("folder", str),
    "inferring rules": {
        "gridcheck": lambda: shell("gridcheck init --stdout a.csv | grep ^qty"),
        "qsv": lambda: shell("qsv schema --stdout a.csv | grep -A8 '\"qty\": '"),
        "frictionless": lambda: (
            frictionless.Schema.describe("a.csv").get_field("qty").to_descriptor()
        ),
        "pandera": lambda: pandera.infer_schema(pandas.read_csv("a.csv")).columns["qty"].checks,
    },
    "keeping the good rows": {
        "gridcheck": lambda: gridcheck("column.qty.min = 0", "a.csv --good-rows good"),
        "qsv": lambda: (range_trials("a.csv", str)["qsv"](), Path("a.csv.valid").read_text())[1],
        "frictionless": lambda: frictionless.extract(
            "a.csv", schema=table_schema(qty={"minimum": 0}), filter=lambda row: row.valid
        ),
        "pandera": lambda: run_pandera(
            columns={"qty": pandera.Column(checks=pandera.Check.ge(0))}, drop_invalid_rows=True
        ),
    },
}


def write_files() -> None:
    Path("folder").mkdir()
    for name in ("a.csv", "folder/a.csv", "folder/b.csv"):
        Path(name).write_text(TABLE, encoding="utf-8")
    Path("b.csv").write_text("n\n5\n6\n")
    Path("export.csv").write_text(TABLE.replace(",", ";"), encoding="cp1252")
    Path("c.csv.gz").write_bytes(gzip.compress(TABLE.encode()))
    pandas.read_csv("a.csv").to_excel("d.xlsx", index=False)
    pandas.read_csv("a.csv").to_parquet("e.parquet", index=False)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_files()
        for title, tools in TRIALS.items():
            print(f"\n{title}")
            for tool, trial in tools.items():
                try:
                    said = trial()
                except Exception as error:  # noqa: BLE001 - how a tool fails is part of the answer
                    said = f"raised {error!r}"
                print(f"  {tool:13}{' '.join(str(said).split())[:400]}")


if __name__ == "__main__":
    main()
