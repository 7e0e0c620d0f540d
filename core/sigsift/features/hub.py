"""A network's files: in a folder the user names, in the Hugging Face cache, or downloaded once."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from sigsift.errors import Cancelled, SigSiftError
from sigsift.features.base import Unavailable
from sigsift.progress import Progress

_FILES = ["config.json", "preprocessor_config.json", "model*.safetensors", "model.safetensors.index.json"]
_ANSWER_S = 5


def model_folder(model: str, progress: Progress) -> Path:
    """The folder that holds the model. The network is used only if the cache lacks it."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _cached(model) or _download(model, progress)
    if not _is_complete(folder):
        raise SigSiftError(
            f"The model '{model}' has no config.json with safetensors weights, and pickled weights are never "
            "loaded. Choose another, or save it with save_pretrained."
        )
    return folder


def _is_complete(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("model*.safetensors"))


def _cached(model: str) -> Path | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        config = try_to_load_from_cache(model, "config.json")
    except HFValidationError:
        raise SigSiftError(
            f"The model '{model}' is neither a folder nor a Hugging Face name (owner/name)."
        ) from None
    return Path(config).parent if isinstance(config, str) and _is_complete(Path(config).parent) else None


def _download(model: str, progress: Progress) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download
    from huggingface_hub.errors import RemoteEntryNotFoundError, RepositoryNotFoundError
    from tqdm import tqdm

    bars: list[Any] = []
    stopped = threading.Event()

    class Counter(tqdm):
        """Counts in the downloading threads; the caller's thread does the reporting."""

        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"disable": False})
            bars.append(self)

        def display(self, *args: Any, **options: Any) -> None:
            """Draws nothing."""

        def update(self, n: float | None = 1) -> None:
            if stopped.is_set():
                raise Cancelled
            super().update(n)

    pool = ThreadPoolExecutor(1)
    try:
        # One short request first, since a download retries for minutes when there is no network.
        get_hf_file_metadata(hf_hub_url(model, "config.json"), timeout=_ANSWER_S)
        download = pool.submit(snapshot_download, model, allow_patterns=_FILES, tqdm_class=Counter)
        while wait([download], 0.25).not_done:
            done, total = max(((bar.n, bar.total or 0) for bar in bars if bar.unit == "B"), default=(0, 0))
            progress.step(f"Downloading {model}", done, total)
        return Path(download.result())
    except SigSiftError:
        raise
    except (RepositoryNotFoundError, RemoteEntryNotFoundError) as error:
        raise Unavailable(f"There is no folder '{model}', and the model hub offers no such model.") from error
    except Exception as error:
        raise Unavailable(f"{model} could not be downloaded ({type(error).__name__}: {error}).") from error
    finally:
        stopped.set()
        pool.shutdown(wait=False)
