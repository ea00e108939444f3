"""Finds and runs the native command."""

from __future__ import annotations

import errno
import functools
import os
import subprocess
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from ._errors import UsageError

NAME = "gridcheck.exe" if sys.platform == "win32" else "gridcheck"


def find_binary() -> str:
    """The command of this package's own wheel. One on the PATH could be another version."""
    named = os.environ.get("GRIDCHECK_BINARY")
    if not named:
        return _installed_binary()
    # A shard runs in the client's folder, from which a relative path would lead elsewhere.
    return os.path.abspath(named) if os.path.dirname(named) else named


@functools.cache
def _installed_binary() -> str:
    site = Path(__file__).parent.parent
    # `pip install --target` moves the command here after it has recorded another place.
    places = [site / "bin" / NAME]
    for wheel in metadata.distributions(name="gridcheck", path=[str(site), *sys.path]):
        places += [Path(file.locate()) for file in wheel.files or [] if file.name == NAME]
    for place in places:
        if place.is_file():
            return os.path.realpath(place)
    raise FileNotFoundError(
        "the gridcheck command is not installed with this package; "
        "install the wheel again, or set GRIDCHECK_BINARY to the command's path"
    )


def run(
    arguments: Sequence[str], stdin: bytes = b"", folder: str | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs the command to its end. Exit codes 0, 1 and 2 are for the caller to read."""
    try:
        done = subprocess.run(
            [find_binary(), *arguments], input=stdin, capture_output=True, check=False, cwd=folder
        )
    except OSError as error:
        if error.errno in (errno.E2BIG, errno.ENAMETOOLONG):
            raise UsageError("too many paths; give their folder, or use files_from") from None
        raise
    if done.returncode not in (0, 1, 2):
        raise RuntimeError(f"gridcheck was ended with code {done.returncode}: {complaint(done)}")
    return done


def check(
    arguments: Sequence[str], folder: str | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs a check that writes JSON lines."""
    done = run(["--format=jsonl", "--no-progress", *arguments], folder=folder)
    if not has_summary(done):
        raise UsageError(complaint(done))
    return done


def has_summary(done: subprocess.CompletedProcess[bytes]) -> bool:
    """Only a run that came to its end has one."""
    return done.stdout.rstrip().rpartition(b"\n")[2].startswith(b'{"type":"summary"')


def version() -> str:
    return run(["--version"]).stdout.decode().strip()


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """What the command said, without its advice for the command line."""
    text = done.stderr.decode(errors="replace").removeprefix("error: ")
    for advice in ("\n\nUsage: ", "\n\nFor more information"):
        text = text.partition(advice)[0]
    return text.strip()
