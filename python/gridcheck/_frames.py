"""A pandas or Polars frame as CSV. Neither library is imported unless the caller has done so."""

from __future__ import annotations

import contextlib
import csv
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

DEFAULT_NAME = "frame.csv"


class Frame(Protocol):
    """A pandas DataFrame, or a Polars DataFrame or LazyFrame."""

    @property
    def columns(self) -> Any: ...


def is_frame(value: object) -> bool:
    kinds = [("pandas", "DataFrame"), ("polars", "DataFrame"), ("polars", "LazyFrame")]
    return any(_is_a(value, module, name) for module, name in kinds)


@contextlib.contextmanager
def as_arguments(frames: Mapping[str, Frame]) -> Iterator[list[str]]:
    """Saves the frames for the command, and yields the arguments that give it their names."""
    if not frames:
        yield []
        return
    with tempfile.TemporaryDirectory(prefix="gridcheck-") as scratch:
        arguments = []
        for number, (name, frame) in enumerate(frames.items()):
            file = Path(scratch, str(number))
            file.write_bytes(as_csv(frame))
            # The dot keeps a name from being taken for a flag.
            arguments += ["--frame", os.path.join(".", name), str(file)]
        yield arguments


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
