"""Splitters: labels and cascade metadata in, rows out. They know nothing of models."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from ..data.cascade import Floats, Integers
from ..errors import InputError
from .assignment import assign_folds, derive_seed
from .groups import Relation

LATEST_SHARE = 0.2
_DRAWS = 40
_TESTED_AGAIN = "There are no more partitions: repeats test the same cascades again."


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


Repeats = Sequence[Sequence[Division]]


class Splitter(ABC):
    @abstractmethod
    def split(self, labels: Integers, metadata: Metadata) -> Iterator[Sequence[Division]]:
        """The divisions of each repeat. A repeat tests a row once at most."""

    @abstractmethod
    def describe(self, drawn: Repeats, metadata: Metadata) -> str:
        """What `split` drew, in words."""

    @abstractmethod
    def notes(self, drawn: Repeats, metadata: Metadata) -> list[str]:
        """What a reader of the scores should know about it."""

    def cutoff(self, metadata: Metadata) -> float | None:
        """When the test period begins, if there is one."""
        return None

    def fewest_per_class(self, metadata: Metadata) -> int:
        return 0


@dataclass(frozen=True)
class CrossValidation(Splitter):
    """Stratified folds that keep groups together. Ends early if no new partition is left."""

    folds: int
    repeats: int
    seed: int
    relation: Relation
    """What the groups are."""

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

    def describe(self, drawn: Repeats, metadata: Metadata) -> str:
        count = len(drawn[0])
        if self.relation.split == "stratified":
            return f"{count} stratified folds"
        if count == metadata.groups.max() + 1:
            return f"{count} folds that each test one {self.relation.noun}"
        return f"{count} folds that keep each {self.relation.noun} together"

    def notes(self, drawn: Repeats, metadata: Metadata) -> list[str]:
        notes = [self.relation.note] if self.relation.note else []
        if len(drawn) < self.repeats:
            count = "is 1 repeat" if len(drawn) == 1 else f"are {len(drawn)} repeats"
            notes.append(
                f"The groups allow no more different partitions, so there {count}, "
                f"not {self.repeats}."
            )
        return notes

    def fewest_per_class(self, metadata: Metadata) -> int:
        return min(self.folds, int(metadata.groups.max()) + 1)


def _trains_all(labels: Integers, fold_of: Integers) -> bool:
    return all(np.ptp(fold_of[labels == label]) > 0 for label in np.unique(labels))


def _partition(fold_of: Integers) -> bytes:
    """The same however the folds are numbered."""
    _, first_row, member_of = np.unique(fold_of, return_index=True, return_inverse=True)
    return first_row[member_of].tobytes()


@dataclass(frozen=True)
class Given(Splitter):
    """Divisions from outside. Repeats beyond those given only train again, with other seeds."""

    given: Repeats
    repeats: int

    def split(self, labels: Integers, metadata: Metadata) -> Iterator[Sequence[Division]]:
        for repeat in range(max(self.repeats, len(self.given))):
            yield self.given[repeat % len(self.given)]

    def describe(self, drawn: Repeats, metadata: Metadata) -> str:
        return "the given split" if len(drawn[0]) == 1 else f"{len(drawn[0])} given folds"

    def notes(self, drawn: Repeats, metadata: Metadata) -> list[str]:
        notes, rows = [_TESTED_AGAIN] if len(drawn) > len(self.given) else [], len(metadata.groups)
        if untested := rows - sum(len(division.test) for division in drawn[0]):
            notes.append(f"{untested:,} of {rows:,} cascades are in no test part.")
        return notes


class AcrossDatasets(Given):
    """One division, whose test rows are those of another dataset."""

    def describe(self, drawn: Repeats, metadata: Metadata) -> str:
        return "tested on another dataset"

    def notes(self, drawn: Repeats, metadata: Metadata) -> list[str]:
        return [_TESTED_AGAIN] if len(drawn) > 1 else []


@dataclass(frozen=True)
class ByTime(Splitter):
    """Tests the latest fifth, and trains on the cascades that began before it."""

    repeats: int

    def cutoff(self, metadata: Metadata) -> float:
        return float(np.nanquantile(metadata.starts, 1 - LATEST_SHARE, method="higher"))

    def split(self, labels: Integers, metadata: Metadata) -> Iterator[Sequence[Division]]:
        cutoff = self.cutoff(metadata)
        test = np.flatnonzero(metadata.starts >= cutoff)
        is_tested = np.isin(metadata.twins, metadata.twins[test])
        train = np.flatnonzero((metadata.starts < cutoff) & ~is_tested)
        if not len(train):
            raise InputError(f"--split time finds no cascade that began before {moment(cutoff)}")
        for _ in range(self.repeats):
            yield [Division(train, test)]

    def describe(self, drawn: Repeats, metadata: Metadata) -> str:
        return f"trained before {moment(self.cutoff(metadata))} and tested after"

    def notes(self, drawn: Repeats, metadata: Metadata) -> list[str]:
        notes = [_TESTED_AGAIN] if len(drawn) > 1 else []
        if undated := int(np.isnan(metadata.starts).sum()):
            notes.append(f"{undated:,} cascades have no date, and are left out.")
        return notes


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M UTC")
