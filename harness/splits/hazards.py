"""What could make a score misleading: duplicates, shared accounts, and an unlike test part."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..data.cascade import Integers
from ..data.dataset import Dataset, natural_order
from .groups import count_twins, twin_sets
from .known import Accounts
from .unseen import Unseen

_DIFFERS_BELOW = 0.01


def hazards(
    dataset: Dataset,
    fold_overlap: dict[str, int] | None,
    labelled_test: Dataset | None = None,
    test_part: Dataset | None = None,
) -> dict[str, Any]:
    """`labelled_test` is another dataset that the folds test on. `test_part` stands in for the
    dataset's own unlabelled part."""
    duplicates = []
    for twins in twin_sets(dataset):
        twins.sort(key=lambda row: natural_order(dataset.ids[row]))
        labels = dict.fromkeys(dataset.classes[label] for label in dataset.labels[twins])
        duplicates.append({"cascades": [dataset.ids[row] for row in twins], "labels": list(labels)})
    unseen = Unseen.unlabelled(dataset) if test_part is None else Unseen.of(test_part)
    return {
        "duplicates": sorted(duplicates, key=lambda twins: natural_order(twins["cascades"][0])),
        "fold_overlap": fold_overlap,
        "unnamed": _unnamed(dataset, labelled_test),
        "test_cascades": len(unseen.ids),
        "test_part": {**_test_part(dataset, unseen), "unnamed": _unnamed(dataset, test_part)}
        if unseen.ids and dataset.ids
        else None,
    }


def _unnamed(dataset: Dataset, test: Dataset | None) -> list[str]:
    """Whom one side does not name, so that a count of none shared would mean nothing."""
    sides = [dataset] if test is None else [dataset, test]
    if not all(side.has_accounts for side in sides):
        return ["authors", "accounts"]
    return [] if all(side.has_authors for side in sides) else ["authors"]


def overlap(accounts: Accounts, sides: Sequence[tuple[Integers, Integers]]) -> dict[str, int]:
    """`sides` are pairs of training and test rows."""
    return {
        "cascades": sum(len(test) for _, test in sides),
        "share_author": sum(int(accounts.known_authors(*pair).sum()) for pair in sides),
        "share_accounts": sum(int(np.count_nonzero(accounts.known(*pair))) for pair in sides),
    }


def _test_part(dataset: Dataset, unseen: Unseen) -> dict[str, Any]:
    """Compares the parts on label-free measures, by Kolmogorov-Smirnov tests."""
    from scipy.stats import ks_2samp

    measures = {
        "nodes": lambda cascade: cascade.size,
        "edges per node": lambda cascade: len(cascade.follows) / cascade.size,
    }
    if dataset.has_times and unseen.cascades[0].has_times:
        measures["seconds to the last retweet"] = lambda cascade: cascade.times[-1]
    compared = []
    for name, measure in measures.items():
        labelled, test = (list(map(measure, c)) for c in (dataset.cascades, unseen.cascades))
        p_value = min(1.0, len(measures) * float(ks_2samp(labelled, test).pvalue))
        medians = {"labelled": float(np.median(labelled)), "test": float(np.median(test))}
        compared.append(
            {"measure": name, **medians, "p": p_value, "differs": p_value < _DIFFERS_BELOW}
        )
    rows = np.arange(len(dataset.ids) + len(unseen.ids))
    sides = rows[: len(dataset.ids)], rows[len(dataset.ids) :]
    return {
        **overlap(Accounts(dataset.cascades + unseen.cascades), [sides]),
        "twins_of_labelled": count_twins(dataset, unseen.whole),
        "medians": compared,
    }
