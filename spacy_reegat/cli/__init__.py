"""The `reegat` command. Each subcommand only parses its arguments and calls the library."""

import gc
import sys
import warnings
from typing import Any

import typer

from .convert import convert
from .evaluate import evaluate
from .extract import extract
from .quantize import quantize
from .terminal import PlainStream, printable
from .train import train

app = typer.Typer(
    help="Relation extraction for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(train)
app.command()(evaluate)
app.command()(convert)
app.command()(extract)
app.command()(quantize)


def main() -> None:
    gc.freeze()  # else each full collection, and the exit, walks all that torch and spaCy imported
    run_app(app)


def run_app(app: typer.Typer) -> None:
    """Show bad input as one message, with no traceback."""
    warnings.formatwarning = _format_warning
    streams = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = map(PlainStream, streams)
    try:
        app()
    except (ValueError, OSError, ImportError) as error:
        sys.exit(printable(f"Error: {error}"))
    finally:
        sys.stdout, sys.stderr = streams


def _format_warning(message: Warning | str, *_: Any, **__: Any) -> str:
    return f"Warning: {message}\n"
