import gzip

import numpy as np
import pytest

from sigsift.errors import ReadError
from tests.damage import check_survives_damage
from tests.readers.fold_files import load_fold

PLANE = np.array([[0, 51, 255, 0], [7, 7, 7, 7], [255, 0, 0, 0]], np.uint8)


def candidate(*sections):
    image = f'format="02X" min="0" max="5" nBins="4" nSub="3">\n{PLANE.tobytes().hex()}\n'
    planes = f"<SubIntegrations {image}</SubIntegrations><SubBands {image}</SubBands>"
    body = "".join(
        f'<Section name="{name}"><BestValues><Dm>{dm}</Dm></BestValues>{planes}</Section>'
        for name, dm in sections
    )
    return f"<phcf><head><CentreFreq>1000</CentreFreq><BandWidth>-30</BandWidth></head>{body}</phcf>".encode()


def test_the_optimised_section_is_read_with_its_bands_ascending(tmp_path):
    path = tmp_path / "c.gz"
    path.write_bytes(gzip.compress(candidate(("FFT", 1), ("user-pdmp", 2), ("other", 3))))
    recording, fold, _ = load_fold(path)
    assert (recording.shape, fold.dm, fold.freq_mhz.tolist()) == ((3, 3, 4), 2, [990, 1000, 1010])
    np.testing.assert_allclose(fold.planes[0], [[0, 1, 5, 0], [np.nan] * 4, [5, 0, 0, 0]])
    np.testing.assert_array_equal(fold.planes[1], fold.planes[0][::-1])


def test_an_unfolded_candidate_is_refused(tmp_path):
    (tmp_path / "c").write_bytes(candidate())
    with pytest.raises(ReadError, match="not been folded"):
        load_fold(tmp_path / "c")


def test_damage_gives_data_or_a_refusal(tmp_path):
    (tmp_path / "c.phcx").write_bytes(candidate(("PDMP", 1)))
    check_survives_damage(tmp_path / "c.phcx")


def test_the_real_candidate_gives_its_known_facts(real_data):
    recording, _, _ = load_fold(real_data / "pulsar" / "HTRU_1_PHCX_Candidate_1.phcx")
    facts = [recording.facts[key] for key in ("period_s", "dm", "search_snr", "freq_min_mhz")]
    assert recording.shape == (19, 16, 64)
    assert facts == pytest.approx([3.14104217e-3, -0.132395, 13.716033, 1194.5])
