"""Kernel logistic regression on a cascade's summaries, label history and community together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from harness.tabular import KERNEL_ROWS, BoostedTrees, Columns, KernelLogistic, Standardiser

from .evidence import Communities, FirstStep, history
from .overlap import Overlap, Roster

if TYPE_CHECKING:
    import harness

    from . import Item, Params

# How far apart each kind of evidence can place two cascades, whatever its number of columns.
_WEIGHTS = {"summaries": 0.45, "history": 0.4, "communities": 0.75}
# Enough to tell which summaries matter, which is all that the trees are grown for.
_ROUNDS = 100


@dataclass(frozen=True)
class Encoder:
    """Makes a cascade a row of numbers. A kind of evidence that is switched off is None."""

    one_hot_labels: np.ndarray
    usual_shares: np.ndarray
    columns: Columns | None
    summaries: Standardiser | None
    history: Standardiser | None
    communities: Communities | None

    @classmethod
    def fit(
        cls, train: harness.Examples, roster: Roster, class_count: int, params: Params, seed: int
    ) -> tuple[Self, np.ndarray]:
        """Also gives the rows of the first `KERNEL_ROWS` examples, whose evidence comes from all.

        Examples come shuffled, so those are a fair sample.
        """
        overlap = Overlap(roster, [item.accounts for item in train.items], train.groups)
        labels = np.eye(class_count)[train.labels]
        spread = overlap.members @ labels + 1
        usual = spread / spread.sum()
        first_step = None
        if params.communities:
            landmarks = np.random.default_rng(seed).permutation(len(train))[: params.landmarks]
            first_step = FirstStep.of(overlap, landmarks)

        # The whole overlap is the largest thing in a fit, and is let go as soon as can be.
        items, overlap = train.items[:KERNEL_ROWS], overlap.first(KERNEL_ROWS)
        communities = Communities.fit(first_step) if first_step else None
        history_table = histories = columns = summary_table = summaries = None
        if params.history:
            history_table = history(overlap, labels, usual)
            histories = Standardiser.fit(history_table)
        if params.summaries:
            named = [item.summary for item in items]
            columns = Columns.fit(named)
            summary_table, targets = columns.table(named), train.labels[:KERNEL_ROWS]
            trees = BoostedTrees.fit(summary_table, targets, class_count, _ROUNDS, seed)
            summaries = Standardiser.fit(summary_table, trees.reweigh(columns.shares()))
        encoder = cls(labels, usual, columns, summaries, histories, communities)
        return encoder, encoder._encode(summary_table, history_table, overlap)

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Self:
        return cls(
            saved["one_hot_labels"],
            saved["usual_shares"],
            saved["columns"] and Columns(**saved["columns"]),
            saved["summaries"] and Standardiser(**saved["summaries"]),
            saved["history"] and Standardiser(**saved["history"]),
            saved["communities"] and Communities.load(saved["communities"]),
        )

    def rows(self, items: Sequence[Item], overlap: Overlap) -> np.ndarray:
        summary_table = history_table = None
        if self.columns:
            summary_table = self.columns.table([item.summary for item in items])
        if self.history:
            history_table = history(overlap, self.one_hot_labels, self.usual_shares)
        return self._encode(summary_table, history_table, overlap)

    def _encode(
        self, summary_table: np.ndarray | None, history_table: np.ndarray | None, overlap: Overlap
    ) -> np.ndarray:
        blocks = []
        if self.summaries and summary_table is not None:
            blocks.append(self.summaries(summary_table) * _WEIGHTS["summaries"])
        if self.history and history_table is not None:
            blocks.append(self.history(history_table) * _WEIGHTS["history"])
        if self.communities:
            blocks.append(self.communities.place(overlap) * _WEIGHTS["communities"])
        return np.hstack(blocks, dtype=np.float32)


@dataclass(frozen=True)
class AudienceModel:
    roster: Roster
    encoder: Encoder
    classifier: KernelLogistic

    @classmethod
    def fit(cls, train: harness.Examples, class_count: int, params: Params, seed: int) -> Self:
        roster = Roster.of([item.accounts for item in train.items])
        encoder, rows = Encoder.fit(train, roster, class_count, params, seed)
        classifier = KernelLogistic.fit(
            rows,
            train.labels[:KERNEL_ROWS],
            class_count,
            landmarks=params.landmarks,
            gamma=1,
            freedom=3,
            seed=seed,
        )
        return cls(roster, encoder, classifier)

    def save(self) -> dict[str, Any]:
        saved = asdict(self)
        if self.encoder.communities:
            saved["encoder"]["communities"] = self.encoder.communities.save()
        return saved

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Self:
        return cls(
            Roster(**saved["roster"]),
            Encoder.load(saved["encoder"]),
            KernelLogistic.load(saved["classifier"]),
        )

    def predict(self, items: Sequence[Item]) -> tuple[np.ndarray, np.ndarray]:
        """Class probabilities, and how many of each cascade's accounts were seen in training."""
        overlap = Overlap(self.roster, [item.accounts for item in items])
        return self.classifier.predict(self.encoder.rows(items, overlap)), overlap.known_accounts()
