import gzip
import io
import tarfile
import zipfile
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers import opened
from sigsift.readers.sigmf import companions, primary
from sigsift.signals import Span
from tests.damage import check_survives_damage
from tests.iq_files import all_samples, write_sigmf

RAMP = (np.arange(600) * (1 + 0.5j)).astype(np.complex64)


@pytest.mark.parametrize("number", ["f32", "f64", "i32", "i16", "u32", "u16", "i8", "u8"])
@given(
    form=st.sampled_from("cr"), order=st.sampled_from("lb"), channels=st.integers(1, 3), seed=st.integers(0)
)
def test_every_datatype_round_trips(tmp_path_factory, number, form, order, channels, seed):
    bits = int(number[1:])
    wanted = np.random.default_rng(seed).uniform(-0.99, 0.99, (20, channels, 2 if form == "c" else 1))
    half = 2 ** (bits - 1)
    stored = {"f": wanted, "i": np.round(wanted * half), "u": np.round(wanted * half + half - 0.5)}[number[0]]
    data = stored.astype(f"{'<' if order == 'l' else '>'}{number[0]}{bits // 8}").tobytes()
    datatype = form + number + (f"_{order}e" if bits > 8 else "")
    path = write_sigmf(tmp_path_factory.mktemp("types"), data, datatype, num_channels=channels)
    samples = all_samples(path, part=channels - 1)
    assert samples.dtype == (np.complex64 if form == "c" else np.float32)
    assert np.allclose(samples.view(np.float32), wanted[:, -1].ravel(), atol=max(0.51 / half, 1e-6))


def test_headers_accumulate_in_a_non_conforming_dataset(tmp_path):
    data = b"HEAD" + RAMP[:200].tobytes() + b"second" + RAMP[200:].tobytes() + b"end"
    captures = [
        {"sample_start": 0, "header_bytes": 4, "frequency": 1e6},
        {"sample_start": 200, "header_bytes": 6, "frequency": 2e6},
    ]
    path = write_sigmf(tmp_path, data, captures=captures, dataset="other.bin", trailing_bytes=3)
    assert np.array_equal(all_samples(path), RAMP)
    assert companions(path) == [tmp_path / "other.bin"]
    with opened(path) as recording:
        assert [segment.span[:2] for segment in recording.segments] == [(0, 200), (200, 600)]
        assert recording.read(Span(200, 210)).centre_freq_hz == 2e6


def test_annotations_become_labelled_items_that_stop_at_a_retune(tmp_path):
    captures = [
        {"sample_start": 1000, "frequency": 1e6, "datetime": "2024-05-01T12:00:00+02:00"},
        {"sample_start": 1400, "frequency": 2e6},
    ]
    band = {"freq_lower_edge": 1e6 + 10, "freq_upper_edge": 1e6 + 20}
    annotations = [
        {"sample_start": 1100, "sample_count": 50, "label": "radar", "comment": "loud", **band},
        {"sample_start": 1300, "sample_count": 200},
        {"sample_start": 1500},
    ]
    path = write_sigmf(tmp_path, RAMP, "cf32_le", captures, annotations, sample_rate=100, offset=1000)
    with opened(path) as recording:
        first, *_ = recording.items
        assert [item.span for item in recording.items] == [
            Span(100, 150, 0, 0.1, 0.2),
            Span(300, 400),
            Span(500, 600),
        ]
        assert (first.label, first.facts["comment"]) == ("radar", "loud")
        assert first.facts["date"] == datetime(2024, 5, 1, 10, 0, 1)
        assert "date" not in recording.facts
        assert any("retune" in note for note in recording.notes)


def pack(folder, suffix):
    files = {}
    for name, samples in (("a", RAMP), ("b", RAMP[::-1].copy())):
        meta = write_sigmf(folder, samples, name=name)
        files |= {f"../deep/{path.name}": path.read_bytes() for path in (*companions(meta), meta)}
    path = folder / f"both.sigmf{suffix}"
    if suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return path
    with tarfile.open(path, "w:" + suffix[1:]) as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return path


@pytest.mark.parametrize("suffix", ["", ".gz", ".xz", ".zip"])
def test_archives_give_each_recording_and_survive_damage(tmp_path, suffix):
    path = pack(tmp_path, suffix)
    with opened(path) as recording:
        assert [segment.facts["recording"] for segment in recording.segments] == ["a", "b"]
        assert np.array_equal(recording.read(Span(0, 600, 1)).samples, RAMP[::-1])
    assert not (tmp_path.parent / "deep").exists()
    check_survives_damage(path)


def test_damaged_metadata_is_read_or_refused(tmp_path):
    annotations = [{"sample_start": 10, "sample_count": 500, "freq_lower_edge": -9, "freq_upper_edge": 9}]
    path = write_sigmf(tmp_path, RAMP, annotations=annotations, sample_rate=100)
    check_survives_damage(path)
    check_survives_damage(path.with_suffix(".sigmf-data"), cut_is_detectable=False)


def test_the_data_file_opens_whatever_its_case_or_packing(tmp_path):
    meta = write_sigmf(tmp_path, RAMP)
    data = tmp_path / "REC.SIGMF-DATA.gz"
    data.write_bytes(gzip.compress(RAMP.tobytes()))
    (tmp_path / "rec.sigmf-data").unlink()
    assert (primary(data), primary(meta), companions(meta), companions(data)) == (meta, meta, [data], [])
    assert np.array_equal(all_samples(data), RAMP)
    assert np.array_equal(all_samples(meta), RAMP)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"datatype": "cf16_le"}, "sample type"),
        ({"datatype": "cf64_le", "num_channels": 7}, "cut short"),
        ({"annotations": [{"sample_start": 900}]}, "cut short"),
        ({"sample_rate": "fast"}, "must be a number"),
    ],
)
def test_faulty_metadata_is_refused_with_the_cause(tmp_path, fields, cause):
    with pytest.raises(ReadError, match=cause):
        all_samples(write_sigmf(tmp_path, RAMP, **fields))


def test_half_a_pair_says_what_is_missing(tmp_path):
    meta = write_sigmf(tmp_path, RAMP)
    lone = (tmp_path / "rec.sigmf-data").rename(tmp_path / "lone.sigmf-data")
    with pytest.raises(ReadError, match=r"Put rec\.sigmf-data"):
        all_samples(meta)
    with pytest.raises(MissingSetting, match="datatype"):
        all_samples(lone)


def test_real_recordings(real_data):
    with opened(real_data / "iq/V16-beacon-NB-IoT-uplink.sigmf-meta") as beacon:
        assert (beacon.shape, beacon.facts["sample_rate_hz"]) == ((512000,), 640e3)
        assert beacon.facts["centre_freq_mhz"] == pytest.approx(832.344126)
        assert beacon.read(Span()).samples[0] * 32768 == -5 - 1j
        assert [(item.label, "comment" in item.facts) for item in beacon.items] == [(None, True)] * 19
    with opened(real_data / "iq/vita49_0x0.sigmf-meta") as vita:
        assert (vita.shape, len(vita.segments), vita.read(Span()).samples[0]) == ((1700,), 3, 1000)
        assert not {"sample_rate_hz", "date"} & set(vita.facts)
    repacked = all_samples(real_data / "iq/fineoffset_repacked.sigmf")
    assert np.array_equal(repacked, all_samples(real_data / "iq/fineoffset_gfile001.cu8"))
    with pytest.raises(ReadError, match="without its data file"):
        all_samples(real_data / "iq/1876954_7680KSPS_srsRAN_Project_gnb_short.sigmf-meta")
