"""An export as a background task: to a place that the user names, or to a file for the browser."""

import secrets
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from sigsift.confinement import confined, typed_path
from sigsift.exports import writing
from sigsift.exports.formats import FORMATS
from sigsift.exports.selection import Selection
from sigsift.progress import Progress, counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.files import replacing
from sigsift.store.jobs import Job
from sigsift.store.workspace import Store

_LIMITS = ("labels", "origins", "min_confidence", "clusters")


def submit_export(
    store: Store,
    selection: Selection,
    format: str,
    out: Path,
    overwrite: bool = False,
    download: bool = False,
) -> int:
    """For a download, `out` is only the name to give it."""
    if download:
        out = Path(secrets.token_hex(8), out.name)
    arguments = {
        "format": format,
        "out": str(out if download else typed_path(out, writing=True)),
        "overwrite": overwrite,
        "download": download,
        "ticket": secrets.token_hex(8),
        "run": selection.run and selection.run.id,
        **{name: getattr(selection, name) for name in _LIMITS},
    }
    return store.jobs.submit(selection.dataset.id, "long", "export", FORMATS[format].title, arguments)


def _download_path(dataset: StoredDataset, format: str, out: str) -> Path:
    return dataset.folder / "downloads" / (out if FORMATS[format].suffixes else f"{out}.zip")


def download_of(dataset: StoredDataset, job: Job) -> Path | None:
    """The file that a finished job made for the browser. Only the latest is kept."""
    path = _download_path(dataset, job.arguments["format"], job.arguments["out"])
    return path if job.arguments["download"] and job.state == "done" and path.is_file() else None


def _pack(selection: Selection, format: str, target: Path, progress: Progress) -> None:
    """A folder as a zip. Links to source files are left out: the user has those."""
    target.parent.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch, replacing(target) as partial:
        folder = Path(scratch, target.stem)
        writing.write(selection, folder, format, progress)
        paths = sorted(path for path in folder.rglob("*") if not path.is_symlink())
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
            for done, path in enumerate(paths):
                progress.step("Packing", done, len(paths))
                packed.write(path, path.relative_to(scratch))


def export(
    store: Store,
    dataset: StoredDataset,
    progress: Progress,
    format: str,
    out: str,
    overwrite: bool,
    download: bool,
    run: int | None,
    ticket: str,
    **limits: Any,
) -> str:
    selection = Selection(dataset, dataset.run(run) if run else None, **limits)
    what = f"{FORMATS[format].title}, from {counted(len(selection.numbers))}"
    if not download:
        # On a shared server, what is already in an allowed folder is not a visitor's to replace.
        writing.export(
            selection, typed_path(out, writing=True), format, overwrite and not confined(), progress, ticket
        )
        return f"{what}: written to {out}."
    target = _download_path(dataset, format, out)
    shutil.rmtree(target.parents[1], ignore_errors=True)
    if FORMATS[format].suffixes:
        writing.export(selection, target, format, progress=progress)
    else:
        _pack(selection, format, target, progress)
    return f"{what}: ready to download."
