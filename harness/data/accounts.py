"""Opaque account keys. The size of a raw id can give the label away; a key cannot."""

import re
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")
_EMPTY_HASH = blake2b(digest_size=8)


def scramble(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """The SplitMix64 mixing function, which is one-to-one."""
    bits = numbers.view(np.uint64) + 0x9E3779B97F4A7C15
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return (bits ^ (bits >> 31)).view(np.int64)


def account_number(name: str) -> int:
    """A 64-bit number for any id: the id itself if it is a short integer."""
    if PLAIN_INTEGER.fullmatch(name):
        return int(name)
    return int.from_bytes(_hash(name.encode()), signed=True)


def hashed_numbers(names: Iterable[bytes]) -> NDArray[np.int64]:
    """The numbers of ids that are no short integers."""
    return np.frombuffer(b"".join(map(_hash, names)), ">i8").astype(np.int64)


def _hash(name: bytes) -> bytes:
    # A copy is quicker to make than a new one.
    state = _EMPTY_HASH.copy()
    state.update(name)
    return state.digest()


def account_numbers(names: Iterable[str]) -> NDArray[np.int64]:
    names = list(names)
    convert = int if all(map(PLAIN_INTEGER.fullmatch, names)) else account_number
    return np.fromiter(map(convert, names), np.int64)
