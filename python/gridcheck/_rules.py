"""Hands rules to the command, whether they are a file, text or a dict."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from . import _toml
from ._options import StrPath

Rules: TypeAlias = "StrPath | Mapping[str, Any]"


class InferredRules(str):
    """TOML text that remembers where it was inferred, because its globs start there."""

    folder: Path
    file_name: str | None


@contextlib.contextmanager
def as_options(rules: Rules | None, paths: Sequence[str]) -> Iterator[dict[str, object]]:
    """The options that make the command use `rules` for `paths`."""
    text, options = prepare(rules, paths)
    with saved(text) as more:
        yield options | more


def prepare(rules: Rules | None, paths: Sequence[str]) -> tuple[str | None, dict[str, object]]:
    """The text that has still to be `saved`, if any, and the other options."""
    if isinstance(rules, Mapping):
        rules = _toml.dumps(rules) + "\n"
    if rules is None:
        return None, {}
    if isinstance(rules, str) and _is_text(rules):
        return str(rules), {"config_as": _folder_of(rules, paths) / "<rules>"}
    return None, {"config": os.fspath(rules)}


@contextlib.contextmanager
def saved(text: str | None) -> Iterator[dict[str, object]]:
    """The option that names a temporary file with `text`."""
    if text is None:
        yield {}
        return
    with tempfile.TemporaryDirectory(prefix="gridcheck-") as scratch:
        file = Path(scratch, "rules.toml")
        file.write_bytes(text.encode())
        yield {"config": file}


def _is_text(rules: str) -> bool:
    if "\n" in rules:
        return True
    # A folder may well be called `year=2024`.
    could_be_path = rules.endswith(".toml") or os.path.exists(rules)
    return not could_be_path and ("=" in rules or rules.startswith("["))


def _folder_of(rules: str, paths: Sequence[str]) -> Path:
    """Rules inferred from one delivery apply to another as if they had been saved in it."""
    if not isinstance(rules, InferredRules):
        return Path()
    places = [Path(os.path.abspath(path)) for path in paths]
    if all(place.is_relative_to(rules.folder) for place in places):
        return rules.folder
    return Path(os.path.commonpath([p if p.is_dir() else p.parent for p in places]))
