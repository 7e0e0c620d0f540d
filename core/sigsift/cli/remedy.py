"""The remedy command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from sigsift.cli.common import with_scheduler, with_workspace
from sigsift.masks.choices import REMEDIES

if TYPE_CHECKING:
    from sigsift.api import Dataset, Workspace


@click.command()
@click.argument("dataset")
@click.argument("label", required=False)
@click.argument("remedy", required=False, type=click.Choice(list(REMEDIES)), metavar="[REMEDY]")
@click.option("--suggested", is_flag=True, help="Give each label that has no remedy the suggested one.")
@with_workspace
@with_scheduler
def remedy(
    workspace: Workspace, dataset: str, label: str | None, remedy: str | None, suggested: bool
) -> None:
    """Show or choose what is done about each label's interference.

    REMEDY is automatic, keep, discard, channels, subints, cells or notch.
    """
    from sigsift.pipeline import remedies, remedy_review

    if remedy and suggested:
        raise click.UsageError("Give either a REMEDY or --suggested.")
    data = workspace[dataset]
    if label is not None and remedy:
        workspace.progress.note(f"{remedies.set_remedy(data.editor, label, remedy).text}.")
    labels = data.stored.ledger.labels
    numbers = None if label is None else remedies.members(labels, label)
    remedy_review.measure(data.stored, workspace.progress, numbers)
    shown: list[str | None] = [*labels.names, None] if label is None else [label]
    if suggested:
        for said in remedy_review.adopt_suggestions(data.editor, [name for name in shown if name]):
            workspace.progress.note(f"{said.text}.")
    _report(data, shown)


def _report(data: Dataset, shown: list[str | None]) -> None:
    import pandas as pd

    from sigsift.pipeline.remedy_review import summarise

    rows = summarise(data.stored, shown)
    if not rows:
        raise click.ClickException("There is no observation that a remedy can be tried on.")
    table = pd.DataFrame(rows).drop(columns="warning").fillna({"label": "(no label)"})
    table.columns = ["label", "items", "remedy", "suggested", "S/N before", "S/N after", "data lost"]
    click.echo(
        table.to_string(index=False, float_format="{:.0f}".format, formatters={"data lost": "{:.1%}".format})
    )
    for row in rows:
        if row.warning:
            data.progress.note(f"Warning, “{row.label}”: {row.warning}")
