"""Restoring a file, as the page, the command line and Python all do it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sigsift.errors import SigSiftError
from sigsift.methods import build, settings_of, values_of
from sigsift.pipeline.restoring_files import (
    Plane,
    check_pixel_size,
    check_target,
    read_beam,
    read_plane,
    write_restoration,
)
from sigsift.pipeline.restoring_networks import network_folder
from sigsift.progress import Progress
from sigsift.readers.options import ReadOptions
from sigsift.restore import DEFAULT, RESTORERS
from sigsift.restore.base import Restorer
from sigsift.restore.network import Network
from sigsift.restore.restoration import Imaging, Observation, Restoration, observed


def shared_out(settings: Mapping[str, Any], *methods: type, also: tuple[str, ...] = ()) -> list[Any]:
    """Each method, built from the settings that it declares."""
    declared = [name for method in methods for name in settings_of(method)] + list(also)
    for name in settings.keys() - set(declared):
        raise SigSiftError(f"There is no setting '{name}' here. Choose from: {', '.join(declared)}.")
    return [
        build(method, {k: v for k, v in settings.items() if k in settings_of(method)}) for method in methods
    ]


def in_workspace(restorer: Restorer, root: Path) -> Restorer:
    """A network that names no weights takes the workspace's."""
    if isinstance(restorer, Network) and not restorer.weights:
        return replace(restorer, weights=str(network_folder(root, restorer.architecture)))
    return restorer


@dataclass(frozen=True)
class Field:
    """A dirty image and its beam, as read from their files."""

    dirty: Plane
    psf: Plane
    imaging: Imaging
    observation: Observation

    @classmethod
    def read(cls, dirty: Path, psf: Path | None, imaging: Imaging, reading: ReadOptions) -> "Field":
        image, beam = read_plane(dirty, reading), read_beam(dirty, psf, reading.plane)
        check_pixel_size(image, beam)
        try:
            return cls(image, beam, imaging, observed(image.pixels, beam.pixels, imaging))
        except SigSiftError as error:
            raise SigSiftError(f"{dirty} with the beam {beam.path}: {error}") from error

    def write(self, out: Path, result: Restoration, name: str, restorer: Restorer) -> None:
        record = {"method": name, **values_of(restorer), **values_of(self.imaging), "edges": result.edges}
        record |= {"psf": self.psf.path.name, "residual_is_noise": result.is_noise}
        write_restoration(out, result, self.dirty, record)


def restore_file(
    dirty: Path,
    psf: Path | None,
    out: Path | None,
    method: str | None,
    settings: Mapping[str, Any],
    overwrite: bool,
    root: Path,
    progress: Progress,
) -> Restoration:
    """`settings` are those of the method and of `Imaging`, and the `plane` and `array` to read."""
    name, choosing = (method or DEFAULT).lower(), ("plane", "array")
    restorer, imaging = shared_out(settings, RESTORERS[name], Imaging, also=choosing)
    restorer = in_workspace(restorer, root)
    progress.step("Reading the image and its beam")
    field = Field.read(dirty, psf, imaging, build(ReadOptions, {key: settings.get(key) for key in choosing}))
    if out:
        check_target(out, [dirty, field.psf.path], overwrite)
    result = field.observation.restore(restorer, progress)
    for note in (*field.observation.notes, *result.notes):
        progress.note(note)
    if out:
        field.write(out, result, name, restorer)
    return result
