"""A trained model's representation as a run's features."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.features.base import Features, FeatureSet, Unavailable
from sigsift.features.pretrained import Pretrained
from sigsift.identify.card import read_card
from sigsift.identify.intake import PORTABLE, Intake
from sigsift.identify.learners import Verdicts
from sigsift.identify.model import load_model
from sigsift.methods import Param, build
from sigsift.progress import Context, Progress
from sigsift.signals import IQ, KINDS, Fold, Image, Spectrogram, Table
from sigsift.views import VIEWERS

_TYPES = {"fold": Fold, "spectrogram": Spectrogram, "iq": IQ, "image": Image, "table": Table}
_BLOCK = 1024


def _judged(folder: Path, rows: np.ndarray, progress: Progress) -> np.ndarray:
    """Packed verdicts."""
    model = load_model(folder)
    return model.learner.judge(model.weights, rows).packed()


@dataclass(frozen=True)
class Learned(Features):
    """What a trained model sees. Its classes draw apart, and what it does not know lies by itself."""

    kinds: ClassVar = KINDS

    model: Annotated[str, Param("A saved model's name in the workspace, or its folder")] = ""
    retune: Annotated[
        bool, Param("Move IQ to the model's tuning, so that carriers are radio frequencies")
    ] = True
    training: Annotated[str, Param("Filled in: the digest of the model's weights")] = ""

    def __post_init__(self) -> None:
        # As a parameter it enters the run's record and cache key, so that retraining shows in the next run.
        if self.model:
            object.__setattr__(self, "training", read_card(self._folder).digest)

    @property
    def _folder(self) -> Path:
        if not self.model:
            raise SigSiftError("Say which model the learned features come from (--set model=NAME).")
        return Path(self.model)

    @cached_property
    def _front(self) -> tuple[str, Intake]:
        card = read_card(self._folder)
        intake = Intake(**card.intake)
        if intake.front == "windows" and not self.retune:
            intake = replace(intake, settings={**intake.settings, "centre_freq_hz": None})
        return card.kind, intake

    @property
    def _judges_last(self) -> bool:
        """Small, costly rows are cached across trainings. Of large ones, only the verdicts are."""
        return self._front[1].front in PORTABLE

    def describing_values(self) -> Mapping[str, Any]:
        intake = self._front[1]
        front = [self._front[0], intake.front, intake.version, intake.settings, intake.preparation]
        return {"front": front, "training": "" if self._judges_last else self.training}

    def _check(self, signal: Any) -> None:
        if not isinstance(signal, _TYPES[self._front[0]]):
            raise SigSiftError(f"The model in {self.model} is for {self._front[0]} data. Choose another.")

    def describe(self, signal: Any) -> np.ndarray:
        self._check(signal)
        kind, intake = self._front
        if intake.features.on_pictures:
            signal = intake.prepared.apply(build(VIEWERS[kind], {}).plane(signal))
        return intake.features.describe(signal)

    def fetch(self, progress: Progress) -> None:
        if isinstance(front := self._front[1].features, Pretrained):
            try:
                front.fetch(progress)
            except Unavailable as why:
                raise SigSiftError(f"The model needs a pretrained network. {why}") from why

    def embed(self, described: np.ndarray, context: Context) -> np.ndarray:
        self.fetch(context.progress)
        intake = self._front[1]
        rows = intake.features.embed(described, context)
        return rows if self._judges_last else _judged(self._folder, intake.rows(rows), context.progress)

    def verdicts(self, rows: Any, context: Context) -> Verdicts:
        """From what `embed` gave, or from a `Table`."""
        if isinstance(rows, Table):
            self._check(rows)
        if self._judges_last:
            rows = self._front[1].rows(rows)
            blocks = [rows[at : at + _BLOCK] for at in range(0, len(rows), _BLOCK)]
            work, sizes = partial(_judged, self._folder), [len(block) for block in blocks]
            rows = np.concatenate(list(context.each(work, blocks, sizes, "Identifying", context.progress)))
        return Verdicts.unpacked(rows, len(read_card(self._folder).classes))

    def combine(self, rows: Any, context: Context) -> FeatureSet:
        verdicts = self.verdicts(rows, context)
        vectors = load_model(self._folder).learner.represent(verdicts, context)
        return FeatureSet(vectors, {"probabilities": verdicts.probabilities, "unknown": verdicts.unknown})
