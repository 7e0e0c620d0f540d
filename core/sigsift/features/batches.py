"""Feeding a network: batches are prepared ahead, and cut if memory runs out. This imports torch."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise

import numpy as np
import torch

from sigsift.errors import SigSiftError
from sigsift.features.devices import device_of, is_out_of_memory
from sigsift.progress import R, T

TOO_LARGE = (
    "The network does not fit in the GPU's memory. Close other programs that use it, choose a smaller "
    "network, or use the processor (set CUDA_VISIBLE_DEVICES=-1)."
)


def _is_gpu(device: torch.device) -> bool:
    return device.type != "cpu"


def ahead(prepare: Callable[[T], R], items: Iterable[T], device: torch.device) -> Iterator[R]:
    """`prepare` of each item. While a GPU works on one, a thread prepares the next."""
    if not _is_gpu(device):
        yield from map(prepare, items)
        return
    with ThreadPoolExecutor(1) as thread:
        for ready, _ in pairwise(chain((thread.submit(prepare, item) for item in items), [None])):
            assert ready
            yield ready.result()


def staged(values: np.ndarray | torch.Tensor, device: torch.device) -> torch.Tensor:
    """Ready for `sent`. CUDA copies from pinned memory while the processor goes on."""
    tensor = torch.tensor(values) if isinstance(values, np.ndarray) else values
    return tensor.pin_memory() if device.type == "cuda" else tensor


def sent(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    return tensor.to(device, non_blocking=device.type == "cuda")


@torch.no_grad()
def in_batches(
    network: torch.nn.Module,
    inputs: np.ndarray | torch.Tensor,
    size: int,
    run: Callable[[torch.Tensor], torch.Tensor] | None = None,
    report: Callable[[int], None] = lambda done: None,
) -> torch.Tensor:
    """`run`, by default the network, on up to `size` inputs at once. The outputs are float32, on the CPU."""
    device, outputs, fits = device_of(network), [], size
    starts = range(0, len(inputs), size)
    batches = ahead(lambda at: staged(inputs[at : at + size], device), starts, device)
    for start, left in zip(starts, batches, strict=True):
        report(start)
        while len(part := left[:fits]):
            try:
                outputs.append((run or network)(sent(part, device)).float().cpu())
                left = left[len(part) :]
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if not (fits := len(part) // 2):
                    raise SigSiftError(TOO_LARGE) from error
    return torch.cat(outputs)
