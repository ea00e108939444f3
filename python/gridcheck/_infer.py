"""Rules from good data, as `gridcheck init` proposes and updates them."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, cast

from . import _command, _frames
from ._errors import UsageError
from ._frames import Frame
from ._options import InferOptions, StrPath, UpdateOptions, flags, given, path_argument
from ._rules import InferredRules

if TYPE_CHECKING:
    from typing_extensions import Unpack


def infer(path: StrPath | Frame, **options: Unpack[InferOptions]) -> str:
    """Returns the text of a `gridcheck.toml` that fits a folder, a file or a frame.

    Nothing is written. Give the text to `check` as `rules`, or save it beside the data.
    A file that is too broken to learn from is left out, with a warning.
    """
    chosen = given("infer", options, InferOptions.__annotations__)
    if _frames.is_frame(path):
        with _frames.saved(cast("Frame", path)) as file:
            rules = _run_init(file, [*flags(chosen), *_frames.arguments(file, file)])
        source = Path(os.path.abspath(_frames.DEFAULT_NAME))
    else:
        rules = _run_init(cast("StrPath", path), flags(chosen))
        source = Path(os.path.abspath(cast("StrPath", path)))
    rules.folder, rules.file_name = (
        (source, None) if source.is_dir() else (source.parent, source.name)
    )
    return rules


def update(path: StrPath = ".", **options: Unpack[UpdateOptions]) -> str:
    """Edits the `gridcheck.toml` of a folder or a file, so that its good data passes.

    Returns the list of the changes. What is not learned, and still fails, also gives a warning.
    """
    chosen = given("update", options, UpdateOptions.__annotations__)
    done = _command.run(["init", "--update", *flags(chosen), "--", path_argument(path)])
    said = _command.complaint(done)
    if done.returncode == 2:
        raise UsageError(said)
    if done.returncode == 1:
        warnings.warn(said, stacklevel=2)
    return said


def _run_init(path: StrPath, arguments: list[str]) -> InferredRules:
    done = _command.run(["init", "--stdout", *arguments, "--", path_argument(path)])
    said = _command.complaint(done)
    if done.returncode != 0:
        raise UsageError(said)
    if said:
        warnings.warn(said, stacklevel=3)
    return InferredRules(done.stdout.decode())
