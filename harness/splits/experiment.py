"""Data, task and folds: what every model of one evaluation shares."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..data.cascade import Cascade
from ..data.dataset import Dataset
from ..data.pruning import cut, format_duration
from ..data.simulator import DEFAULT_NAME
from ..errors import InputError
from ..running import cache
from ..spec import DATA, SPLIT, Spec
from .assignment import derive_seed
from .folds import Fold, plan_fold
from .given import given_divisions
from .groups import number_groups, relation, starts_of, twin_sets
from .hazards import hazards, overlap
from .known import Accounts
from .labelling import labelled_data, load_like
from .splitters import (
    AcrossDatasets,
    ByTime,
    CrossValidation,
    Division,
    Given,
    Metadata,
    Repeats,
    Splitter,
)


class Experiment:
    """Checks its settings at once, but plans no folds until asked: a final fit needs none.

    Its rows are the labelled cascades of `dataset`, followed by those of `test`.
    """

    def __init__(self, spec: Spec, loaded: Dataset | None = None) -> None:
        self.loaded = loaded or load_like(spec.data, spec)
        labelled = labelled_data(spec, self.loaded)
        self.dataset, self.test, self.task = labelled.dataset, labelled.test, labelled.task
        self.datasets = [self.dataset, self.test] if self.test else [self.dataset]
        self.ids = tuple(key for each in self.datasets for key in each.ids)
        own_task = replace(self.task, labels=self.task.labels[: len(self.dataset.ids)])
        self.relation = relation(self.dataset, own_task, spec.split, spec.groups)
        self._notes: list[str] = []
        if labelled.in_both:
            self._notes.append(f"{labelled.in_both:,} cascades of both datasets left the training.")
        self.spec = self._settled(spec)
        self._given: list[list[Division]] = []
        self.splitter = self._choose_splitter()

    def _settled(self, spec: Spec) -> Spec:
        """With what the data decided written out, so that its command means the same later."""
        split = "given" if spec.parts is not None else spec.split
        until = self.dataset.until
        return replace(
            spec,
            data=None if self.loaded.name == DEFAULT_NAME else spec.data,
            split=split if split in ("given", "time") else self.relation.split,
            until=None if until is None else format_duration(until),
        )

    def _choose_splitter(self) -> Splitter:
        spec, dataset = self.spec, self.dataset
        if self.test:
            self._given = [[Division(*np.split(np.arange(len(self.ids)), [len(dataset.ids)]))]]
            return AcrossDatasets(self._given, spec.repeats)
        if spec.split == "given":
            self._given, notes = given_divisions(dataset, spec.parts)
            self._notes += notes
            return Given(self._given, spec.repeats)
        if spec.split == "time":
            if dataset.starts is None or dataset.time_fault:
                cause = dataset.time_fault or "it has no dates"
                raise InputError(f"{dataset.name} cannot be split by time: {cause}")
            return ByTime(spec.repeats)
        return CrossValidation(spec.folds, spec.repeats, spec.seed, self.relation)

    @cached_property
    def given_digest(self) -> str | None:
        parts = [(d.train, d.validation, d.test) for folds in self._given for d in folds]
        return cache.digest(*(rows.tobytes() for each in parts for rows in each)) if parts else None

    @cached_property
    def protocol(self) -> str:
        """Equal for evaluations that estimate the same score, with whatever folds and seed."""
        return cache.digest(
            self.spec.key(DATA, SPLIT, without=("columns", "dates", "folds", "repeats", "seed")),
            [each.fingerprint for each in self.datasets],
            self.metadata.groups.tobytes(),
            self.given_digest,
        )

    @cached_property
    def key(self) -> str:
        """Leaves out `repeats`, since more of them only add folds."""
        settings = self.spec.key(DATA, SPLIT, without=["repeats"])
        return cache.digest(settings, self.protocol, [each.digest for each in self.datasets])

    @cached_property
    def metadata(self) -> Metadata:
        twins = twin_sets(*self.datasets)
        keys = list(self.relation.keys)
        if self.test:
            labels = self.task.labels[len(keys) :]
            present = np.unique(labels, return_inverse=True)
            task = replace(self.task, classes=tuple(map(str, present[0])), labels=present[1])
            keys += relation(self.test, task, None, None).keys
        return Metadata(
            number_groups([None] * len(keys), twins),
            number_groups(keys, twins),
            starts_of(*self.datasets),
        )

    @cached_property
    def cutoff(self) -> float | None:
        """When the test period of a split by time begins."""
        return self.splitter.cutoff(self.metadata)

    @cached_property
    def cascades(self) -> tuple[Cascade, ...]:
        """What plugins get to see. Those from before a test period end where it begins."""
        cascades = tuple(cascade for each in self.datasets for cascade in each.cascades)
        if self.cutoff is None:
            return cascades
        time_left = self.cutoff - self.metadata.starts
        return tuple(
            cut(cascade, seconds, None) if seconds > 0 else cascade
            for cascade, seconds in zip(cascades, time_left.tolist(), strict=True)
        )

    @cached_property
    def _drawn(self) -> Repeats:
        self._require_enough_of_each_class()
        return list(self.splitter.split(self.task.labels, self.metadata))

    @cached_property
    def repeats(self) -> list[list[Fold]]:
        drawn, planned = self._drawn, []
        for repeat, divisions in enumerate(drawn):
            tested = np.concatenate([division.test for division in divisions])
            if len(classes := np.unique(self.task.labels[tested])) < 2:
                only = self.task.classes[classes[0]]
                raise InputError(f"every test cascade is {only}, so MCC and AUC are undefined")
            suffix = f" of repeat {repeat + 1}" if len(drawn) > 1 else ""
            planned.append(
                [
                    self.plan(f"fold {number + 1}{suffix}", division, repeat, number)
                    for number, division in enumerate(divisions)
                ]
            )
        return planned

    def plan(self, name: str, division: Division, *place: int) -> Fold:
        """`place` is the repeat and the fold, or nothing for a fit on all the data."""
        seed, repeat = derive_seed(self.spec.seed, *place), place[0] if place else 0
        return plan_fold(name, repeat, division, self.task, self.metadata, self.spec, seed)

    def _require_enough_of_each_class(self) -> None:
        folds = self.splitter.fewest_per_class(self.metadata)
        for name, count in zip(self.task.classes, np.bincount(self.task.labels), strict=True):
            if count < folds:
                raise InputError(
                    f"class {name} has {count} cascades, too few for {folds} folds; "
                    "use fewer folds or more data"
                )

    @cached_property
    def folds(self) -> list[Fold]:
        return [fold for folds in self.repeats for fold in folds]

    @cached_property
    def accounts(self) -> Accounts:
        return Accounts(self.cascades)

    @property
    def fold_overlap(self) -> dict[str, int]:
        return overlap(self.accounts, [(fold.labelled, fold.test) for fold in self.repeats[0]])

    @cached_property
    def audit(self) -> dict[str, Any]:
        return hazards(self.dataset, self.fold_overlap, self.test)

    @property
    def description(self) -> str:
        """The split in words."""
        return self.splitter.describe(self._drawn, self.metadata)

    @property
    def notes(self) -> list[str]:
        """What a reader of the scores should know about the split."""
        notes = self._notes + self.splitter.notes(self._drawn, self.metadata)
        folds, groups = self.repeats[0], self.metadata.groups
        tested = sum(len(fold.test) for fold in folds)
        related = sum(int(np.isin(groups[f.test], groups[f.labelled]).sum()) for f in folds)
        if related:
            shares = "are duplicates of" if self.relation.split == "stratified" else ""
            notes.append(
                f"{related:,} of {tested:,} test cascades ({related / tested:.0%}) "
                f"{shares or f'share their {self.relation.noun} with'} training cascades."
            )
        return notes
