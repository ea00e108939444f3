"""The columns of a Polars frame. Polars itself spells the usual types, which is quickest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import polars

from .cells import BOOLEAN, DATE, NUMBER, TEXT, Column, duration, line, line_of_values

# Polars panics if it must spell a day much further from 1970. Such a cell is its bare count.
MAX_DAYS = 90_000_000


def columns(frame: Any) -> Iterator[Column]:
    for series in frame.lazy().collect():
        yield from _flatten(series.name, series)


def _flatten(name: str, series: Any) -> Iterator[Column]:
    if series.dtype == polars.Struct and series.struct.fields:
        for field in series.struct.unnest():
            yield from _flatten(f"{name}.{field.name}", field)
    else:
        yield Column(name, series, _write)


def _write(part: Any) -> str:
    dtype = part.dtype
    if dtype.is_numeric():
        return _line(NUMBER, part)
    if dtype == polars.Boolean:
        return _line(BOOLEAN, part)
    if dtype in (polars.String, polars.Categorical, polars.Enum):
        return _line(TEXT, part)
    if dtype in (polars.Date, polars.Datetime):
        return _line(DATE, _moments(part))
    if dtype == polars.Time:
        return _line(DATE, part.dt.to_string("%T%.9f"))
    if dtype == polars.Duration:
        size = {"ms": 10**6, "us": 10**3, "ns": 1}[dtype.time_unit]
        counts = part.to_physical().to_list()
        return line(TEXT, [None if count is None else duration(count * size) for count in counts])
    return line_of_values(part.to_list())


def _moments(part: Any) -> Any:
    """Spelled as by `write_csv`, so that they equal the text in a file that Polars wrote."""
    if part.dtype == polars.Date:
        spelling, per_day = "%F", 1
    else:
        digits = {"ms": 3, "us": 6, "ns": 9}[part.dtype.time_unit]
        spelling = f"%FT%T%.{digits}f{'%z' if part.dtype.time_zone else ''}"
        per_day = 86_400 * 10**digits
    counts = part.to_physical()
    is_far = (counts / per_day).abs() > MAX_DAYS
    near = part.clone().scatter(is_far.arg_true(), None)
    return near.dt.to_string(spelling).fill_null(counts.cast(polars.String))


def _line(kind: str, part: Any) -> str:
    cells = part.cast(polars.String).implode()
    return str(polars.DataFrame({"kinds": [kind], "cells": cells}).write_ndjson()).rstrip()
