"""A fresh current folder for each test."""

import os
import tempfile
import unittest
from pathlib import Path

import pandas
import polars

try:
    import pyarrow
except ImportError:
    pyarrow = None

PROJECT = Path(__file__).resolve().parents[2]
POSITIVE = "[[check]]\ncolumn.n = { type = 'integer', min = 0 }\n"


def frames_of(**columns):
    """The same table in each library, pandas first."""
    makers = [pandas.DataFrame, polars.DataFrame, *([pyarrow.table] if pyarrow else [])]
    return [make(columns) for make in makers]


def places(run):
    return [(found["path"], found["rule"], found.get("line")) for found in run.findings]


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        # Keeps the search for rules files inside.
        os.mkdir(".git")

    def write(self, name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path
