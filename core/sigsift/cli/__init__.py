"""The command line. A command's module loads only when it is used or listed."""

import click

from sigsift.errors import explain
from sigsift.methods import Registry

COMMANDS: Registry[click.Command] = Registry(
    "command",
    __name__,
    {
        "serve": "serve:serve",
        "token": "serve:token",
        "inspect": "basics:inspect",
        "run": "basics:run",
        "demo": "basics:demo",
        "list": "basics:list_datasets",
        "label": "tables:label",
        "join": "tables:join",
        "bands": "tables:bands",
        "compare": "compare:compare",
        "encoder": "compare:encoder",
        "identify": "identify:identify",
        "train": "models:train",
        "apply": "models:apply",
        "watch": "models:watch",
        "remedy": "remedy:remedy",
        "export": "export:export",
        "restore": "restore:restore",
        "restore-train": "restore:train",
        "restore-simulate": "restore:simulate",
        "history": "team:history",
        "disagreements": "team:disagreements",
        "settle": "team:settle",
        "relink": "relink:relink",
        "backup": "care:backup",
        "recover": "care:recover",
        "delete": "care:delete",
        "undelete": "care:undelete",
        "clear-cache": "care:clear_cache",
    },
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS.names

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return COMMANDS[cmd_name] if cmd_name in COMMANDS.names else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """No command means `serve`, and `-w` may come before the command."""
        if args[:1] in (["-w"], ["--workspace"]) and args[2:3] and not args[2].startswith("-"):
            args = [args[2], *args[:2], *args[3:]]
        elif not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
            args = ["serve", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            raise click.ClickException(explain(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sigsift")
def main() -> None:
    """Sort unknown radio signals into named groups. With no command, open the app."""
