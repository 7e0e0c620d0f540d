import json
import shutil
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner

from sigsift import SigSiftError, Workspace
from sigsift.cli import main
from sigsift.errors import Cancelled
from sigsift.pipeline.running import alone
from sigsift.pipeline.uploads import keep_uploads
from sigsift.progress import Progress
from sigsift.store.predictions import load_predictions
from tests.pictures import QUICK
from tests.store.folders import contents, python
from tests.tables import pulses

BUSY = """
import itertools, sys
from pathlib import Path
from sigsift import Workspace
from sigsift.pipeline.loading import load
from sigsift.pipeline.recipe import Request
from sigsift.pipeline.running import alone
from sigsift.pipeline.uploads import keep_uploads

workspace = Workspace(sys.argv[1], "bo")
dataset = workspace["pulses"]
for turn in itertools.count():
    rows = f"freq_mhz,width,site\\n{turn},0.5,S0\\n{turn},0.7,S1".encode()
    with alone(dataset.stored, workspace.progress):
        upload = keep_uploads(workspace.store.root, [(f"{turn}.csv", rows)])
        load(dataset.stored, [upload], None, Request(), workspace.progress)
    dataset.editor.label([dataset.stored.count() - 1], f"turn {turn}")
    dataset.identify()
    print(turn)
"""


class At(Progress):
    """Does something the first time that a stage is reported."""

    def __init__(self, stage, action):
        self.stage, self.action = stage, action

    def step(self, stage, done=0, total=0):
        if stage == self.stage:
            self.stage = None
            self.action()


@pytest.fixture
def named(workspace, tmp_path):
    dataset = pulses(workspace, tmp_path)
    dataset.editor.label(np.arange(8), "radio")
    dataset.editor.label(np.arange(8, 16), "radar")
    dataset.identify()
    return dataset


def test_a_recovered_workspace_has_the_labels_runs_models_and_uploads(workspace, pictures, tmp_path):
    files = [(path.name, path.read_bytes()) for path in (tmp_path / "pictures").rglob("*.png")]
    uploaded = workspace.run("uploaded", keep_uploads(workspace.store.root, files), **QUICK)
    pictures.name_cluster(0, "blob")
    pictures.name_cluster(1, "stripes")
    pictures.identify()
    workspace.train("pictures", "shapes")
    (workspace.store.root / ".access-token").write_text("secret")
    workspace.store.jobs.submit(None, "long", "export", "Left in the queue", {})
    frames = [pictures.frame(), uploaded.frame()]
    backup = workspace.backup(tmp_path / "safe")
    workspace.store.db.close()
    shutil.rmtree(workspace.store.root, ignore_errors=True)

    again = Workspace.recover(backup, tmp_path / "again")
    assert again["pictures"].frame().equals(frames[0])
    assert again["uploaded"].frame().drop(columns="path").equals(frames[1].drop(columns="path"))
    assert again.apply("shapes", "uploaded").named > 20
    assert again.store.jobs.active() == []
    assert not (tmp_path / "again" / ".access-token").exists()


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_backups_are_whole_while_another_process_labels_and_loads(workspace, named, tmp_path, journal):
    workspace.store.db.rows(f"PRAGMA journal_mode = {journal}")
    with python(BUSY, workspace.store.root) as other:
        try:
            made = [(int(other.stdout.readline()), workspace.backup(tmp_path / f"{n}.zip")) for n in range(6)]
            assert other.stdout.readline()  # no backup has broken it
        finally:
            other.kill()
    for acknowledged, backup in made:
        dataset = Workspace.recover(backup, backup.with_suffix(""))["pulses"]
        frame = dataset.frame()
        turns = frame["label"].dropna().tolist()[16:]
        assert turns == [f"turn {turn}" for turn in range(len(turns))] and len(turns) > acknowledged
        assert len(frame) == dataset.stored.count() and frame["confidence"][:16].notna().all()
        assert all(source.path.is_file() for source in dataset.stored.items.sources.values())


def test_predictions_and_a_model_replaced_during_a_backup_are_copied_again(workspace, named, tmp_path):
    def replace():
        named.editor.label([0, 1], "third")
        for _ in range(2):
            named.identify()
        workspace.train("pulses", "model")

    workspace.train("pulses", "model")
    workspace.progress = At("Copying models and predictions", replace)
    again = Workspace.recover(workspace.backup(), tmp_path / "again")
    assert "third" in load_predictions(again["pulses"].stored).classes
    assert contents(tmp_path / "again" / "models") == contents(workspace.store.root / "models")


def test_a_backup_does_not_wait_for_a_run(workspace, pictures, tmp_path):
    with alone(pictures.stored, Progress()):
        again = Workspace.recover(workspace.backup(), tmp_path / "again")
    assert again.run("pictures").frame().equals(pictures.frame())


def test_an_interrupted_backup_leaves_nothing_and_none_is_overwritten(workspace, named, tmp_path):
    def cancel():
        raise Cancelled("Cancelled.")

    workspace.progress = At("Copying pulses", cancel)
    with pytest.raises(Cancelled):
        workspace.backup(tmp_path / "safe" / "b.zip")
    assert list((tmp_path / "safe").iterdir()) == []
    workspace.backup(tmp_path / "safe" / "b.zip")
    with pytest.raises(SigSiftError, match="exists already"):
        workspace.backup(tmp_path / "safe" / "b.zip")


def test_recovering_fills_an_empty_folder_and_never_touches_a_workspace(workspace, named, tmp_path):
    def recover(folder):
        return CliRunner().invoke(main, ["recover", backup, "-w", str(folder)])

    backup = CliRunner().invoke(main, ["backup", "-w", str(workspace.store.root)]).stdout.strip()
    named.editor.label([0], "later")
    refused = recover(workspace.store.root)
    assert refused.exit_code == 1 and "is not empty" in refused.stderr
    assert Workspace(workspace.store.root)["pulses"].frame()["label"][0] == "later"
    (tmp_path / "empty").mkdir()
    assert recover(tmp_path / "empty").exit_code == 0
    assert Workspace(tmp_path / "empty")["pulses"].frame()["label"][0] == "radio"


def test_a_damaged_foreign_or_newer_backup_is_refused_and_leaves_nothing(workspace, named, tmp_path):
    good = workspace.backup(tmp_path / "good.zip")
    data, bad = good.read_bytes(), tmp_path / "bad" / "bad.zip"
    bad.parent.mkdir()

    def refused(message):
        with pytest.raises(SigSiftError, match=message):
            Workspace.recover(bad, bad.parent / "new")
        assert list(bad.parent.iterdir()) == [bad]

    at = data.index(b"\x93NUMPY") + 130
    for damaged in (b"", data[: len(data) // 2], data[100:], data[:at] + b"???" + data[at + 3 :]):
        bad.write_bytes(damaged)
        refused("is damaged, cut short or not a SigSift backup")
    with zipfile.ZipFile(good) as packed:
        members = {name: packed.read(name) for name in packed.namelist()}
    for changed, message in [
        ({"sigsift-backup.json": None}, "is not a SigSift backup"),
        ({"sigsift-backup.json": json.dumps({"format": 999})}, "from a newer SigSift"),
        ({next(iter(members)): None}, "is damaged"),
    ]:
        with zipfile.ZipFile(bad, "w") as packed:
            for name, content in (members | changed).items():
                if content is not None:
                    packed.writestr(name, content)
        refused(message)
