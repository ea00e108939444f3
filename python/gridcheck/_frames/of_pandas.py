"""The columns of a pandas frame. Whatever `isna` finds is a null. pyarrow is not needed."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator
from typing import Any

import numpy
import pandas

from .cells import BOOLEAN, DATE, NUMBER, TEXT, Column, line, line_of_values

# Dicts with more keys than this are maps, such as counts by word, and not records.
MAX_FIELDS = 1_000


def columns(frame: Any) -> Iterator[Column]:
    index = frame.index
    index_is_data = index.dtype.kind not in "iu" or index.name is not None
    if index_is_data and (len(index) > 0 or any(index.names)):
        for level, name in enumerate(index.names):
            values = index.get_level_values(level)
            yield from _flatten("" if name is None else str(name), values.to_series())
    for name, series in frame.items():
        if frame.columns.nlevels > 1:
            name = " ".join(map(str, name)).strip()
        yield from _flatten(str(name), series)


def _flatten(name: str, series: Any) -> Iterator[Column]:
    series = series.reset_index(drop=True)
    if isinstance(series.dtype, pandas.CategoricalDtype):
        # Integers with a gap would become floats, and lose digits.
        labels = series.cat.categories
        labels = labels.astype(object) if labels.dtype.kind in "iub" else labels
        values = labels.array.take(series.cat.codes.to_numpy(), allow_fill=True)
        series = pandas.Series(values, dtype=labels.dtype)
    elif isinstance(series.dtype, pandas.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pandas.ArrowDtype):
        from .of_arrow import flatten

        yield from flatten(name, series.array.__arrow_array__())
    elif fields := _fields(series):
        for field in fields:
            values = [row.get(field) if isinstance(row, dict) else None for row in series]
            yield from _flatten(f"{name}.{field}", pandas.Series(values, dtype=object))
    else:
        yield Column(name, series, _writer(series))


def _fields(series: Any) -> list[str]:
    """The keys, if the column holds nothing but dicts, which is how pandas keeps a struct."""
    keys: dict[Any, Any] = {}
    for value in series.dropna() if series.dtype == object else []:
        if not isinstance(value, dict):
            return []
        keys |= value
        if len(keys) > MAX_FIELDS:
            return []
    return list(keys) if all(isinstance(key, str) for key in keys) else []


def _writer(series: Any) -> Callable[[Any], str]:
    kind = series.dtype.kind
    if kind == "M":
        unit = _coarsest_unit(series.dropna())
        return _of_kind(DATE, lambda present: _moments(present, unit))
    if kind == "f" and _holds_integers_as_floats(series):
        return _of_kind(NUMBER, lambda present: list(map(str, present.astype("int64").tolist())))
    if kind == "f" and series.dtype.itemsize < 8:
        # As Python's floats, these would gain digits.
        narrow = f"f{series.dtype.itemsize}"
        return _of_kind(NUMBER, lambda present: present.to_numpy(narrow).astype(str).tolist())
    if kind in "iufb":
        letter = BOOLEAN if kind == "b" else NUMBER
        return _of_kind(letter, lambda present: list(map(str, present.tolist())))
    if pandas.api.types.infer_dtype(series) == "string":
        return _of_kind(TEXT, lambda present: present.tolist())
    return lambda part: line_of_values(_with_nulls(part, pandas.Series.tolist))


def _holds_integers_as_floats(series: Any) -> bool:
    """pandas turns a column of integers into floats as soon as one is missing."""
    if not series.hasnans:
        return False
    values = series.dropna().to_numpy(float)
    return bool(((values == values.round()) & (abs(values) < 2**53)).all())


def _of_kind(kind: str, spell: Callable[[Any], list[str]]) -> Callable[[Any], str]:
    return lambda part: line(kind, _with_nulls(part, spell))


def _with_nulls(part: Any, convert: Callable[[Any], list[Any]]) -> list[Any]:
    """Converts the values that are present, and has None for the others."""
    is_present = part.notna()
    if is_present.all():
        return convert(part)
    present = iter(convert(part[is_present]))
    return [next(present) if has_value else None for has_value in is_present.tolist()]


def _coarsest_unit(series: Any) -> str:
    """pandas has no type for days, and shows a column of midnights without their times."""
    moments = series.dt.tz_localize(None).to_numpy()
    for unit in ("D", "s", "ms", "us") if series.dt.tz is None else ("s", "us"):
        if (moments.astype(f"datetime64[{unit}]") == moments).all():
            return unit
    return "ns"


def _moments(series: Any, unit: Any) -> list[str]:
    """Spelled as by `to_csv`, so that they equal the text in a file that pandas wrote."""
    if series.dt.tz is None:
        return _without_offsets(series.to_numpy(), unit)
    utc = series.dt.tz_convert(None).to_numpy()
    # Some old offsets have seconds, which ISO 8601 cannot write. The moment stays the same.
    minutes = (series.dt.tz_localize(None).to_numpy() - utc).astype("timedelta64[m]")
    offsets = minutes.tolist()
    spelled = {offset: _offset(offset) for offset in set(offsets)}
    texts = _without_offsets(utc + minutes, unit)
    return [text + spelled[offset] for text, offset in zip(texts, offsets, strict=True)]


def _without_offsets(moments: Any, unit: Any) -> list[str]:
    return [text.replace("T", " ") for text in numpy.datetime_as_string(moments, unit).tolist()]


def _offset(offset: datetime.timedelta) -> str:
    return datetime.time(tzinfo=datetime.timezone(offset)).isoformat().removeprefix("00:00:00")
