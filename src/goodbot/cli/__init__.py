"""The command line: thin commands over the public functions.

Commands import what they need when they run, so that `goodbot --help` loads no numerical library.
"""

import io
import sys
import warnings
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from goodbot.cli import (
    bench,
    calibrate,
    export,
    match,
    play,
    reproduce,
    serve,
    show,
    sweep,
    tasks,
    teach,
    tether,
    training,
)
from goodbot.errors import InputError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Typer swallows Ctrl-C, and with it the note that says how to carry on."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as stop:
            print(*getattr(stop, "__notes__", [])[:1], file=sys.stderr)
            raise


app = typer.Typer(
    cls=_Commands,
    help="Teach small robots by reward and punishment. Try: goodbot train carbot",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("goodbot", version("goodbot"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


app.command()(teach.teach)
app.command()(serve.serve)
app.command()(play.play)
app.command()(training.train)
app.command()(training.resume)
app.command()(training.evaluate)
app.command()(match.match)
app.command()(show.show)
app.command()(sweep.sweep)
app.command()(tasks.tasks)
app.command()(tasks.new)
app.command()(export.export)
app.command()(export.firmware)
app.command()(tether.sense)
app.command()(tether.drive)
app.command()(calibrate.calibrate)
app.command()(bench.bench)
app.add_typer(reproduce.app, name="reproduce")


def _show_warning(message: object, category: type, *place: Any) -> None:
    """Ours are for the user, who has no use for a line of our source."""
    ours = category.__module__.startswith("goodbot.")
    full = warnings.formatwarning(str(message), category, *place[:2])
    print(f"warning: {message}" if ours else full.rstrip(), file=sys.stderr)


def main() -> None:
    """Run the command line. Bad input ends it with one message and status 2."""
    warnings.showwarning = _show_warning  # type: ignore[assignment]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows redirects output in a code page that lacks the letters of many names.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="goodbot")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
