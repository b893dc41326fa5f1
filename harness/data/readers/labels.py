"""Tables that give each cascade a class, a group or a part."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from .. import tables
from ..dataset import natural_order
from ..tables.header import spelling
from ..tables.names import DIGITS_KEPT
from ..tables.numeric import MISSING
from . import columns
from .wico import canonical_id

if TYPE_CHECKING:
    import pyarrow as pa

    from ..cascade import Floats
    from ..reading import Reading
    from ..source import Source

_PART_OF = {
    word: part
    for part, words in {
        "train": "train training",
        "validation": "validation validate valid val dev development",
        "test": "test testing",
    }.items()
    for word in words.split()
}
_VAGUE = columns.VAGUE_NAMES | {"cascade": columns.cascade_names(None)}
_TWITTER_CLASSES = ("true", "false", "unverified", "non-rumor", "news")
# As scikit-learn's PredefinedSplit writes it.
_NEVER_TESTED = "-1"
_TWO_CAPITALS = "[A-Z]{2}"
_PLAIN_WORDS = ("None", "null")


def _group_names(column: tables.Column) -> pa.Array:
    """Empty where a row has no group."""
    return tables.labels(replace(column, cells=tables.ids(column, optional=True)))


def _part_names(column: tables.Column) -> pa.Array:
    """Each row's part as train, validation or test, or empty."""
    import pyarrow as pa

    codes, written = tables.distinct(column.text())
    parts = [
        "" if word in MISSING else _PART_OF.get(spelling(word)) for word in written.to_pylist()
    ]
    named = pa.array(parts, written.type).take(codes)
    column.refuse(named.is_null(), "{name} {cell!r} is not train, validation or test")
    return named


def _class_names(
    column: tables.Column, keys: pa.Array, heads: pa.Array, repairs: Counter[str]
) -> pa.Array:
    """Empty where a program wrote its word for a missing value.

    A word that could name a class is a gap only where it stands beside another label in one
    cascade, or nothing has a label.
    """
    import pyarrow.compute as pc

    if not column.is_text:
        return tables.labels(column)
    text, is_missing = column.text(), tables.is_missing(column)
    gaps = text.filter(is_missing).unique().to_pylist()
    if not any(gaps):
        return tables.labels(column)
    classes, labelled = text.filter(~is_missing).unique(), keys.filter(~is_missing)
    for word in filter(None, gaps):
        is_word = pc.equal(text, word).to_numpy(zero_copy_only=False)
        is_shown = pc.any(pc.is_in(heads.filter(is_word), labelled)).as_py()
        if len(classes) and not is_shown and _could_be_a_class(word, gaps, classes):
            column.refuse(
                is_word,
                "{name} is {cell}, which may mean a missing value or a class; "
                "empty those cells, or give the class another name",
            )
        repairs[f"labels written as {word}, read as missing"] += int(is_word.sum())
    return tables.labels(replace(column, cells=pc.if_else(is_missing, "", text)))


def _could_be_a_class(word: str, gaps: list[str], classes: pa.Array) -> bool:
    """Whether one of the column's words for a missing value may have been chosen by a person."""
    is_among_codes = word == "NA" and bool(tables.matches(classes, _TWO_CAPITALS).all())
    # A program writes all its gaps in one way. Nobody calls a class #N/A.
    is_not_the_only_gap = len(gaps) > 1 and word[0].isalpha()
    return word in _PLAIN_WORDS or is_among_codes or is_not_the_only_gap


def values_of(
    table: tables.Table, name: str, keys: pa.Array, heads: pa.Array, repairs: Counter[str]
) -> pa.Array:
    """The table's label, group or part in each row, or an empty text.

    A row's entry in `heads` is the entry in `keys` of rows in its cascade: both are the ids of
    cascades, or else they are those of posts and their parents.
    """
    if name == "label":
        return _class_names(table[name], keys, heads, repairs)
    return {"group": _group_names, "part": _part_names}[name](table[name])


def _by_cascade(
    table: tables.Table, name: str, ids: pa.Array, repairs: Counter[str]
) -> dict[str, str]:
    """The values that are not empty. A cascade's rows must agree."""
    found: dict[str, str] = {}
    values = values_of(table, name, ids, ids, repairs).to_pylist()
    for row, (key, value) in enumerate(zip(ids.to_pylist(), values, strict=True)):
        if value and (earlier := found.setdefault(key, value)) != value:
            raise table[name].error(row, f"cascade {key} already has the {name} {earlier!r}")
    return found


def _row_ids(table: tables.Table) -> pa.Array:
    """Of a table with a row per cascade."""
    ids = tables.ids(table["cascade"])
    tables.refuse_rounded(table["cascade"], ids)
    return ids


def labels_file(source: Source) -> str | None:
    return (
        tables.only(source, "labels")
        or tables.only(source, "label")
        or source.only("labels.txt", "label.txt")
    )


def read_labels_table(source: Source, reading: Reading) -> tables.Table | None:
    if not (name := labels_file(source)):
        return None
    layout = columns.user_layout(
        reading,
        ("cascade", "label"),
        ("group", "part"),
        elsewhere=("cascade",),
        cascade=columns.cascade_names(reading),
    )
    return tables.read_from(source, name, layout)


def about_cascades(
    table: tables.Table | None, known: pa.Array, reading: Reading, repairs: Counter[str]
) -> tuple[dict[str, pa.Array], dict[str, Floats]]:
    """What a labels table says of each known cascade: label, group and part; and its features."""
    if table is None:
        return {}, {}
    import pyarrow as pa

    ids = _row_ids(table)
    rows = tables.positions(known, ids)
    about, features = {}, {}
    for name in filter(table.__contains__, columns.ABOUT_CASCADES):
        if name == "label":
            found = collect_labels(table, known.to_pylist(), repairs)
        else:
            found = _by_cascade(table, name, ids, repairs)
        per_row = pa.array([found.get(key, "") for key in ids.to_pylist()], ids.type)
        about[name] = tables.take(per_row, rows)
    for name, values in columns.features(table, reading).items():
        first = values[tables.positions(ids, ids)]
        agrees = (values == first) | (np.isnan(values) & np.isnan(first))
        for row in np.nonzero(~agrees)[0][:1]:
            raise table["cascade"].error(row, f"cascade {ids[row]} already has another {name}")
        # The row -1, of a cascade that the table lacks, is this added one.
        features[name] = np.insert(values, len(values), np.nan, axis=0)[rows]
    return about, features


def collect_labels(
    table: tables.Table, known: Sequence[str], repairs: Counter[str]
) -> dict[str, str]:
    """An empty label leaves its cascade unlabelled. One for an absent cascade is left out."""
    column, ids = table["cascade"], _row_ids(table)
    keys, labels = ids.to_pylist(), _by_cascade(table, "label", ids, repairs)
    present = {key: labels[key] for key in known if key in labels}
    absent = [key for key in labels if key not in present]
    # Deleted posts leave labels behind, but a damaged id must not pass for one of those.
    unlabelled = {_loosely(key): key for key in known if key not in labels} if absent else {}
    for key in absent:
        if similar := unlabelled.get(_loosely(key)):
            cause = f"there is no cascade {key}; is {similar} meant?"
            if len(key) == len(similar) > DIGITS_KEPT and key.isdigit():
                cause += f" A spreadsheet rounds ids to {DIGITS_KEPT} digits, unless they are text"
            raise column.error(keys.index(key), cause)
    if absent and not present:
        raise column.error(
            keys.index(absent[0]), f"there is no cascade {absent[0]}, nor any other labelled here"
        )
    repairs["labels of cascades that are not in the data, left out"] += len(absent)
    return present


def _loosely(key: str) -> str:
    digits = key.lstrip("0")
    return digits[:DIGITS_KEPT].ljust(len(digits), "0") if key.isdigit() else key.casefold()


def read_groups(path: Path) -> dict[str, str]:
    """Each cascade's group, from `cascade,group` rows or a file like Twitter16_label_All.txt."""

    from ..ids import as_text

    def unnamed(cells: list[str]) -> list[str]:
        if len(cells) > 2 and cells[0].lower() in _TWITTER_CLASSES:
            return ["", "group", "cascade", *[""] * (len(cells) - 3)]
        return ["cascade", "group"]

    layout = tables.Layout(columns.usual("cascade", "group"), vague=_VAGUE, unnamed=unnamed)
    table = tables.read_path(path, layout)
    table["group"].refuse(tables.is_missing(table["group"]), "{name} is missing")
    return _by_cascade(table, "group", as_text(_canonical(_row_ids(table))), Counter())


def read_parts(path: Path) -> list[list[dict[str, str]]]:
    """Repeats of folds, each of which gives cascades a part: train, validation or test.

    The rows are `cascade,part`, or `cascade,fold`, or both with a `repeat` as `harness folds`
    writes them. Without parts, a fold lists only the cascades that it tests, and is meant to train
    on all others, those that are in no fold included.
    """
    layout = tables.Layout(
        columns.usual("cascade"),
        {
            "part": ("split", "partition", "set", "subset"),
            "fold": ("fold_id", "test_fold", "kfold"),
            "repeat": ("repetition",),
        },
        vague=_VAGUE,
        unnamed=lambda cells: ["cascade", "fold"],
    )
    table = tables.read_path(path, layout)
    has_row_per_cascade = len(table.places) == 2
    keys = _canonical(_row_ids(table) if has_row_per_cascade else tables.ids(table["cascade"]))
    folds: defaultdict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    tested_in: dict[tuple[str, str], str] = {}
    for row, (key, repeat, fold, part) in enumerate(zip(keys, *_placings(table), strict=True)):
        if part and (earlier := folds[repeat][fold].setdefault(key, part)) != part:
            raise table["cascade"].error(row, f"cascade {key} is already in the {earlier} part")
        if part == "test" and (earlier := tested_in.setdefault((repeat, key), fold)) != fold:
            raise table["cascade"].error(row, f"cascade {key} is already tested in fold {earlier}")
    if not tested_in:
        raise InputError(f"{path} puts no cascade in a test part")
    return [
        [folds[repeat][fold] for fold in sorted(folds[repeat], key=natural_order)]
        for repeat in sorted(folds, key=natural_order)
    ]


def _placings(table: tables.Table) -> tuple[list[str], list[str], list[str]]:
    """Each row's repeat, fold and part."""
    if "part" not in table and "fold" not in table:
        raise InputError(f"{table.name}: expected a header with cascade, and part or fold")
    blank = [""] * len(table["cascade"].cells)
    repeats = tables.ids(table["repeat"]).to_pylist() if "repeat" in table else blank
    if "part" in table:
        folds = tables.ids(table["fold"]).to_pylist() if "fold" in table else blank
        return repeats, folds, _part_names(table["part"]).to_pylist()
    if any(spelling(word) in _PART_OF for word in table["fold"].text().unique().to_pylist()):
        return repeats, blank, _part_names(table["fold"]).to_pylist()
    named = _group_names(table["fold"])
    table["fold"].refuse(tables.matches(named, "[[:punct:]]+"), "{name} {cell!r} names no fold")
    folds = named.to_pylist()
    return repeats, folds, ["" if fold in ("", _NEVER_TESTED) else "test" for fold in folds]


def _canonical(ids: pa.Array) -> list[str]:
    return [canonical_id(key) for key in ids.to_pylist()]
