import gzip
import json
import tarfile
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from sigsift.errors import SigSiftError
from tests.exports.datasets import AWKWARD, analysed
from tests.iq_files import add_tone, all_samples, write_sigmf

RATE, CENTRE = 1e6, 433e6
PULSES = [(10_000, 0.1), (30_000, -0.2), (50_000, 0.1)]
TUNING = {"sample_rate_hz": RATE, "centre_freq_mhz": CENTRE / 1e6}


def validated(path):
    """The metadata, once the sigmf package has opened the recording and found no fault."""
    sigmf = pytest.importorskip("sigmf", reason="the sigmf package, which validates, is not installed")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Found undeclared extensions")
        recording = sigmf.sigmffile.fromfile(str(path))
        recording.validate()
    assert recording.sample_count > 0
    return json.loads(path.read_text())


def pulses():
    samples = (np.random.default_rng(0).normal(size=(70_000, 2)) * 0.01).astype("f4").view("c8")[:, 0]
    for start, frequency in PULSES:
        add_tone(samples, start, start + 3000, frequency, 0.5)
    return samples


def exported(tmp_path, path, **settings):
    dataset = analysed(tmp_path, path, **settings)
    for number in range(3):
        dataset.editor.label(np.array([number]), AWKWARD[number])
    dataset.export(tmp_path / "out", "sigmf")
    return dataset


def as_raw(path):
    pulses().tofile(path := path / "rec.cf32")
    return path


def as_bytes(path):
    (pulses().view("f4") * 127 + 128).astype("u1").tofile(path := path / "rec.cu8")
    return path


def as_gzip(path):
    (path := path / "rec.cf32.gz").write_bytes(gzip.compress(pulses().tobytes(), 1))
    return path


def as_wav(path):
    wavfile.write(path := path / "rec.wav", int(RATE), pulses().view("f4").reshape(-1, 2))
    return path


def as_sigmf(path):
    return write_sigmf(path, pulses(), captures=[{"sample_start": 0}])


def as_archive(path):
    meta = as_sigmf(path)
    with tarfile.open(path / "rec.sigmf", "w") as tar:
        for half in (meta, meta.with_suffix(".sigmf-data")):
            tar.add(half, f"rec/{half.name}")
    return path / "rec.sigmf"


@pytest.mark.parametrize("write", [as_raw, as_bytes, as_gzip, as_wav, as_sigmf, as_archive])
def test_annotations_validate_and_sit_on_the_planted_bursts(tmp_path, write):
    source = write(tmp_path)
    before = source.read_bytes()
    exported(tmp_path, source, **TUNING)
    meta = validated(tmp_path / "out" / "rec.sigmf-meta")
    assert (meta["global"]["core:sample_rate"], meta["captures"][0]["core:frequency"]) == (RATE, CENTRE)
    for fields, (start, frequency), label in zip(meta["annotations"], PULSES, AWKWARD[:3], strict=True):
        assert fields["core:label"] == label
        assert (fields["core:sample_start"], fields["core:sample_count"]) == pytest.approx(
            (start, 3000), abs=150
        )
        assert fields["core:freq_lower_edge"] < CENTRE + frequency * RATE < fields["core:freq_upper_edge"]
    assert np.array_equal(all_samples(tmp_path / "out" / "rec.sigmf-meta"), all_samples(source))
    assert source.read_bytes() == before


def test_a_copy_keeps_all_that_was_there_and_reads_back_with_the_new_labels(tmp_path):
    marks = [{"sample_start": 500 + start, "sample_count": 3000} for start, _ in PULSES]
    marks[0] |= {"comment": "theirs", "generator": "notebook"}
    marks[1] |= {"label": "their name", "freq_lower_edge": CENTRE - 3e5, "freq_upper_edge": CENTRE - 1e5}
    captures = [{"sample_start": 500, "frequency": CENTRE}]
    extensions = [{"name": "antenna", "version": "1.0.0", "optional": True}]
    source = write_sigmf(
        tmp_path,
        pulses(),
        "cf32_le",
        captures,
        marks,
        offset=500,
        sample_rate=RATE,
        hw="dish",
        extensions=extensions,
    )
    dataset = exported(tmp_path, source)
    dataset.editor.note(np.array([0]), "ours")
    dataset.export(tmp_path / "out", "sigmf", overwrite=True)
    old, new = json.loads(source.read_text()), validated(tmp_path / "out" / "rec.sigmf-meta")
    assert new["global"].pop("core:extensions")[:1] == old["global"].pop("core:extensions")
    assert (new["global"], new["captures"]) == (old["global"], old["captures"])
    assert all(any(was.items() <= now.items() for now in new["annotations"]) for was in old["annotations"])
    assert (len(new["annotations"]), new["annotations"][0]["sigsift:note"]) == (4, "ours")
    again = analysed(tmp_path / "again", tmp_path / "out").frame()
    assert again["label"].tolist() == AWKWARD[:3]
    assert again["index"].tolist() == [start for start, _ in PULSES]


def test_metadata_can_go_beside_a_raw_file_but_never_over_the_original(tmp_path):
    (tmp_path / "raw").mkdir()
    source = as_raw(tmp_path / "raw")
    exported(tmp_path / "raw run", source).export(source.parent, "sigmf", overwrite=True)
    assert len(validated(source.with_suffix(".sigmf-meta"))["annotations"]) == 3
    assert not source.is_symlink()
    with pytest.raises(SigSiftError, match="source files"):
        exported(tmp_path, as_sigmf(tmp_path)).export(tmp_path, "sigmf", overwrite=True)


def test_the_frames_of_a_stack_become_captures(tmp_path):
    stack = np.stack([pulses()[start : start + 256] for start, _ in PULSES])
    np.save(tmp_path / "rec.npy", stack)
    exported(tmp_path, tmp_path / "rec.npy")
    meta = validated(tmp_path / "out" / "rec.sigmf-meta")
    assert [(f["core:sample_start"], f["core:sample_count"]) for f in meta["annotations"]] == [
        (0, 256),
        (256, 256),
        (512, 256),
    ]
    assert np.array_equal(all_samples(tmp_path / "out" / "rec.sigmf-meta"), stack.ravel())


def test_a_clusters_bursts_are_cut_out_sample_for_sample(bursts, tmp_path):
    frame = bursts.frame(clusters=[1])
    bursts.export(tmp_path / "out", "sigmf-bursts", clusters=[1])
    whole, paths = all_samples(bursts.stored.items.source(0).path), list(tmp_path.rglob("*.sigmf-meta"))
    assert len(paths) == len(frame) > 0
    for path in paths[:4]:
        meta = validated(path)
        (fields,), start = meta["annotations"], meta["global"]["sigsift:source_index"]
        row = frame.set_index("index").loc[start]
        assert path.parent.name == fields["core:label"] == row["label"]
        assert fields["core:freq_lower_edge"] < row["centre_freq_mhz"] * 1e6 < fields["core:freq_upper_edge"]
        assert meta["captures"][0]["core:datetime"].startswith(row["date"].isoformat())
        assert np.array_equal(all_samples(path), whole[start : start + fields["core:sample_count"]])


def test_real_recordings_give_valid_annotations(real_data, tmp_path):
    names = ("V16-beacon-NB-IoT-uplink.sigmf-meta", "fineoffset_repacked.sigmf", "danfoss_cfr_dfile001.cu8")
    dataset = analysed(tmp_path, [real_data / "iq" / name for name in names])
    dataset.editor.label(np.arange(dataset.stored.count()), "heard")
    dataset.export(tmp_path / "out", "sigmf")
    metas = [validated(path) for path in tmp_path.glob("out/**/*.sigmf-meta")]
    labels = [fields.get("core:label") for meta in metas for fields in meta["annotations"]]
    assert (len(metas), labels.count("heard")) == (3, dataset.stored.count())


def refuse(*_, **__):
    raise PermissionError(1, "Operation not permitted")


def test_a_disk_without_links_gets_a_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "symlink_to", refuse)
    exported(tmp_path, source := as_raw(tmp_path), **TUNING)
    assert (tmp_path / "out" / source.name).read_bytes() == source.read_bytes()


@pytest.mark.parametrize("format", ["sigmf", "sigmf-bursts"])
def test_a_failure_to_write_is_not_blamed_on_the_recording(tmp_path, monkeypatch, format):
    dataset = analysed(tmp_path, as_raw(tmp_path), **TUNING)
    monkeypatch.setattr("sigsift.exports.sigmf_fields.save_meta", refuse)
    with pytest.raises(SigSiftError, match="out cannot be written"):
        dataset.export(tmp_path / "out", format)
