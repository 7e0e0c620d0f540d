"""Looking at a file, and running a dataset."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import sigsift
from sigsift.cli.common import KIND, settings_option, with_scheduler, with_workspace, workspace_option

if TYPE_CHECKING:
    from sigsift.api import Workspace
    from sigsift.signals import Kind


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--kind", type=KIND, help="What it holds, where the file does not say.")
@settings_option
@workspace_option
def inspect(
    file: str, as_json: bool, kind: Kind | None, settings: dict[str, str], workspace: Path | None
) -> None:
    """Say what a file holds."""
    facts = sigsift.inspect(
        file, kind, **{key.removeprefix("read."): value for key, value in settings.items()}
    )
    if as_json:
        click.echo(json.dumps(facts))
        return
    for name, value in facts.items():
        click.echo(f"{name:<18}{f'{len(value)} bins (see --json)' if name == 'profile' else value}")


@click.command()
@click.argument("dataset")
@click.argument("paths", nargs=-1)
@click.option("--kind", type=KIND, help="What the files hold, where they do not say or are mixed.")
@click.option(
    "--recipe", help="Start from this recipe. Default: the dataset's last, else by the kind of data."
)
@click.option("--features", help="rfi, pretrained, texture, emitter, columns...")
@click.option("--map", help="auto, umap, tsne or pca.")
@click.option("--clusters", help="auto, kmeans, gmm, dbscan, hdbscan, spectral, spectralnet or grid.")
@settings_option
@with_workspace
@with_scheduler
def run(workspace: Workspace, dataset: str, paths: tuple[str, ...], **choices: Any) -> None:
    """Load files, folders, patterns or zips into DATASET, and cluster it."""
    workspace.run(dataset, paths, **choices)


@click.command()
@click.argument("which", default="pulsars")
@with_workspace
def demo(workspace: Workspace, which: str) -> None:
    """Simulate and cluster a demo: pulsars, emitters, solar, angles or dirty."""
    click.echo(workspace.demo(which).name)


@click.command("list")
@with_workspace
def list_datasets(workspace: Workspace) -> None:
    """List the datasets."""
    for dataset in workspace.store.datasets():
        labels = dataset.ledger.labels
        named = (labels.label[labels.current] >= 0).sum()
        click.echo(
            f"{dataset.name}\t{dataset.kind or 'empty'}\t{labels.current.sum()} items\t{named} labelled"
        )
