"""Training a model, and applying it to a dataset or to files as they arrive."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sigsift.cli.common import settings_option, with_scheduler, with_workspace

if TYPE_CHECKING:
    from sigsift.api import Workspace

_any_band = click.option(
    "--any-band", is_flag=True, help="Also judge data from a band or time scale that the model has not seen."
)


@click.command()
@click.argument("dataset")
@click.argument("model")
@click.option("--method", help="emitter, features, emitter-cnn or solar-cnn. Default: by the kind of data.")
@click.option("--fresh", is_flag=True, help="Forget what MODEL learned from other datasets.")
@settings_option
@with_workspace
@with_scheduler
def train(workspace: Workspace, dataset: str, model: str, **options: Any) -> None:
    """Teach MODEL the labels of DATASET.

    MODEL is a name in the workspace or, with a slash, a folder.
    """
    click.echo(workspace.train(dataset, model, **options).report())


@click.command()
@click.argument("model")
@click.argument("dataset")
@_any_band
@with_workspace
@with_scheduler
def apply(workspace: Workspace, model: str, dataset: str, any_band: bool) -> None:
    """Predict each item of DATASET, and cluster the unknown ones."""
    click.echo(workspace.apply(model, dataset, any_band))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, exists=True, path_type=Path))
@click.option("--model", help="Default: the workspace's only model.")
@click.option("--dataset", help="Where the items are kept. Default: the folder's name.")
@click.option(
    "--settle", type=click.FloatRange(0), default=2.0, help="Seconds for which a file must be unchanged."
)
@click.option("--once", is_flag=True, help="Stop when the files now in FOLDER are done.")
@_any_band
@settings_option
@with_workspace
@with_scheduler
def watch(workspace: Workspace, folder: Path, **options: Any) -> None:
    """Identify files as they arrive in FOLDER, until Ctrl-C."""
    with contextlib.suppress(KeyboardInterrupt):
        for arrival in workspace.watch(folder, **options):
            click.echo(arrival)
