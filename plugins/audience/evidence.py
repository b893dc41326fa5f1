"""What a cascade's accounts say about it, as columns of numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .overlap import Overlap

# An account seen this often is trusted half as much as one with a very long record.
_HALF_TRUST = 2


def history(overlap: Overlap, one_hot_labels: np.ndarray) -> np.ndarray:
    """The share of each class in what the accounts have spread, and how much there is to go on."""
    votes = overlap.votes(1 / (overlap.appearances + _HALF_TRUST), one_hot_labels)
    known = overlap.known_accounts()
    return np.column_stack(
        [
            votes / (votes.sum(axis=1, keepdims=True) + 1),
            np.log1p(known),
            known / overlap.members,
            np.log1p(overlap.total(overlap.appearances) / overlap.members),
        ]
    )


@dataclass(frozen=True)
class Communities:
    """Places a cascade by where two random steps along shared accounts take it. Uses no label.

    Two audiences from one community often share nobody, but they reach the same other cascades.
    """

    one_step: np.ndarray
    usual: np.ndarray

    @classmethod
    def fit(cls, training: Overlap, landmarks: np.ndarray) -> Self:
        at_landmark = np.zeros((training.size, len(landmarks)), np.float32)
        at_landmark[landmarks, np.arange(len(landmarks))] = 1
        one_step = _step(training, at_landmark)
        # The floor keeps a landmark that hardly anyone reaches from dominating those who do.
        return cls(one_step, _step(training, one_step).mean(axis=0) + 0.02 / training.size)

    def place(self, overlap: Overlap) -> np.ndarray:
        """How much likelier than usual the walk ends at each landmark, on a log scale.

        Rows have about unit length, or less for a cascade that reaches little.
        """
        lift = _step(overlap, self.one_step)
        lift /= self.usual
        np.log1p(lift, out=lift)
        lift /= np.sqrt(np.einsum("ij,ij->i", lift, lift) + 1)[:, None]
        return lift


def _step(overlap: Overlap, values: np.ndarray) -> np.ndarray:
    # Sharing an account that retweets everything says less than sharing a choosy one.
    weights = overlap.appearances**-0.5
    totals = overlap.total(weights * overlap.appearances) + 1
    return overlap.gather(weights / totals[overlap.cascade], values)
