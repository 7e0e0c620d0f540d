"""The database's tables, and the steps from each format to the next."""

import sqlite3
from collections.abc import Callable

MIGRATIONS: list[Callable[[sqlite3.Connection], object]] = []
"""The first turns format 1 into format 2, and so on. All that are due run in one transaction, so a step
must not commit (as `executescript` does), and may add files but never change or remove one."""
LASTING_TABLES = {"datasets", "batches", "actions"}
"""Every format has these, by which our database is told from another program's."""
_SCHEMA = """
CREATE TABLE datasets (
    id INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, name TEXT NOT NULL, created REAL NOT NULL,
    deleted REAL, revision INTEGER NOT NULL DEFAULT 0, settings TEXT NOT NULL DEFAULT '{}');
CREATE UNIQUE INDEX dataset_names ON datasets (name) WHERE deleted IS NULL;
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT, dataset INTEGER NOT NULL REFERENCES datasets,
    path TEXT NOT NULL, name TEXT NOT NULL, state TEXT NOT NULL, digest TEXT NOT NULL, stamp TEXT NOT NULL,
    format TEXT NOT NULL, problem TEXT NOT NULL, missing TEXT NOT NULL, details TEXT NOT NULL);
CREATE INDEX source_paths ON sources (dataset, path);
CREATE TABLE batches (
    id INTEGER PRIMARY KEY, dataset INTEGER NOT NULL REFERENCES datasets, folder TEXT NOT NULL,
    first INTEGER NOT NULL, count INTEGER NOT NULL, spans BLOB NOT NULL);
CREATE TABLE actions (
    id INTEGER PRIMARY KEY, dataset INTEGER NOT NULL REFERENCES datasets, key TEXT UNIQUE,
    author TEXT NOT NULL, time REAL NOT NULL, op TEXT NOT NULL, detail TEXT NOT NULL,
    numbers BLOB NOT NULL, codes BLOB NOT NULL);
CREATE INDEX dataset_actions ON actions (dataset, id);
CREATE INDEX actions_by_op ON actions (dataset, op, id);
CREATE INDEX actions_by_author ON actions (dataset, author, id);
CREATE TABLE runs (
    id INTEGER NOT NULL, dataset INTEGER NOT NULL REFERENCES datasets, created REAL NOT NULL,
    record TEXT NOT NULL, PRIMARY KEY (dataset, id));
CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, dataset INTEGER NOT NULL REFERENCES datasets, role TEXT NOT NULL,
    name TEXT NOT NULL, parquet BLOB NOT NULL, UNIQUE (dataset, role, name));
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY, dataset INTEGER REFERENCES datasets, lane TEXT NOT NULL, task TEXT NOT NULL,
    title TEXT NOT NULL, arguments TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'queued',
    report TEXT NOT NULL DEFAULT '{}', created REAL NOT NULL, cancel_asked REAL, pid INTEGER,
    crashes INTEGER NOT NULL DEFAULT 0);
"""


def present_format() -> int:
    return 1 + len(MIGRATIONS)


def bring_up(connection: sqlite3.Connection, format: int) -> None:
    """To the present format, within the caller's transaction. Format 0 is an empty database."""
    if format == 0:
        for statement in _SCHEMA.split(";"):
            connection.execute(statement)
    for step in MIGRATIONS[max(format, 1) - 1 :]:
        step(connection)
    connection.execute(f"PRAGMA user_version = {present_format()}")
