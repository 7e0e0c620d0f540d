"""The sky behind a dirty interferometer image."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigsift.progress import Progress
from sigsift.store.workspace import default_root

if TYPE_CHECKING:
    from sigsift.restore.restoration import Restoration


def restore_image(
    dirty: str | Path,
    psf: str | Path | None = None,
    out: str | Path | None = None,
    *,
    method: str | None = None,
    settings: dict[str, Any] | None = None,
    overwrite: bool = False,
    workspace: str | Path | None = None,
    progress: Progress | None = None,
) -> Restoration:
    """Restore a FITS image, and write the result to `out` if that is given.

    `psf` defaults to the image's extension PSF, or a file beside it. Only networks use the `workspace`.
    """
    from sigsift.pipeline.restoring import restore_file

    beam, target = (Path(path).expanduser() if path else None for path in (psf, out))
    root = Path(workspace or default_root()).expanduser()
    return restore_file(
        Path(dirty).expanduser(),
        beam,
        target,
        method,
        settings or {},
        overwrite,
        root,
        progress or Progress(),
    )
