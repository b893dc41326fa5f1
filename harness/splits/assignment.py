"""Stratified splits that keep each group of cascades on one side."""

import warnings

import numpy as np

from ..data.cascade import Integers
from ..errors import InputError

VALIDATION_SHARE = 0.03

Split = tuple[Integers, Integers]


def derive_seed(*path: int) -> int:
    """An independent seed for each place in a tree of random steps."""
    return int(np.random.SeedSequence([len(path), *path]).generate_state(1)[0] >> 1)


def assign_folds(labels: Integers, groups: Integers, count: int, seed: int) -> Integers:
    """Each row's fold."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    member_of, group_labels = _group_labels(labels, groups)
    if len(group_labels) < count:
        raise InputError(f"{len(group_labels)} groups of cascades cannot fill {count} folds")
    fold_of = np.empty(len(labels), np.int64)
    with warnings.catch_warnings():
        # A class that is absent from a fold is reported where it matters, with the scores.
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        if len(group_labels) >= 0.95 * len(labels) and np.bincount(group_labels).max() >= count:
            # With hardly any groups to balance, the plain splitter does as well, far sooner.
            plain = StratifiedKFold(count, shuffle=True, random_state=seed)
            for fold, (_, chosen) in enumerate(plain.split(group_labels, group_labels)):
                fold_of[np.isin(member_of, chosen)] = fold
        elif np.bincount(labels).max() >= count:
            grouped = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
            for fold, (_, rows) in enumerate(grouped.split(labels, labels, member_of)):
                fold_of[rows] = fold
        else:
            raise InputError(f"every class has fewer cascades than the {count} folds")
    return fold_of


def hold_out_validation(labels: Integers, groups: Integers, seed: int) -> Split:
    """Training and validation rows: 3% of each class's groups, rounded up, but never its last."""
    from sklearn.model_selection import train_test_split

    member_of, group_labels = _group_labels(labels, groups)
    held = np.zeros(len(group_labels), bool)
    for label in np.unique(group_labels):
        if len(members := np.flatnonzero(group_labels == label)) > 1:
            _, chosen = train_test_split(
                members, test_size=VALIDATION_SHARE, random_state=derive_seed(seed, int(label))
            )
            held[chosen] = True
    if not held.any():
        raise InputError("too few independent cascades to keep any for validation")
    return np.flatnonzero(~held[member_of]), np.flatnonzero(held[member_of])


def _group_labels(labels: Integers, groups: Integers) -> tuple[Integers, Integers]:
    """Each row's group, numbered from 0, and each group's commonest label."""
    member_of = np.unique(groups, return_inverse=True)[1]
    votes = np.zeros((member_of.max() + 1, labels.max() + 1), np.int64)
    np.add.at(votes, (member_of, labels), 1)
    return member_of, votes.argmax(axis=1)
