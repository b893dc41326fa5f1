"""What a cascade's accounts say about it, as columns of numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from .overlap import Overlap

# An account seen this often is trusted half as much as one with a very long record.
_HALF_TRUST = 2
# An account that joins with this post counts half as much, among the early ones, as the author.
_HALF_EARLY = 5
_LANDMARKS_AT_ONCE = 32


def history(overlap: Overlap, one_hot_labels: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The classes that the accounts have spread, and how much there is to go on.

    `usual` is each class's share of all that training accounts spread.
    """
    counts, seen = overlap.counts(one_hot_labels), overlap.appearances[:, None]
    # What each account would spread next, if it is taken for a usual one until it shows otherwise.
    leaning = (counts + _HALF_TRUST * usual) / (seen + _HALF_TRUST)
    lift = np.log(leaning / usual)
    is_author, earliness = overlap.places[:, None] == 0, 1 / (1 + overlap.places / _HALF_EARLY)

    known, members = overlap.known_accounts()[:, None], overlap.members[:, None]
    votes, evidence = overlap.total(counts / (seen + _HALF_TRUST)), overlap.total(lift)
    early = overlap.total(earliness)[:, None]
    return np.hstack(
        [
            votes / (votes.sum(axis=1, keepdims=True) + 1),
            np.log1p(known),
            known / members,
            np.log1p(overlap.total(seen) / members),
            # Accounts are no independent witnesses, so their sum is damped in three ways.
            evidence / (known + 1),
            evidence / np.sqrt(members),
            np.arcsinh(evidence),
            overlap.total(lift * is_author),
            np.log1p(overlap.total(seen * is_author)),
            overlap.total((leaning - usual) * earliness[:, None]) / (early + 0.5),
            early / np.log1p(members),
        ]
    )


@dataclass(frozen=True)
class FirstStep:
    """Where one random step along shared accounts leads from the training cascades."""

    to_landmarks: sparse.csc_array
    """By training cascade and landmark, the chance of that step. Most are 0."""
    visits: np.ndarray
    """By training cascade, the chance to arrive there from any."""

    @classmethod
    def of(cls, training: Overlap, landmarks: np.ndarray) -> Self:
        step, cascades_of = _step(training), training.cascades_of
        return cls((step @ cascades_of[:, landmarks]).tocsc(), step.mean(axis=0) @ cascades_of)


@dataclass(frozen=True)
class Communities:
    """Places a cascade by where two random steps along shared accounts take it. Uses no label.

    Two audiences from one community often share nobody, but they reach the same other cascades.
    """

    one_step: sparse.csc_array
    usual: np.ndarray

    @classmethod
    def fit(cls, step: FirstStep) -> Self:
        usual = step.visits @ step.to_landmarks.toarray(order="C")
        # The floor keeps a landmark that hardly anyone reaches from dominating those who do.
        return cls(step.to_landmarks, usual + 0.02 / len(step.visits))

    def save(self) -> dict[str, np.ndarray]:
        return {"one_step": self.one_step.toarray(order="C"), "usual": self.usual}

    @classmethod
    def load(cls, saved: dict[str, np.ndarray]) -> Self:
        return cls(sparse.csc_array(saved["one_step"]), saved["usual"])

    def place(self, overlap: Overlap) -> np.ndarray:
        """How much likelier than usual the walk ends at each landmark, on a log scale.

        Rows have about unit length, or less for a cascade that reaches little.
        """
        step = _step(overlap)
        lift = np.empty((overlap.size, len(self.usual)), np.float32)
        # A few landmarks at a time, because the intermediate has a row per account.
        for start in range(0, len(self.usual), _LANDMARKS_AT_ONCE):
            some = slice(start, start + _LANDMARKS_AT_ONCE)
            reached = step @ (overlap.cascades_of @ self.one_step[:, some].toarray(order="C"))
            lift[:, some] = np.log1p(reached / self.usual[some])
        lift /= np.sqrt(np.einsum("ij,ij->i", lift, lift) + 1)[:, None]
        return lift


def _step(overlap: Overlap) -> sparse.csr_array:
    # Sharing an account that retweets everything says less than sharing a choosy one.
    weights = overlap.appearances**-0.5
    totals = overlap.total(weights * overlap.appearances) + 1
    return overlap.links(weights / totals[overlap.cascade])
