"""Python's own values as typed cells. Each library falls back on this for its rarer types."""

from __future__ import annotations

import datetime
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

NUMBER, BOOLEAN, DATE, TEXT = "n", "b", "d", "t"


class Column(NamedTuple):
    name: str
    values: Any
    """Anything that has a length and can be sliced."""
    write: Callable[[Any], str]
    """Makes the line for a slice of the values."""


def line(kinds: str, cells: Sequence[str | None]) -> str:
    return json.dumps({"kinds": kinds, "cells": cells}, ensure_ascii=False, separators=(",", ":"))


def line_of_values(values: Iterable[object]) -> str:
    cells = [_cell(value) for value in values]
    return line("".join(kind for kind, _ in cells), [text for _, text in cells])


def duration(nanoseconds: int) -> str:
    """As `type = "duration"` reads it, such as `36:00:00`."""
    seconds, fraction = divmod(abs(nanoseconds), 10**9)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    decimals = f".{fraction:09}".rstrip("0").rstrip(".")
    return f"{'-' if nanoseconds < 0 else ''}{hours}:{minutes:02}:{seconds:02}{decimals}"


def _cell(value: object) -> tuple[str, str | None]:
    match value:
        case None:
            return TEXT, None
        case str():
            return TEXT, value
        case bool():
            return BOOLEAN, str(value)
        case float():
            return NUMBER, str(value)
        case int():
            return NUMBER, str(int(value))
        case Decimal():
            return NUMBER, format(value, "f")
        case datetime.date() | datetime.time():
            return DATE, str(value)
        case datetime.timedelta():
            microseconds = datetime.timedelta.__floordiv__(value, datetime.timedelta(0, 0, 1))
            return TEXT, duration(microseconds * 1000 + getattr(value, "nanoseconds", 0))
        case bytes() | bytearray():
            try:
                return TEXT, value.decode()
            except UnicodeDecodeError:
                return TEXT, "\\x" + value.hex()
        case Mapping() | list() | tuple() | set() | frozenset():
            return TEXT, _json(value)
    plain = _without_numpy(value)
    return (TEXT, str(value)) if plain is value else _cell(plain)


def _without_numpy(value: Any) -> object:
    if type(value).__module__ != "numpy" or not hasattr(value, "tolist"):
        return value
    if value.ndim > 0:
        return list(value)
    if value.dtype.kind in "mM":
        # `tolist` makes an integer of one that counts nanoseconds. Only pandas holds these.
        import pandas

        moment = pandas.Series([value]).iloc[0]
        return None if moment is pandas.NaT else moment
    # A 32-bit float is the shortest decimal that gives it.
    return float(str(value)) if value.dtype.kind == "f" else value.tolist()


def _json(value: object) -> str:
    """Spelled as for a Parquet file. `json.dumps` cannot write a decimal exactly."""
    value = _without_numpy(value)
    if isinstance(value, Mapping):
        members = (f"{_quoted(_cell(key)[1] or '')}:{_json(item)}" for key, item in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_json, value)) + "]"
    if isinstance(value, set | frozenset):
        return "[" + ",".join(sorted(map(_json, value))) + "]"
    kind, text = _cell(value)
    if text is None or type(value).__name__ in ("NAType", "NaTType"):
        return "null"
    if isinstance(value, float | Decimal) and not math.isfinite(value):
        return "null"
    if isinstance(value, float):
        return text.removesuffix(".0")
    if isinstance(value, datetime.datetime | datetime.time):
        return _quoted(_iso(value))
    return text.lower() if kind in (NUMBER, BOOLEAN) else _quoted(text)


def _iso(value: datetime.datetime | datetime.time) -> str:
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return _iso(value.astimezone(datetime.timezone.utc).replace(tzinfo=None)) + "Z"
    text = value.isoformat()
    return text.removesuffix("000") if "." in text else text


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
