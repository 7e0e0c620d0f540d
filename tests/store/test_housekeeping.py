import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from sigsift import SigSiftError, Workspace
from sigsift.cli import main
from sigsift.features.autoencoder import ENCODER_FILE
from sigsift.pipeline import grouping
from sigsift.pipeline.running import alone
from sigsift.pipeline.uploads import keep_uploads
from sigsift.progress import Progress
from tests.store.folders import contents
from tests.tables import pulses


def command(workspace, *arguments, answer=None):
    return CliRunner().invoke(main, [*arguments, "-w", str(workspace.store.root)], input=answer)


def features_of(dataset):
    return list(dataset.stored.folder.glob("items/*/features-*"))


def test_deleting_asks_first_stops_jobs_and_is_undone_though_the_name_is_taken(workspace, tmp_path):
    (first := pulses(workspace, tmp_path)).editor.label([0], "kept")
    workspace.store.jobs.submit(first.stored.id, "long", "run", "Analyse", {})
    for answer in ("n\n", ""):
        assert "16 items, 1 label" in command(workspace, "delete", "pulses", answer=answer).stderr
    assert workspace.names == ["pulses"]
    command(workspace, "delete", "pulses", answer="y\n")
    assert (workspace.names, workspace.store.jobs.active()) == ([], [])
    assert workspace.store.free_name("pulses") == "pulses"
    pulses(workspace, tmp_path)
    assert command(workspace, "undelete").stdout.startswith("pulses: 16 items")
    assert "as 'pulses 2'" in command(workspace, "undelete", "pulses").stderr
    assert {name: workspace[name].frame()["label"].count() for name in workspace.names} == {
        "pulses 2": 1,
        "pulses": 0,
    }
    assert workspace.store.free_name("pulses") == "pulses 3"


def test_erasing_frees_only_a_deleted_datasets_own_files_and_keeps_its_labels(workspace, tmp_path):
    pulses(workspace, tmp_path)
    table = (tmp_path / "pulses.csv").read_bytes()
    own, shared = (keep_uploads(workspace.store.root, [("a.csv", table + end)]) for end in (b"\n1,1,S0", b""))
    doomed = workspace.run("doomed", [own, shared], clusters="grid")
    workspace.run("other", shared, clusters="grid")
    doomed.editor.label([20], "kept")
    assert "no deleted dataset" in command(workspace, "delete", "doomed", "--erase", "--yes").stderr
    workspace.delete("doomed")
    with alone(workspace["other"].stored, Progress()), pytest.raises(SigSiftError, match="under way"):
        workspace.erase("doomed")
    assert "cannot be undone" in command(workspace, "delete", "doomed", "--erase", answer="y\n").stderr
    assert (doomed.stored.folder.exists(), own.exists(), shared.exists()) == (False, False, True)
    assert (workspace.store.deleted(), len(workspace["other"].frame())) == ([], 16)
    anew = workspace.run(
        "doomed",
        [keep_uploads(workspace.store.root, [("a.csv", table + b"\n1,1,S0")]), shared],
        clusters="grid",
    )
    assert anew.frame()["label"].count() == 0
    assert anew.import_labels(next((workspace.store.root / "backups").glob("labels-*"))).changed == 1


def test_after_clearing_caches_everything_opens_as_it_was(workspace, pictures):
    first = pictures.stored.run()
    grouping.split(pictures.editor, first, np.arange(12))
    pictures.name_cluster(0, "blob")
    pictures.name_cluster(1, "stripes")
    workspace.run("pictures", settings={"clusters.k": 3})
    pictures.identify()
    encoder = pictures.stored.cache / "features-0.work" / ENCODER_FILE
    spare = [encoder.with_name("checkpoint"), pictures.stored.cache / "map-0" / "xy.npy"]
    training = pictures.stored.cache / "model-0.work" / "checkpoint"
    for path in (encoder, training, *spare):
        path.parent.mkdir(exist_ok=True)
        path.write_text("0123456789")
    frames, spare = [pictures.frame(run=run) for run in (1, 2)], spare + features_of(pictures)
    size = sum(path.stat().st_size for path in spare)
    assert workspace.clear_cache() == size > 1000
    assert encoder.exists() and training.exists() and not any(path.exists() for path in spare)
    again = Workspace(workspace.store.root)
    assert all(again["pictures"].frame(run=run).equals(frames[run - 1]) for run in (1, 2))
    assert again.run("pictures").frame().equals(frames[1])
    again.clear_cache()
    assert again.train("pictures", "model").classes == ["blob", "stripes"]


def test_caches_stay_while_a_run_needs_them_or_their_files_are_gone(workspace, pictures, tmp_path):
    before = contents(pictures.stored.folder / "items")
    with alone(pictures.stored, Progress()):
        assert "has a job under way" in command(workspace, "clear-cache").stderr
    shutil.rmtree(tmp_path / "pictures" / "blob")
    assert "their features were kept" in command(workspace, "clear-cache").stderr
    assert contents(pictures.stored.folder / "items") == before
