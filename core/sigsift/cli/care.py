"""Backups, deletion and disk space."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigsift.cli.common import FILE, Terminal, with_workspace, workspace_option

if TYPE_CHECKING:
    from sigsift.api import Workspace


@click.command()
@click.argument("out", required=False, type=click.Path(path_type=Path))
@with_workspace
def backup(workspace: Workspace, out: Path | None) -> None:
    """Save the whole workspace as one file, even while it is in use.

    OUT is a new .zip file, or a folder to make one in. Default: `backups` in the workspace.
    """
    click.echo(workspace.backup(out))


@click.command()
@click.argument("backup", type=FILE)
@workspace_option
def recover(backup: Path, workspace: Path | None) -> None:
    """Make a workspace from a backup, in the new or empty folder that -w names."""
    from sigsift.api import Workspace

    with closing(Terminal()) as terminal:
        recovered = Workspace.recover(backup, workspace, progress=terminal)
        terminal.note(
            f"Recovered into {recovered.store.root}: {', '.join(recovered.names) or 'no datasets'}."
        )


@click.command()
@click.argument("dataset")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--erase", is_flag=True, help="Free the space of a dataset that is deleted already, for good.")
@with_workspace
def delete(workspace: Workspace, dataset: str, yes: bool, erase: bool) -> None:
    """Delete a dataset, which `undelete` brings back. Your own files are never touched."""
    from sigsift.pipeline.housekeeping import holdings

    stored = workspace.store.last_deleted(dataset) if erase else workspace.store.dataset(dataset)
    question = (
        f"Erase the deleted '{stored.name}' ({holdings(stored)}) and its uploads? It cannot be undone."
        if erase
        else f"Delete '{stored.name}' ({holdings(stored)})?"
    )
    if not yes:
        click.confirm(question, abort=True, err=True)
    if erase:
        workspace.progress.note(workspace.erase(dataset))
    else:
        workspace.delete(dataset)
        workspace.progress.note(
            "Deleted. `sigsift undelete` brings it back; `delete --erase` frees its space."
        )


@click.command()
@click.argument("dataset", required=False)
@with_workspace
def undelete(workspace: Workspace, dataset: str | None) -> None:
    """Bring a deleted dataset back. With no name, list the deleted ones."""
    from sigsift.pipeline.housekeeping import holdings

    if dataset is not None:
        workspace.progress.note(f"It is back, as '{workspace.undelete(dataset).name}'.")
        return
    lines = [f"{stored.name}: {holdings(stored)}" for stored in workspace.store.deleted()]
    click.echo("\n".join(lines) or "No dataset is deleted.")


@click.command()
@with_workspace
def clear_cache(workspace: Workspace) -> None:
    """Free the space of what can be computed again. Labels, runs, predictions and models stay."""
    from sigsift.pipeline.housekeeping import in_units

    workspace.progress.note(f"Freed {in_units(workspace.clear_cache())}.")
