"""Spreads a check over an executor's workers, and merges their shards into one run."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Protocol

from . import _command, _rules
from ._errors import ShardError, UsageError
from ._inputs import STREAM, Inputs, stamp_of
from ._options import flags
from ._run import Run
from ._worker import Job, check_shard

ATTEMPTS = 3
ROWS_OUT = ["good_rows", "bad_rows", "marked"]
REFUSED = {
    "shard": "the executor checks all shards; give their number as shards",
    "write_baseline": "workers could overwrite each other's entries",
    "prune_baseline": "workers could overwrite each other's entries",
}


class Executor(Protocol):
    """Such as a pool of `concurrent.futures`, or a Dask client."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Any:
        """Returns a future, with `result` and `cancel`."""


def check(
    files: Sequence[str],
    rules: _rules.Rules | None,
    options: Mapping[str, Any],
    executor: Executor,
    shards: int | None,
) -> Run:
    _refuse_what_cannot_be_shared(files, options)
    count = _default_count(executor) if shards is None else shards
    if not isinstance(count, int) or count < 1:
        raise UsageError(f"shards must be a whole number from 1 up, not {shards!r}")
    folder, (rules_text, rule_options) = os.getcwd(), _rules.prepare(rules, files)
    options = {"now": datetime.now(timezone.utc), **options, **rule_options}
    arguments = [*flags(options), "--", *files]
    with _rules.saved(rules_text) as saved:
        inputs = Inputs(folder, [*flags(saved), *arguments])
    arguments.insert(0, f"--bases={json.dumps(inputs.past['bases'])}")
    with _markers([options[name] for name in ROWS_OUT if name in options]) as markers:
        job = Job(_command.version(), folder, arguments, rules_text, inputs.pack(), markers)
        run = _merge(_gather(executor, job, count, inputs))
    return _up_to_first_failure(run) if options.get("fail_fast") else run


def _refuse_what_cannot_be_shared(files: Sequence[str], options: Mapping[str, Any]) -> None:
    for name, why in REFUSED.items():
        if options.get(name):
            raise UsageError(f"{name} cannot be used with an executor: {why}")
    for path in [*files, options.get("files_from", "-")]:
        if stamp_of(path) == STREAM:
            raise UsageError(f"{path} is {STREAM}, which workers cannot share; save it as a file")


def _default_count(executor: Executor) -> int:
    """A shard uses all cores of its worker, so a Dask worker needs only one."""
    threads_by_worker = getattr(executor, "nthreads", None)
    workers = len(threads_by_worker()) if callable(threads_by_worker) else 0
    return workers or os.cpu_count() or 1


@contextlib.contextmanager
def _markers(folders: Sequence[str]) -> Iterator[list[str]]:
    """An empty folder in each of `folders`, or in the nearest one above it that exists."""
    with contextlib.ExitStack() as stack:
        markers = []
        for folder in (Path(folder).absolute() for folder in folders):
            home = next(above for above in (folder, *folder.parents) if above.is_dir())
            try:
                marker = tempfile.TemporaryDirectory(prefix=".gridcheck-shared-", dir=home)
            except OSError as error:
                raise UsageError(f"cannot write to the folder {folder}: {error}") from None
            markers.append(stack.enter_context(marker))
        yield markers


def _gather(executor: Executor, job: Job, count: int, inputs: Inputs) -> list[bytes]:
    """The JSON lines of every shard. Those that are lost are submitted again."""
    shards = [f"{number}/{count}" for number in range(1, count + 1)]
    outputs: dict[str, bytes] = {}
    futures: dict[str, Any] = {}
    lost: dict[str, Exception] = {}
    try:
        for _ in range(ATTEMPTS):
            for shard in (shard for shard in shards if shard not in outputs):
                try:
                    futures[shard] = executor.submit(check_shard, job, shard, uuid.uuid4().hex)
                except Exception as error:
                    # What broke a pool says more than its refusal to go on.
                    raise _failure(shard, lost.get(shard, error)) from error
            for shard in list(futures):
                try:
                    output, digests = futures[shard].result()
                    _require_whole(shard, output)
                    inputs.confirm(digests)
                    outputs[shard] = output
                except UsageError:
                    raise
                except Exception as error:  # noqa: BLE001 - each executor has errors of its own
                    lost[shard] = error
                del futures[shard]
    finally:
        for future in futures.values():
            with contextlib.suppress(Exception):
                future.cancel()
    for shard in shards:
        if shard not in outputs:
            raise _failure(shard, lost[shard]) from lost[shard]
    return [outputs[shard] for shard in shards]


def _require_whole(shard: str, output: bytes) -> None:
    *files, summary = output.splitlines() or [b""]
    totals = json.loads(summary) if output.endswith(b"\n") else {}
    if (totals.get("shard"), totals.get("files")) != (shard, len(files)):
        raise ShardError("its results are cut off, or are those of another shard")


def _failure(shard: str, error: Exception) -> ShardError:
    why = str(error) if isinstance(error, ShardError) else repr(error)
    return ShardError(f"shard {shard} could not be checked: {why}")


def _merge(outputs: Sequence[bytes]) -> Run:
    done = _command.run(["report", "--format=jsonl", "-"], b"".join(outputs))
    if not _command.has_summary(done):
        raise ShardError(f"the shards cannot be merged: {_command.complaint(done)}")
    return Run(done.stdout, passed=done.returncode == 0)


def _up_to_first_failure(run: Run) -> Run:
    """Each shard has stopped at its own first failure, but one machine stops at the very first."""
    last = next((at for at, file in enumerate(run.files) if file["status"] != "pass"), None)
    if last is None:
        return run
    files = run.files[: last + 1]
    summary = {
        **run.summary,
        "files": len(files),
        "passed": last,
        "failed": int(files[-1]["status"] == "fail"),
        "errors": int(files[-1]["status"] == "error"),
        "complete": run.summary["complete"] and len(files) == len(run.files),
        # Only a walk that reaches its end has these.
        "problems": [],
        "notes": [],
    }
    if not summary["complete"]:
        summary["fixed"] = sum(file.get("fixed", 0) for file in files)
    # Merging counts the other totals anew.
    lines = run.report("jsonl").encode().splitlines(keepends=True)[: last + 1]
    return _merge([*lines, json.dumps(summary).encode()])
