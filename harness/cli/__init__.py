"""The command line. Each command parses, calls the API and prints; heavy imports wait for that."""

import gc
import io
import signal
import sys
from typing import Annotated

import typer

from .. import __version__
from ..errors import HarnessError, InputError
from ..notices import tell
from . import (
    cache,
    check,
    compare,
    evaluate,
    folds,
    inspect,
    new,
    plugins,
    predict,
    report,
    score,
    simulate,
    study,
    submit,
    train,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    evaluate.evaluate,
    submit.submit,
    train.train,
    predict.predict,
    score.score,
    compare.compare,
    report.report,
    study.study,
    inspect.inspect,
    folds.folds,
    simulate.simulate,
    plugins.plugins,
    new.new,
    check.check,
    cache.cache,
):
    app.command()(command)
_RUN_PLUGINS = ("evaluate", "submit", "train", "predict", "study", "check")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"cascade-harness {__version__}")
        raise typer.Exit


@app.callback()
def harness(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Evaluate classifiers of retweet cascades on identical folds."""
    if context.invoked_subcommand in _RUN_PLUGINS:
        from ..running.worker import start_server

        start_server()  # It then imports its libraries while this process imports its own.


def main() -> None:
    gc.set_threshold(100_000)  # Imports and datasets make many objects, and hardly any cycles.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A batch system's request to stop is an interruption like any other.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except HarnessError as error:
        tell(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
