"""The results of a check, and the ways to show them."""

from __future__ import annotations

import html
import json
from typing import TYPE_CHECKING, Any

from . import _command
from ._errors import UsageError, ViolationsError

if TYPE_CHECKING:
    import pandas

MESSAGE_LINES = 60
# A notebook saves its output, so a large page would bloat the file.
NOTEBOOK_CHARACTERS = 2_000_000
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
]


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
        self.findings = [
            {"path": file["path"], **finding}
            for file in self.files
            for finding in file.get("findings", [])
        ]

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
        return frame.astype(dict.fromkeys(["line", "row", "column"], "Int64"))

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join([*self._problems(), self.report().rstrip("\n")])

    def __repr__(self) -> str:
        return f"<gridcheck.Run {self._totals()}>"

    def _repr_html_(self) -> str:
        page = self.report("html")
        if len(page) > NOTEBOOK_CHARACTERS:
            return f"<pre>{html.escape(self._details())}\n{html.escape(self._totals())}</pre>"
        # The frame keeps the page's styles and script apart from the notebook's.
        return (
            f'<iframe title="gridcheck report" sandbox="allow-scripts" srcdoc="{html.escape(page)}"'
            ' style="width: 100%; height: 36rem; border: 0; resize: vertical"></iframe>'
        )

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
