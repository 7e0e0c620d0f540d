"""Opening the app."""

from pathlib import Path

import click

import sigsift
from sigsift.cli.common import workspace_option


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8501, or the next that is free.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@workspace_option
def serve(port: int | None, no_browser: bool, workspace: Path | None) -> None:
    """Open the app."""
    sigsift.serve(workspace, port, not no_browser)
