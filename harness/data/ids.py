"""Whole columns of ids as 64-bit numbers."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .accounts import PLAIN_INTEGER, hashed_numbers, scramble
from .cascade import Integers

Mask = NDArray[np.bool_]
Ids = Any
"""Text or integers, as a list or an Arrow array. None and "" are missing."""

# What tables write for the parent of a source, unless a post really has that id.
_NO_PARENT_IDS = ("-1", "0")
_SHORT_INTEGER = 10**18
_ROWS_IN_CACHE = 2**14
_FIRST_BYTES = np.array([*(256**count - 1 for count in range(8)), -1])


def as_array(ids: Ids) -> pa.Array:
    """One Arrow array of int64 or of text, with nulls for what is missing."""
    array = ids if isinstance(ids, pa.Array | pa.ChunkedArray) else _from_python(ids)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_signed_integer(array.type):
        return array.cast(pa.int64())
    array = array.cast(pa.large_string())
    is_blank = pc.equal(array, "")
    return pc.if_else(is_blank, None, array) if pc.any(is_blank).as_py() else array


def as_text(ids: Ids) -> pa.Array:
    return _from_python(ids).cast(pa.large_string())


def _from_python(ids: Ids) -> pa.Array:
    with suppress(pa.ArrowException, OverflowError, UnicodeError):
        if not pa.types.is_nested((array := pa.array(ids)).type):
            return array
    # Such as numbers among text, or numbers past 64 bits.
    texts = (None if each is None else str(each).encode(errors="backslashreplace") for each in ids)
    return pa.array(texts, pa.large_string())


def is_given(ids: pa.Array) -> Mask:
    return ids.is_valid().to_numpy(zero_copy_only=False)


def has_parent(posts: Ids, parents: Ids) -> Mask:
    post_ids, parent_ids = as_array(posts), as_array(parents)
    names_one = is_given(parent_ids)
    for spelling in map(pa.scalar, _NO_PARENT_IDS):
        if not pc.any(pc.equal(post_ids, spelling.cast(post_ids.type))).as_py():
            is_other = pc.not_equal(parent_ids, spelling.cast(parent_ids.type))
            names_one = names_one & is_other.fill_null(False).to_numpy(zero_copy_only=False)
    return names_one


def codes_and_names(ids: Ids) -> tuple[Integers, list[str]]:
    """Each row's position among the distinct ids, or -1 if it has none; and those ids."""
    encoded = as_array(ids).dictionary_encode()
    names = encoded.dictionary.cast(pa.large_string()).to_pylist()
    return encoded.indices.fill_null(-1).to_numpy().astype(np.int64), names


def account_column(ids: pa.Array) -> Integers:
    """What `account_number` gives for each id. The number of a missing id means nothing."""
    numbers = _integers(ids)
    if numbers is None:
        is_plain = pc.match_substring_regex(ids, f"^(?:{PLAIN_INTEGER.pattern})$").fill_null(False)
        numbers = pc.if_else(is_plain, ids, "0").cast(pa.int64()).to_numpy().copy()
        is_long = is_given(ids) & ~is_plain.to_numpy(zero_copy_only=False)
    else:
        is_long = (numbers < 0) | (numbers >= _SHORT_INTEGER)
    encoded = ids.filter(is_long).dictionary_encode()
    names = encoded.dictionary.cast(pa.large_string()).cast(pa.large_binary())
    hashes = hashed_numbers(names.to_numpy(zero_copy_only=False))
    numbers[is_long] = hashes[encoded.indices.to_numpy()]
    return numbers


def post_columns(*columns: pa.Array) -> list[Integers]:
    """Numbers that are equal where the ids are, across all the columns."""
    numbers = [_integers(column) for column in columns]
    if all(each is not None for each in numbers):
        return [each for each in numbers if each is not None]
    return [_hashed(column.cast(pa.large_string()).fill_null("")) for column in columns]


def _hashed(texts: pa.Array) -> Integers:
    """Mixes in eight bytes at a time, straight from Arrow's buffer."""
    _, offsets, content = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    padded = np.concatenate((np.frombuffer(content or b"", np.uint8), np.zeros(8, np.uint8)))
    word_at = np.ndarray(len(padded) - 7, "<i8", padded, strides=(1,))
    hashes = np.empty(len(texts), np.int64)
    for first in range(0, len(texts), _ROWS_IN_CACHE):
        block = bounds[first : first + _ROWS_IN_CACHE + 1]
        places, left = block[:-1], np.diff(block)
        rows, mixed = first + np.arange(len(left)), scramble(left)
        while len(rows):
            mixed = scramble(mixed ^ (word_at[places] & _FIRST_BYTES[np.minimum(left, 8)]))
            places, left = places + 8, left - 8
            if not (goes_on := left > 0).all():
                hashes[rows] = mixed
                rows, mixed, places, left = (each[goes_on] for each in (rows, mixed, places, left))
    return hashes


def _integers(ids: pa.Array) -> Integers | None:
    """The ids themselves, if all are integers. Padding makes one text: 007 is not 7."""
    if not pa.types.is_integer(ids.type):
        is_padded = pc.and_(pc.starts_with(ids, "0"), pc.not_equal(ids, "0"))
        if pc.any(pc.or_(is_padded, pc.starts_with(ids, "-0"))).as_py():
            return None
        try:
            # A cast that fails is slow, so a sample goes first.
            ids[:100].cast(pa.int64())
            ids = ids.cast(pa.int64())
        except pa.ArrowInvalid:
            return None
    return ids.fill_null(0).to_numpy().copy()
