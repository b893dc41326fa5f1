import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sklearn

import harness


def write(name, ids, codes):
    Path(name).write_text("".join(f"{i},{code}\n" for i, code in zip(ids, codes, strict=True)))


def test_a_run_gets_f1_and_scores_per_class_and_an_abstention_is_no_class(cli):
    random = np.random.default_rng(0)
    truth = random.integers(1, 4, 200)
    run = np.where(random.random(200) < 0.5, truth, random.choice([-1, 1, 2, 3], 200))
    write("truth.csv", range(1, 201), truth)
    write("run.csv", range(1, 201), run)
    printed = json.loads(cli("score", "run.csv", "--truth", "truth.csv", "--json").out)

    expected = sklearn.precision_recall_fscore_support(truth, run, labels=[1, 2, 3])
    for name, values in zip(("precision", "recall", "f1"), expected, strict=False):
        assert [printed["per_class"][code][name] for code in "123"] == pytest.approx(values)
    assert printed["mcc"] == pytest.approx(sklearn.matthews_corrcoef(truth, run))
    assert printed["f1_low"] < printed["f1"] == pytest.approx(expected[2].mean())
    wilson = stats.binomtest(int((truth == run).sum()), 200).proportion_ci(method="wilson")
    assert (printed["accuracy_low"], printed["accuracy_high"]) == pytest.approx(wilson, abs=1e-3)
    text = cli("score", "run.csv", "--truth", "truth.csv").out
    assert f"Macro-F1 {expected[2].mean():.3f} [" in text
    assert f"{expected[0][2]:.3f} [" in text
    assert json.loads(cli("score", "run.csv", "--json").out)["f1"] is None


def test_a_runs_interval_allows_for_the_events_of_the_truth(small):
    event = np.arange(len(small.ids)) % 5
    write("run.csv", small.ids, 1 + (small.labels + (event == 0)) % 3)
    with_events = replace(small, events=tuple(map(str, event)))
    loose, grouped = (harness.score("run.csv", truth) for truth in (small, with_events))
    assert loose.accuracy == grouped.accuracy == pytest.approx(0.8, abs=0.02)
    assert grouped.overall["accuracy"].low < 0.5 < loose.overall["accuracy"].low


def test_data_without_labels_gives_the_ids_and_not_wicos_classes():
    Path("new.csv").write_text("post,parent,time\n11,,0\n12,,5\n")
    write("run.csv", [11, 12], ["fake", "real"])
    assert harness.score("run.csv", "run.csv", data="new.csv").accuracy == 1
    assert harness.score("run.csv", data="new.csv").ids_checked
