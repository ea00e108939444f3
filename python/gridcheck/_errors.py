"""The exceptions: for a wrong call, for a lost shard, and one that is raised only on request."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._run import Run


class UsageError(ValueError):
    """Nothing was checked, because an option or the rules are wrong."""

    __module__ = "gridcheck"


class ShardError(RuntimeError):
    """There is no verdict, because an executor's workers could not check one of the shards."""

    __module__ = "gridcheck"


class ViolationsError(AssertionError):
    """The run did not pass. The message is its report, and `run` is the run itself."""

    __module__ = "gridcheck"
    run: Run
