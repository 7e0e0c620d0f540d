import sys

import pytest

from sigsift.api import Workspace
from sigsift.pipeline import arrivals
from sigsift.pipeline.arrivals import Arrivals
from tests.model_files import KNOWN, NEW, write_pulses


def names(folder):
    return [found.source.name for found in folder.ready()]


def test_a_file_is_ready_once_it_has_stopped_growing_and_again_if_it_changes(tmp_path, monkeypatch):
    clock = iter(range(100))
    monkeypatch.setattr(arrivals, "monotonic", lambda: next(clock))
    folder, file = Arrivals(tmp_path, tmp_path / "workspace", settle=1), tmp_path / "a.cf32"
    (tmp_path / "b.cf32.part").write_bytes(b"1")
    seen = []
    for size in (1, 2, 2, 2, 3, 3):
        if not file.exists() or file.stat().st_size != size:
            file.write_bytes(bytes(size))
        seen.append(names(folder))
    assert seen == [[], [], ["a.cf32"], [], [], ["a.cf32"]]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says which files are open for writing")
def test_a_file_that_its_writer_holds_open_is_waited_for(tmp_path):
    folder = Arrivals(tmp_path, tmp_path / "workspace", settle=0)
    with (tmp_path / "a.cf32").open("wb"):
        assert names(folder) == []
    assert names(folder) == ["a.cf32"]


def test_arrivals_are_identified_past_a_bad_file_and_earlier_predictions_stay(tmp_path):
    workspace, inbox = Workspace(tmp_path / "workspace"), tmp_path / "inbox"
    workspace.run("taught", write_pulses(tmp_path, "taught", KNOWN, labelled=True)[0], map="pca")
    workspace.train("taught", "radars")
    inbox.mkdir()
    (inbox / "broken.sigmf-meta").write_text("{")
    truth = write_pulses(inbox, "first", KNOWN[:1], 2)[1]
    watching = workspace.watch(inbox, settle=0)
    assert str(next(watching)) == "first.sigmf-meta\tLFM narrow (2)"
    write_pulses(inbox, "second", NEW, 1)
    assert str(next(watching)) == "second.sigmf-meta\tunknown (2)"
    assert workspace["inbox"].frame()["predicted"].fillna("").tolist() == [*truth, "", ""]
    assert list(workspace.watch(inbox, settle=0, once=True)) == []
