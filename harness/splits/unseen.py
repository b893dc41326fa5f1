"""The cascades that a trained model is to be applied to."""

from dataclasses import dataclass

from ..data.cascade import Cascade
from ..data.dataset import Dataset, natural_order


@dataclass(frozen=True)
class Unseen:
    ids: tuple[str, ...]
    cascades: tuple[Cascade, ...]
    whole: tuple[Cascade, ...]
    """The same before pruning and cutting."""

    @classmethod
    def unlabelled(cls, dataset: Dataset) -> "Unseen":
        return cls(dataset.test_ids, dataset.test_cascades, dataset.whole.test_cascades)

    @classmethod
    def of(cls, dataset: Dataset) -> "Unseen":
        """The unlabelled cascades or, if there are none, the labelled ones."""
        return cls.unlabelled(dataset) if dataset.test_ids else cls.everything(dataset)

    @classmethod
    def everything(cls, dataset: Dataset) -> "Unseen":
        """In the order of their ids."""
        whole = dataset.whole
        rows = zip(
            dataset.ids + dataset.test_ids,
            dataset.cascades + dataset.test_cascades,
            whole.cascades + whole.test_cascades,
            strict=True,
        )
        return cls(*zip(*sorted(rows, key=lambda row: natural_order(row[0])), strict=True))
