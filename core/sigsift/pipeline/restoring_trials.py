"""Several methods tried on one image, simulated or the user's, and kept in a folder for the page."""

import json
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.methods import Param, build
from sigsift.pipeline.restoring import Field, in_workspace, shared_out
from sigsift.pipeline.restoring_files import extension, read_beam, read_plane
from sigsift.pipeline.restoring_sets import read_antennas, read_sky
from sigsift.pipeline.uploads import upload_name
from sigsift.progress import Progress
from sigsift.readers.options import ReadOptions
from sigsift.restore import RESTORERS
from sigsift.restore.restoration import Imaging
from sigsift.restore.scores import baselines, scores
from sigsift.simulate.interferometer import Observing
from sigsift.simulate.skies import draw_sky

Role = Literal["dirty", "psf", "truth", "sky", "antennas"]
"""What an input file is. With no dirty image one is simulated, from any `sky` and `antennas`."""


@dataclass(frozen=True)
class Scene:
    shape: Annotated[Literal["jet", "lobes", "ring", "gaussian"], Param("Of the main source")] = "jet"
    size: Annotated[int, Param("Pixels on a side. Laptop networks learn at 64", 48, 512)] = 128
    sky: Annotated[int, Param("Each number draws another sky", 0, 10**6)] = 1
    subset: Annotated[
        int, Param("Each number picks other antennas. Networks learn on 1, 2 and 3", 1, 10**6)
    ] = 3


@dataclass(frozen=True)
class Trial:
    folder: Path

    @classmethod
    def new(cls, root: Path) -> "Trial":
        folder = root / "restore" / "trials" / str(time.time_ns())
        folder.mkdir(parents=True)
        return cls(folder)

    def keep(self, role: Role, name: str, content: bytes) -> None:
        """Hold an input under its own name, which messages use."""
        (self.folder / role).mkdir()
        (self.folder / role / upload_name(name)).write_bytes(content)

    def input(self, role: Role) -> Path | None:
        return next((self.folder / role).glob("*"), None)

    def output(self, method: str) -> Path:
        return self.folder / f"{method}.fits"

    @property
    def report(self) -> dict[str, Any] | None:
        """`rows` of the table, `notes` by method, and the `plane` read; None until the trial has been run."""
        path = self.folder / "report.json"
        return json.loads(path.read_bytes()) if path.exists() else None

    @property
    def array(self) -> dict[str, np.ndarray] | None:
        """Of a simulation: the `table`, the `antennas` used and `uv_m`, all in metres."""
        path = self.folder / "array.npz"
        return dict(np.load(path)) if path.exists() else None

    @property
    def dirty(self) -> Path:
        return self.input("dirty") or self.folder / "simulated.fits"

    def truth(self) -> np.ndarray | None:
        plane = read_plane(given) if (given := self.input("truth")) else extension(self.dirty, "TRUTH")
        return np.nan_to_num(plane.pixels) if plane else None

    def images(self, method: str, plane: str | None) -> dict[str, np.ndarray]:
        found = {
            "Dirty": read_plane(self.dirty, ReadOptions(plane=plane)).pixels,
            "Restored": read_plane(self.output(method)).pixels,
            "Residual": read_plane(self.output(method), ReadOptions(array="RESIDUAL")).pixels,
        }
        return found if (truth := self.truth()) is None else found | {"True": truth}

    def beam(self, plane: str | None) -> np.ndarray:
        return read_beam(self.dirty, self.input("psf"), plane).pixels

    def simulate(self, settings: Mapping[str, Any]) -> None:
        scene, observing = shared_out(settings, Scene, Observing)
        table, model, rng = self.input("antennas"), self.input("sky"), np.random.default_rng([scene.sky, 1])
        array = observing.array(scene.size, scene.subset, read_antennas(table) if table else None)
        sky = read_sky(model, scene.size) if model else draw_sky(rng, scene.size, scene.shape).pixels
        array.write(self.dirty, array.observe(sky, rng), sky)
        np.savez(self.folder / "array.npz", table=array.table, antennas=array.antennas, uv_m=array.uv_m)

    def run(
        self,
        methods: Mapping[str, Mapping[str, Any]],
        settings: Mapping[str, Any],
        root: Path,
        progress: Progress,
    ) -> None:
        """`methods` maps names to their settings. `settings` are for simulating or for reading files."""
        if not self.input("dirty"):
            progress.step("Simulating")
            self.simulate(settings)
            settings = {}
        progress.step("Reading the image and its beam")
        [imaging], plane = shared_out(settings, Imaging, also=("plane",)), settings.get("plane")
        field, truth = (
            Field.read(self.dirty, self.input("psf"), imaging, ReadOptions(plane=plane)),
            self.truth(),
        )
        if truth is not None and (truth.shape != field.dirty.pixels.shape or truth.max() <= 0):
            raise SigSiftError("The true sky must be of the dirty image's size, and not empty. Leave it out.")
        skies = {} if truth is None else baselines(field.dirty.pixels, truth)
        rows: dict[str, dict[str, Any]] = {title: {} for title in skies}
        notes = {}
        for name, values in methods.items():
            restorer = in_workspace(build(RESTORERS[name], values), root)
            result = field.observation.restore(restorer, progress)
            field.write(self.output(name), result, name, restorer)
            skies[restorer.title], notes[name] = result.sky, [*field.observation.notes, *result.notes]
            left = float(np.sqrt(np.nanmean(result.residual.astype(float) ** 2))) / field.observation.peak
            rows[restorer.title] = {"residual": left, "is_noise": result.is_noise, "seconds": result.seconds}
        progress.step("Scoring")
        table = [
            {"method": t, **({} if truth is None else scores(skies[t], truth)), **row}
            for t, row in rows.items()
        ]
        (self.folder / "report.json").write_text(json.dumps({"rows": table, "notes": notes, "plane": plane}))

    def drop_older(self) -> None:
        for other in self.folder.parent.iterdir():
            if other.name < self.folder.name:
                shutil.rmtree(other, ignore_errors=True)
