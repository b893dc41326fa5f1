"""The harness's own work in workers."""

import os

import pytest

from harness.running import resources
from harness.running.mapping import map_in_workers


@pytest.mark.parametrize("cores", [1, 2])
def test_results_keep_their_order_and_tasks_are_taken_as_needed(cores, monkeypatch):
    monkeypatch.setattr(resources, "cores", lambda: cores)
    tasks = iter(range(30))
    done = map_in_workers(lambda task: (task, os.getpid()), tasks)
    first, process = next(done)
    assert tasks.__length_hint__() > 20
    assert (process == os.getpid()) == (cores == 1)
    assert [first, *(task for task, _ in done)] == list(range(30))
