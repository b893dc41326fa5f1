"""Two calls run at once only where a core is spare."""

from threading import Barrier, get_ident

import pytest

from harness.spare_core import side_by_side, spare_core


def test_calls_run_in_turn_by_default():
    assert side_by_side(get_ident, get_ident) == (get_ident(), get_ident())


def test_one_spare_core_serves_one_pair_at_a_time():
    both = Barrier(2, timeout=30)

    def nested():
        both.wait()
        return set(side_by_side(get_ident, get_ident))

    with spare_core(True):
        first, second = side_by_side(nested, nested)
    assert first == {get_ident()}
    assert len(second - first) == len(second) == 1


def test_an_error_of_the_other_thread_reaches_the_caller():
    with spare_core(True), pytest.raises(ZeroDivisionError):
        side_by_side(get_ident, lambda: 1 / 0)
