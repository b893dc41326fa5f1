from collections import Counter

import numpy as np

from harness.data.cascade import build_cascade


def cascade(accounts, follows=(), times=None, friends=None, followers=None):
    times = np.arange(len(accounts)) if times is None else times
    counts = [None if given is None else np.array(given, float) for given in (friends, followers)]
    columns = np.array(accounts), np.array(times, float), np.array(follows, int)
    return build_cascade("by hand", *columns, *counts, repairs=Counter())
