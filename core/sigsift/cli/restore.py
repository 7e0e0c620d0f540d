"""Restoring interferometer images, simulating them, and training networks on them."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import sigsift
from sigsift.cli.common import FILE, Terminal, settings_option, with_workspace, workspace_option

if TYPE_CHECKING:
    from sigsift.api import Workspace

_antennas_option = click.option(
    "--antennas", type=FILE, help="A table of east and north, or x, y and z, in metres. Default: the VLA's A."
)


@click.command()
@click.argument("dirty", type=FILE)
@click.option("--psf", type=FILE, help="The dirty beam. Default: the extension PSF, or a file beside DIRTY.")
@click.option("-o", "--out", required=True, type=click.Path(dir_okay=False), help="The FITS file to write.")
@click.option("--method", help="sparse (the default), hogbom, multiscale, sacgan, cyclegan or pix2pix.")
@click.option("--overwrite", is_flag=True, help="Replace OUT even if it is not an earlier restoration.")
@settings_option
@workspace_option
def restore(**arguments: Any) -> None:
    """Estimate the sky behind a dirty interferometer image."""
    with closing(Terminal()) as terminal:
        sigsift.restore_image(**arguments, progress=terminal)
        terminal.note(f"Wrote {arguments['out']}.")


@click.command("restore-train")
@click.argument("architecture", type=click.Choice(["sacgan", "cyclegan", "pix2pix"]))
@click.argument("skies", nargs=-1, type=FILE)
@_antennas_option
@settings_option
@with_workspace
def train(
    workspace: Workspace,
    architecture: str,
    skies: tuple[Path, ...],
    antennas: Path | None,
    settings: dict[str, str],
) -> None:
    """Train a restoring network on simulated observations of SKIES (default: 250 drawn ones)."""
    from sigsift.pipeline.restoring import shared_out
    from sigsift.pipeline.restoring_networks import train_network
    from sigsift.pipeline.restoring_sets import PAPER_SKIES, Survey
    from sigsift.restore.designs import Design
    from sigsift.simulate.interferometer import Observing

    design, observing = shared_out(settings | {"architecture": architecture}, Design, Observing)
    survey = Survey(observing, antennas, skies or PAPER_SKIES)
    workspace.progress.note(train_network(workspace.store.root, design, survey, workspace.progress))


@click.command("restore-simulate")
@click.argument("out", type=click.Path(path_type=Path))
@click.argument("skies", nargs=-1, type=FILE)
@click.option("--count", type=click.IntRange(5), default=250, show_default=True, help="Skies to draw.")
@click.option("--size", type=click.IntRange(48, 1024), default=256, show_default=True, help="Pixels a side.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Of the skies and noise.")
@_antennas_option
@settings_option
@workspace_option
def simulate(
    out: Path,
    skies: tuple[Path, ...],
    count: int,
    size: int,
    seed: int,
    antennas: Path | None,
    settings: dict[str, str],
    workspace: Path | None,
) -> None:
    """Write dirty images of SKIES (default: drawn ones) by three subsets of an array to the folder OUT."""
    from sigsift.methods import build
    from sigsift.pipeline.restoring_sets import Survey
    from sigsift.simulate.interferometer import Observing

    with closing(Terminal()) as terminal:
        written = Survey(build(Observing, settings), antennas, skies or count).write(
            out, size, seed, terminal
        )
        terminal.note(f"Wrote {written:,} simulated images to {out}.")
