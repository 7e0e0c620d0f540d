"""Running a vision network from transformers. Importing this module imports torch."""

import functools
import inspect
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from sigsift.errors import SigSiftError
from sigsift.features.batches import in_batches
from sigsift.features.devices import fastest_device, has_bfloat16

_BATCH_PIXELS = 32 * 128 * 128
_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


@dataclass(frozen=True)
class Network:
    model: Any
    mean: torch.Tensor
    spread: torch.Tensor
    """(channels, 1, 1): how the model's input is normalised."""

    @torch.inference_mode()
    def embed(self, pictures: np.ndarray) -> np.ndarray:
        """uint8 (items, size, size) to float32 (items, features).

        The features are the last layer's summary, then how much each channel varies over the picture two
        thirds of the way up. That tells a local event from a steady texture, which the summary blurs.
        """
        return in_batches(
            self.model, pictures, max(1, _BATCH_PIXELS // pictures[0].size), self._batch
        ).numpy()

    def _batch(self, pictures: torch.Tensor) -> torch.Tensor:
        values = (pictures[:, None] / 255 - self.mean) / self.spread
        any_size = "interpolate_pos_encoding" in inspect.signature(self.model.forward).parameters
        try:
            output = self.model(
                pixel_values=values.to(self.model.dtype),
                output_hidden_states=True,
                **({"interpolate_pos_encoding": True} if any_size else {}),
            )
        except ValueError as error:
            raise SigSiftError(
                f"The network refuses these pictures ({error}). Try --set pixels=224."
            ) from error
        layers = output.hidden_states or [output.last_hidden_state]
        last, middle = _by_place(output.last_hidden_state), _by_place(layers[2 * (len(layers) - 1) // 3])
        has_class_token = hasattr(getattr(self.model, "embeddings", None), "cls_token")
        middle = torch.layer_norm(middle[:, int(has_class_token) :], middle.shape[-1:])
        whole = last[:, 0] if has_class_token else last.mean(dim=1)
        return torch.cat([whole, middle.std(dim=1, correction=0)], dim=1)


def _by_place(layer: torch.Tensor) -> torch.Tensor:
    """(items, places, channels), from a convolutional layer or a transformer's."""
    return (layer.flatten(2).mT if layer.ndim == 4 else layer).float()


@functools.lru_cache(1)
def load(folder: Path) -> Network:
    """The model in a folder, on the fastest device. It runs no code from the folder."""
    from transformers import AutoModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    device = fastest_device()
    dtype = torch.bfloat16 if device.type == "cpu" and has_bfloat16(device) else torch.float32
    try:
        model, report = AutoModel.from_pretrained(
            folder,
            dtype=dtype,
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            output_loading_info=True,
        )
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise SigSiftError(f"The model in {folder} cannot be loaded ({cause}). Choose another.") from error
    model = getattr(model, "vision_model", model)
    if "pixel_values" not in inspect.signature(model.forward).parameters:
        raise SigSiftError(f"The model in {folder} is not a vision network. Choose another.")
    if any("pooler" not in key and "num_batches" not in key for key in report["missing_keys"]):
        raise SigSiftError(f"The model in {folder} lacks some of its weights. Download or save it again.")
    settings = folder / "preprocessor_config.json"
    stated = _IMAGENET | (json.loads(settings.read_bytes()) if settings.is_file() else {})
    channels = getattr(model.config, "num_channels", 3)
    mean, spread = (
        torch.tensor(np.resize(stated[key], (channels, 1, 1)), dtype=torch.float32, device=device)
        for key in _IMAGENET
    )
    return Network(model.to(device).eval(), mean, spread)
