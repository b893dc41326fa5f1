from pathlib import Path
from typing import Annotated

from typer import Option

from ..report.console import say


def simulate(
    out: Annotated[Path, Option(metavar="PATH", help="A new folder, or a file ending in .zip.")],
    cascades: Annotated[int, Option(metavar="N", help="A third of them are unlabelled.")] = 1_500,
    seed: Annotated[int, Option(metavar="N", help="Fixes everything that is random.")] = 0,
) -> None:
    """Write simulated cascades in the MediaEval layout."""
    from ..data.simulator_files import write_simulation

    write_simulation(out, cascades, seed)
    say(f"Wrote {cascades:,} SIMULATED cascades to {out}.")
