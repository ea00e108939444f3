#!/usr/bin/env python3
"""Installs gridcheck in a fresh environment outside the checkout, and runs the package's tests.

usage: install_test.py FOLDER_OF_WHEELS | git+URL

A wheel is installed with no index and with nothing else on the PATH, so with no Rust. The tests then
need pandas and Polars, which come from the index.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "python" / "tests"

(source,) = sys.argv[1:]
with tempfile.TemporaryDirectory() as scratch:
    venv.create(Path(scratch, "env"), with_pip=True)
    scripts = Path(scratch, "env", "Scripts" if sys.platform == "win32" else "bin")
    usual = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "GRIDCHECK_BINARY")}
    bare = {**usual, "PATH": str(scripts)}

    def run(program, *arguments, env=bare):
        subprocess.run([scripts / program, *arguments], cwd=scratch, env=env, check=True)

    install = ["python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if source.startswith("git+"):
        run(*install, source, env=usual)
    else:
        run(*install, "--no-index", "--find-links", Path(source).resolve(), "gridcheck")
    run("gridcheck", "--version")
    run(*install, "pandas", "polars", env=usual)
    run("python", "-B", "-m", "unittest", "discover", "--start-directory", TESTS)
