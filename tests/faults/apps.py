"""Talking to the real app, and making its worker halt."""

import http.client
import json
import os
import threading
from pathlib import Path

import psutil

from tests.faults.children import PATIENCE_S, Spy
from tests.faults.scenes import until

_HOOK = """
import sys
if "sigsift.jobs.worker" in sys.orig_argv:
    from tests.faults.apps import Trap
    Trap({folder!r}).enter_worker()
"""


def naming(key, number):
    """An action that gives one item its own key as a label."""
    return {"op": "label", "key": key, "items": [number], "name": key, "group": False}


def act(app, dataset, *actions):
    """The reply's status and content."""
    connection = http.client.HTTPConnection("127.0.0.1", app.port, timeout=PATIENCE_S)
    try:
        connection.request("POST", f"/sift/{dataset.stored.uid}/act", json.dumps({"actions": actions}))
        reply = connection.getresponse()
        return reply.status, reply.read().decode(errors="replace")
    finally:
        connection.close()


def names_given(dataset):
    """Each label in the log, as often as it was saved."""
    log = dataset.stored.db.rows("SELECT detail FROM actions WHERE op = 'label' ORDER BY id")
    return [name for row in log for name in json.loads(row["detail"])["names"]]


class Trap:
    """Halts the next worker that an app starts before a chosen write, as `Child` does."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self._moment, self._caught = self.folder / "moment.json", self.folder / "caught"

    def install(self, monkeypatch):
        (hooks := self.folder / "hooks").mkdir()
        (hooks / "sitecustomize.py").write_text(_HOOK.format(folder=str(self.folder)))
        monkeypatch.setenv("PYTHONPATH", f"{hooks}{os.pathsep}{Path(__file__).parents[2]}", os.pathsep)
        monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
        return self

    def set(self, phase, number):
        self._moment.write_text(json.dumps([phase, number]))

    def caught(self):
        """Waits for the worker to halt, and returns it."""
        pid = int(until(lambda: self._caught.exists() and self._caught.read_text()))
        self._caught.unlink()
        return psutil.Process(pid)

    def enter_worker(self):
        moment = tuple(json.loads(self._moment.read_text())) if self._moment.exists() else None
        Spy(None, self.folder / "workspace", moment, self._halt).install()

    def _halt(self, _):
        self._moment.unlink()
        self._caught.write_text(str(os.getpid()))
        threading.Event().wait()
