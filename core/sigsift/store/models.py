"""Saved models: a folder each, in the workspace or wherever the user says."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pathvalidate import is_valid_filename

from sigsift.confinement import is_permitted, permitted
from sigsift.errors import SigSiftError
from sigsift.identify.card import CARD, Card
from sigsift.store.files import replacing
from sigsift.store.text import clean_name

_WEIGHTS = "weights-*.safetensors"


def model_names(root: Path) -> list[str]:
    """The models in the workspace at `root`, newest first."""
    cards = sorted((root / "models").glob(f"*/{CARD}"), key=lambda path: -path.stat().st_mtime_ns)
    return [card.parent.name for card in cards]


def model_place(root: Path, model: str | Path) -> Path:
    """Where a model is or would be. Text without a slash is a name in the workspace."""
    if isinstance(model, Path) or re.search(r"[/\\]|^\.\.?$", model.strip()):
        return Path(model).expanduser().resolve()
    if not is_valid_filename(name := clean_name(model, "model"), platform="auto"):
        raise SigSiftError(f"A model is kept in a folder, which cannot be called {name!r} here. Rename it.")
    return root / "models" / name


def find_model(root: Path, model: str | Path) -> Path:
    """The folder of a model that exists. A name that the workspace lacks may be a folder here."""
    for folder in (model_place(root, model), Path(model).resolve()):
        if is_permitted(folder) and (folder / CARD).is_file():
            return folder
    names = ", ".join(model_names(root)) or "none"
    raise SigSiftError(f"There is no model '{model}'. Train one first. The workspace has: {names}.")


def with_model_found(root: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A run's settings, with the name of a model in the workspace replaced by its folder."""
    named = {key: str(settings[key]) for key in ("model", "features.model") if key in settings}
    folders = {key: model_place(root, name) for key, name in named.items() if name.strip()}
    return {**settings, **{key: str(folder) for key, folder in folders.items() if (folder / CARD).is_file()}}


def with_model_named(root: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse, for a recipe that is stored, since the workspace may be moved."""
    folder = Path(settings.get("features.model", ""))
    return {**settings, "features.model": folder.name} if folder.parent == root / "models" else dict(settings)


def check_place(folder: Path) -> None:
    """A model is never written among other files."""
    if permitted(folder).exists() and not (folder.is_dir() and all(map(_is_ours, folder.iterdir()))):
        raise SigSiftError(f"{folder} holds something other than a model. Choose another name or folder.")


def _is_ours(path: Path) -> bool:
    return path.name == CARD or path.match(_WEIGHTS) or path.name.startswith(".")


def save_model(folder: Path, card: Card, weights: bytes) -> None:
    """The card is replaced last, so an interruption leaves the earlier model whole."""
    with replacing(folder / card.weights_file) as partial:
        partial.write_bytes(weights)
    with replacing(folder / CARD) as partial:
        partial.write_text(json.dumps(asdict(card), indent=2), encoding="utf-8")
    for earlier in set(folder.glob(_WEIGHTS)) - {folder / card.weights_file}:
        earlier.unlink()
