"""Validate CSV and TSV files, folders of them, and data frames.

`check` runs the gridcheck command that came with this package, and returns its results:

    gridcheck.check("deliveries", rules="gridcheck.toml").raise_for_violations()
"""

from ._check import check
from ._diff import Diff, diff
from ._errors import ShardError, UsageError, ViolationsError
from ._infer import infer, update
from ._run import Run

__all__ = [
    "Diff",
    "Run",
    "ShardError",
    "UsageError",
    "ViolationsError",
    "check",
    "diff",
    "infer",
    "update",
]
