"""The columns of a pyarrow table, and those of pandas that pyarrow holds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pyarrow
from pyarrow import types

from .cells import BOOLEAN, DATE, NUMBER, TEXT, Column, duration, line, line_of_values

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def columns(frame: Any) -> Iterator[Column]:
    for name, array in zip(frame.schema.names, frame.columns, strict=True):
        yield from flatten(name, array)


def flatten(name: str, array: Any) -> Iterator[Column]:
    if types.is_dictionary(array.type):
        array = array.cast(array.type.value_type)
    if types.is_struct(array.type) and array.type.num_fields > 0:
        for field, values in zip(array.type, array.flatten(), strict=True):
            yield from flatten(f"{name}.{field.name}", values)
    else:
        yield Column(name, array, _write)


def _write(part: Any) -> str:
    dtype = part.type
    for kind, tests in {
        NUMBER: [types.is_integer, types.is_float32, types.is_float64],
        BOOLEAN: [types.is_boolean],
        DATE: [types.is_timestamp, types.is_date, types.is_time],
        TEXT: [types.is_string, types.is_large_string],
    }.items():
        if any(test(dtype) for test in tests):
            return line(kind, part.cast(pyarrow.large_string()).to_pylist())
    if types.is_duration(dtype):
        size, counts = NANOSECONDS[dtype.unit], part.cast(pyarrow.int64()).to_pylist()
        return line(TEXT, [None if count is None else duration(count * size) for count in counts])
    if types.is_nested(dtype):
        return line_of_values(_plain(value, dtype) for value in part.to_pylist())
    return line_of_values(part.to_pylist())


def _plain(value: Any, dtype: Any) -> object:
    """pyarrow gives a map as a list of pairs, at any depth. This makes it a dict."""
    if value is None or not types.is_nested(dtype) or types.is_union(dtype):
        return value
    if types.is_map(dtype):
        return {key: _plain(item, dtype.item_type) for key, item in value}
    if types.is_struct(dtype):
        return {field.name: _plain(value[field.name], field.type) for field in dtype}
    return [_plain(item, dtype.value_type) for item in value]
