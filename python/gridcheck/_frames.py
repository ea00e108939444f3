"""A pandas or Polars frame as CSV. Neither library is imported unless the caller has done so."""

from __future__ import annotations

import csv
import sys
from typing import Any, Protocol

DEFAULT_NAME = "frame.csv"

# How `as_csv` writes. This beats the rules, which may describe the file that a frame was read from.
LAYOUT = [
    "strict=true",
    "encoding=utf-8",
    "delimiter=,",
    'quote="',
    'escape="',
    "header=true",
    "header-rows=1",
    "skip-after-header=0",
    "skip-lines=0",
    "skip-footer=0",
    "keep-blank-rows=true",
]


class Frame(Protocol):
    """A pandas DataFrame, or a Polars DataFrame or LazyFrame."""

    @property
    def columns(self) -> Any: ...


def is_frame(value: object) -> bool:
    kinds = [("pandas", "DataFrame"), ("polars", "DataFrame"), ("polars", "LazyFrame")]
    return any(_is_a(value, module, name) for module, name in kinds)


def as_csv(frame: Any) -> bytes:
    """Every cell is quoted, so that none can be taken for a comment or a blank line."""
    if _is_a(frame, "pandas", "DataFrame"):
        text = _pandas_csv(frame)
    else:
        text = frame.lazy().collect().write_csv(quote_style="always")
    # Half a surrogate pair is bad data, for the check to report.
    return text.encode(errors="surrogatepass")


def _is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _pandas_csv(frame: Any) -> str:
    frame = frame.copy(deep=False)
    for at in range(frame.shape[1]):
        if _holds_integers_as_floats(frame.iloc[:, at]):
            frame.isetitem(at, frame.iloc[:, at].astype("Int64"))
    if frame.columns.nlevels > 1:
        frame.columns = [" ".join(map(str, names)).strip() for names in frame.columns]
    index = frame.index
    index_is_data = index.dtype.kind not in "iu" or index.name is not None
    has_index = index_is_data and (len(index) > 0 or any(index.names))
    return str(frame.to_csv(index=has_index, quoting=csv.QUOTE_ALL, lineterminator="\n"))


def _holds_integers_as_floats(column: Any) -> bool:
    """pandas turns a column of integers into floats as soon as one is missing."""
    if column.dtype.kind != "f" or not column.hasnans:
        return False
    values = column.dropna()
    return bool(((values == values.round()) & (values.abs() < 2**53)).all())
