#!/usr/bin/env python3
"""Builds a wheel and a plain archive for each target. It publishes nothing.

It needs `pip install maturin ziglang`, and Rust's standard library for each target.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
# zig links all of these on any system. Windows is built on Windows.
TARGETS = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
]
GENERATED = {
    "man/gridcheck.1": ["--man"],
    "completions/gridcheck.bash": ["completions", "bash"],
    "completions/_gridcheck": ["completions", "zsh"],
    "completions/gridcheck.fish": ["completions", "fish"],
    "completions/_gridcheck.ps1": ["completions", "powershell"],
}
COPIED = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]


def build_wheel(target: str, out: Path) -> Path:
    command = [sys.executable, "-m", "maturin", "build", "--profile=lto", "--target", target]
    if "windows" not in target:
        command.append("--zig")
    if "linux" in target:
        command += ["--compatibility", "manylinux2014"]
    # maturin looks for zig in the first Python on the PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "PATH": path}
        subprocess.run([*command, "--out", scratch], cwd=PROJECT, env=environment, check=True)
        (wheel,) = Path(scratch).glob("*.whl")
        return Path(shutil.copy(wheel, out))


def unpack_command(wheel: Path, folder: Path) -> Path:
    """An archive holds the very file that its wheel does."""
    with zipfile.ZipFile(wheel) as members:
        (name,) = [name for name in members.namelist() if ".data/scripts/" in name]
        command = folder / Path(name).name
        command.write_bytes(members.read(name))
    command.chmod(0o755)
    return command


def runs_here(target: str) -> bool:
    machine = platform.machine().lower()
    processor = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
    return target.startswith(processor) and platform.system().lower() in target


def generate_extras(wheels: dict[str, Path]) -> dict[str, bytes]:
    """The man page and the completions, which only a command that runs here can print."""
    with tempfile.TemporaryDirectory() as scratch:
        command = ["cargo", "run", "--quiet", "--locked", "--"]
        for target in filter(runs_here, wheels):
            command = [str(unpack_command(wheels[target], Path(scratch)))]
        return {
            name: subprocess.check_output([*command, *arguments], cwd=PROJECT)
            for name, arguments in GENERATED.items()
        }


def build_archive(target: str, wheel: Path, extras: dict[str, bytes], out: Path) -> Path:
    version = wheel.name.split("-")[1]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, f"gridcheck-{version}-{target}")
        shutil.copytree(PROJECT / "docs", folder / "docs")
        unpack_command(wheel, folder)
        for name in COPIED:
            shutil.copy(PROJECT / name, folder)
        for name, content in extras.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        kind = "zip" if "windows" in target else "gztar"
        return Path(shutil.make_archive(str(out / folder.name), kind, scratch, folder.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help="default: Linux and macOS")
    parser.add_argument("--out", type=Path, default=PROJECT / "target" / "dist")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    wheels = {target: build_wheel(target, out) for target in arguments.targets}
    extras = generate_extras(wheels)
    for target, wheel in wheels.items():
        print(wheel, build_archive(target, wheel, extras, out), sep="\n")


if __name__ == "__main__":
    main()
