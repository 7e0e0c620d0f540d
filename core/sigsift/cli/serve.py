"""Opening the app, and its access token."""

from pathlib import Path
from typing import Any

import click

import sigsift
from sigsift.cli.common import workspace_option


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8501, or the next that is free.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--host", help="Listen on this address, such as 0.0.0.0. Everybody must then sign in.")
@click.option("--url", help="The address that visitors type, such as a proxy's. Everybody must then sign in.")
@click.option(
    "--allow",
    multiple=True,
    type=click.Path(exists=True, file_okay=False),
    metavar="FOLDER",
    help="A folder that visitors may use. Repeatable. A shared server with none takes only uploads.",
)
@click.option(
    "--admit",
    multiple=True,
    metavar="WHO",
    help="Sign in by OpenID Connect instead of the token, and admit this email or @domain. Repeatable.",
)
@click.option("--read-only", is_flag=True, help="For a demo: visitors can look, and change nothing.")
@workspace_option
def serve(port: int | None, no_browser: bool, workspace: Path | None, **sharing: Any) -> None:
    """Open the app."""
    sigsift.serve(workspace, port, not no_browser, **sharing)


@click.command()
@click.option("--replace", is_flag=True, help="Make a new one, which signs everybody out at once.")
@workspace_option
def token(replace: bool, workspace: Path | None) -> None:
    """Print the token that visitors sign in with."""
    from sigsift.store.access_token import read_token, replace_token
    from sigsift.store.workspace import Store

    root = Store(workspace).root
    click.echo((not replace and read_token(root)) or replace_token(root))
