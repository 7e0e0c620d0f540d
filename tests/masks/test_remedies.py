from dataclasses import replace

import numpy as np
import pytest

from sigsift.errors import SigSiftError
from sigsift.masks.bands import persistent_bands
from sigsift.masks.choices import REMEDIES
from sigsift.masks.effects import Effect, Gauge, effects, suggest
from sigsift.masks.remedies import Diagnosis
from sigsift.signals import Fold
from sigsift.simulate.survey import observe
from sigsift.views.fold_arrays import collapse
from tests.masks.folds import BINS, CHANNELS, gaussian, make_fold, planted, tone

CHANNEL, SUBINT, SPOT = planted(np.s_[:, 7], 8), planted(np.s_[5], 8), planted(np.s_[9:11, 20:22, 50], 0, 40)


def test_whole_channels_and_subints_are_zapped_only_for_their_own_interference():
    diagnosis = Diagnosis(make_fold(CHANNEL + SUBINT))
    assert np.array_equal(diagnosis.mask("channels").zapped, CHANNEL.any(axis=2))
    assert np.array_equal(diagnosis.mask("subints").zapped, SUBINT.any(axis=2))
    assert not diagnosis.mask("keep").zapped.any() and diagnosis.mask("discard").zapped.all()


@pytest.mark.parametrize(("cycles", "drift", "dm"), [(9.4, 0.13, 40), (7, 0, 0.5), (5, 0, 40)])
def test_a_notch_takes_the_tone_out_and_leaves_the_pulse_its_own_harmonics(cycles, drift, dm):
    fold, ideal = make_fold(tone(cycles, drift), 2, dm=dm), collapse(make_fold(0, 2, dm=dm))
    diagnosis = Diagnosis(fold)
    mask = diagnosis.mask("notch")
    assert diagnosis.tones_hz == pytest.approx([cycles / fold.period_s], abs=0.5)
    cleaned = collapse(mask.apply(fold))
    assert np.std(cleaned.profile - ideal.profile) < 0.03  # the profile's own noise is 0.04
    assert np.std(cleaned.phase_time - ideal.phase_time) < 0.06
    assert mask.lost(diagnosis.live) < 0.01


def test_a_tone_in_every_cell_does_not_make_the_automatic_mask_zap_them():
    assert Diagnosis(make_fold(tone(9.4))).mask("automatic").zapped.mean() < 0.01


def test_strong_red_interference_is_no_tone():
    folds = [
        observe(np.random.default_rng([3, number]), "strong", (16, 32, 64)).fold for number in (0, 1, 2, 3)
    ]
    assert [Diagnosis(fold).tones for fold in folds] == [()] * 4


def test_a_pulsar_with_an_interpulse_is_no_tone():
    interpulse = 20 * gaussian(np.arange(BINS) / BINS - 0.8)
    assert Diagnosis(make_fold(interpulse, 20, dm=0.0)).tones == ()


def test_the_effect_gives_the_gain_in_snr_and_the_share_lost():
    effect = Gauge(Diagnosis(make_fold(planted(np.s_[:, 7], 30)))).effect("channels")
    assert effect.snr_after > 3 * effect.snr_before
    assert effect.lost == pytest.approx(1 / CHANNELS) and not effect.removes_pulsar


def test_a_remedy_that_takes_the_pulsar_is_told_from_one_that_only_leaves_interference():
    flux = 6 * (np.abs(np.arange(CHANNELS) - 16) < 3)[:, None] + 0.2
    gauge = Gauge(Diagnosis(make_fold(planted(np.s_[:5, 14:19], 30), flux)))
    warned = {remedy for remedy in REMEDIES if gauge.effect(remedy).removes_pulsar}
    assert warned == {"discard", "channels"}
    assert not Gauge(Diagnosis(make_fold(flux=0))).effect("discard").removes_pulsar


@pytest.mark.parametrize(
    ("rfi", "expected"),
    [(0, "keep"), (CHANNEL, "channels"), (SUBINT, "subints"), (SPOT, "cells"), (tone(9.4), "notch")],
)
def test_the_simplest_remedy_that_serves_is_suggested(rfi, expected):
    assert suggested([make_fold(rfi, seed=seed) for seed in range(2)]) == expected


def test_discarding_is_suggested_where_next_to_nothing_is_left():
    fold = make_fold(flux=0)
    fold.cube[1:] = 0
    assert suggested([fold]) == "discard"


def suggested(folds):
    table = np.array([effects(Diagnosis(fold)) for fold in folds])
    return suggest({remedy: Effect(*table[:, at].T) for at, remedy in enumerate(REMEDIES)})


@pytest.mark.filterwarnings("error")
def test_a_wholly_flagged_fold_has_finite_effects():
    fold = make_fold()
    assert np.isfinite(effects(Diagnosis(replace(fold, weights=0 * fold.weights)))).all()


def test_a_candidate_without_a_cube_and_an_unknown_remedy_are_refused():
    with pytest.raises(SigSiftError, match="only summed pictures"):
        Diagnosis(Fold(None, planes=(np.ones((4, 8)), np.ones((4, 8)))))
    with pytest.raises(SigSiftError, match="Choose from: automatic"):
        Diagnosis(make_fold()).mask("mow")


def test_a_band_persists_if_half_of_a_group_has_it_whatever_their_channels():
    def seen(width, *zapped):
        low = np.arange(100.0, 116, width)
        return np.stack([low, low + width, np.isin(low, zapped)])

    group = [seen(2, 104, 110), seen(4, 104), seen(2, 104, 106), seen(2)]
    assert persistent_bands([group, [seen(2, 100)]]) == [(104, 108)]
