"""The identify command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from sigsift.cli.common import with_workspace

if TYPE_CHECKING:
    from sigsift.api import Workspace


@click.command()
@click.argument("dataset")
@click.option(
    "--accept",
    type=click.FloatRange(0, 1),
    metavar="CONFIDENCE",
    help="Also label the unlabelled items predicted at least this surely.",
)
@with_workspace
def identify(workspace: Workspace, dataset: str, accept: float | None) -> None:
    """Spread the labels to every item."""
    target = workspace[dataset]
    workspace.progress.note(target.identify())
    if accept is not None:
        workspace.progress.note(f"{target.accept(accept)}.")
