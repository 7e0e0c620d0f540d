"""Masks in other programs' formats, applied by those programs where they are installed."""

import gzip
import re
import shutil
import struct
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from astropy.io import fits
from click.testing import CliRunner

from sigsift.cli import main
from sigsift.errors import SigSiftError
from sigsift.exports.cleaned import copy_cleaned
from sigsift.masks.remedies import Diagnosis
from sigsift.pipeline.remedies import item_mask, set_remedy
from sigsift.simulate.psrfits_writer import write_psrfits
from tests.exports.datasets import Notes, analysed
from tests.masks.folds import CHANNELS, SHAPE, make_fold, planted, tone
from tests.psrchive import needs_psrchive, psrchive, read_fold
from tests.readers.fold_files import write_archive

MIXED = planted(np.s_[:, 6:9], 8) + planted(np.s_[5], 8) + planted(np.s_[9:13, 20:24, 50], 0, 40)
FOLDS = {
    "up.ar": make_fold(MIXED, seed=1),
    "down.ar": make_fold(MIXED, seed=2, descending=True),
    "a/same.ar": make_fold(planted(np.s_[:, 3], 8), seed=3),
    "b/same.ar": make_fold(planted(np.s_[:, 25], 8), seed=4),
    "tone.ar": make_fold(tone(9.4), seed=5, descending=True),
    "junk.ar": make_fold(seed=6),
    "clean.ar": make_fold(seed=7),
}
CHOSEN = {"tone.ar": ("../x", "notch"), "junk.ar": ("=1+1", "discard"), "clean.ar": ("<script>", "keep")}


TELLING = """
local strategy = execute
function execute(input)
  strategy(input)
  for channel = 1, #input:get_frequencies() do
    aoflagger.print_polarization_statistics(aoflagger.trim_channels(input, channel - 1, channel))
  end
  io.stdout:flush()
end
"""


class Heard(Notes):
    skipped = Notes.note


def survey(folder, names):
    for name in names:
        (folder / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        write_psrfits(folder / "data" / name, FOLDS[name], {})
    return replace(analysed(folder, folder / "data"), progress=Heard())


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    dataset = survey(tmp_path_factory.mktemp("masks"), FOLDS)
    for file, (label, remedy) in CHOSEN.items():
        dataset.label(file, label)
        set_remedy(dataset.editor, label, remedy)
    return dataset


@pytest.fixture(scope="module")
def exported(named):
    """The folder that holds `data`, and an export in each format under its name."""
    folder = named.stored.root.parent
    before = {name: (folder / "data" / name).read_bytes() for name in FOLDS}
    for format in ("psrsh", "clfd", "presto", "cleaned"):
        named.export(folder / format, format)
    named.export(folder / "bands.lua")
    assert before == {name: (folder / "data" / name).read_bytes() for name in FOLDS}
    return folder


def zapped(dataset, name):
    return item_mask(dataset.stored, dataset.frame()["file"].tolist().index(name)).zapped


def listing(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def weights_by_psrchive(path):
    """(subints, channels ascending), by the frequencies that PSRCHIVE gives the channels."""
    weights, freq = (
        np.array(psrchive("psredit", "-Qq", "-c", key, path).replace(",", " ").split(), float).reshape(
            SHAPE[:2]
        )
        for key in ("int:wt", "int:freq")
    )
    return weights[:, freq[0].argsort()]


def test_each_archive_gets_a_script_of_its_name_and_namesakes_keep_their_folders(exported):
    assert listing(exported / "psrsh") == {f"{name}.psh" for name in FOLDS}
    assert "zap chan 3\n" in (exported / "psrsh" / "a" / "same.ar.psh").read_text()


def test_scripts_count_channels_as_the_file_does(exported):
    up, down = ((exported / "psrsh" / f"{name}.ar.psh").read_text() for name in ("up", "down"))
    assert "zap subint 5\nzap chan 6-8\n" in up and " 9,20 " in up
    assert "zap subint 5\nzap chan 23-25\n" in down and " 9,11 " in down


@needs_psrchive
@pytest.mark.parametrize("name", ["up.ar", "down.ar", "junk.ar", "clean.ar"])
def test_paz_zaps_exactly_the_mask(named, exported, name, tmp_path):
    psrchive("paz", "-J", exported / "psrsh" / f"{name}.psh", "-O", tmp_path, exported / "data" / name)
    assert np.array_equal(weights_by_psrchive(tmp_path / name) == 0, zapped(named, name))


@needs_psrchive
def test_psrsh_runs_the_script_too(named, exported, tmp_path):
    copy = shutil.copy(exported / "data" / "down.ar", tmp_path)
    psrchive("psrsh", exported / "psrsh" / "down.ar.psh", "-e", "zap", copy)
    assert np.array_equal(weights_by_psrchive(tmp_path / "down.zap") == 0, zapped(named, "down.ar"))


@needs_psrchive
@pytest.mark.parametrize("name", ["up.ar", "down.ar", "tone.ar"])
def test_psrchive_opens_the_cleaned_copies(named, exported, name):
    assert np.array_equal(weights_by_psrchive(exported / "cleaned" / name) == 0, zapped(named, name))


def test_cleaned_copies_lose_their_tone_and_discarded_ones_are_not_made(exported):
    assert listing(exported / "cleaned") == set(FOLDS) - {"junk.ar"}
    assert (exported / "cleaned" / "clean.ar").read_bytes() == (exported / "data" / "clean.ar").read_bytes()
    assert np.std(read_fold(exported / "cleaned" / "tone.ar").cube - make_fold(seed=5).cube) < 0.08


def test_the_user_hears_what_a_format_cannot_do_and_what_takes_the_pulsar(named, exported):
    assert "psrsh cannot notch" in named.progress.text
    assert "removes most of the pulsar from 1 observation labelled “=1+1”" in named.progress.text
    assert "junk.ar: Its remedy zaps every channel" in named.progress.text


def test_clfd_counts_as_the_file_does_and_presto_from_the_lowest_frequency(exported):
    assert (exported / "clfd" / "down.ar.zap").read_text() == "23\n24\n25\n"
    assert (exported / "presto" / "down.ar.zapchan").read_text() == "6:8\n"
    assert np.loadtxt(exported / "presto" / "tone.ar.birds") == pytest.approx([94, 1], abs=0.3)


@pytest.mark.skipif(not shutil.which("aoflagger"), reason="aoflagger is not on the PATH")
def test_aoflagger_flags_the_persistent_band_and_no_other(exported, tmp_path):
    freq = FOLDS["up.ar"].freq_mhz
    assert np.flatnonzero(aoflagger_flags(exported / "bands.lua", freq, tmp_path)).tolist() == [6, 7, 8]


def test_a_moved_file_is_named_and_a_copy_gets_its_own_script(tmp_path):
    (tmp_path / "data").mkdir()
    write_psrfits(tmp_path / "data" / "x.ar", FOLDS["up.ar"], {})
    dataset = survey(tmp_path, ["up.ar", "down.ar", "clean.ar", "junk.ar"])
    (tmp_path / "data" / "down.ar").unlink()
    dataset.export(tmp_path / "out", "psrsh")
    assert listing(tmp_path / "out") == {"up.ar.psh", "x.ar.psh", "clean.ar.psh", "junk.ar.psh"}
    assert "down.ar: It has been moved" in dataset.progress.text
    shutil.rmtree(tmp_path / "data")
    with pytest.raises(SigSiftError, match="Nothing was written"):
        dataset.export(tmp_path / "none", "cleaned")
    assert not (tmp_path / "none").exists()


def test_a_gzipped_archive_with_two_products_and_shuffled_channels_is_cleaned_in_place(tmp_path):
    fold, order = (
        make_fold(tone(9.4) + planted(np.s_[:, 3], 8)),
        np.random.default_rng(0).permutation(CHANNELS),
    )
    products = np.stack([0.6 * fold.cube, 0.4 * fold.cube], axis=1)[:, :, order]
    columns = {"DAT_FREQ": np.tile(fold.freq_mhz[order], (SHAPE[0], 1)), "PERIOD": np.full(SHAPE[0], 0.1)}
    path = write_archive(tmp_path / "x.ar", products, cards={"POL_TYPE": "AABB", "DM": 40.0}, **columns)
    with fits.open(path) as hdus:
        hdus.writeto(tmp_path / "x.ar.gz", checksum=True)
    mask = Diagnosis(read_fold(path)).mask("notch")
    copy_cleaned(tmp_path / "x.ar.gz", tmp_path / "y.ar.gz", mask)
    cleaned = read_fold(tmp_path / "y.ar.gz")
    assert np.array_equal(cleaned.weights == 0, mask.zapped) and mask.zapped[:, 3].all()
    assert np.std((cleaned.cube - make_fold().cube)[~mask.zapped]) < 0.1
    with gzip.open(tmp_path / "y.ar.gz") as file, fits.open(file) as hdus:
        assert hdus["SUBINT"].verify_checksum() == 1


def test_the_command_shows_suggests_and_chooses(tmp_path):
    dataset = survey(tmp_path, ["a/same.ar", "b/same.ar", "clean.ar"])
    dataset.label(["a/same.ar", "b/same.ar"], "line")

    def run(*words):
        return CliRunner().invoke(main, ["remedy", "set", *words, "-w", str(dataset.stored.root)])

    assert run().stdout.splitlines()[1].split()[:4] == ["line", "2", "automatic", "channels"]
    assert run("--suggested").stdout.splitlines()[1].split()[2] == "channels"
    assert "would remove most of the pulsar from 2 of 2" in run("line", "discard").stderr
    assert dataset.stored.ledger.labels.names["line"].remedy == "discard"
    assert "There is no label “lime”" in run("lime", "keep").stderr


def aoflagger_flags(strategy, freq, folder):
    """Which channels, ascending, AOFlagger flags in a filterbank file, to which it cannot write flags."""

    def word(text):
        return struct.pack("<i", len(text)) + text.encode()

    header = word("HEADER_START")
    for key, value in {"nchans": len(freq), "nbits": 32, "nifs": 1, "nbeams": 1, "data_type": 1}.items():
        header += word(key) + struct.pack("<i", value)
    for key, value in {"fch1": freq[-1], "foff": freq[0] - freq[1], "tsamp": 1.0, "tstart": 6e4}.items():
        header += word(key) + struct.pack("<d", value)
    header += word("HEADER_END")
    (folder / "x.fil").write_bytes(header + np.ones((8, len(freq)), "<f4").tobytes())
    (folder / "telling.lua").write_text(strategy.read_text() + TELLING)
    command = ["aoflagger", "-j", "1", "-strategy", folder / "telling.lua", folder / "x.fil"]
    # It aborts when it comes to write the flags, so its report is checked in place of its exit status.
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    flagged = np.array(re.findall(r"Stokes I: ([\d.]+)%", done.stdout), float)
    assert len(flagged) == len(freq), done.stderr
    return flagged[::-1] == 100


def test_a_presto_fold_lists_raw_channels_and_gets_no_psrsh_script(real_data, tmp_path):
    names = [
        "Ter5_080912_DM242.30_PSR_1748-2446A.pfd",
        "simulated_fold_example-1.fits",
        "psrchive_example_converted.rf",
    ]
    dataset = replace(analysed(tmp_path, [real_data / "pulsar" / name for name in names]), progress=Heard())
    dataset.label(names[0], "all")
    set_remedy(dataset.editor, "all", "discard")
    dataset.export(tmp_path / "presto", "presto", labels=["all"])
    # Of its 32 sub-bands of two channels each, numbers 0, 1 and 29 are empty.
    assert (tmp_path / "presto" / f"{names[0]}.zapchan").read_text() == "4:57,60:63\n"
    dataset.export(tmp_path / "psrsh", "psrsh")
    assert (
        len(listing(tmp_path / "psrsh")) == 2
        and "not an archive that PSRCHIVE opens" in dataset.progress.text
    )
