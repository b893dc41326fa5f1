"""ROC AUC: the share of (member, other) pairs of a class that the probabilities put in order."""

import numpy as np

from ..data.cascade import Floats, Integers
from .counts import ratio


def auc_without_each(labels: Integers, probabilities: Floats, part: Integers, parts: int) -> Floats:
    """The macro AUC without each part in turn, and last with all; NaN with only one class."""
    total, classes = np.zeros(parts + 1), 0
    sizes = np.bincount(part, minlength=parts + 1)
    for label in np.unique(labels):
        member = labels == label
        members = np.bincount(part[member], minlength=parts + 1)
        others = sizes - members
        pairs = (members.sum() - members) * (others.sum() - others)
        scores = ratio(_pairs_in_order(member, probabilities[:, label], part, parts + 1), pairs)
        # A part that holds a whole class says nothing on how that class's AUC varies.
        total += np.where(pairs > 0, scores, scores[-1])
        classes += 1
    return total / classes


def _pairs_in_order(member: np.ndarray, scores: Floats, part: Integers, parts: int) -> Floats:
    """How many pairs are in order without each part. A tie counts as half."""
    rank = np.unique(scores, return_inverse=True)[1]
    members_below, others_below = _below(rank, member), _below(rank, ~member)
    in_order = np.where(member, others_below, member.sum() - members_below)

    # Pairs with both ends in one part would be taken away twice.
    rank_by_part = np.unique(part * len(rank) + rank, return_inverse=True)[1]
    others = np.bincount(part[~member], minlength=parts)
    in_earlier_parts = (np.cumsum(others) - others)[part]
    inside = np.where(member, _below(rank_by_part, ~member) - in_earlier_parts, 0)
    return np.asarray(in_order[member].sum() - np.bincount(part, in_order - inside, parts))


def _below(rank: Integers, counted: np.ndarray) -> Floats:
    """For each row, how many of the counted rows rank lower, with ties as half."""
    at_rank = np.bincount(rank, counted)
    return np.asarray((np.cumsum(at_rank) - at_rank / 2)[rank])
