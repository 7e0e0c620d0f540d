"""Weights and checkpoints: one safetensors file with JSON in its header. Importing this imports torch."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from sigsift.errors import SigSiftError

Tensors = dict[str, torch.Tensor]


def copy_weights(model: torch.nn.Module) -> Tensors:
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in model.state_dict().items()}


def save_weights(model: torch.nn.Module, path: Path, **about: Any) -> None:
    """The file appears whole or not at all. `about` goes in its header, as JSON under `state`."""
    _write(path, copy_weights(model), about)


def load_weights(model: torch.nn.Module, path: Path) -> None:
    try:
        model.load_state_dict(_read(path)[0])
    except (SafetensorError, OSError, RuntimeError, ValueError) as error:
        raise SigSiftError(
            f"The weights in {path} are missing, damaged or of another network. Copy or train them again."
        ) from error


def save_checkpoint(
    path: Path,
    model: torch.nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    best: Tensors,
    state: Mapping[str, Any],
) -> None:
    groups = {"model": copy_weights(model), "best": best}
    for number, optimiser in enumerate(optimisers):
        for index, values in optimiser.state_dict()["state"].items():
            groups[f"optimiser{number}/{index}"] = {k: v for k, v in values.items() if v is not None}
    _write(path, {f"{group}/{k}": v for group, part in groups.items() for k, v in part.items()}, state)


def load_checkpoint(
    path: Path, model: torch.nn.Module, optimisers: Sequence[torch.optim.Optimizer]
) -> tuple[Tensors, dict[str, Any]] | None:
    """Restore the model and optimisers, and give the best weights and the state. None if it is unusable."""
    try:
        tensors, state = _read(path)
    except (SafetensorError, OSError, ValueError):
        return None
    weights = _under(tensors, "model")
    if {k: v.shape for k, v in weights.items()} != {k: v.shape for k, v in model.state_dict().items()}:
        return None
    model.load_state_dict(weights)
    for number, optimiser in enumerate(optimisers):
        moments: dict[int, Tensors] = {}
        for key, tensor in _under(tensors, f"optimiser{number}").items():
            index, name = key.split("/")
            moments.setdefault(int(index), {})[name] = tensor
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return _under(tensors, "best"), state


def _under(tensors: Tensors, group: str) -> Tensors:
    return {k.removeprefix(f"{group}/"): v for k, v in tensors.items() if k.startswith(f"{group}/")}


def _write(path: Path, tensors: Tensors, state: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        save_file(
            {k: v.cpu().contiguous() for k, v in tensors.items()}, partial, {"state": json.dumps(state)}
        )
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _read(path: Path) -> tuple[Tensors, dict[str, Any]]:
    with safe_open(path, "pt") as file:
        names = file.keys()
        state = json.loads((file.metadata() or {}).get("state", "{}"))
        return {name: file.get_tensor(name).clone() for name in names}, state
