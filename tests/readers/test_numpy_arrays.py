from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers import opened
from sigsift.signals import Span
from tests.damage import check_survives_damage
from tests.readers.signals_in import signals_in

STACK = np.random.default_rng(0).random((3, 20, 30))


def npy(folder, array):
    np.save(folder / "x.npy", array)
    return folder / "x.npy"


def npz(folder, **arrays):
    np.savez_compressed(folder / "x.npz", **arrays)
    return folder / "x.npz"


@pytest.mark.parametrize(
    ("shape", "dtype", "given_kind", "kind", "count", "item_shape"),
    [
        ((50,), "c8", None, "iq", 1, (50,)),
        ((3, 50), "c16", None, "iq", 3, (50,)),
        ((50, 1), "c8", None, "iq", 1, (50,)),
        ((50, 2), "i2", "iq", "iq", 1, (50,)),
        ((50,), "f4", "iq", "iq", 1, (50,)),
        ((50, 6), "f8", None, "table", 1, (50, 6)),
        ((50,), "f8", None, "table", 1, (50, 1)),
        ((50, 6), "f8", "image", "image", 1, (50, 6)),
        ((50, 6), "f8", "spectrogram", "spectrogram", 1, (50, 6)),
        ((3, 8, 9), "u2", None, "image", 3, (8, 9)),
        ((8, 9, 3), "u1", None, "image", 1, (8, 9)),
        ((3, 8, 9), "f4", "fold", "fold", 1, (3, 8, 9)),
        ((2, 8, 9, 3), "f4", None, "image", 2, (8, 9)),
        ((2, 1, 8, 9), "f4", None, "image", 2, (8, 9)),
        ((2, 5, 8, 9), "f4", None, "fold", 2, (5, 8, 9)),
    ],
)
def test_the_kind_follows_from_the_array_and_is_reported(
    tmp_path, shape, dtype, given_kind, kind, count, item_shape
):
    recording, signals = signals_in(npy(tmp_path, np.ones(shape, dtype)), given_kind)
    assert (recording.kind, len(signals), recording.shape) == (kind, count, item_shape)
    assert "taken as" in recording.notes[0]


@given(st.sampled_from(["u1", ">u2", "i4", "f2", ">f8", "?"]), st.sampled_from("CF"), st.booleans())
def test_stacks_round_trip(tmp_path_factory, dtype, order, zipped):
    stack, folder = (STACK * 250).astype(dtype, order=order), tmp_path_factory.mktemp("numpy")
    images = signals_in(npz(folder, anything=stack) if zipped else npy(folder, stack))[1]
    np.testing.assert_array_equal([image.pixels for image in images], stack.astype("f4"))


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1)])
def test_pairs_of_bytes_are_iq_about_their_middle(tmp_path, axes):
    pairs = np.arange(30, dtype=np.uint8).reshape(3, 5, 2)
    signals = signals_in(npy(tmp_path, pairs.transpose(axes)), "iq", sample_rate_hz=10, centre_freq_mhz=1)[1]
    np.testing.assert_allclose([signal.samples for signal in signals], (pairs - 127.5) @ [1, 1j] / 128)
    assert (signals[2].sample_rate_hz, signals[2].centre_freq_hz) == (10, 1e6)


def test_a_long_recording_is_read_by_span(tmp_path):
    with opened(npy(tmp_path, np.arange(100) * 1j)) as recording:
        assert recording.read(Span(10, 13)).samples.tolist() == [10j, 11j, 12j]


def test_a_cube_flags_missing_and_zeroed_profiles(tmp_path):
    cube = STACK.copy()
    cube[0, 1, 2], cube[:, 5] = np.nan, 0
    (fold,) = signals_in(npy(tmp_path, cube), "fold")[1]
    assert np.count_nonzero(fold.weights == 0) == 4


def test_arrays_beside_the_data_become_facts_and_hidden_truth(tmp_path):
    path = npz(tmp_path, y=np.eye(3)[[2, 0, 1]], X=STACK, site=np.array([b"a", b"b", b"c"]), other=np.ones(7))
    recording = signals_in(path)[0]
    assert [(item.truth, item.label, item.facts["site"]) for item in recording.items[:2]] == [
        ("2", None, "a"),
        ("0", None, "b"),
    ]
    assert "other" in recording.notes[-1]


def test_feature_vectors_keep_their_classes_apart(tmp_path):
    (table,) = signals_in(npz(tmp_path, features=STACK[:, 0], labels=np.array(["a", "b", "a"])))[1]
    np.testing.assert_array_equal(table.vectors, STACK[:, 0])
    assert table.frame.to_dict("list") == {"truth": ["a", "b", "a"]}


def test_plain_columns_and_records_are_tables(tmp_path):
    records = np.array([(1, 3), (2, 4)], [("x", "f4"), ("y", ">i2")])
    for path in (npy(tmp_path, records), npz(tmp_path, x=records["x"], y=records["y"])):
        assert signals_in(path)[1][0].frame.to_dict("list") == {"x": [1, 2], "y": [3, 4]}


def test_no_obvious_array_is_asked_for(tmp_path):
    path = npz(tmp_path, before=STACK, after=2 * STACK)
    with pytest.raises(MissingSetting, match=r"before.*after"):
        signals_in(path)
    np.testing.assert_allclose(signals_in(path, array="after")[1][0].pixels, 2 * STACK[0], rtol=1e-6)


def test_pickles_are_never_loaded(tmp_path):
    objects = np.array([{}, {}, {}])
    with pytest.raises(ReadError, match="pickled"):
        signals_in(npy(tmp_path, objects))
    assert signals_in(npz(tmp_path, images=STACK, labels=objects))[0].items[0].truth is None


@pytest.mark.parametrize("array", [np.ones((0, 4, 4)), np.float32(1), np.array(["a"]), np.ones((2,) * 5)])
def test_arrays_that_are_no_signal_are_refused(tmp_path, array):
    with pytest.raises(ReadError, match="no numbers"):
        signals_in(npy(tmp_path, array))


def test_damage_gives_data_or_a_refusal(tmp_path):
    check_survives_damage(npy(tmp_path, STACK), rounds=40)
    check_survives_damage(npz(tmp_path, images=STACK, labels=np.arange(3)), rounds=40)


@pytest.mark.parametrize(
    ("name", "kind", "shape", "count", "commonest"),
    [
        ("ecallisto_bursts", "image", (128, 128), 750, ("Empty", 250)),
        ("first_radio_galaxies", "image", (128, 128), 1334, ("FRII", 466)),
        ("wifi_bluetooth_spectrograms", "image", (64, 64), 600, ("Bluetooth", 100)),
        ("htru_lowlat_candidates", "image", (48, 48), 8, ("pulsar", 5)),
        ("ism_devices_iq", "iq", (8192,), 235, ("brennenstuhl_rcs2044", 80)),
    ],
)
def test_real_sets_open_without_options(real_data, name, kind, shape, count, commonest):
    recording, signals = signals_in(real_data / "labelled" / name / f"{name}.npz")
    assert (recording.kind, recording.shape, len(signals)) == (kind, shape, count)
    assert Counter(item.truth for item in recording.items).most_common(1) == [commonest]
