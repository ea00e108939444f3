"""Keyword options. Each is the command-line flag of the same name."""

from __future__ import annotations

import difflib
import os
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Literal, TypeAlias, TypedDict

StrPath: TypeAlias = "str | os.PathLike[str]"


class InferOptions(TypedDict, total=False):
    """Which files are taken, and how they are read."""

    include: str | Sequence[str]
    exclude: str | Sequence[str]
    hidden: bool
    follow_links: bool
    max_depth: int
    jobs: int
    max_row_bytes: int | str
    max_columns: int
    max_memory: int | str
    delimiter: str
    quote: str
    escape: str
    encoding: str
    header: bool
    header_rows: int
    skip_after_header: int
    row_labels: bool
    skip_lines: int
    skip_footer: int
    comment: str
    decimal: Literal["point", "comma"]
    thousands: str
    keep_blank_rows: bool
    strict: bool


class UpdateOptions(InferOptions, total=False):
    """Those of `infer`, and what the data is judged against."""

    since: str
    previous: StrPath
    baseline: StrPath


class DiffOptions(InferOptions, total=False):
    """Those of `infer`, and how the versions are compared."""

    key: str | Sequence[str]
    since: str
    previous: StrPath
    max_rows: int
    no_config: bool
    schema: StrPath
    compare: Literal["value", "text"]


class CheckOptions(UpdateOptions, total=False):
    """Those of `update`, and how the files are judged."""

    audit: bool
    no_config: bool
    schema: StrPath
    compare: Literal["value", "text"]
    deny_warnings: bool
    deny_unmatched: bool | None
    now: str | date
    write_baseline: StrPath
    prune_baseline: bool
    show_accepted: bool
    good_rows: StrPath
    bad_rows: StrPath
    marked: StrPath
    fail_fast: bool
    max_findings: int
    files_from: StrPath
    tracked: bool
    allow_empty: bool
    shard: str


# For these, False differs from the default, and so has a flag too.
OPPOSITES = {
    "header": "--no-header",
    "row_labels": "--no-row-labels",
    "deny_unmatched": "--allow-unmatched",
}


def given(
    function: str, options: Mapping[str, object], known: Collection[str]
) -> dict[str, object]:
    """The options that are not None. An unknown one raises, as any wrong keyword does."""
    for name in options:
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            advice = f"; did you mean {near[0]!r}?" if near else ""
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{advice}")
    return {name: value for name, value in options.items() if value is not None}


def flags(options: Mapping[str, object]) -> list[str]:
    """Values are joined to their flags with `=`, so that none can be taken for a flag."""
    arguments = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if value is True:
            arguments.append(f"--{flag}")
        elif value is False:
            if name in OPPOSITES:
                arguments.append(OPPOSITES[name])
        elif isinstance(value, Collection) and not isinstance(value, str):
            arguments += [f"--{flag}={_text(item)}" for item in value]
        else:
            arguments.append(f"--{flag}={_text(value)}")
    return arguments


def path_argument(path: StrPath) -> str:
    """To the command, `-` alone would be standard input."""
    text = os.fsdecode(path)
    return os.path.abspath(text) if os.path.normpath(text) == "-" else text


def _text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, date):
        return value.isoformat()
    return str(value)
