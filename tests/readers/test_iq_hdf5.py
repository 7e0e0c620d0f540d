import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import ReadError
from sigsift.readers import opened
from tests.damage import check_survives_damage

PAIRS = np.random.default_rng(0).normal(size=(4, 128, 2)).astype(np.float32)
SAMPLES = PAIRS.view(np.complex64)[..., 0]


def write(folder, **arrays):
    with h5py.File(folder / "set.hdf5", "w") as file:
        file.update(arrays)
    return folder / "set.hdf5"


@given(st.sampled_from([PAIRS, PAIRS.transpose(0, 2, 1), SAMPLES]), st.integers(0, 3))
def test_frames_come_with_their_class_and_snr(tmp_path_factory, frames, row):
    path = write(tmp_path_factory.mktemp("h5"), X=frames, Y=np.eye(5)[[3, 0, 4, 3]], Z=[[-4], [0], [6], [8]])
    with opened(path) as recording:
        item = recording.items[row]
        assert (recording.shape, item.truth, item.label) == ((128,), "3043"[row], None)
        assert item.facts == {"snr_db": [-4, 0, 6, 8][row]}
        assert np.array_equal(recording.read(item.span).samples, SAMPLES[row])


def test_frames_are_right_in_any_order_across_the_blocks_that_are_read_ahead(tmp_path):
    pairs = np.random.default_rng(1).normal(size=(7, 10_000, 2)).astype(np.float32)
    with opened(write(tmp_path, X=pairs)) as recording:
        for row in (6, 2, 3, 3, 0, 5):
            samples = recording.read(recording.items[row].span).samples
            assert np.array_equal(samples.view(np.float32), pairs[row].ravel())
            samples[:] = 0


def test_classes_for_another_number_of_frames_are_refused(tmp_path):
    with pytest.raises(ReadError, match="each of 4 frames"), opened(write(tmp_path, X=PAIRS, Y=np.eye(3))):
        pass


def test_a_file_can_be_open_twice_at_once(tmp_path):
    path = write(tmp_path, X=PAIRS)
    with opened(path) as first, opened(path) as second:
        assert np.array_equal(
            first.read(first.items[1].span).samples, second.read(second.items[1].span).samples
        )


def test_frames_in_another_file_are_not_followed(tmp_path):
    (tmp_path / "other").mkdir()
    path = write(tmp_path, X=h5py.ExternalLink(str(write(tmp_path / "other", X=PAIRS)), "X"))
    with pytest.raises(ReadError, match="no spectra, IQ samples or table"), opened(path):
        pass


def test_damage_gives_data_or_a_refusal(tmp_path):
    check_survives_damage(write(tmp_path, X=PAIRS, Y=np.eye(4)))
