"""The report's charts, each an inline SVG narrow enough for a phone."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from itertools import cycle
from typing import Any, Concatenate, ParamSpec

import matplotlib as mpl
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..data.cascade import Cascade, Floats
from .console import printable

# Okabe and Ito's colours, which the colour-blind can tell apart. Dashes and markers differ too.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^vP"
_GREY = "#8a8f98"
_WIDTH = 4.2
_LONGEST_NAME = 30
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "legend.frameon": False,
    "axes.unicode_minus": False,
}

P = ParamSpec("P")
Curve = tuple[Sequence[float] | Floats, Sequence[float] | Floats]


def _chart(draw: Callable[Concatenate[Axes, P], None]) -> Callable[Concatenate[str, P], Markup]:
    """Turns a function that draws on axes into one that takes a description and returns SVG."""

    @wraps(draw)
    def render(description: str, /, *args: P.args, **kwargs: P.kwargs) -> Markup:
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            # The browser draws the text, with fonts that Matplotlib may lack.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure(figsize=(_WIDTH, 2.8), layout="constrained")
            draw(figure.subplots(), *args, **kwargs)
            text = io.StringIO()
            figure.savefig(
                text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
            )
        body = text.getvalue().partition("<svg")[2]
        # Matplotlib numbers its groups from 1 in every figure, and a page must not repeat an id.
        body = re.sub(r'<g id="[^"]*"', "<g", body)
        return Markup('<svg role="img" aria-label="{}"').format(description) + Markup(body)

    return render


def _short(name: str) -> str:
    name = printable(name)
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def _rows(axes: Axes, names: Sequence[str], label: str) -> None:
    axes.figure.set_figheight(0.7 + 0.28 * len(names))  # type: ignore[union-attr]
    axes.set_yticks(range(len(names)), list(map(_short, names)))
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.axvline(0, color=_GREY, linewidth=0.8)


@_chart
def intervals(axes: Axes, label: str, rows: Mapping[str, tuple[float, float, float]]) -> None:
    values, lows, highs = zip(*rows.values(), strict=True)
    axes.hlines(range(len(rows)), lows, highs, color=_COLOURS[0])
    axes.plot(values, range(len(rows)), "o", color=_COLOURS[0])
    _rows(axes, list(rows), label)


@_chart
def spread(axes: Axes, label: str, rows: Mapping[str, Sequence[float]]) -> None:
    for place, values in enumerate(rows.values()):
        axes.plot(values, [place] * len(values), "o", color=_COLOURS[0], alpha=0.45, markersize=4)
    _rows(axes, list(rows), label)


@_chart
def lines(
    axes: Axes,
    labels: tuple[str, str],
    curves: Mapping[str, Curve],
    *,
    ticks: Sequence[str] = (),
    diagonal: bool = False,
    marked: bool = False,
) -> None:
    if diagonal:
        axes.plot((0, 1), (0, 1), color=_GREY, linewidth=0.8)
    styles = zip(curves.values(), cycle(_COLOURS), cycle(_DASHES), cycle(_MARKERS))
    handles = [
        axes.plot(*curve, color=colour, linestyle=dash, marker=marker * marked, markersize=4)[0]
        for curve, colour, dash, marker in styles
    ]
    if ticks:
        axes.set_xticks(range(len(ticks)), ticks)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    _legend(axes, handles, list(curves))


@_chart
def training(axes: Axes, curves: Mapping[str, Sequence[Floats]]) -> None:
    """One thin line per fold."""
    handles = []
    for folds, colour, dash in zip(curves.values(), cycle(_COLOURS), cycle(_DASHES)):
        paths = [np.column_stack([np.arange(1, len(fold) + 1), fold]) for fold in folds]
        handles.append(
            axes.add_collection(
                LineCollection(paths, colors=colour, linestyles=dash, linewidths=0.8)
            )
        )
        if all(len(fold) == 1 for fold in folds):
            axes.plot(*np.concatenate(paths).T, ".", color=colour)
    axes.autoscale()
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_xlabel("Epoch")
    _legend(axes, handles, list(curves))


def _legend(axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    # A name that starts with an underscore would be left out, so names are set afterwards.
    columns = 2 if max(map(len, names)) <= 22 else 1
    blanks = [""] * len(names)
    legend = axes.figure.legend(handles, blanks, loc="outside lower center", ncols=columns)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(_short(name))
    axes.figure.set_figheight(2.7 + 0.19 * -(-len(names) // columns))  # type: ignore[union-attr]


@_chart
def cascade(axes: Axes, drawn: Cascade) -> None:
    """Time runs outwards from the author, and each branch of the spread has its own sector."""
    parent = np.zeros(drawn.size, np.int64)
    sources, targets = drawn.edges.T
    earlier = sources < targets
    np.maximum.at(parent, targets[earlier], sources[earlier])
    ancestry: list[tuple[int, ...]] = [()]
    for node in range(1, drawn.size):
        ancestry.append((*ancestry[parent[node]][:50], node))
    angles = (
        np.argsort(sorted(range(drawn.size), key=ancestry.__getitem__)) * 2 * np.pi / drawn.size
    )
    radii = np.sqrt(np.arange(drawn.size) / drawn.size)
    points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    axes.add_collection(LineCollection(list(points[drawn.edges]), colors=_GREY, linewidths=0.4))
    axes.plot(*points[1:].T, "o", color=_COLOURS[0], markersize=3)
    axes.plot(0, 0, "*", color=_COLOURS[1], markersize=12)
    axes.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), aspect=1)
    axes.set_axis_off()
    axes.figure.set_size_inches(2.2, 2.2)  # type: ignore[union-attr]
