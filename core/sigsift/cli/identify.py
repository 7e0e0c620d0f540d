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
    "--score", is_flag=True, help="Also print the held-out confusion matrix and each class's rates."
)
@click.option("--split-by", metavar="COLUMN", help="Score with this column's values held out. Default: file.")
@click.option(
    "--accept",
    type=click.FloatRange(0, 1),
    metavar="CONFIDENCE",
    help="Also label the unlabelled items that are predicted at least this surely.",
)
@with_workspace
def identify(
    workspace: Workspace, dataset: str, score: bool, split_by: str | None, accept: float | None
) -> None:
    """Spread the labels to every item."""
    target = workspace[dataset]
    workspace.progress.note(target.identify())
    if audit := target.audit():
        workspace.progress.note(str(audit))
    if score or split_by:
        found = target.accuracy(split_by or "file")
        rates = found.rates.to_string(float_format="{:.3f}".format)
        click.echo(f"{found}\n\n{rates}\n\nLabels down, predictions across:\n{found.matrix.to_string()}")
    if accept is not None:
        workspace.progress.note(f"{target.accept(accept)}.")
