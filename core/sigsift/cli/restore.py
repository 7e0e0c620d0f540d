"""Restoring interferometer images."""

from pathlib import Path

import click

from sigsift.cli.common import FILE, Terminal, settings_option, workspace_option


@click.command()
@click.argument("dirty", type=FILE)
@click.option("--psf", type=FILE, help="The dirty beam.")
@click.option("-o", "--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--method")
@click.option("--overwrite", is_flag=True)
@settings_option
@workspace_option
def restore(
    dirty: Path,
    psf: Path | None,
    out: Path,
    method: str | None,
    overwrite: bool,
    settings: dict[str, str],
    workspace: Path | None,
) -> None:
    """Estimate the sky behind a dirty interferometer image."""
    from sigsift.pipeline.restoring import restore_file

    restore_file(dirty, psf, out, method, settings, overwrite, Terminal())
