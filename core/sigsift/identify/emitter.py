"""The default model for IQ: matched filters for waveforms that repeat, and a network for the rest."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from sigsift.features.base import Features
from sigsift.features.emitter import EmitterDescriptors
from sigsift.identify import ladder
from sigsift.identify.calibration import softmax
from sigsift.identify.learners import (
    Examples,
    Fitted,
    Learner,
    Verdicts,
    Weights,
    calibrated,
    grouped,
    sharpened,
    tempering,
    under,
)
from sigsift.identify.templates import Templates, learn_templates
from sigsift.identify.windows import Windows, as_windows, fixed_noise, lowered, snr_of, white_noise
from sigsift.methods import Param
from sigsift.progress import Context
from sigsift.views.preparation import Preparation

_HIGHEST_SNR = 30.0
_STRANGE = 3.0
"""Standard deviations further from a class than its own members lie, past which a pulse is not of it."""
_EMPTY = 0.9
"""The network's belief in noise alone, past which there is nothing to name."""
_MISMATCH = 0.02
"""No template is exact, so differences under this share of the energy are no evidence."""
_HELD_MOST, _FAINTER = 300, np.array([1, 0.1, 0.02], np.float32)
"""Held-out pulses are judged at these shares of their SNR, to calibrate."""
_FIRST_SHARE = 0.6
"""Of the network's training, the part before the held-out pulses join it."""


@dataclass(frozen=True)
class EmitterModel(Learner):
    """Matched filters and a small network. Ten pulses a class are enough."""

    kinds: ClassVar = ("iq",)

    draws: Annotated[
        int, Param("Noisy pulses of 1,024 samples that the network sees, if it is needed", 1000, 10**8)
    ] = 100_000

    def front(self, signals: Iterable[Any]) -> tuple[Features, Preparation]:
        return Windows.suited(signals), Preparation()

    def fit(self, examples: Examples, context: Context) -> Fitted:
        windows, codes = as_windows(examples.rows), examples.codes
        kept, held = examples.split()
        held = np.random.default_rng(context.seed).permutation(held)[:_HELD_MOST]
        first = self._trained(examples, kept, {}, context)
        trials = np.tile(windows[held], (len(_FAINTER), 1))
        snr, noise = snr_of(trials), white_noise(trials.shape, np.random.default_rng(context.seed))
        logits, unknown = _judged(first, lowered(trials, snr, snr * _FAINTER.repeat(len(held)), noise))
        final = self._trained(examples, np.arange(len(codes)), first, context)
        named = np.where(unknown, -1, logits.argmax(axis=1))[: len(held)]
        return Fitted(final | tempering(logits, np.tile(codes[held], len(_FAINTER))), held, named)

    def _trained(
        self, examples: Examples, rows: np.ndarray, earlier: Weights, context: Context
    ) -> dict[str, np.ndarray]:
        windows, codes = as_windows(examples.rows[rows]), examples.codes[rows]
        context.progress.step("Matching waveforms")
        templates = learn_templates(windows, codes)
        weights = grouped(templates=vars(templates)) | {"classes": np.array([examples.classes])}
        if len(np.unique(templates.codes)) == examples.classes:
            return weights
        from sigsift.identify.pulse_network import taught

        top, start = min(float(np.quantile(snr_of(windows), 0.3)), _HIGHEST_SNR), under(earlier, "network")
        share = _FIRST_SHARE if not earlier else 1 - _FIRST_SHARE * bool(start)
        draws = round(self.draws * share * min(1024 / windows.shape[1], 1))
        return weights | grouped(
            network=taught(start, windows, codes, top, draws, context),
            ladder=ladder.build_ladder(windows, codes, examples.folds.fold[rows], top, context),
        )

    def judge(self, weights: Weights, rows: np.ndarray) -> Verdicts:
        windows = as_windows(rows)
        logits, unknown = _judged(weights, windows)
        return Verdicts(calibrated(weights, logits[None]), unknown, ladder.descriptions(windows))

    def represent(self, verdicts: Verdicts, context: Context) -> np.ndarray:
        return sharpened(verdicts, EmitterDescriptors().combine(verdicts.vectors, context).vectors)


def _judged(weights: Weights, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Log probabilities, and which pulses are unknown.

    The network shares belief between the classes that repeat and the others. Templates divide the former's.
    """
    templates, classes = Templates(**under(weights, "templates")), weights["classes"].item()
    chances, strange = _by_network(weights, windows, classes)
    repeats = np.isin(np.arange(classes), templates.codes)
    if repeats.any() and len(windows):
        matched = [templates.matched(window, classes) for window in windows]
        explained, fits = (np.array(part)[:, repeats] for part in zip(*matched, strict=True))
        evidence = explained / (1 + _MISMATCH * explained.max(axis=1, keepdims=True))
        chances[:, repeats] = chances[:, repeats].sum(axis=1, keepdims=True) * softmax(evidence)
        strange[:, repeats] = ~fits
    return np.log(chances + 1e-9), strange[np.arange(len(windows)), chances.argmax(axis=1)]


def _by_network(weights: Weights, windows: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each class's probability, and whether the pulse is too unlike it. Both (items, classes)."""
    rungs = under(weights, "ladder")
    if not (rungs and len(windows)):
        return np.full((len(windows), classes), 1 / classes), np.zeros((len(windows), classes), bool)
    from sigsift.identify.pulse_network import outputs

    snr = snr_of(windows)
    usual = lowered(windows, snr, rungs["levels"][-1], fixed_noise(windows.shape[1], 1))
    logits, unlike = outputs(under(weights, "network"), usual), ladder.strangeness(rungs, windows, snr)
    empty = softmax(logits)[:, -1:] > _EMPTY
    return softmax(logits[:, :-1] - np.minimum(unlike, 2 * _STRANGE) ** 2 / 4), (unlike > _STRANGE) | empty
