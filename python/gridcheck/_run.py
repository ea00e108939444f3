"""The results of a check, and the ways to show them."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from . import _command, _notebook
from ._errors import UsageError, ViolationsError

if TYPE_CHECKING:
    import pandas

MESSAGE_LINES = 60
COLUMNS = [
    "path",
    "line",
    "row",
    "column",
    "column_name",
    "rule",
    "severity",
    "value",
    "message",
    "hint",
    "suggestion",
]


def findings_of(files: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"path": file["path"], **found} for file in files for found in file.get("findings", [])]


class Run:
    """What `check` found. A run is true if it passed, so `assert gridcheck.check(...)` works."""

    __module__ = "gridcheck"

    passed: bool
    """Whether the command exits 0: everything was checked, and nothing is a violation."""
    files: list[dict[str, Any]]
    """One dict for each file, with the keys of the JSON lines."""
    findings: list[dict[str, Any]]
    """The listed findings of all files, each with its JSON keys and its `path`."""
    summary: dict[str, Any]
    """The totals. They also count the findings that are not listed."""

    def __init__(self, json_lines: bytes, *, passed: bool) -> None:
        self._json_lines = json_lines
        self.passed = passed
        *self.files, self.summary = map(json.loads, json_lines.splitlines())
        self.findings = findings_of(self.files)

    def raise_for_violations(self) -> None:
        """Raises `ViolationsError` unless the run passed, so also if a file could not be read."""
        __tracebackhide__ = True  # pytest then points at the caller.
        if not self.passed:
            error = ViolationsError(f"{self._totals()}\n\n{self._details()}".rstrip())
            error.run = self
            raise error

    def report(self, format: str = "table") -> str:
        """The run in one of the command's formats, such as `html`, `markdown` or `junit`."""
        if format == "jsonl":
            return self._json_lines.decode()
        return self._render(f"--format={format}")

    def to_pandas(self) -> pandas.DataFrame:
        """The findings, one in each row. This needs pandas."""
        import pandas

        frame = pandas.DataFrame(self.findings)
        frame = frame.reindex(columns=list(dict.fromkeys([*COLUMNS, *frame.columns])))
        if "index" in frame:
            # Beside a finding with no row, integer labels would become floats.
            labels = [found.get("index") for found in self.findings]
            frame["index"] = pandas.Series(labels, dtype=object)
        return frame.astype(dict.fromkeys(["line", "row", "column"], "Int64"))

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join([*self._problems(), self.report().rstrip("\n")])

    def __repr__(self) -> str:
        return f"<gridcheck.Run {self._totals()}>"

    def _repr_html_(self) -> str:
        return _notebook.show(self.report("html"), lambda: f"{self._details()}\n{self._totals()}")

    def _problems(self) -> list[str]:
        """The table leaves these to standard error."""
        return [f"error: {problem}" for problem in self.summary.get("problems", [])]

    def _totals(self) -> str:
        """The report's last line, without the time."""
        return self._render("--quiet").rstrip().rpartition("\n")[2].rpartition(" (")[0]

    def _details(self) -> str:
        lines = str(self).split("\n")[:-1]
        if len(lines) > MESSAGE_LINES:
            rest = len(lines) - MESSAGE_LINES
            lines[MESSAGE_LINES:] = [f"... and {rest} more lines; print the run to see them"]
        return "\n".join(lines)

    def _render(self, flag: str) -> str:
        done = _command.run(["report", "--color=never", flag, "-"], self._json_lines)
        if not done.stdout and done.returncode == 2:
            raise UsageError(_command.complaint(done))
        return done.stdout.decode()
