"""The command's entry point. A subcommand's module is imported only when it is run."""

import signal
import sys
import threading
from importlib import import_module

import click

from pixelproof.errors import InputError

# Command name to "module:attribute" under pixelproof.cli.
COMMANDS = {
    "accuracy-table": "write_up:accuracy_table",
    "adjudicate": "adjudicate:adjudicate",
    "agreement": "agreement:agreement",
    "audit": "audit:audit",
    "backup": "backup:backup",
    "campaign": "campaign:campaign",
    "datasets": "datasets:datasets",
    "doctor": "doctor:doctor",
    "errata": "errata:errata",
    "evaluate": "evaluate:evaluate",
    "export": "exporting:export",
    "import": "importing:import_",
    "generate": "generate:generate",
    "instances": "instances:instances",
    "organiser": "organiser:organiser",
    "pattern": "pattern:pattern",
    "predictions": "predictions:predictions",
    "recipes": "recipes:recipes",
    "release": "release:release",
    "replay": "replay:replay",
    "restore": "backup:restore",
    "restyle": "restyle:restyle",
    "serve": "serve:serve",
    "split": "training:split",
    "study": "study:study",
    "suspects": "audit:suspects",
    "train": "training:train",
    "transfer": "training:transfer",
    "verify": "verify:verify",
    "worker": "serve:worker",
    "worlds": "worlds:worlds",
    "write-up": "write_up:write_up",
}
_WRITE_FILES = ("backup", "export", "import", "release", "restore", "split")
_PAY_FOR_CALLS = ("evaluate", "predictions", "restyle")
_RUN_A_WORLD = ("pattern", "replay", "verify")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, attribute = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"pixelproof.cli.{module}"), attribute)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in _RUN_A_WORLD and not ctx.resilient_parsing and {"-h", "--help"}.isdisjoint(args):
            # The sandbox takes as long to start as the command's module does to import.
            import_module("pixelproof.engine.sandbox.backends").warm_up()
        if (
            args[0] in (*_WRITE_FILES, *_PAY_FOR_CALLS)
            and threading.current_thread() is threading.main_thread()
        ):
            # As after Ctrl-C, the command then removes what it has half written, and keeps what it has paid for.
            before = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
            ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, before))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
        except UnicodeEncodeError as error:
            click.echo(f"Error: {error.object[:80]!a} is not valid {error.encoding} text.", err=True)
        except OSError as error:
            click.echo(f"Error: {error.strerror or error}: {error.filename or ''}".rstrip(": "), err=True)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception as error:
            from pixelproof.infrastructure.outages import outage

            if not (cause := outage(error)):
                raise
            click.echo(f"Error: {cause} What was saved before is safe.", err=True)
        raise click.exceptions.Exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pixelproof")
def main() -> None:
    """Find and mend wrong labels in visual question datasets, and generate questions with checked answers."""
