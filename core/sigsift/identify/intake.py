"""How a model turns items into rows. It is saved with the model, so that new data are prepared alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.features.base import Features
from sigsift.features.column_roles import numbers_of
from sigsift.identify.ladder import descriptor_vectors
from sigsift.methods import Registry, build, values_of
from sigsift.progress import Context
from sigsift.signals import Table
from sigsift.views.preparation import Preparation

PORTABLE = ("rfi", "pretrained", "texture", "emitter", "columns")
"""The feature methods that describe an item alike in whichever dataset it is."""
FRONTS: Registry[type[Features]] = Registry(
    "front end",
    "sigsift",
    {
        "rfi": "features.rfi:RfiDescriptors",
        "pretrained": "features.pretrained:Pretrained",
        "texture": "features.texture:TextureDescriptors",
        "emitter": "features.emitter:EmitterDescriptors",
        "columns": "features.columns:Columns",
        "windows": "identify.windows:Windows",
        "plates": "identify.published:Plates",
    },
)


@dataclass(frozen=True)
class Intake:
    front: str
    version: int
    settings: Mapping[str, Any]
    preparation: Mapping[str, Any]
    columns: Mapping[str, float] = field(default_factory=dict)
    """A table's columns, each with its full turn, or 0 if it is no angle."""
    width: int = 0
    """The length of a table's feature vectors, if it has those instead."""

    @classmethod
    def of(cls, features: Features, preparation: Preparation) -> "Intake":
        name = next(name for name in FRONTS.names if FRONTS[name] is type(features))
        return cls(name, features.version, values_of(features), values_of(preparation))

    @cached_property
    def features(self) -> Features:
        if FRONTS[self.front].version != self.version:
            raise SigSiftError(
                f"The model was trained on other '{self.front}' features than this SigSift computes. "
                "Train it afresh."
            )
        return build(FRONTS[self.front], self.settings)

    @property
    def prepared(self) -> Preparation:
        return build(Preparation, self.preparation)

    @property
    def one_scale(self) -> bool:
        return self.front in ("rfi", "emitter") or self.width > 0

    def rows(self, embedded: Any) -> np.ndarray:
        """A learner's rows, from what the front end embedded or from a `Table`."""
        match self.front:
            case "columns":
                return self._of_table(embedded)
            case "rfi":
                return self.features.combine(embedded, Context()).vectors
            case "emitter":
                return descriptor_vectors(embedded)
        return embedded

    def _of_table(self, table: Table) -> np.ndarray:
        if self.width:
            if table.vectors is None or table.vectors.shape[1] != self.width:
                has = "none" if table.vectors is None else f"vectors of {table.vectors.shape[1]}"
                raise SigSiftError(f"The model needs feature vectors of {self.width}; this table has {has}.")
            return table.vectors
        frame, parts = table.frame, []
        lacking = [
            name for name in self.columns if name not in frame or frame[name].dtype.kind not in "biufmM"
        ]
        if lacking:
            raise SigSiftError(
                f"The model needs columns of numbers that this table lacks: {', '.join(lacking)}."
            )
        for name, turn in self.columns.items():
            values = numbers_of(frame[name])
            parts += [wave(2 * np.pi * values / turn) for wave in (np.cos, np.sin)] if turn else [values]
        return np.column_stack(parts)
