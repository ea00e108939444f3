"""Hands frames to the command with their types. `src/engine/frame.rs` describes the format.

No library of frames is imported unless the caller has done so.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

from .cells import Column

DEFAULT_NAME = "frame.csv"
BATCH_CELLS = 200_000
# Each batch costs some calls for each column, which a very wide frame must not repeat too often.
MIN_BATCH_ROWS = 1_000


class Frame(Protocol):
    """A pandas DataFrame, a Polars DataFrame or LazyFrame, or a pyarrow Table or RecordBatch."""

    @property
    def columns(self) -> Any: ...


def is_frame(value: object) -> bool:
    return library_of(value) is not None


def library_of(value: object) -> str | None:
    classes = {
        "pandas": ["DataFrame"],
        "polars": ["DataFrame", "LazyFrame"],
        "pyarrow": ["Table", "RecordBatch"],
    }
    for library, names in classes.items():
        if any(isinstance(value, getattr(sys.modules.get(library), name, ())) for name in names):
            return library
    return None


@contextlib.contextmanager
def saved(frame: Frame) -> Iterator[str]:
    """Yields the file that holds the frame, in a private folder."""
    with tempfile.TemporaryDirectory(prefix="gridcheck-") as scratch:
        file = Path(scratch, DEFAULT_NAME)
        # Half a surrogate pair is bad data, for the command to report.
        with file.open("w", encoding="utf-8", errors="surrogatepass") as out:
            out.writelines(line + "\n" for line in _lines(list(_columns(frame))))
        yield str(file)


def arguments(name: str, file: str) -> list[str]:
    # The dot keeps a name from being taken for a flag.
    return ["--frame", os.path.join(".", name), file]


@contextlib.contextmanager
def as_arguments(frames: Mapping[str, Frame]) -> Iterator[list[str]]:
    """Saves the frames for the command, and yields the arguments that give it their names."""
    with contextlib.ExitStack() as stack:
        files = {name: stack.enter_context(saved(frame)) for name, frame in frames.items()}
        yield [word for name, file in files.items() for word in arguments(name, file)]


def _columns(frame: Frame) -> Iterator[Column]:
    match library_of(frame):
        case "pandas":
            from .of_pandas import columns
        case "polars":
            from .of_polars import columns
        case _:
            from .of_arrow import columns
    return columns(frame)


def _lines(columns: list[Column]) -> Iterator[str]:
    yield json.dumps([column.name for column in columns], ensure_ascii=False)
    if columns:
        step = max(BATCH_CELLS // len(columns), MIN_BATCH_ROWS)
        for start in range(0, len(columns[0].values), step):
            for column in columns:
                yield column.write(column.values[start : start + step])
