"""The export command."""

from __future__ import annotations

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sigsift.cli.common import with_scheduler, with_workspace
from sigsift.progress import counted

if TYPE_CHECKING:
    from sigsift.api import Workspace


class _ListingFormats(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from sigsift.exports.formats import FORMATS

        with formatter.section("Formats"):
            formatter.write_dl(
                [
                    (name, f"{f.summary} ({', '.join(f.suffixes) or 'a folder'})")
                    for name, f in FORMATS.items()
                ]
            )


@click.command(cls=_ListingFormats)
@click.argument("dataset")
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--format", help="One of those below. Default: by the suffix of OUT.")
@click.option(
    "--overwrite", is_flag=True, help="Replace the file OUT, or an earlier export in the folder OUT."
)
@click.option("--label", "labels", multiple=True, help="Only items with this label. Repeatable.")
@click.option(
    "--origin", "origins", multiple=True, help="Only expert, cluster, imported or predicted. Repeatable."
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    help="Only labelled items, and predictions this confident, which then count as labels.",
)
@click.option(
    "--cluster", "clusters", type=int, multiple=True, help="Only items in this cluster. Repeatable."
)
@click.option("--run", type=int, help="Take clusters from this run. Default: the current one.")
@with_workspace
@with_scheduler
def export(workspace: Workspace, dataset: str, out: Path, **options: Any) -> None:
    """Write labels, annotations, masks, training sets, figures or a report."""

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that partial files are removed
    try:
        count = workspace[dataset].export(out, **options)
    finally:
        signal.signal(signal.SIGTERM, before)
    workspace.progress.note(f"Wrote {out}, from {counted(count)}.")
