"""Comparing runs, and keeping a run's encoder."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigsift.cli.common import with_scheduler, with_workspace

if TYPE_CHECKING:
    from sigsift.api import Workspace

_run_option = click.option(
    "--run", type=click.IntRange(1), help="The run to start from. Default: the current one."
)


@click.command()
@click.argument("dataset")
@_run_option
@click.option("--csv", is_flag=True, help="Print the table as CSV.")
@click.option("--pick", type=click.IntRange(1), metavar="RUN", help="Only make this run the current one.")
@with_workspace
@with_scheduler
def compare(workspace: Workspace, dataset: str, run: int | None, csv: bool, pick: int | None) -> None:
    """Run every clusterer on the same features, and print their scores."""
    from sigsift.pipeline import comparing

    stored, progress = workspace[dataset].stored, workspace.progress
    if pick:
        progress.note(comparing.pick(stored, pick))
        return
    table = comparing.compare(stored, progress, run)
    progress.note(comparing.comparison_caption(stored))
    if csv:
        click.echo(table.to_csv(index=False, lineterminator="\n").encode(), nl=False)
        return
    scores = table.drop(columns="problem", errors="ignore").round(3).astype(object)
    click.echo(scores.where(scores.notna(), "-").to_string(index=False))
    if "problem" in table:
        for method, problem in table[["method", "problem"]].dropna().to_numpy():
            progress.note(f"{method}: {problem}")


@click.command()
@click.argument("dataset")
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@_run_option
@click.option("--overwrite", is_flag=True, help="Replace OUT.")
@with_workspace
def encoder(workspace: Workspace, dataset: str, out: Path, run: int | None, overwrite: bool) -> None:
    """Save a run's trained encoder, for --set encoder=OUT on other datasets."""
    from sigsift.pipeline.encoders import save_encoder

    stored = workspace[dataset].stored
    workspace.progress.note(save_encoder(stored, stored.run(run), out, overwrite))
