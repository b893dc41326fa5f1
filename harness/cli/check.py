from typing import Annotated

from typer import Exit, Option

import harness

from ..report.console import say
from ..spec import TAKEN_BY
from . import options


@options.with_settings(TAKEN_BY["check"])
def check(
    plugin: options.Plugin,
    settings: options.Settings,
    only: Annotated[
        list[str] | None, Option(metavar="CHECK", help="Run just this check. Repeatable.")
    ] = None,
) -> None:
    """Check that a plugin keeps the contract."""
    checks = harness.check(options.only_plugin(plugin), **settings, only=only or ())
    seen = set()
    for each in checks:
        say(f"{'ok  ' if each.passed else 'FAIL'}  {each.name}")
        message = "As above." if each.message in seen else each.message
        seen.add(each.message)
        for line in () if each.passed else message.splitlines():
            say(f"      {line}")
    passed = sum(each.passed for each in checks)
    source = f"a sample of {settings['data']}" if settings["data"] else "simulated cascades"
    say(f"{passed} of {len(checks)} checks passed, on {source}.")
    raise Exit(0 if passed == len(checks) else 1)
