"""Drawing with Matplotlib, at the width of a paper's column, which also suits a phone.

Margins are worked out here, since Matplotlib's own layout would draw every chart twice.
"""

import io
import logging
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from math import ceil
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..data.cascade import Cascade, Floats
from ..metrics import Estimate
from ..notices import printable
from .breakdowns import FEW_CASCADES
from .sheet import text_width

# Okabe and Ito's colours, which the colour-blind can tell apart. Dashes and markers differ too.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^vP"
_GREY = "#8a8f98"
# In inches.
_WIDTH, _PLOT_HEIGHT = 3.3, 1.75
_LEFT, _BELOW, _EDGE = 0.56, 0.42, 0.12
_LINE, _DIGIT = 0.165, 0.075
# In digits.
_WIDEST_NAME, _WIDEST_LINE = 36, 19
_OTHER_SCRIPTS = (
    "Noto Sans CJK JP",
    "Droid Sans Fallback",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
)
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    # TrueType, since publishers refuse Type 3.
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.size": 8,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.unicode_minus": False,
    "axes.titley": 1,
}
_WITHOUT_METADATA = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": dict.fromkeys(("CreationDate", "Creator", "Producer")),
}

Series = Mapping[str, Sequence[Estimate | None]]


@contextmanager
def style() -> Iterator[None]:
    """The same charts whatever the user's own settings are."""
    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed), "sans-serif"]
    logs = [logging.getLogger(name) for name in ("fontTools", "matplotlib.font_manager")]
    levels = [log.level for log in logs]
    with mpl.rc_context(), warnings.catch_warnings():
        # A browser draws the text of an SVG, with fonts that Matplotlib may lack.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE | {"font.family": fonts})
        try:
            for log in logs:
                log.setLevel(logging.ERROR)
            yield
        finally:
            for log, level in zip(logs, levels, strict=True):
                log.setLevel(level)


def render(name: str, figure: Figure, formats: Sequence[str]) -> dict[str, bytes]:
    """To be called within `style()`. The same chart gives the same bytes."""
    mpl.rcParams["svg.hashsalt"] = name
    files = {}
    for kind in formats:
        figure.savefig(file := io.BytesIO(), format=kind, metadata=_WITHOUT_METADATA[kind])
        files[kind] = file.getvalue()
    return files


def _short(name: str) -> str:
    """Names often differ only at their ends, so the middle goes."""
    short, half = name, min(len(name) // 2, _WIDEST_NAME)
    while text_width(short) > _WIDEST_NAME:
        short, half = f"{name[:half]}…{name[len(name) - half :]}", half - 1
    return short


def _short_names(names: Iterable[str]) -> list[str]:
    """Those that would come out alike show the place where they begin to differ."""
    whole = list(map(printable, names))
    shorts = list(map(_short, whole))
    distinct = []
    for name, short in zip(whole, shorts, strict=True):
        alike = [other for other, its in zip(whole, shorts, strict=True) if its == short]
        if rivals := [other for other in alike if other != name]:
            place = max(_first_difference(name, other) for other in rivals)
            # Room for the parameter's name before that place, and for its value after.
            start, end = max(place - 12, 4), place + 6
            short = _short(f"{name[:4]}…{name[start:end]}{'…' * (end < len(name))}")
        distinct.append(short)
    return distinct


def _first_difference(name: str, other: str) -> int:
    return [ours == theirs for ours, theirs in zip_longest(name, other)].index(False)


def _look(number: int, marked: bool = True) -> dict[str, Any]:
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "marker": _MARKERS[number % len(_MARKERS)] if marked else "",
    }


def _axes(height: float, left: float = _LEFT, below: float = _BELOW, above: float = _EDGE) -> Axes:
    total = below + height + above
    figure = Figure(figsize=(_WIDTH, total))
    box = left / _WIDTH, below / total, (_WIDTH - left - 1.5 * _EDGE) / _WIDTH, height / total
    axes = figure.add_axes(box)
    axes.xaxis.set_label_coords(0.5, -0.26 / height)
    axes.yaxis.set_label_coords(-0.41 / (box[2] * _WIDTH), 0.5)
    return axes


def _plot(
    labels: tuple[str, str], looks: Mapping[str, Mapping[str, Any]], above: float = _EDGE
) -> Axes:
    """Axes above a legend."""
    names = _short_names(looks)
    columns = 2 if max(map(text_width, names), default=0) <= 15 else 1
    below = _BELOW + 0.06 + _LINE * ceil(len(names) / columns)
    axes = _axes(_PLOT_HEIGHT, below=below, above=above)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], min_n_ticks=4))
    # A name that starts with an underscore would be left out, so names are set afterwards.
    handles = [Line2D([], [], **look) for look in looks.values()]
    legend = _figure(axes).legend(
        handles,
        [""] * len(names),
        loc="lower center",
        ncols=columns,
        frameon=False,
        borderaxespad=0,
        columnspacing=1.2,
        handlelength=2.4,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
    return axes


def _figure(axes: Axes) -> Figure:
    figure = axes.get_figure(root=True)
    assert figure
    return figure


def _wrapped(name: str) -> list[str]:
    """textwrap counts letters, of which a line holds fewer if they are wide."""
    letters = _WIDEST_LINE * len(name) / max(text_width(name), len(name), 1)
    return textwrap.wrap(name, max(int(letters), 1)) or [""]


def _rows(names: Sequence[str], label: str, zero: float) -> Axes:
    """Axes with a named row each, and a line at `zero`."""
    wrapped = list(map(_wrapped, _short_names(names)))
    widest = max(text_width(line) for lines in wrapped for line in lines)
    row = 0.1 + 0.12 * max(map(len, wrapped))
    axes = _axes(row * (len(names) + 0.4), left=0.18 + _DIGIT * widest)
    axes.set_yticks(range(len(names)), ["\n".join(lines) for lines in wrapped])
    axes.set(ylim=(len(names) - 0.3, -0.7), xlabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5], min_n_ticks=3))
    axes.axvline(zero, color=_GREY, linewidth=0.8, linestyle=":")
    return axes


def intervals(label: str, rows: Mapping[str, Estimate], zero: float) -> Figure:
    axes, places = _rows(list(rows), label, zero), range(len(rows))
    lows, highs = [each.low for each in rows.values()], [each.high for each in rows.values()]
    axes.hlines(places, lows, highs, color=_COLOURS[0])
    axes.plot([each.value for each in rows.values()], places, "o", color=_COLOURS[0], markersize=5)
    return _figure(axes)


def spread(label: str, rows: Mapping[str, Sequence[float]]) -> Figure:
    axes = _rows(list(rows), label, 0)
    points = [(value, place) for place, values in enumerate(rows.values()) for value in values]
    axes.plot(*zip(*points, strict=True), "o", color=_COLOURS[0], alpha=0.45, markersize=4.5)
    return _figure(axes)


def steps(
    labels: tuple[str, str],
    ticks: Sequence[tuple[float, str]],
    series: Series,
    order: Sequence[str],
    chance: float | None = 0,
    last_apart: bool = False,
) -> Figure:
    """A line per model through its estimates. Ticks lie between 0 and 1, and the scale starts at 0.

    A model's place in `order` fixes its look. `last_apart` sets the last step off the scale.
    """
    looks = {name: _look(order.index(name)) for name in series}
    axes, places = _plot(labels, looks), np.array([place for place, _ in ticks])
    joined = len(places) - last_apart
    for number, (name, estimates) in enumerate(series.items()):
        values, lows, highs = np.array(
            [(each.value, each.low, each.high) if each else (np.nan,) * 3 for each in estimates]
        ).T
        # Side by side, so that no interval hides another.
        x, look = places + 0.014 * (number - (len(series) - 1) / 2), looks[name]
        axes.vlines(x, lows, highs, color=look["color"], linewidth=0.8)
        axes.plot(np.insert(x, joined, np.nan), np.insert(values, joined, np.nan), **look)
    if last_apart:
        axes.axvline(places[-2:].mean(), color=_GREY, linewidth=0.6, linestyle=(0, (4, 4)))
    if chance is not None:
        axes.axhline(chance, color=_GREY, linewidth=0.8, linestyle=":")
    low, high = axes.get_ylim()
    axes.set(xlim=(-0.07, 1.07), ylim=(min(low, 0), min(max(high, 0.1), 1.02)))
    axes.set_xticks(places, _uncrowded(ticks))
    return _figure(axes)


def _uncrowded(ticks: Sequence[tuple[float, str]]) -> list[str]:
    """Blanks each label that would run into the next one that is shown."""
    labels, taken_from = [], np.inf
    for place, text in reversed(ticks):
        half = (text_width(text) + 0.5) * _DIGIT / 2 / (_WIDTH - 1)
        labels.append(text if place + half <= taken_from else "")
        taken_from = place - half if labels[-1] else taken_from
    return labels[::-1]


def _unit_square(labels: tuple[str, str], looks: Mapping[str, Mapping[str, Any]]) -> Axes:
    axes = _plot(labels, looks)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.set_xticks((0, 0.5, 1))
    axes.set_yticks((0, 0.5, 1))
    return axes


def curves(
    labels: tuple[str, str], lines: Mapping[str, tuple[Floats, Floats]], diagonal: bool = False
) -> Figure:
    looks = {name: _look(number, marked=False) for number, name in enumerate(lines)}
    axes = _unit_square(labels, looks)
    if diagonal:
        axes.plot((0, 1), (0, 1), color=_GREY, linewidth=0.6)
    for name, line in lines.items():
        axes.plot(*line, **looks[name])
    return _figure(axes)


def calibration(points: Mapping[str, tuple[Floats, Floats, Floats]]) -> Figure:
    looks = {name: _look(number) for number, name in enumerate(points)}
    axes = _unit_square(("Probability given", "Share that has the class"), looks)
    axes.plot((0, 1), (0, 1), color=_GREY, linewidth=0.6)
    for name, (said, seen, cascades) in points.items():
        few = cascades < FEW_CASCADES
        axes.plot(said[~few], seen[~few], **looks[name])
        axes.plot(said[few], seen[few], **looks[name], fillstyle="none")[0].set_linestyle("")
    return _figure(axes)


def training(lines: Mapping[str, Sequence[Floats]]) -> Figure:
    """One thin line per fold."""
    looks = {name: _look(number, marked=False) for number, name in enumerate(lines)}
    # A plugin may log numbers of any size, so their power of ten goes above the axis.
    axes = _plot(("Epoch", ""), looks, above=_EDGE + _LINE / 2)
    axes.ticklabel_format(axis="y", scilimits=(-2, 4))
    for folds, look in zip(lines.values(), looks.values(), strict=True):
        paths = [np.column_stack([np.arange(1, len(fold) + 1), fold]) for fold in folds]
        axes.add_collection(
            LineCollection(
                paths, colors=look["color"], linestyles=look["linestyle"], linewidths=0.8
            )
        )
        if all(len(fold) == 1 for fold in folds):
            axes.plot(*np.concatenate(paths).T, ".", color=look["color"])
    axes.autoscale()
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return _figure(axes)


def cascade(drawn: Cascade) -> Figure:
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
    axes = Figure(figsize=(_WIDTH, 2.2)).add_axes((0, 0, 1, 1))
    axes.add_collection(LineCollection(list(points[drawn.edges]), colors=_GREY, linewidths=0.4))
    axes.plot(*points[1:].T, "o", color=_COLOURS[0], markersize=3)
    axes.plot(0, 0, "*", color=_COLOURS[1], markersize=12)
    axes.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), aspect=1)
    axes.set_axis_off()
    return _figure(axes)
