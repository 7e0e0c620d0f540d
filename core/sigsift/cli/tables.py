"""Commands that bring a table into a dataset."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigsift.cli.common import FILE, settings_option, with_workspace

if TYPE_CHECKING:
    from sigsift.api import Workspace


@click.command()
@click.argument("dataset")
@click.argument("labels", type=FILE)
@click.option("--truth", is_flag=True, help="Keep them hidden, only to score runs against.")
@with_workspace
def label(workspace: Workspace, dataset: str, labels: Path, truth: bool) -> None:
    """Import labels. Columns: item or file (and index), and label."""
    target = workspace[dataset]
    said = (
        f"Kept hidden truth for {target.import_truth(labels):,} items."
        if truth
        else target.import_labels(labels)
    )
    workspace.progress.note(str(said))


@click.command()
@click.argument("dataset")
@click.argument("table", type=FILE)
@settings_option
@with_workspace
def join(workspace: Workspace, dataset: str, table: Path, settings: dict[str, str]) -> None:
    """Add a table's columns to the items' metadata."""
    workspace.progress.note(f"Joined to {workspace[dataset].join(table, **settings):,} items.")


@click.command()
@click.argument("dataset")
@click.argument("plan", type=FILE)
@settings_option
@with_workspace
def bands(workspace: Workspace, dataset: str, plan: Path, settings: dict[str, str]) -> None:
    """Set the band plan. Columns: low_mhz, high_mhz and user."""
    workspace.progress.note(f"The plan has {workspace[dataset].set_band_plan(plan, **settings):,} bands.")
