"""Commands for people who label together."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from sigsift.cli.common import with_workspace

if TYPE_CHECKING:
    import pandas as pd

    from sigsift.api import Workspace

csv_option = click.option("--csv", is_flag=True, help="Print CSV, for other programs.")


def _show(frame: pd.DataFrame, csv: bool, if_empty: str) -> None:
    if csv:
        click.echo(frame.to_csv(index=False, lineterminator="\n").encode(), nl=False)
    elif frame.empty:
        click.echo(if_empty)
    else:
        # Other people's text must not reach the terminal as control codes.
        printable = (
            frame.round({"share": 3, "kappa": 3})
            .astype(object)
            .fillna("")
            .replace(r"[\x00-\x1f\x7f-\x9f]", " ", regex=True)
        )
        click.echo(printable.to_string(index=False))


@click.command()
@click.argument("dataset")
@click.option("--by", metavar="NAME", help="Only this person's actions.")
@click.option("--item", metavar="ITEM", help="Only the actions on this item, given by id or file name.")
@click.option(
    "--limit", type=click.IntRange(0), default=50, show_default=True, help="At most this many; 0 for all."
)
@click.option("--people", is_flag=True, help="Instead, print how much each person has labelled.")
@csv_option
@with_workspace
def history(
    workspace: Workspace, dataset: str, by: str | None, item: str | None, limit: int, people: bool, csv: bool
) -> None:
    """Show who did what to the labels, newest first."""
    target = workspace[dataset]
    _show(target.contributions() if people else target.history(by, item, limit or None), csv, "Nothing yet.")


@click.command()
@click.argument("dataset")
@click.option("--agreement", is_flag=True, help="Instead, print each pair of people's agreement and kappa.")
@csv_option
@with_workspace
def disagreements(workspace: Workspace, dataset: str, agreement: bool, csv: bool) -> None:
    """List the items that people have labelled differently."""
    from sigsift.pipeline.disputes import WHAT_AGREEMENT_COUNTS

    if agreement:
        _show(workspace[dataset].agreement(), csv, "No two people have labelled the same item one by one.")
        workspace.progress.note(WHAT_AGREEMENT_COUNTS)
    else:
        _show(workspace[dataset].disagreements(), csv, "Nobody disagrees.")


@click.command()
@click.argument("dataset")
@click.argument("label")
@click.argument("items", nargs=-1)
@click.option(
    "--against",
    multiple=True,
    metavar="OTHER",
    help="Settle every item that is disputed between LABEL and exactly these. Repeatable.",
)
@with_workspace
def settle(
    workspace: Workspace, dataset: str, label: str, items: tuple[str, ...], against: tuple[str, ...]
) -> None:
    """End a disagreement by giving LABEL to ITEMS (ids or file names)."""
    workspace.progress.note(f"{workspace[dataset].settle(label, items, against)}.")
