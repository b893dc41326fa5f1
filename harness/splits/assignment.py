"""Stratified draws that keep each group of cascades on one side."""

from math import ceil

import numpy as np

from ..data.cascade import Integers
from ..errors import InputError
from ..spec import Spec

Split = tuple[Integers, Integers]

_SMALL_GROUP_SHARE = 0.05


def derive_seed(*path: int) -> int:
    """An independent seed for each place in a tree of random steps."""
    return int(np.random.SeedSequence([len(path), *path]).generate_state(1)[0] >> 1)


def assign_folds(
    labels: Integers, groups: Integers, count: int, seed: int, disorder: float = 1
) -> Integers:
    """Each row's fold. With fewer groups than `count`, each group is a fold."""
    member_of, votes = _votes(labels, groups)
    if len(votes) < 2:
        raise InputError("all of these cascades are related, so they cannot be split into folds")
    commonest = votes.argmax(axis=1)
    if len(votes) >= 0.95 * len(labels) and np.bincount(commonest).max() >= count:
        return _deal_singles(commonest, count, seed)[member_of]
    return _deal_groups(votes, count, seed, disorder)[member_of]


def _deal_singles(labels: Integers, count: int, seed: int) -> Integers:
    """The folds of scikit-learn's shuffled StratifiedKFold, without the second that it takes to
    import. Like cards, the classes are dealt round in turn; then each is shuffled."""
    random, fold_of, dealt = np.random.RandomState(seed), np.empty(len(labels), np.int64), 0
    for label in dict.fromkeys(labels.tolist()):
        rows = np.flatnonzero(labels == label)
        fold_of[rows] = random.permutation(np.sort((dealt + np.arange(len(rows))) % count))
        dealt += len(rows)
    return fold_of


def _deal_groups(votes: Integers, count: int, seed: int, disorder: float) -> Integers:
    """Large groups go first, each to the fold that is shortest of its classes.

    The order is only roughly by size. In the strict order that scikit-learn's StratifiedGroupKFold
    uses, uneven groups give the same partition for every seed.
    """
    sizes = votes.sum(axis=1, keepdims=True)
    # A group's share of each class, and of all cascades.
    shares = np.hstack([votes / votes.sum(axis=0).clip(1), sizes / sizes.sum()])
    blur = np.random.default_rng(seed).lognormal(0, disorder, len(votes))
    filled, fold_of = np.zeros((count, shares.shape[1])), np.empty(len(votes), np.int64)
    for group in np.argsort(-sizes[:, 0] * blur):
        # Not a matrix product, whose rounding would break ties differently on each processor.
        fold_of[group] = (filled * shares[group]).sum(axis=1).argmin()
        filled[fold_of[group]] += shares[group]
    return fold_of


def hold_out_validation(
    labels: Integers, groups: Integers, seed: int, share: float = Spec.validation
) -> Split:
    """Training and validation rows: a share of each class's groups, rounded up, never its last."""
    member_of, votes = _votes(labels, groups)
    commonest, sizes = votes.argmax(axis=1), votes.sum(axis=1)
    # One big event would otherwise take much of the training data with it.
    is_small = sizes <= max(share, _SMALL_GROUP_SHARE) * len(labels)
    held = np.zeros(len(votes), bool)
    for label in np.unique(commonest):
        members = np.flatnonzero(commonest == label)
        wanted = min(ceil(share * len(members)), len(members) - 1)
        if is_small[members].any():
            members = members[is_small[members]]
        # The legacy generator's stream is frozen, so the parts outlive NumPy releases.
        order = np.random.RandomState(derive_seed(seed, int(label))).permutation(len(members))
        held[members[order[:wanted]]] = True
    return np.flatnonzero(~held[member_of]), np.flatnonzero(held[member_of])


def subsample(labels: Integers, share: float, seed: int) -> Integers:
    """A share of each class's rows, at least two. A larger share holds every smaller one."""
    order = np.random.default_rng(seed).permutation(len(labels))
    by_class = (order[labels[order] == label] for label in np.unique(labels))
    return np.sort(np.concatenate([rows[: max(2, round(share * len(rows)))] for rows in by_class]))


def _votes(labels: Integers, groups: Integers) -> tuple[Integers, Integers]:
    """Each row's group, numbered from 0, and each group's count of every label."""
    member_of = np.unique(groups, return_inverse=True)[1]
    votes = np.zeros((member_of.max() + 1, labels.max() + 1), np.int64)
    np.add.at(votes, (member_of, labels), 1)
    return member_of, votes
