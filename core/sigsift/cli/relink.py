"""The relink command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from sigsift.cli.common import with_workspace

if TYPE_CHECKING:
    from sigsift.api import Workspace


@click.command()
@click.argument("dataset")
@click.argument("folders", nargs=-1)
@with_workspace
def relink(workspace: Workspace, dataset: str, folders: tuple[str, ...]) -> None:
    """Find moved source files in FOLDERS, by content.

    Their labels stay with them. With no folder, only check. Fails while any file is missing or changed.
    """
    from sigsift.pipeline import relinking

    outcome = relinking.relink(workspace[dataset].stored, folders, workspace.progress)
    if outcome.lost:
        raise click.ClickException(str(outcome))
    workspace.progress.note(str(outcome))
