"""Where networks run, and at what precision. Importing this module imports torch."""

import contextlib
from collections.abc import Iterator

import torch


def fastest_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def device_of(network: torch.nn.Module) -> torch.device:
    return next(network.parameters()).device


def has_bfloat16(device: torch.device) -> bool:
    """bfloat16 is quicker only where there are instructions for it; elsewhere it is emulated."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "mps":
        return torch.backends.mps.is_macos_or_newer(14, 0)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """bfloat16 has float32's range, so losses need no scaling. Casts are not cached, as weights change."""
    enabled = wanted and has_bfloat16(device)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled, cache_enabled=False)


def is_out_of_memory(error: RuntimeError) -> bool:
    """Apple's GPU raises a plain `RuntimeError`."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Build a network in here. The caller's random numbers on the CPU go on afterwards as they would have."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield
