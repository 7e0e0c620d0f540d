import shutil
import struct

import numpy as np
import pytest

from sigsift.errors import ReadError
from tests.readers.fold_files import load_fold

needs_psrconv = pytest.mark.skipif(
    not shutil.which("psrconv"), reason="PSRCHIVE's psrconv is not on the PATH"
)


def test_without_psrconv_the_message_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "my obs.ar").write_bytes(struct.pack(">104x d i 68x d 16x i 812x", 0.5, 57000, 1.0, 256))
    with pytest.raises(ReadError, match=r"psrconv -o PSRFITS 'my obs\.ar'"):
        load_fold(tmp_path / "my obs.ar")


@needs_psrconv
def test_a_real_archive_is_converted(real_data):
    recording, fold, profile = load_fold(real_data / "pulsar" / "psrchive_example.ar")
    assert (recording.format, recording.shape, profile.argmax()) == ("timer", (4, 128, 256), 197)
    assert recording.facts["duration_s"] == pytest.approx(545.891)
    np.testing.assert_allclose(
        fold.cube[:, ::-1], np.load(real_data / "pulsar" / "npy_example.npy"), atol=1e-3
    )


@needs_psrconv
def test_a_cut_archive_is_refused(real_data, tmp_path):
    (tmp_path / "cut.ar").write_bytes((real_data / "pulsar" / "psrchive_example.ar").read_bytes()[:100_000])
    with pytest.raises(ReadError, match="could not convert"):
        load_fold(tmp_path / "cut.ar")
