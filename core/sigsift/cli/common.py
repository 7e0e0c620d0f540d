"""Options and progress that every command shares."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sigsift.progress import Progress

if TYPE_CHECKING:
    from tqdm import tqdm

    from sigsift.api import Workspace

FILE = click.Path(dir_okay=False, exists=True, path_type=Path)
KIND = click.Choice(["fold", "spectrogram", "iq", "image", "table"], case_sensitive=False)


class Terminal(Progress):
    """A bar for each stage on standard error; in a log file, a line."""

    def __init__(self) -> None:
        self._stage = ""
        self._bar: tqdm | None = None

    def step(self, stage: str, done: float = 0, total: float = 0) -> None:
        if stage != self._stage:
            self.close()
            self._stage = stage
            if not sys.stderr.isatty():
                click.echo(f"{stage}...", err=True)
                return
            from tqdm import tqdm

            self._bar = tqdm(
                desc=stage,
                leave=False,
                bar_format="{l_bar}{bar}| {elapsed}, {remaining} left{postfix}",
                total=1,
            )
        if self._bar is not None and total:
            self._bar.update(min(done / total, 1) - self._bar.n)

    def note(self, text: str) -> None:
        self.close()
        click.echo(text, err=True)

    def skipped(self, problem: str) -> None:
        self.note(f"Skipped {problem}")

    def curve(self, **values: float) -> None:
        if self._bar is not None:
            self._bar.set_postfix(values, refresh=False)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar, self._stage = None, ""


workspace_option = click.option(
    "-w",
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    help="The workspace folder. Default: $SIGSIFT_WORKSPACE, else a folder for this user.",
)


def with_workspace(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `-w` and `--author`, and passes the opened `Workspace` as the first argument."""

    @workspace_option
    @click.option(
        "--author",
        metavar="NAME",
        help="Save labels under this name. Default: $SIGSIFT_AUTHOR, else your user name.",
    )
    @functools.wraps(command)
    def opening(workspace: Path | None, author: str | None, **arguments: Any) -> None:
        from sigsift.api import Workspace

        terminal = Terminal()
        try:
            command(Workspace(workspace, author, progress=terminal), **arguments)
        finally:
            terminal.close()

    return opening


def with_scheduler(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--scheduler`. It goes below `with_workspace`."""

    @click.option(
        "--scheduler", metavar="ADDRESS", help="Do the work on this Dask cluster, such as tcp://node1:8786."
    )
    @functools.wraps(command)
    def connecting(workspace: Workspace, scheduler: str | None, **arguments: Any) -> None:
        from sigsift.pipeline.remote import on_cluster

        with on_cluster(scheduler, workspace.progress):
            command(workspace, **arguments)

    return connecting


def _pairs(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    for value in values:
        if "=" not in value:
            raise click.BadParameter(f"write it as KEY=VALUE; got '{value}'.")
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in values)}


settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_pairs,
    help="Change a setting. Repeatable.",
)
