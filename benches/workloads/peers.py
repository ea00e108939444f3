"""The workloads' checks in other tools. Prints the seconds taken, without start-up and imports.

usage: peers.py TOOL WORKLOAD FOLDER VIOLATIONS

The peers only count. A peer that does not find the planted faults ends with an error.
"""
import csv
import importlib.util
import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import ModuleType

STATUSES = ["new", "paid", "shipped", "returned"]
SKU = "[A-Z]{3}-[0-9]{5}"
DAY, MOMENT = "%d.%m.%Y", "%d.%m.%Y %H:%M:%S"
ORDER_COLUMNS = {"id": "BIGINT", "day": "DATE", "sku": "TEXT", "status": "TEXT", "quantity": "BIGINT", "price": "DOUBLE", "remark": "TEXT"}
FLOATS = [f"x{at}" for at in range(20)]


def data_in(folder: Path) -> Path:
    """The one table, or else a glob for all of them."""
    tables = (folder / f"data.{extension}" for extension in ("csv", "csv.gz", "xlsx", "parquet", "jsonl"))
    return next(filter(Path.exists, tables), folder / "*.csv")


def python(_: ModuleType, workload: str, folder: Path) -> int:
    faults = 0
    for path in folder.rglob("*.?sv"):
        with path.open(newline="") as file:
            rows = [list(map(float, row)) for row in csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t")]
        is_striped = rows.count(rows[0]) == len(rows) and all(map(float.__ne__, rows[0], rows[0][1:]))
        faults += not is_striped
    return faults


def polars(pl: ModuleType, workload: str, folder: Path) -> int:
    path = folder / "v2.csv" if workload == "versions" else data_in(folder)
    if workload == "versions":
        frame = pl.scan_csv(folder / "v1.csv").join(pl.scan_csv(path), on="ticket", how="left", suffix="_now")
        rides, rides_now = pl.col("rides"), pl.col("rides_now")
        tests = [rides_now.is_null(), rides_now < rides, pl.col("holder_now") != pl.col("holder")]
    elif workload == "keys":
        frame = pl.scan_csv(path, schema={"ticket": pl.String, "buyer": pl.Int64})
        buyers = pl.read_csv(folder / "buyers.csv", columns=["id"]).to_series().implode()
        tests = [pl.len() - pl.col("ticket").n_unique(), pl.col("buyer").is_in(buyers).not_()]
    elif workload == "export":
        frame = pl.scan_csv(path, separator=";", decimal_comma=True, schema_overrides={"amount": pl.Float64})
        ordered, paid = (pl.col(name).str.to_date(DAY) for name in ("ordered", "paid"))
        entered = pl.col("entered").str.to_datetime(MOMENT)
        tests = [(ordered > paid).fill_null(True), entered.is_null(), pl.col("amount").abs() > 1e6]
    elif workload == "floats":
        frame = pl.scan_csv(path, schema=dict.fromkeys(FLOATS, pl.Float64))
        tests = [pl.col(name).abs() > 100 for name in FLOATS]
    elif workload == "sensors":
        frame = pl.scan_csv(path, schema_overrides={"time": pl.Datetime(time_zone="UTC"), "value": pl.Float64})
        moment, unit, value = map(pl.col, ["time", "unit", "value"])
        in_group = [moment.diff().dt.total_seconds() != 60, unit != unit.shift(), value.diff().abs() > 5]
        tests = [test.over("sensor") for test in in_group] + [value.abs() > 100]
    elif workload in ("orders", "gzipped", "deliveries", "xlsx", "parquet"):
        if workload == "xlsx":
            frame = pl.read_excel(path, engine="calamine").lazy()
        elif workload == "parquet":
            frame = pl.scan_parquet(path)
        else:
            # A whole schema saves a guess for each file.
            types = [pl.Int64, pl.Date, pl.String, pl.String, pl.Int64, pl.Float64, pl.String]
            frame = pl.scan_csv(path, schema=dict(zip(ORDER_COLUMNS, types, strict=True)))
        holds = [
            (pl.col("id") >= 1).fill_null(False),
            pl.col("day").is_not_null(),
            pl.col("sku").str.contains(f"^{SKU}$"),
            pl.col("status").is_in(STATUSES),
            pl.col("quantity").is_between(1, 500),
            pl.col("price").is_between(0, 10000),
            pl.col("remark").str.len_chars() <= 80,
        ]
        tests = [test.not_() for test in holds]
    else:
        schema = {str(at): pl.Int32 if workload == "tall" else pl.Float64 for at in range(50)}
        frame, columns = pl.scan_csv(path, has_header=False, schema=schema), list(map(pl.col, schema))
        tests = [column != column.shift() for column in columns] + [a == b for a, b in itertools.pairwise(columns)]
    return int(frame.select(pl.sum_horizontal(test.sum() for test in tests)).collect(engine="streaming").item())


def duckdb(db: ModuleType, workload: str, folder: Path) -> int:
    dialect, path = "", data_in(folder)
    if workload == "keys":
        columns = {"ticket": "TEXT", "buyer": "BIGINT"}
        strays = f"count_if(buyer NOT IN (SELECT id FROM '{folder / 'buyers.csv'}'))"
        query = f"FROM source SELECT unnest(range(count(*) - count(DISTINCT ticket) + {strays}::BIGINT))"
    elif workload == "daily":
        columns = {"ticket": "TEXT", "buyer": "BIGINT"}
        query = "FROM source SELECT unnest(range(count(*))) GROUP BY ticket HAVING count(*) > 1"
    elif workload == "export":
        columns = {"ordered": "DATE", "paid": "DATE", "entered": "TIMESTAMP", "amount": "DOUBLE"}
        dialect = f", delim = ';', decimal_separator = ',', dateformat = '{DAY}', timestampformat = '{MOMENT}'"
        query = "FROM source SELECT 1 WHERE ordered IS NULL OR ordered > paid OR entered IS NULL OR abs(amount) > 1e6"
    elif workload == "floats":
        columns = dict.fromkeys(FLOATS, "DOUBLE")
        query = "FROM source SELECT 1 WHERE " + " OR ".join(f"abs({name}) > 100" for name in FLOATS)
    elif workload == "sensors":
        columns = {"sensor": "TEXT", "time": "TIMESTAMP", "unit": "TEXT", "value": "DOUBLE"}
        query = """FROM source SELECT 1 WINDOW own AS (PARTITION BY sensor ORDER BY time)
            QUALIFY time <> lag(time) OVER own + INTERVAL 1 MINUTE OR unit <> lag(unit) OVER own
                OR abs(value - lag(value) OVER own) > 5 OR value NOT BETWEEN -100 AND 100"""
    else:
        columns = ORDER_COLUMNS
        query = f"""FROM source SELECT 1 WHERE id IS NULL OR id < 1 OR day IS NULL OR sku NOT SIMILAR TO '{SKU}'
            OR status NOT IN {tuple(STATUSES)} OR quantity NOT BETWEEN 1 AND 500 OR price NOT BETWEEN 0 AND 10000 OR length(remark) > 80"""
    source = f"FROM read_csv(?, header = true, auto_detect = false, quote = '\"', escape = '\"', columns = {columns}{dialect})"
    if workload == "jsonl":
        source = f"FROM read_json(?, format = 'newline_delimited', columns = {columns})"
    return len(db.execute(f"WITH source AS ({source}) {query}", [str(path)]).fetchall())


def summarize(db: ModuleType, workload: str, folder: Path) -> int:
    """DuckDB's profile of each column. It looks for no faults."""
    db.execute("SUMMARIZE FROM read_csv(?)", [str(folder / "data.csv")]).fetchall()
    return 0


def frictionless(library: ModuleType, workload: str, folder: Path) -> int:
    return library.validate(str(folder / "datapackage.json")).stats["errors"]


def qsv(_: ModuleType, workload: str, folder: Path) -> int:
    properties = {
        "id": {"type": "integer", "minimum": 1},
        "day": {"type": "string", "format": "date"},
        "sku": {"type": "string", "pattern": f"^{SKU}$"},
        "status": {"type": "string", "enum": STATUSES},
        "quantity": {"type": "integer", "minimum": 1, "maximum": 500},
        "price": {"type": "number", "minimum": 0, "maximum": 10000},
        "remark": {"type": "string", "maxLength": 80},
    }
    # qsv writes its findings beside its input.
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "data.csv").symlink_to((folder / "data.csv").resolve())
        (scratch / "schema.json").write_text(json.dumps({"type": "object", "properties": properties}))
        subprocess.run(["qsv", "validate", "data.csv", "schema.json"], cwd=scratch, capture_output=True, check=False)
        return len((scratch / "data.csv.validation-errors.tsv").read_text().splitlines()) - 1


def main() -> None:
    tool, workload, folder, violations = sys.argv[1:]
    library = importlib.import_module({"python": "sys", "qsv": "sys", "summarize": "duckdb"}.get(tool, tool))
    if workload == "xlsx":
        # Polars would import these while it is timed.
        for name in filter(importlib.util.find_spec, ["fastexcel", "pyarrow"]):
            importlib.import_module(name)
    check = {peer.__name__: peer for peer in (python, polars, duckdb, summarize, frictionless, qsv)}[tool]
    start = time.perf_counter()
    faults = check(library, workload, Path(folder))
    seconds = time.perf_counter() - start
    if faults != int(violations):
        sys.exit(f"{tool} found {faults} faults, not {violations}")
    print(seconds)


if __name__ == "__main__":
    main()
