"""Writes a dict of rules as TOML, which the standard library can only read."""

from __future__ import annotations

import datetime
import json
import numbers
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any


def dumps(rules: Mapping[str, Any]) -> str:
    """Each rule has a line of its own, with its whole name, for an error to point at."""
    checks = rules.get("check")
    if not isinstance(checks, list | tuple) or not all(isinstance(it, Mapping) for it in checks):
        return "".join(_lines(rules))
    settings = {key: value for key, value in rules.items() if key != "check"}
    tables = ("[[check]]\n" + "".join(_lines(check)) for check in checks)
    return "".join([*_lines(settings), *tables])


def _lines(table: Mapping[Any, Any], prefix: str = "") -> Iterator[str]:
    for key, value in _entries(table):
        if isinstance(value, Mapping) and _entries(value):
            yield from _lines(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key} = {_value(value)}\n"


def _entries(table: Mapping[Any, Any]) -> list[tuple[str, object]]:
    """TOML has no null, so None is the same as no entry."""
    return [(_key(str(key)), value) for key, value in table.items() if value is not None]


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: object) -> str:
    match value:
        case str():
            return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
        case bool():
            return str(value).lower()
        case numbers.Integral():
            return str(int(value))
        case numbers.Real() | Decimal():
            return str(value).lower().replace("infinity", "inf")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case os.PathLike():
            return _value(os.fsdecode(value))
        case Mapping():
            return "{" + ", ".join(f"{key} = {_value(it)}" for key, it in _entries(value)) + "}"
        case set() | frozenset():
            return "[" + ", ".join(sorted(map(_value, value))) + "]"
        case Iterable() if not isinstance(value, bytes):
            return "[" + ", ".join(map(_value, value)) + "]"
    raise TypeError(f"rules cannot hold {value!r}")
