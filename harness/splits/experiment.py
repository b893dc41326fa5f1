"""Data, task and folds: what every model of one evaluation shares."""

import os
from collections.abc import Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from ..data.cascade import Integers
from ..data.dataset import Dataset
from ..mediaeval.tasks import make_task
from ..running import cache
from .audit import Accounts, audit
from .folds import Fold, plan_folds, require_valid_protocol
from .groups import Groups, group_keys, number_groups


class Experiment:
    """Checks its settings at once, but plans nothing until needed: a stored result needs none."""

    def __init__(
        self,
        dataset: Dataset,
        task: str,
        split: str,
        groups: Groups,
        folds: int,
        repeats: int,
        seed: int,
    ) -> None:
        self.dataset = dataset
        self.task = make_task(dataset, task)
        require_valid_protocol(self.task, folds, repeats, seed)
        self._group_keys = group_keys(dataset, split, groups)
        self.protocol = SimpleNamespace(
            task=task,
            split=split,
            groups_file=None if isinstance(groups, Mapping | None) else os.fspath(groups),
            folds=folds,
            repeats=repeats,
            seed=seed,
        )
        self.key = cache.digest(
            (dataset.fingerprint, dataset.prune, dataset.until),
            (task, split, self._group_keys, folds, seed),
            cache.environment_digest(),
        )
        """Leaves out `repeats`, since more of them only add folds."""

    @cached_property
    def groups(self) -> Integers:
        return number_groups(self.dataset, self._group_keys)

    @cached_property
    def folds(self) -> list[Fold]:
        protocol = self.protocol
        return plan_folds(self.task, self.groups, protocol.folds, protocol.repeats, protocol.seed)

    @cached_property
    def repeats(self) -> list[list[Fold]]:
        step = self.protocol.folds
        return [self.folds[start : start + step] for start in range(0, len(self.folds), step)]

    @cached_property
    def _accounts(self) -> Accounts:
        return Accounts(self.dataset)

    @cached_property
    def known_accounts(self) -> list[Integers]:
        return [self._accounts.known_across(folds)[0] for folds in self.repeats]

    @cached_property
    def audit(self) -> dict[str, Any]:
        return audit(self.dataset, self._accounts, self.repeats[0])
