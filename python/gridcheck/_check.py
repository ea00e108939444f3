"""Checks paths and frames. They all share one run of the command."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _command, _frames, _rules, _shards
from ._errors import UsageError
from ._frames import Frame
from ._options import CheckOptions, StrPath, flags, given, path_argument
from ._run import Run, findings_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The command lists 20, which suits a screen. A program expects them all, within reason.
MAX_FINDINGS = 10_000
# The header is row 1.
FIRST_ROW = 2


def check(
    paths: StrPath | Frame | Iterable[StrPath | Frame] | Mapping[str, Frame] = ".",
    rules: _rules.Rules | None = None,
    *,
    executor: _shards.Executor | None = None,
    shards: int | None = None,
    **options: Unpack[CheckOptions],
) -> Run:
    """Checks files, folders and frames, and returns what was found.

    `paths` is a path, a frame, a list of them, or a dict that gives frames their file names.
    `rules` is a rules file, its text or a dict. The default is each file's nearest `gridcheck.toml`.
    `options` are the command's flags, such as `audit=True` or `delimiter=";"`.

    With an `executor`, such as a Dask client, its workers check the files in `shards` parts. They
    need this package and the same files. If a shard cannot be had, `ShardError` is raised.

    Bad data never raises: see `Run.passed`. Wrong options or rules raise `UsageError`.
    """
    chosen = {"max_findings": MAX_FINDINGS, **given("check", options, CheckOptions.__annotations__)}
    files, frames = _sort_out(paths, rules)
    if frames and (chosen.get("write_baseline") or chosen.get("prune_baseline")):
        raise UsageError("a baseline lists the faults of files, so save the frame first")
    if not files:
        # With no path, the command would check the current folder.
        chosen.setdefault("files_from", "-")
    if executor is not None:
        if frames:
            raise UsageError("workers cannot read a frame, so save it where they see it")
        return _shards.check(files, rules, chosen, executor, shards)
    if shards is not None:
        raise UsageError("shards needs an executor, such as a Dask client or a pool")
    with (
        _rules.as_options(rules, [*files, *frames]) as rule_options,
        _frames.as_arguments(frames) as frame_arguments,
    ):
        done = _command.check([*flags(chosen | rule_options), *frame_arguments, "--", *files])
    run = Run(done.stdout, passed=done.returncode == 0)
    if not isinstance(paths, Mapping):
        _require_a_past(run, frames)
    _add_index_labels(run, frames)
    return run


def _add_index_labels(run: Run, frames: Mapping[str, Any]) -> None:
    """A finding on a row of a pandas frame gets the row's label, for `frame.loc`."""
    indexes = {
        Path(name): frame.index
        for name, frame in frames.items()
        if _frames.library_of(frame) == "pandas"
    }
    if not indexes:
        return
    for file in run.files:
        index = indexes.get(Path(file["path"]))
        if index is None:
            continue
        findings = file.get("findings", [])
        places = [*findings, *(found["other"] for found in findings if "other" in found)]
        places = [
            place for place in places if FIRST_ROW <= place.get("row", 0) < FIRST_ROW + len(index)
        ]
        labels = index.take([place["row"] - FIRST_ROW for place in places]).tolist()
        for place, label in zip(places, labels, strict=True):
            place["index"] = label
    run.findings = findings_of(run.files)


def _require_a_past(run: Run, unnamed: Mapping[str, Frame]) -> None:
    """A name that was made up has no previous version, and must not pass as a new file."""
    for file in run.files:
        if file["path"] in unnamed and any("path" not in old for old in file.get("previous", [])):
            raise UsageError(
                "the rules compare with a previous version, so give the frame the name of its file,"
                ' as in check({"orders.csv": frame})'
            )


def _sort_out(paths: Any, rules: _rules.Rules | None) -> tuple[list[str], dict[str, Frame]]:
    """The paths, and the frames by their names."""
    if isinstance(paths, Mapping):
        if not all(map(_frames.is_frame, paths.values())):
            raise TypeError("each value of the dict must be a pandas, Polars or pyarrow frame")
        return [], {os.fsdecode(name): frame for name, frame in paths.items()}
    is_single = isinstance(paths, str | bytes | os.PathLike) or _frames.is_frame(paths)
    items = [paths] if is_single else list(paths)
    frames = [item for item in items if _frames.is_frame(item)]
    files = [path_argument(item) for item in items if not _frames.is_frame(item)]
    if len(frames) == 1:
        return files, {_name_of_frame(rules): frames[0]}
    return files, {f"frame-{number}.csv": frame for number, frame in enumerate(frames, 1)}


def _name_of_frame(rules: _rules.Rules | None) -> str:
    if isinstance(rules, _rules.InferredRules) and rules.file_name:
        return rules.file_name
    return _frames.DEFAULT_NAME
