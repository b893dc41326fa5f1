from typing import Annotated

from typer import Exit, Option

import harness

from ..report.console import say
from . import options


def check(
    plugin: options.Plugin,
    settings: options.Set = None,
    only: Annotated[
        list[str] | None, Option(metavar="CHECK", help="Run just this check. Repeatable.")
    ] = None,
) -> None:
    """Check that a plugin keeps the contract."""
    checks = harness.check(
        options.only_plugin(plugin), params=options.parse_settings(settings), only=only or ()
    )
    for each in checks:
        say(f"{'ok  ' if each.passed else 'FAIL'}  {each.name}")
        for line in () if each.passed else each.message.splitlines():
            say(f"      {line}")
    failed = sum(not each.passed for each in checks)
    say(f"{len(checks) - failed} of {len(checks)} checks passed, on simulated cascades.")
    raise Exit(1 if failed else 0)
