"""Rules from good data, as `gridcheck init` proposes them."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, cast

from . import _command, _frames
from ._errors import UsageError
from ._frames import Frame
from ._options import InferOptions, StrPath, flags, given, path_argument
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
        with tempfile.TemporaryDirectory(prefix="gridcheck-") as scratch:
            file = Path(scratch, _frames.DEFAULT_NAME)
            file.write_bytes(_frames.as_csv(path))
            rules = _run_init(
                file,
                {"delimiter": ",", "header": True, "skip_lines": 0, "skip_footer": 0, **chosen},
            )
        source = Path(os.path.abspath(_frames.DEFAULT_NAME))
    else:
        rules = _run_init(cast("StrPath", path), chosen)
        source = Path(os.path.abspath(cast("StrPath", path)))
    rules.folder, rules.file_name = (
        (source, None) if source.is_dir() else (source.parent, source.name)
    )
    return rules


def _run_init(path: StrPath, options: Mapping[str, object]) -> InferredRules:
    done = _command.run(["init", "--stdout", *flags(options), "--", path_argument(path)])
    said = _command.complaint(done)
    if done.returncode != 0:
        raise UsageError(said)
    if said:
        warnings.warn(said, stacklevel=3)
    return InferredRules(done.stdout.decode())
