"""What a run depends on, so that a worker can be shown to see the same as the client."""

from __future__ import annotations

import hashlib
import json
import os
import stat
import zlib
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from . import _command
from ._errors import ShardError, UsageError

# The size and the time of a file, or else what is in its place.
Stamp: TypeAlias = "list[int] | str"
ABSENT, FOLDER, STREAM = "absent", "a folder", "a pipe or a device"


class Inputs:
    """The files that a run reads, as this machine has them, and its previous versions."""

    def __init__(self, folder: str, arguments: Sequence[str]) -> None:
        done = _command.run(["--list-inputs", *arguments], folder=folder)
        if done.returncode != 0:
            raise UsageError(_command.complaint(done))
        past, *paths = done.stdout.split(b"\0")
        self.past = json.loads(past)
        files = (os.path.join(folder, os.fsdecode(path)) for path in paths)
        self.stamps = {file: stamp_of(file) for file in files}
        self._digests: dict[str, str] = {}

    def pack(self) -> bytes:
        """Small enough to send with each shard."""
        return zlib.compress(json.dumps([self.past, self.stamps]).encode())

    def compare(self, packed: bytes) -> dict[str, str]:
        """Raises if these differ from the client's. A file whose time alone differs may be a true
        copy, and gets a digest for `confirm`."""
        past, stamps = json.loads(zlib.decompress(packed))
        copies = []
        for file in sorted(stamps.keys() | self.stamps.keys()):
            here, there = self.stamps.get(file, "not listed"), stamps.get(file, "not listed")
            if _describe(here) != _describe(there):
                raise ShardError(
                    f"{file} is {_describe(here)} on the worker, but {_describe(there)} here"
                )
            if here != there:
                copies.append(file)
        if self.past != past:
            raise ShardError("the worker finds other previous versions than this machine")
        return {file: _digest(file) for file in copies}

    def confirm(self, digests: Mapping[str, str]) -> None:
        """Raises unless a worker's copies have the bytes of these files."""
        for file, digest in digests.items():
            if file not in self._digests:
                own = _digest(file)
                self._require_unchanged(file)
                self._digests[file] = own
            if self._digests[file] != digest:
                raise ShardError(f"{file} has other bytes on the worker than here")

    def require_unchanged(self) -> None:
        for file in self.stamps:
            self._require_unchanged(file)

    def _require_unchanged(self, file: str) -> None:
        if stamp_of(file) != self.stamps[file]:
            raise ShardError(f"{file} changed during the run")


def stamp_of(file: str) -> Stamp:
    try:
        status = os.stat(file)
    except OSError:
        return ABSENT
    if stat.S_ISREG(status.st_mode):
        return [status.st_size, status.st_mtime_ns]
    return FOLDER if stat.S_ISDIR(status.st_mode) else STREAM


def _describe(stamp: Stamp) -> str:
    return stamp if isinstance(stamp, str) else f"{stamp[0]} bytes"


def _digest(file: str) -> str:
    digest = hashlib.sha256()
    with open(file, "rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
