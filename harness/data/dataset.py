"""Labelled cascades and an unlabelled test part."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError, require_choice, some, unknown_name
from .bundle import Bundle
from .cascade import Cascade, Floats, Integers, content_digest, posts_digest, seen_digest
from .pruning import DAY, PRUNINGS, cut, format_duration, kept_edges, parse_duration, prune

# In the order of the official codes 1, 2 and 3.
WICO_CLASSES = ("5g_corona_conspiracy", "other_conspiracy", "non_conspiracy")
PARTS = ("train", "validation", "test")
VERACITY = "veracity"


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows are ordered by a hash of their content, never by class, id or file.

    `events`, `starts` and `parts` run parallel to `ids`. They are for splitters, and plugins never
    see them. Each is None if no labelled cascade has one. Otherwise a cascade without one has ""
    or NaN, and a split that needs it must deal with that.

    A copy made by `dataclasses.replace` is a dataset in its own right: it holds what it was given,
    and knows nothing of the dataset that it was copied from.
    """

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
    first: int | None = None
    events: tuple[str, ...] | None = field(default=None, repr=False)
    starts: Floats | None = field(default=None, repr=False)
    """Unix seconds of each cascade's time 0."""
    parts: tuple[str, ...] | None = field(default=None, repr=False)
    """The published part of each cascade: train, validation or test."""
    annotations: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    """Further labels that some cascades have, such as veracity: by task, and then by id."""
    features_left: tuple[str, ...] = field(default=(), repr=False)
    """Features that the data offers, but that were not asked for."""
    unread: tuple[str, ...] = field(default=(), repr=False)
    """The columns of a user's tables that are neither ours nor possible features."""
    has_authors: bool = field(default=True, repr=False)
    """False if the sources are articles, or if the data names no accounts."""
    time_fault: str | None = field(default=None, repr=False)
    """Why cascades cannot be cut by time, where their times are absent or known to be wrong."""
    origin: Dataset | None = field(default=None, repr=False, init=False)
    """The dataset before pruning and cutting, from which folds are drawn. Copies lose it."""

    def __post_init__(self) -> None:
        # Digests are cached, so nothing here may change afterwards.
        for name in "classes", "ids", "cascades", "test_ids", "test_cascades", "events", "parts":
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, tuple(values))
        for name, dtype in ("labels", np.int64), ("starts", np.float64):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, np.array(values, dtype))
                getattr(self, name).setflags(write=False)
        for name in "cascades", "labels", "events", "starts", "parts":
            if (values := getattr(self, name)) is not None and len(values) != len(self.ids):
                raise InputError(
                    f"{self.name} has {len(self.ids):,} ids but {len(values):,} {name}; "
                    "use subset() to take some of the cascades"
                )

    def __getstate__(self) -> dict[str, Any]:
        bundles = {"cascades": Bundle(self.cascades), "test_cascades": Bundle(self.test_cascades)}
        return vars(self) | bundles

    @property
    def whole(self) -> Dataset:
        return self.origin or self

    @property
    def has_times(self) -> bool:
        return self._any_cascade.has_times

    @property
    def has_accounts(self) -> bool:
        return self._any_cascade.has_accounts

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the features that reach plugins."""
        cascade = self._any_cascade
        return tuple(sorted({*cascade.node_features, *cascade.cascade_features}))

    @property
    def _any_cascade(self) -> Cascade:
        return (self.cascades or self.test_cascades)[0]

    @cached_property
    def fingerprint(self) -> str:
        """Of the labelled cascades and their labels, before pruning and cutting."""
        if self.origin:
            return self.origin.fingerprint
        digest = seen_digest if self._has_edited_edges else content_digest
        rows = zip(self.cascades, self.labels.tolist(), strict=True)
        digests = (_with_label(digest(each), self.classes[label]) for each, label in rows)
        return hashlib.sha256(b"".join(digests)).hexdigest()[:32]

    @cached_property
    def digest(self) -> str:
        """Of everything that an evaluation could depend on, the test part included."""
        described = (
            (self.classes, self.ids, self.labels.tolist(), self.test_ids, self.simulated),
            (self.events, self.parts, None if self.starts is None else self.starts.tolist()),
            sorted((task, sorted(labels.items())) for task, labels in self.annotations.items()),
            (self.prune, self.until, self.first, self.has_authors, self.time_fault),
        )
        total = hashlib.sha256(repr(described).encode())
        if self.origin:
            # The cascades follow from the origin's and from the settings above.
            total.update(self.origin.digest.encode())
        else:
            for cascade in self.cascades + self.test_cascades:
                total.update(seen_digest(cascade))
        return total.hexdigest()[:32]

    @cached_property
    def _has_edited_edges(self) -> bool:
        cascades = self.cascades + self.test_cascades
        return not all(np.array_equal(c.edges, kept_edges(c, self.prune)) for c in cascades)

    def pruned(
        self, rule: str | None = None, until: str | float | None = None, first: int | None = None
    ) -> Dataset:
        """The same data under another pruning, deadline or number of posts. None keeps each."""
        rule = rule or self.prune
        require_choice("pruning", rule, PRUNINGS)
        seconds = self.until if until is None else parse_duration(until)
        count = self.first if first is None else first
        if (rule, seconds, count) == (self.prune, self.until, self.first):
            return self
        whole = self.whole
        whole._require_derivable(rule, seconds, count)
        if (rule, seconds, count) == (whole.prune, whole.until, whole.first):
            return whole

        def derive(cascade: Cascade) -> Cascade:
            if rule == whole.prune:
                return cut(cascade, seconds, count)
            return prune(cascade, rule, seconds, count)

        derived = whole._with_cascades(derive, prune=rule, until=seconds, first=count)
        object.__setattr__(derived, "origin", whole)
        return derived

    def _require_derivable(self, rule: str, until: float | None, first: int | None) -> None:
        if first is not None and (not isinstance(first, int | np.integer) or first < 1):
            raise InputError(f"--first takes a whole number of posts, at least 1, not {first!r}")
        if (until, first) != (self.until, self.first) and self.time_fault:
            raise InputError(f"{self.name} cannot be cut by --until or --first: {self.time_fault}")
        if until is not None and until != self.until and until < DAY and self._has_only_days():
            raise InputError(
                f"{self.name} has dates without times of day, so --until {format_duration(until)} "
                "would keep each cascade's whole first day"
            )
        if rule == "literal" and not self.has_times:
            raise InputError(f"literal pruning needs times, and {self.name} has none")
        for held, asked in (self.until, until), (self.first, first):
            if held is not None and asked is not None and asked > held:
                raise InputError(f"this copy of {self.name} was made after cutting; cut it last")
        if rule != self.prune and self._has_edited_edges:
            raise InputError(
                f"this copy of {self.name} has edited edges, which {rule} pruning would undo; "
                "prune first, and then edit"
            )

    def _has_only_days(self) -> bool:
        cascades = self.cascades + self.test_cascades
        if any((cascade.times % DAY).any() for cascade in cascades):
            return False
        begin_at_midnight = self.starts is not None and not (self.starts % DAY).any()
        return begin_at_midnight or any(cascade.times.any() for cascade in cascades)

    def _with_cascades(self, change: Callable[[Cascade], Cascade], **changes: Any) -> Dataset:
        cascades, test_cascades = map(change, self.cascades), map(change, self.test_cascades)
        return replace(self, cascades=(*cascades,), test_cascades=(*test_cascades,), **changes)

    def subset(self, ids: Iterable[Any]) -> Dataset:
        """Only the cascades with these ids, whether labelled or in the test part."""
        wanted = self._known_ids(ids)
        return self._rebuilt({key: name for key, name in self._class_by_id() if key in wanted})

    def relabel(
        self, classes: Mapping[Any, Any] | None = None, *, cascades: Mapping[Any, Any] | None = None
    ) -> Dataset:
        """Renames or merges `classes`, from old name to new, and gives single `cascades` a class
        by id. What is not mentioned stays. None as the new class moves cascades to the test part.
        """
        renamed = {
            class_name(old): class_name(new) for old, new in dict(_or_empty(classes)).items()
        }
        for old in renamed.keys() - self.classes:
            raise unknown_name("class", old, self.classes)
        given = {str(key): class_name(new) for key, new in dict(_or_empty(cascades)).items()}
        self._known_ids(given)
        return self._rebuilt(
            {key: renamed.get(old, old) for key, old in self._class_by_id()} | given
        )

    def with_features(self, names: Sequence[str]) -> Dataset:
        """Only these of the features that were taken."""
        for name in sorted(set(names) - set(self.features)):
            if name in self.features_left:
                raise InputError(
                    f"the feature {name!r} was left out when {self.name} was read; "
                    "name it in features= of the load() or from_networkx() that reads it"
                )
            raise unknown_name("feature", name, self.features + self.features_left)
        if set(names) == set(self.features):
            return self

        def narrow(cascade: Cascade) -> Cascade:
            return replace(
                cascade,
                node_features={k: v for k, v in cascade.node_features.items() if k in names},
                cascade_features={k: v for k, v in cascade.cascade_features.items() if k in names},
            )

        left = tuple(sorted({*self.features, *self.features_left} - set(names)))
        narrowed = self.whole._with_cascades(narrow, features_left=left)
        return narrowed._rebuilt(dict(self._class_by_id())).pruned(
            self.prune, self.until, self.first
        )

    def _class_by_id(self) -> list[tuple[str, str]]:
        names = [self.classes[label] for label in self.labels] + [""] * len(self.test_ids)
        return list(zip(self.ids + self.test_ids, names, strict=True))

    def _known_ids(self, ids: Iterable[Any]) -> set[str]:
        keys = {ids} if isinstance(ids, str) else set(map(str, ids))
        if unknown := keys.difference(self.ids, self.test_ids):
            raise InputError(f"{self.name} has no cascade {some(sorted(unknown))}")
        return keys

    def _rebuilt(self, class_by_id: Mapping[str, str]) -> Dataset:
        """As if only these cascades had been read, with these classes; "" is the test part."""
        whole = self.whole
        held = zip(whole.ids + whole.test_ids, whole.cascades + whole.test_cascades, strict=True)

        def by_id(values: Any) -> dict[str, Any]:
            return {} if values is None else dict(zip(self.ids, values, strict=True))

        rebuilt = build_dataset(
            self.name,
            {key: cascade for key, cascade in held if key in class_by_id},
            {key: name for key, name in class_by_id.items() if name},
            Counter(self.repairs),
            self.simulated,
            events=by_id(self.events),
            starts=by_id(self.starts),
            parts=by_id(self.parts),
            annotations={
                task: {key: name for key, name in labels.items() if key in class_by_id}
                for task, labels in self.annotations.items()
            },
            features_left=self.features_left,
            unread=self.unread,
            has_authors=self.has_authors,
            time_fault=self.time_fault,
            prune=whole.prune,
            until=whole.until,
            first=whole.first,
        )
        object.__setattr__(rebuilt, "_has_edited_edges", whole._has_edited_edges)
        return rebuilt.pruned(self.prune, self.until, self.first)


def build_dataset(
    name: str,
    cascades: Mapping[str, Cascade],
    labels: Mapping[str, str],
    repairs: Counter[str],
    simulated: bool = False,
    *,
    events: Mapping[str, str] | None = None,
    starts: Mapping[str, float] | None = None,
    parts: Mapping[str, str] | None = None,
    **details: Any,
) -> Dataset:
    """Cascades without a label become the test part. Metadata is by id, and may be incomplete.

    `details` are further fields of `Dataset`, such as `features_left`.
    """
    if not cascades:
        raise InputError(f"{name} holds no cascades")
    if absent := labels.keys() - cascades.keys():
        raise InputError(f"{name}: labelled, but not among the cascades: {some(sorted(absent))}")
    bare = [key for key, cascade in cascades.items() if cascade.followers is None]
    if 0 < len(bare) < len(cascades):
        raise InputError(f"{name}: only some cascades have profile counts; not {some(bare)}")
    for part in set((parts or {}).values()) - {""}:
        require_choice("part", part, PARTS)
    classes = _class_order(set(labels.values()))
    ids = _row_order(cascades, labels)
    test_ids = sorted(cascades.keys() - labels.keys(), key=natural_order)
    number = {label: position for position, label in enumerate(classes)}
    start_times = np.array([starts.get(key, np.nan) for key in ids] if starts else [])
    dataset = Dataset(
        name=name,
        classes=classes,
        ids=ids,
        cascades=tuple(cascades[key] for key in ids),
        labels=np.array([number[labels[key]] for key in ids], np.int64),
        test_ids=tuple(test_ids),
        test_cascades=tuple(cascades[key] for key in test_ids),
        repairs=dict(sorted((+repairs).items())),
        simulated=simulated,
        events=_texts_in_order(events, ids),
        starts=None if np.isnan(start_times).all() else start_times,
        parts=_texts_in_order(parts, ids),
        **details,
    )
    # Readers edit no edges, which spares the fingerprint a pass over them.
    object.__setattr__(dataset, "_has_edited_edges", False)
    return dataset


def _row_order(cascades: Mapping[str, Cascade], labels: Mapping[str, str]) -> tuple[str, ...]:
    """Features only break ties, so that taking one does not change the folds."""
    keys = list(labels)
    digests = np.array([posts_digest(cascades[key]) for key in keys], "S32")
    order = digests.argsort()
    ids, digests = [keys[row] for row in order.tolist()], digests[order]
    for digest in np.unique(digests[1:][digests[1:] == digests[:-1]]):
        tied = slice(digests.searchsorted(digest), digests.searchsorted(digest, "right"))
        # Hashing the label too keeps even identical cascades out of class order.
        ids[tied] = sorted(
            ids[tied],
            key=lambda key: (_with_label(content_digest(cascades[key]), labels[key]), key),
        )
    return tuple(ids)


def _texts_in_order(texts: Mapping[str, str] | None, ids: Sequence[str]) -> tuple[str, ...] | None:
    ordered = tuple(texts.get(key, "") for key in ids) if texts else ()
    return ordered if any(ordered) else None


def _or_empty(mapping: Mapping[Any, Any] | None) -> Mapping[Any, Any]:
    """A pandas Series serves as a mapping, but has no truth value."""
    return {} if mapping is None else mapping


def class_name(label: Any) -> str:
    """A label from Python as text, or "" for a missing one."""
    if isinstance(label, str):
        return label
    import pandas as pd

    if pd.isna(label):
        return ""
    # pandas turns whole numbers into floats once a column has a gap.
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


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
