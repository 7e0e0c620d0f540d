import os
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from sigsift import SigSiftError
from sigsift.confinement import PATH_SETTINGS, confine
from sigsift.exports.selection import Selection
from sigsift.features import FEATURES
from sigsift.jobs.export import export, submit_export
from sigsift.methods import build, settings_of
from sigsift.pipeline.finding import Found, find_files
from sigsift.pipeline.uploads import keep_uploads
from sigsift.progress import Progress
from sigsift.readers import opened
from sigsift.restore import RESTORERS
from sigsift.store.access_token import replace_token
from sigsift.store.sources import SourceFile
from sigsift.views.preparation import Preparation
from tests.iq_files import write_sigmf
from tests.pictures import QUICK, write_pictures

REFUSED = "This server uses only uploads"
METHODS = [Preparation, *(table[name] for table in (FEATURES, RESTORERS) for name in table.names)]


@pytest.fixture
def outside(tmp_path):
    (folder := tmp_path / "allowed-not").mkdir()
    (folder / "secret.csv").write_text("a,b\n1,2\n3,4\n")
    return folder


@pytest.fixture
def allowed(tmp_path, workspace, outside):
    (folder := tmp_path / "allowed").mkdir()
    (folder / "open.csv").write_text("a,b\n5,6\n7,8\n")
    with mock.patch.dict(os.environ):
        confine(workspace.store.root, [folder])
        yield folder


def outcomes(workspace, *paths):
    """Each file's name, and why it is left out."""
    return {found.source.name: found.source.problem for found in find_files(paths, workspace.store.root)}


def test_a_refusal_is_the_same_whatever_is_or_is_not_outside(workspace, allowed, outside):
    (allowed / "link").symlink_to(outside)
    (outside / "back").symlink_to(allowed)
    ways = [
        outside,
        allowed / "link",
        allowed / ".." / outside.name,
        allowed / "*" / ".." / ".." / outside.name,
    ]
    paths = [way / end for way in ways for end in ("", "secret.csv", "absent.csv", "*.csv", "*.none")]
    found = outcomes(workspace, *paths, outside / "back" / "open.csv", "~nobody-at-all/x", "relative.csv")
    assert len(found) == len(paths) + 3
    [problem] = set(found.values())
    assert REFUSED in problem


def test_links_that_lead_out_are_refused_and_those_that_stay_in_are_followed(workspace, allowed, outside):
    targets = {"folder": outside, "file": outside / "secret.csv", "dangling": outside / "absent"}
    for name, target in (targets | {"inner": allowed / "open.csv"}).items():
        (allowed / name).symlink_to(target)
    found = outcomes(workspace, allowed)
    assert {name for name, problem in found.items() if REFUSED in problem} == targets.keys()
    assert {name for name, problem in found.items() if not problem} == {"inner", "open.csv"}
    assert outcomes(workspace, allowed / "**" / "*.csv") == {"open.csv": ""}


def test_a_file_that_was_refused_is_not_read_on_a_second_try(allowed, outside):
    assert REFUSED in Found(SourceFile(outside / "secret.csv", "secret.csv")).source.problem
    with pytest.raises(SigSiftError, match=REFUSED), opened(outside / "secret.csv"):
        pass


@pytest.mark.parametrize("linked", ["rec.sigmf-data", "rec.sigmf-meta"])
def test_neither_half_of_a_sigmf_pair_may_lead_out(workspace, allowed, outside, linked):
    write_sigmf(allowed, np.ones(64, np.complex64))
    (allowed / linked).symlink_to((allowed / linked).rename(outside / linked))
    for name in ("rec.sigmf-data", "rec.sigmf-meta"):
        assert [REFUSED in problem for problem in outcomes(workspace, allowed / name).values()] == [True]
        with pytest.raises(SigSiftError, match=REFUSED), opened(allowed / name):
            pass


def test_the_workspace_and_hidden_files_are_no_data_even_in_an_allowed_folder(workspace, allowed, tmp_path):
    root = workspace.store.root
    replace_token(root)
    (allowed / ".secrets.csv").write_text("a\n1\n")
    (allowed / "alias").symlink_to(root / "sigsift.sqlite")
    confine(root, [tmp_path])
    paths = [
        root,
        root / "sigsift.sqlite",
        root / ".access-token",
        allowed / ".secrets.csv",
        allowed / "alias",
    ]
    assert [REFUSED in problem for problem in outcomes(workspace, *paths).values()] == [True] * 5
    assert not [name for name in outcomes(workspace, tmp_path, tmp_path / "**") if "workspace" in name]


def test_with_no_folder_allowed_an_uploaded_zip_is_read_and_its_links_are_not(workspace, allowed, outside):
    confine(workspace.store.root, [])
    with zipfile.ZipFile(outside / "set.zip", "w") as packed:
        for path in write_pictures(outside / "pictures", 6).rglob("*.png"):
            packed.write(path, path.name)
        link = zipfile.ZipInfo("link.png")
        link.external_attr = 0o120777 << 16
        packed.writestr(link, str(next(write_pictures(outside / "more", 1, seed=1).rglob("*.png"))))
    with pytest.raises(SigSiftError, match=REFUSED):
        workspace.run("set", outside / "set.zip")
    upload = keep_uploads(workspace.store.root, [("set.zip", (outside / "set.zip").read_bytes())])
    assert (
        len(workspace.run("set", upload, clusters="kmeans", settings={"clusters.k": 2}, **QUICK).frame())
        == 12
    )


def test_every_text_setting_is_known_to_be_a_path_or_not():
    texts = {
        s.name for method in METHODS for s in settings_of(method).values() if s.type is str and not s.choices
    }
    assert texts - PATH_SETTINGS <= {"steps", "training", "columns", "angles"}


def test_paths_in_settings_must_be_allowed(allowed, outside):
    (allowed / "model").mkdir()
    (allowed / "model" / "config.json").symlink_to(outside / "secret.csv")
    asked = [(method, name) for method in METHODS for name in settings_of(method).keys() & PATH_SETTINGS]
    assert {name for _, name in asked} == PATH_SETTINGS
    for method, name in asked:
        build(method, {name: settings_of(method)[name].default})
        for value in (outside / "secret.csv", outside / "absent", "some/model", allowed / "model"):
            with pytest.raises(SigSiftError, match=REFUSED):
                build(method, {name: str(value)})
    assert build(Preparation, {"psf": str(allowed / "open.csv")}).psf


def test_an_export_makes_only_new_files_in_allowed_folders(workspace, pictures, allowed, outside):
    store, stored = workspace.store, pictures.stored

    def exported(out, overwrite=False):
        job = submit_export(store, Selection(stored, None), "csv", allowed / "new.csv", overwrite)
        export(store, stored, Progress(), **store.jobs.get(job).arguments | {"out": str(out)})

    (allowed / "link").symlink_to(outside)
    for folder in (outside, allowed / "link", store.root, store.root / "uploads", Path("~")):
        with pytest.raises(SigSiftError, match=REFUSED):
            exported(folder / "new.csv")
    with pytest.raises(SigSiftError, match="exists already"):
        exported(allowed / "open.csv", overwrite=True)
    exported(allowed / "new.csv")
    assert [path.parent for path in allowed.parent.glob("*/new.csv")] == [allowed]
