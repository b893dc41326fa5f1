"""ROC AUC: the share of (member, other) pairs of a class that the probabilities put in order."""

from collections.abc import Sequence

import numpy as np

from ..data.cascade import Floats, Integers


def auc_without_each(
    labels: Integers, probabilities: Floats, partitions: Sequence[tuple[Integers, int]]
) -> list[Floats]:
    """For each partition, the macro AUC without each part, and last with all of them.

    The AUC is the mean placement of the members, and also that of the others. Leaving a part out
    moves both means, and the two moves are added. That is exact for a part of one class.
    """
    present = np.unique(labels)
    if len(present) < 2:
        return [np.full(parts + 1, np.nan) for _, parts in partitions]
    totals = [np.zeros(parts + 1) for _, parts in partitions]
    sizes = [np.bincount(part, minlength=parts + 1) for part, parts in partitions]
    for label in present:
        member = labels == label
        placement = _placements(member, probabilities[:, label])
        auc = placement[member].mean()
        surplus = placement - auc
        for total, size, (part, parts) in zip(totals, sizes, partitions, strict=True):
            members = np.bincount(part[member], minlength=parts + 1)
            of_members = np.bincount(part[member], surplus[member], parts + 1)
            of_others = np.bincount(part, surplus, parts + 1) - of_members
            total += auc - _move(of_members, members) - _move(of_others, size - members)
    return [total / len(present) for total in totals]


def _move(surplus: np.ndarray, rows: np.ndarray) -> Floats:
    """A part that holds all the rows has no surplus, and so moves nothing."""
    return np.asarray(surplus / np.maximum(rows.sum() - rows, 1))


def _placements(member: np.ndarray, scores: Floats) -> Floats:
    """For each row, the share of its pairs that are in order. A tie counts as half."""
    rank = np.unique(scores, return_inverse=True)[1]
    everyone = np.bincount(rank)
    members = np.bincount(rank[member], minlength=len(everyone))
    placement = 1 - _share_below(members)[rank]
    placement[member] = _share_below(everyone - members)[rank[member]]
    return placement


def _share_below(at_rank: np.ndarray) -> Floats:
    return np.asarray((np.cumsum(at_rank) - at_rank / 2) / at_rank.sum())
