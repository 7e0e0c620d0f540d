"""Sort unknown radio signals into named groups. Start with `Workspace`."""

from typing import TYPE_CHECKING, Any

from sigsift.errors import SigSiftError

if TYPE_CHECKING:
    from sigsift.api import Dataset, Workspace, inspect, restore_image, serve

__all__ = ["Dataset", "SigSiftError", "Workspace", "inspect", "restore_image", "serve"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that reading processes and `--help` start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'sigsift' has no attribute {name!r}")
    from sigsift import api

    return getattr(api, name)
