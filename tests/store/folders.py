"""Looking at a workspace from outside."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sql(root, statement):
    with closing(sqlite3.connect(root / "sigsift.sqlite", isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def python(code, *arguments):
    """Another process, whose lines of output can be read as they come."""
    command = [sys.executable, "-u", "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT)
