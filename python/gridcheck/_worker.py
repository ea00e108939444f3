"""Checks one shard, wherever an executor runs it."""

from __future__ import annotations

import os
from dataclasses import dataclass

from . import _command, _rules
from ._errors import ShardError, UsageError
from ._inputs import Inputs
from ._options import flags


@dataclass(frozen=True)
class Job:
    """What all shards of a run are told."""

    version: str
    folder: str
    arguments: list[str]
    rules_text: str | None
    inputs: bytes
    markers: list[str]
    """Folders that the client has just made where rows go, and that a worker must see."""


def check_shard(job: Job, shard: str, _attempt: str) -> tuple[bytes, dict[str, str]]:
    """Returns the JSON lines, and the digests that the client has still to confirm.

    `_attempt` is unique, because Dask answers a call with equal arguments from its cache.
    """
    version = _command.version()
    if version != job.version:
        raise ShardError(f"the worker has {version}, but this machine has {job.version}")
    if not os.path.isdir(job.folder):
        raise ShardError(f"the worker has no folder {job.folder}")
    for marker in job.markers:
        if not os.path.isdir(marker):
            folder = os.path.dirname(marker)
            raise ShardError(f"the worker does not share {folder}, so its rows would be lost")
    with _rules.saved(job.rules_text) as rule_options:
        arguments = [*flags(rule_options), *job.arguments]
        try:
            inputs = Inputs(job.folder, arguments)
        except UsageError as error:
            # The client had no such error.
            raise ShardError(f"on the worker, {error}") from None
        digests = inputs.compare(job.inputs)
        done = _command.check([f"--shard={shard}", *arguments], folder=job.folder)
    inputs.require_unchanged()
    return done.stdout, digests
