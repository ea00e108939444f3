"""What differs between two versions of a table, as `gridcheck diff` finds it."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _command, _frames, _notebook, _rules
from ._errors import UsageError
from ._frames import Frame
from ._options import DiffOptions, StrPath, flags, given, path_argument

if TYPE_CHECKING:
    from typing_extensions import Unpack

Version: TypeAlias = "StrPath | Frame | Mapping[str, Frame]"
FORMATS = ["table", "markdown", "html", "jsonl"]


class Diff:
    """What `diff` found."""

    __module__ = "gridcheck"

    changed: bool
    """Whether anything differs."""
    tables: list[dict[str, Any]]
    """One dict for each table, with the keys of the JSON lines."""
    rows: list[dict[str, Any]]
    """One dict for each row that was added, removed or edited."""
    summary: dict[str, Any]
    """The totals."""

    def __init__(self, reports: Mapping[str, bytes]) -> None:
        self._reports = reports
        *lines, self.summary = map(json.loads, reports["jsonl"].splitlines())
        self.tables = [line for line in lines if line["type"] == "table"]
        self.rows = [line for line in lines if line["type"] == "row"]
        self.changed = self.summary["changed"] > 0

    def report(self, format: str = "table") -> str:
        """The changes as `table`, `markdown`, `html` or `jsonl`."""
        if format not in self._reports:
            raise UsageError(f"a diff has no format {format!r}; it has {', '.join(FORMATS)}")
        return self._reports[format].decode()

    def __bool__(self) -> bool:
        return self.changed

    def __str__(self) -> str:
        return self.report().rstrip("\n")

    def __repr__(self) -> str:
        totals = str(self).rpartition("\n")[2]
        return f"<gridcheck.Diff {totals}>"

    def _repr_html_(self) -> str:
        return _notebook.show(self.report("html"), self.__str__)


def diff(
    old: Version,
    new: Version | None = None,
    rules: _rules.Rules | None = None,
    **options: Unpack[DiffOptions],
) -> Diff:
    """Compares two files, folders or frames. One alone is compared with its previous version.

    `rules` say how cells are read. `options` are the flags of `gridcheck diff`, such as `key="id"`.
    A table that cannot be compared raises `UsageError`, so that it is never taken for unchanged.
    """
    chosen = given("diff", options, DiffOptions.__annotations__)
    if new is not None and chosen.keys() & {"since", "previous"}:
        raise UsageError("since and previous name the old version, so give only the new one")
    if new is None and _frames.is_frame(old):
        raise UsageError('give two versions, or name the frame, as in diff({"orders.csv": frame})')
    versions = [_named(old, "old.csv"), *([] if new is None else [_named(new, "new.csv")])]
    frames = [os.path.abspath(name) for name, frame in versions if frame is not None]
    if len(set(frames)) < len(frames):
        raise UsageError("the two frames have one name; a name for one of them is enough")
    with contextlib.ExitStack() as stack:
        chosen |= stack.enter_context(_rules.as_options(rules, [name for name, _ in versions]))
        arguments, paths = flags(chosen), []
        for name, frame in versions:
            paths.append(name if frame is None else stack.enter_context(_frames.saved(frame)))
            arguments += [] if frame is None else _frames.arguments(name, paths[-1])
        return _run([*arguments, "--", *paths])


def _named(version: Any, default: str) -> tuple[str, Frame | None]:
    """A path and no frame, or a frame and its name."""
    if _frames.is_frame(version):
        return default, version
    if not isinstance(version, Mapping):
        return path_argument(version), None
    if len(version) != 1 or not all(map(_frames.is_frame, version.values())):
        raise TypeError("the dict must have one name and its frame")
    [(name, frame)] = version.items()
    return os.fsdecode(name), frame


def _run(arguments: list[str]) -> Diff:
    """All reports are written at once, since the versions may be gone when one is asked for."""
    with tempfile.TemporaryDirectory(prefix="gridcheck-") as scratch:
        files = {name: Path(scratch, name) for name in FORMATS if name != "jsonl"}
        extras = [f"--report={name}={file}" for name, file in files.items()]
        done = _command.run(["diff", "--format=jsonl", *extras, *arguments])
        if done.returncode == 2:
            lines = map(json.loads, done.stdout.splitlines())
            errors = [line["error"] for line in lines if "error" in line]
            raise UsageError("\n".join(errors) or _command.complaint(done))
        return Diff({"jsonl": done.stdout} | {name: it.read_bytes() for name, it in files.items()})
