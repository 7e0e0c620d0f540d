"""The export command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sigsift.cli.common import with_workspace

if TYPE_CHECKING:
    from sigsift.api import Workspace


@click.command()
@click.argument("dataset")
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--format", help="Default: by the suffix of OUT, .csv or .parquet.")
@click.option("--overwrite", is_flag=True, help="Replace OUT if it exists.")
@click.option("--label", "labels", multiple=True, help="Only items with this label. Repeatable.")
@click.option(
    "--origin", "origins", multiple=True, help="Only expert, cluster or imported labels. Repeatable."
)
@click.option("--run", type=int, help="Take clusters from this run. Default: the current one.")
@with_workspace
def export(workspace: Workspace, dataset: str, out: Path, **options: Any) -> None:
    """Write every item with its cluster and label."""
    workspace.progress.note(f"Wrote {workspace[dataset].export(out, **options):,} items to {out}.")
