"""Labelled cascades and an unlabelled test part."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..errors import InputError, require_choice, some
from .cascade import Cascade, Integers, content_digest
from .pruning import PRUNINGS, parse_duration, prune

# In the order of the official codes 1, 2 and 3.
WICO_CLASSES = ("5g_corona_conspiracy", "other_conspiracy", "non_conspiracy")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows are ordered by a hash of their content, never by class, id or file."""

    name: str
    classes: tuple[str, ...]
    ids: tuple[str, ...] = field(repr=False)
    cascades: tuple[Cascade, ...] = field(repr=False)
    labels: Integers = field(repr=False)
    test_ids: tuple[str, ...] = field(repr=False)
    test_cascades: tuple[Cascade, ...] = field(repr=False)
    repairs: Mapping[str, int] = field(repr=False)
    simulated: bool = False
    prune: str = "none"
    until: float | None = None
    origin: Dataset | None = field(default=None, repr=False)
    """The dataset before pruning, from which folds are drawn."""

    @property
    def whole(self) -> Dataset:
        return self.origin or self

    @cached_property
    def fingerprint(self) -> str:
        """Of the labelled cascades and their labels, before pruning."""
        rows = zip(self.whole.cascades, self.labels.tolist(), strict=True)
        digests = (_with_label(content_digest(each), self.classes[label]) for each, label in rows)
        return hashlib.sha256(b"".join(digests)).hexdigest()[:32]

    def pruned(self, rule: str | None = None, until: str | float | None = None) -> Dataset:
        """The same data under another pruning or deadline. None keeps the current one."""
        rule = rule or self.prune
        require_choice("pruning", rule, PRUNINGS)
        seconds = self.until if until is None else parse_duration(until)
        if self.origin and (rule, seconds) == (self.prune, self.until):
            return self
        whole = self.whole
        return replace(
            self,
            cascades=tuple(prune(cascade, rule, seconds) for cascade in whole.cascades),
            test_cascades=tuple(prune(cascade, rule, seconds) for cascade in whole.test_cascades),
            prune=rule,
            until=seconds,
            origin=whole,
        )


def build_dataset(
    name: str,
    cascades: Mapping[str, Cascade],
    labels: Mapping[str, str],
    repairs: Counter[str],
    simulated: bool = False,
) -> Dataset:
    """Cascades without a label become the test part."""
    if not cascades:
        raise InputError(f"{name} holds no cascades")
    if absent := labels.keys() - cascades.keys():
        raise InputError(f"{name}: labelled, but not among the cascades: {some(sorted(absent))}")
    bare = [key for key, cascade in cascades.items() if cascade.followers is None]
    if 0 < len(bare) < len(cascades):
        raise InputError(f"{name}: only some cascades have profile counts; not {some(bare)}")
    classes = _class_order(set(labels.values()))
    content = {key: content_digest(cascades[key]) for key in labels}
    # Hashing the label too keeps even identical cascades out of class order.
    rows = sorted((content[key], _with_label(content[key], labels[key]), key) for key in labels)
    ids = tuple(key for _, _, key in rows)
    test_ids = tuple(sorted(cascades.keys() - labels.keys(), key=natural_order))
    number = {label: position for position, label in enumerate(classes)}
    numbers = np.array([number[labels[key]] for key in ids], np.int64)
    numbers.setflags(write=False)
    return Dataset(
        name=name,
        classes=classes,
        ids=ids,
        cascades=tuple(cascades[key] for key in ids),
        labels=numbers,
        test_ids=test_ids,
        test_cascades=tuple(cascades[key] for key in test_ids),
        repairs=dict(sorted((+repairs).items())),
        simulated=simulated,
    )


def _with_label(content: bytes, label: str) -> bytes:
    return hashlib.sha256(content + label.encode()).digest()


def _class_order(names: set[str]) -> tuple[str, ...]:
    if names <= set(WICO_CLASSES):
        return tuple(name for name in WICO_CLASSES if name in names)
    return tuple(sorted(names, key=natural_order))


def natural_order(name: str) -> tuple[Sequence[tuple[int, str]], str]:
    """A sort key that puts 2 before 10."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(part) if index % 2 else 0, part) for index, part in enumerate(parts)], name
