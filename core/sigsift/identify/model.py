"""A saved model, ready to judge items."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from sigsift.errors import SigSiftError
from sigsift.identify.card import Card, read_card
from sigsift.identify.intake import Intake
from sigsift.identify.learners import LEARNERS, Learner, Weights
from sigsift.methods import build


@dataclass(frozen=True)
class Model:
    card: Card
    intake: Intake
    learner: Learner
    weights: Weights


def serialised(weights: Weights) -> tuple[bytes, str]:
    """A safetensors file's content, and its digest."""
    from safetensors.numpy import save

    content = save({name: np.ascontiguousarray(array) for name, array in weights.items()})
    return content, xxhash.xxh3_64_hexdigest(content)


def load_model(folder: Path) -> Model:
    card = read_card(folder)
    learner = build(LEARNERS[card.method], card.settings)
    return Model(card, Intake(**card.intake), learner, _weights(folder / card.weights_file, card.digest))


@functools.lru_cache(1)
def _weights(path: Path, digest: str) -> Weights:
    from safetensors.numpy import load

    content = path.read_bytes() if path.is_file() else b""
    if xxhash.xxh3_64_hexdigest(content) != digest:
        raise SigSiftError(f"{path} is missing or damaged. Copy or train the model again.")
    return load(content)
