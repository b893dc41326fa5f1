"""Ids and labels. They stay text, so that 19 digits stay exact."""

from dataclasses import replace
from unicodedata import category, normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...files import without_formula_guard
from .table import Column, as_mask, matches, only_bytes

PLACEHOLDERS = (
    *("NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "(null)", "[NULL]", "<NA>", r"\N"),
    # A spreadsheet's, in its user's language.
    *("#N/A", "#NV", "#N/D", "#N/B"),
)
"""What programs write for a missing value."""
_TYPED_FOR_A_GAP = "?-./\N{EN DASH}\N{EM DASH}"
MAY_BE_MISSING = "{name} is {cell}, which may mean a missing value; fill or empty it"

DIGITS_KEPT = 15
"""A spreadsheet keeps this many digits of a number, and writes zeros for the rest."""
# Fewer zeros than this, over all the long ids of a column, could well be chance.
_TELLING_ZEROS = 4

_WHOLE_FLOAT = r"(-?[0-9]+)[.,]0+"
_SCIENTIFIC = r"-?[0-9](?:[.,][0-9]+[eE]\+?|[eE]\+)[0-9]+"
_GROUPED = r"[1-9][0-9]{0,2}(?:[,\x{a0}\x{202f}][0-9]{3})+"
_GROUPED_BY_POINTS = r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+"
_SPREADSHEET_ERROR = r"#[¡¿]?[\p{Lu}/0]+[!?]|##+"
_FORMATTED_NUMBER = r"-?[0-9][-+0-9eE]*[.,+\x{a0}\x{202f}][-+.,0-9eE\x{a0}\x{202f}]*"


def distinct(text: pa.Array) -> tuple[NDArray[np.int64], pa.Array]:
    """Each row's place among the distinct names, and those in order of first appearance."""
    encoded = text.dictionary_encode()
    return encoded.indices.to_numpy().astype(np.int64), encoded.dictionary


def first_rows(codes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each of the codes from `distinct` first appears."""
    first = np.empty(codes.max(initial=-1) + 1, np.int64)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return first


def positions(text: pa.Array, among: pa.Array) -> NDArray[np.int64]:
    """Where each name first stands among the others, or -1."""
    return pc.index_in(text, among).fill_null(-1).to_numpy().astype(np.int64)


def take(text: pa.Array, rows: NDArray[np.int64]) -> pa.Array:
    """The names in these rows, and an empty one for the row -1."""
    return text.take(pa.array(rows, mask=rows < 0)).fill_null("")


def ids(column: Column, *, optional: bool = False) -> pa.Array:
    """Each id in one spelling. An optional one is empty wherever it is marked as missing."""
    text = _text(column)
    if not optional:
        column.refuse(pc.equal(text, ""), "{name} is missing")
    if only_bytes(text, "0", "9"):
        return text
    if optional:
        is_missing = pc.is_in(text, pa.array((*PLACEHOLDERS, "None"), text.type))
        text = pc.if_else(is_missing, "", text) if pc.any(is_missing).as_py() else text
    return _respelt(replace(column, cells=text), is_id=True)


def refuse_rounded(column: Column, names: pa.Array) -> None:
    """Refuse ids that recur if all the long ones end in a spreadsheet's zeros, since different
    posts or accounts would become one. `names` is what `ids` gave for the column."""
    is_long = as_mask(pc.greater(pc.binary_length(names), DIGITS_KEPT))
    if not is_long.any() or not as_mask(pc.ends_with(names, "0"))[is_long].all():
        return
    codes, long_ids = distinct(names.filter(is_long))
    zeros = pc.sum(pc.binary_length(long_ids)).as_py() - DIGITS_KEPT * len(long_ids)
    if zeros >= _TELLING_ZEROS and matches(long_ids, rf"[0-9]{{{DIGITS_KEPT}}}0+").all():
        column.part(np.flatnonzero(is_long)).refuse(
            first_rows(codes)[codes] < np.arange(len(codes)),
            f"{{name}} {{cell}} is repeated, and was rounded to {DIGITS_KEPT} digits by a "
            "spreadsheet, which makes different ids equal; export the column again as text",
        )


def labels(column: Column) -> pa.Array:
    """Names of classes or groups, which may be empty. Each distinct one is examined once."""
    codes, _ = distinct(column.text())
    firsts = column.part(first_rows(codes))
    names = _respelt(replace(firsts, cells=_text(firsts)), is_id=False)
    spellings: dict[str, str] = {}
    # Beside "+", a "-" is a class. Beside words, it is how people type a gap.
    has_words = any(map(str.isalnum, "".join(names.to_pylist())))
    for row, name in enumerate(names.to_pylist()):
        if has_words and name and not name.strip(_TYPED_FOR_A_GAP):
            raise firsts.error(row, MAY_BE_MISSING.format(name=column.name, cell=name))
        visible = "".join(letter for letter in name if category(letter) != "Cf")
        other = spellings.setdefault(normalize("NFKC", visible).casefold().rstrip("."), name)
        if other != name:
            raise firsts.error(
                row,
                f"{name!r} and {other!r} differ only in letter case, width, a full stop or an "
                f"invisible character; spell each {column.name} one way",
            )
    return names.take(codes)


def _text(column: Column) -> pa.Array:
    cells = column.cells
    if pa.types.is_boolean(cells.type):
        return pc.utf8_capitalize(column.text())
    if not pa.types.is_floating(cells.type):
        return column.text()
    # pandas turns whole numbers into floats once a column has a gap.
    values = cells.to_numpy(zero_copy_only=False)
    column.refuse(
        np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1),
        "{name} {cell} was stored as a float and its digits are lost; "
        "read and store the column as text",
    )
    whole = values == np.floor(values)
    digits = pa.array(np.where(whole, values, 0).astype(np.int64)).cast(pa.large_string())
    return pc.if_else(whole, digits, pc.if_else(np.isnan(values), "", column.text()))


def _respelt(column: Column, is_id: bool) -> pa.Array:
    """Undo what saving did to names, and refuse what cannot be undone."""
    text = column.cells
    column.refuse(pc.is_in(text, pa.array(PLACEHOLDERS, text.type)), MAY_BE_MISSING)
    if only_bytes(text, "/", "~"):
        return text
    # One pass finds the few cells that need any of the slower ones.
    suspect = rf"(?s){_FORMATTED_NUMBER}|['#].*|.*[^ -~].*"
    if len(rows := np.flatnonzero(matches(text, suspect))) == 0:
        return text
    odd = column.part(rows)
    odd.refuse(matches(odd.cells, _SPREADSHEET_ERROR), "{name} is {cell}, a spreadsheet's error")
    odd.refuse(
        pc.match_substring_regex(odd.cells, r"[\x00-\x08\x0e-\x1f]"),
        "{name} {cell!r} has a control character",
    )
    if is_id:
        odd.refuse(
            matches(odd.cells, _SCIENTIFIC),
            "{name} {cell} was rounded by a spreadsheet or as a float, and its digits are lost; "
            "export the column again as text",
        )
        grouped = f"{_GROUPED}|{_GROUPED_BY_POINTS}" if column.points_may_group else _GROUPED
        odd.refuse(
            matches(odd.cells, grouped),
            "{name} {cell} has thousands separators; export the column again as text",
        )
    # Arrow 18's own NFC leaves a letter and its accent apart.
    cells = pa.array([normalize("NFC", cell) for cell in odd.cells.to_pylist()], text.type)
    cells = pc.if_else(pc.utf8_is_decimal(cells), pc.utf8_normalize(cells, "NFKC"), cells)
    cells = pc.replace_substring_regex(cells, f"^{_WHOLE_FLOAT}$", r"\1")
    guarded = np.flatnonzero(as_mask(pc.starts_with(cells, "'")))
    bare = [without_formula_guard(cell) for cell in cells.take(guarded).to_pylist()]
    return _with(text, rows, _with(cells, guarded, pa.array(bare, text.type)))


def _with(text: pa.Array, rows: NDArray[np.int64], cells: pa.Array) -> pa.Array:
    """`text` with other cells in these rows."""
    if len(rows) in (0, len(text)):
        return cells if len(rows) else text
    chosen = np.zeros(len(text), bool)
    chosen[rows] = True
    return pc.replace_with_mask(text, chosen, cells)
