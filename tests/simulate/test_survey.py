from dataclasses import replace

import numpy as np
import pytest
from astropy.io import fits

from sigsift.errors import Cancelled, SigSiftError
from sigsift.progress import Context, Progress
from sigsift.readers import opened
from sigsift.signals import Fold, Span
from sigsift.simulate.psrfits_writer import write_psrfits
from sigsift.simulate.survey import SHARES, observe, write_survey


def test_a_survey_holds_every_kind_and_its_files_hide_them(tmp_path):
    truths = write_survey(tmp_path, Context(), 10)
    assert {truth.label for truth in truths} == set(SHARES)
    assert sorted(path.name for path in tmp_path.iterdir()) == [truth.file for truth in truths]
    for truth in truths:
        with fits.open(tmp_path / truth.file) as hdus:
            hdus.verify("exception")
            text = (truth.file + "".join(str(hdu.header) for hdu in hdus)).lower()
        assert "simulated" in text
        assert truth.label not in text


def test_the_seed_decides_the_survey(tmp_path):
    def written(name, seed):
        (tmp_path / name).mkdir()
        truths = write_survey(tmp_path / name, Context(seed), 3, (4, 8, 16))
        return [(tmp_path / name / truth.file).read_bytes() for truth in truths]

    assert written("a", 1) == written("b", 1) != written("c", 2)


def test_a_survey_can_be_cancelled(tmp_path):
    class Stop(Progress):
        def step(self, stage, done=0, total=0):
            if done == 2:
                raise Cancelled

    with pytest.raises(Cancelled):
        write_survey(tmp_path, Context(progress=Stop()), 50)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("shape", [(6, 16, 32), (1, 1, 8)])
@pytest.mark.parametrize("flag", [False, True])
def test_a_written_fold_reads_back(tmp_path, shape, flag):
    observation = observe(np.random.default_rng(1), "narrowband", shape)
    fold = replace(observation.fold, descending=flag, dedispersed=flag)
    write_psrfits(tmp_path / "a.ar", fold, observation.facts)
    with opened(tmp_path / "a.ar") as recording:
        read, facts = recording.read(Span()), recording.facts
    live = fold.weights > 0
    np.testing.assert_allclose(read.cube[live], fold.cube[live], rtol=1e-4)
    np.testing.assert_array_equal(read.weights, fold.weights)
    np.testing.assert_allclose(read.delay_turns(), fold.delay_turns(), atol=1e-6)
    assert read.dedispersed == flag
    assert (facts["source"], facts["date"]) == (observation.facts["source"], observation.facts["date"])


def test_a_fold_without_a_cube_is_refused(tmp_path):
    with pytest.raises(SigSiftError, match="cube"):
        write_psrfits(tmp_path / "a.ar", Fold(None), {})


@pytest.mark.parametrize("label", SHARES)
def test_interference_is_planted_unless_clean(label):
    assert observe(np.random.default_rng(2), label).rfi.any() == (label != "clean")
