"""Splitters: labels and cascade metadata in, rows out. They know nothing of models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Protocol

import numpy as np

from ..data.cascade import Floats, Integers
from ..errors import InputError
from .assignment import assign_folds, derive_seed

LATEST_SHARE = 0.2
_DRAWS = 40


@dataclass(frozen=True)
class Metadata:
    """A value per row."""

    twins: Integers
    """Equal for duplicates."""
    groups: Integers
    """Equal for related cascades, such as those of one event. Duplicates are related."""
    starts: Floats
    """Unix seconds, or NaN."""


@dataclass(frozen=True)
class Division:
    """Sorted row numbers. Without validation rows, some are later taken from `train`."""

    train: Integers
    test: Integers
    validation: Integers = field(default_factory=lambda: np.empty(0, np.int64))


class Splitter(Protocol):
    def split(self, labels: Integers, metadata: Metadata) -> Iterator[Sequence[Division]]:
        """The divisions of each repeat. A repeat tests a row once at most."""


@dataclass(frozen=True)
class CrossValidation:
    """Stratified folds that keep groups together. Ends early if no new partition is left."""

    folds: int
    repeats: int
    seed: int

    def split(self, labels: Integers, metadata: Metadata) -> Iterator[Sequence[Division]]:
        drawn: set[bytes] = set()
        for repeat in range(self.repeats):
            sound = (f for f in self._draws(labels, metadata, repeat) if _trains_all(labels, f))
            fold_of = next((each for each in sound if _partition(each) not in drawn), None)
            if fold_of is None and drawn:
                return
            if fold_of is None:
                # Planning this one names the class that lies in too few groups.
                fold_of = next(self._draws(labels, metadata, repeat))
            drawn.add(_partition(fold_of))
            yield [
                Division(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
                for fold in np.unique(fold_of)
            ]

    def _draws(self, labels: Integers, metadata: Metadata, repeat: int) -> Iterator[Integers]:
        yield assign_folds(labels, metadata.groups, self.folds, derive_seed(self.seed, repeat))
        for draw in range(1, _DRAWS):
            seed = derive_seed(self.seed, repeat, draw, 0)
            yield assign_folds(labels, metadata.groups, self.folds, seed, disorder=1 + draw / 10)


def _trains_all(labels: Integers, fold_of: Integers) -> bool:
    return all(np.ptp(fold_of[labels == label]) > 0 for label in np.unique(labels))


def _partition(fold_of: Integers) -> bytes:
    """The same however the folds are numbered."""
    _, first_row, member_of = np.unique(fold_of, return_index=True, return_inverse=True)
    return first_row[member_of].tobytes()


@dataclass(frozen=True)
class Given:
    """Divisions from outside. Repeats beyond those given only train again, with other seeds."""

    given: Sequence[Sequence[Division]]
    repeats: int

    def split(self, labels: Integers, metadata: Metadata) -> Iterator[Sequence[Division]]:
        for repeat in range(max(self.repeats, len(self.given))):
            yield self.given[repeat % len(self.given)]


@dataclass(frozen=True)
class ByTime:
    """Tests the latest fifth, and trains on the cascades that began before it."""

    repeats: int

    @staticmethod
    def cutoff(starts: Floats) -> float:
        return float(np.nanquantile(starts, 1 - LATEST_SHARE, method="higher"))

    def split(self, labels: Integers, metadata: Metadata) -> Iterator[Sequence[Division]]:
        cutoff = self.cutoff(metadata.starts)
        test = np.flatnonzero(metadata.starts >= cutoff)
        is_tested = np.isin(metadata.twins, metadata.twins[test])
        train = np.flatnonzero((metadata.starts < cutoff) & ~is_tested)
        if not len(train):
            raise InputError(f"--split time finds no cascade that began before {moment(cutoff)}")
        for _ in range(self.repeats):
            yield [Division(train, test)]


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M UTC")
