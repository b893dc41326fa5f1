import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as sklearn

import harness
from harness.metrics import METRICS, Difference
from harness.report.exports import markdown
from harness.report.layout import arrange
from harness.report.wording import gap_cells, width_notes
from harness.results.storage import write_result

from ..helpers import evaluate, plugin


@pytest.fixture(scope="module")
def prior(small):
    return evaluate("prior", small, folds=5, split="stratified")[0]


def answering(result, name, predicted, scored=None, **settings):
    """The result of a model that gives these labels, and the most probability to `scored`."""
    probabilities = np.eye(3)[predicted if scored is None else scored]
    stored = result.model_dump()
    stored["rows"] |= {"predicted": predicted.tolist(), "probabilities": probabilities.tolist()}
    stored["model"]["name"], stored["scores"] = name, {}
    stored["spec"] |= {"plugin": name, **settings}
    return harness.Result(**stored)


@pytest.fixture(scope="module")
def rivals(prior):
    truth = prior.predictions.labels
    often, seldom = (np.where(np.arange(len(truth)) % n, truth, (truth + 1) % 3) for n in (3, 40))
    return [
        answering(prior, "sure", truth, scored=often),
        answering(prior, "close", seldom),
        answering(prior, "far", often, scored=truth, decision="argmax"),
    ]


def store(results):
    for number, result in enumerate(results):
        write_result(Path(f"results/{number}.result.json"), result)


def test_verdicts_find_gaps_admit_ties_and_say_what_could_be_missed(rivals):
    (board,) = harness.compare(rivals).boards
    best, close, far = board.entries
    assert (best.verdict, far.verdict) == ("highest MCC", "is worse than sure")
    pattern = r"can't be told apart from sure, but a gap of up to (.*) could have been missed"
    assert 0 <= float(re.fullmatch(pattern, close.verdict)[1]) + close.difference.low < 0.001
    assert board.title.endswith("5 stratified folds, seed 0, decision rule mcc unless named")
    assert far.label == "far (argmax)"


@pytest.mark.parametrize("metric", METRICS)
def test_any_metric_ranks_and_is_tested(rivals, metric, cli):
    store(rivals)
    rows = json.loads(cli("compare", "--metric", metric, "--json").out)["results"]
    expected = ["sure", "close", "far"]
    assert [row["plugin"] for row in rows] == (expected[::-1] if metric == "auc" else expected)
    assert rows[2]["difference"] == pytest.approx(rows[2][metric] - rows[0][metric])


def test_against_picks_the_reference_by_plugin_or_label(rivals, prior, cli):
    store([*rivals, answering(prior, "sure", prior.predictions.labels, seed=1)])
    for name in "far", "far (argmax)":
        verdicts = [entry.verdict for entry in harness.compare(against=name).boards[0].entries]
        assert verdicts == ["is better than far (argmax)"] * 2 + ["reference"]
    assert "MCC - reference" in cli("compare", "--against", "far").out
    assert "Did you mean close?" in cli("compare", "--against", "clos").err
    assert "unknown metric 'F2'" in cli("compare", "--metric", "F2").err
    twin = answering(prior, "far", prior.predictions.labels, params={"depth": 2})
    with pytest.raises(harness.InputError, match=r"several models.*far \(depth=2\)"):
        harness.compare([*rivals, twin], against="far")


def test_f1_and_scores_per_class_reach_every_output(rivals, cli):
    store(rivals)
    rows, name = rivals[2].predictions, rivals[2].classes[1]
    precision, _, f1, _ = sklearn.precision_recall_fscore_support(rows.labels, rows.predicted)
    printed = json.loads(cli("compare", "--json").out)["results"][2]
    assert (printed["f1"], printed["tested"]) == (pytest.approx(f1.mean()), 100)
    assert printed["per_class"][name]["precision"] == pytest.approx(precision[1])
    flat = list(csv.DictReader(cli("compare", "--format", "csv").out.splitlines()))[2]
    assert float(flat[f"precision_low[{name}]"]) < float(flat[f"precision[{name}]"])
    texts = [cli("compare", "--format", style).out for style in ("markdown", "latex")]
    for text in *texts, harness.write_report(rivals[2:]).read_text():
        assert f"{f1.mean():.3f} " in text and f"{precision[1]:.3f} " in text
        assert "decision rule" in text and "5 stratified folds" in text
    table = cli("compare").out
    assert f"{f1.mean():.3f} [" in table and f"{precision[1]:.2f} [" in table


def test_two_folds_give_no_gap_beyond_the_scale_and_say_what_would_help(small, cli):
    (result,) = evaluate("prior", small, folds=2, split="stratified", debug=True)
    truth, fold = result.predictions.labels, result.predictions.fold
    store(answering(result, name, (truth + (fold == n)) % 3) for n, name in enumerate("ab"))
    for metric, widest in ("mcc", 2), ("accuracy", 1):
        tied = harness.compare(metric=metric).boards[0].entries[1]
        assert (tied.difference.low, tied.difference.high) == (-widest, widest)
        assert tied.verdict.endswith("but even a gap of 1 could have been missed")
    evaluated = cli("evaluate", "--plugin", "prior", "--folds", 2, "--debug", "--out", "other")
    for text in evaluated.out, cli("compare").out:
        assert "To narrow them, evaluate with more --folds or --repeats." in text


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"folds": 5}, None),
        ({"folds": 3, "repeats": 2}, None),
        ({"split": "time"}, None),
        ({"split": "time", "repeats": 2}, "with --repeats 5"),
        ({"split": "event", "folds": 10}, "only more groups"),
    ],
)
def test_the_remedy_for_wide_intervals_suits_the_split(small, settings, remedy):
    rows = np.arange(len(small.ids))
    data = replace(small, starts=1.6e9 + 86_400.0 * rows, events=[f"e{n}" for n in rows % 3])
    (result,) = evaluate("prior", data, debug=True, **{"split": "stratified"} | settings)
    assert [remedy in note for note in width_notes(result)] == ([True] if remedy else [])


def test_rounding_never_contradicts_the_verdict():
    assert list(map(str, gap_cells(Difference(-0.05, -0.0999, -0.0001, 0.0498)))) == [
        "-0.050 [-0.100, -0.0001]",
        "0.049",
    ]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed"),
        ({"task": "binary"}, "task"),
        ({"until": "1h"}, "deadline"),
        ({"first": 5}, "number of posts"),
        ({"train_size": 0.5}, "training size"),
    ],
)
def test_other_settings_get_their_own_board(rivals, prior, change, named):
    other = answering(prior, "other", prior.predictions.labels, **change)
    assert [board.differs for board in harness.compare([other, *rivals]).boards] == [[], [named]]


def test_no_two_boards_have_one_heading(prior):
    def measured_on(fingerprint, given=None, **settings):
        stored = answering(prior, "m", prior.predictions.labels, **settings).model_dump()
        stored["data"] |= {
            "name": "a.zip",
            "bare_fingerprint": fingerprint * 32,
            "simulated": False,
        }
        stored["split"]["given"] = given
        return harness.Result(**stored)

    def headings(*results):
        titles = [board.title for board in harness.compare(results).boards]
        return titles, [column.name for column in arrange(results, "mcc", None).columns]

    for settings in {}, {"seed": 1}:
        for names in headings(measured_on("1"), measured_on("2", **settings)):
            starts = [name.partition(",")[0] for name in names]
            assert starts == ["a.zip (fingerprint 11111111)", "a.zip (fingerprint 22222222)"]
    assert "fingerprint" not in str(headings(measured_on("1"), measured_on("2", task="binary")))
    for names in headings(measured_on("1", "these parts"), measured_on("1", "those")):
        assert [name[-3:] for name in names] == [" #1", " #2"]


def test_results_of_every_split_compare_and_reach_the_report(small):
    parts = {key: ("train", "test", "train")[row % 3] for row, key in enumerate(small.ids[:90])}
    Path("parts.csv").write_text("".join(f"{key},{part}\n" for key, part in parts.items()))
    dated = replace(small, starts=1.6e9 + 86_400.0 * np.arange(100))
    other = harness.simulate(cascades=60, seed=4)
    other = other.subset([key for key, n in zip(other.ids, other.labels, strict=True) if n])
    results = []
    for split in {"parts": "parts.csv", "repeats": 2}, {"split": "time"}, {"test": other}:
        results += evaluate(["prior", plugin()], dated, **split)

    comparison = harness.compare(results)
    assert sorted(row["tested"] for row in comparison.rows()) == sorted(
        [20, 30, len(other.ids)] * 2
    )
    assert [len(board.entries) for board in comparison.boards] == [2, 2, 2]
    # One of each board is enough to draw.
    page = harness.write_report(results[::2], data=other).read_text()
    assert all(each.split.description in page for each in results)
    assert "Confidently wrong" in page
    assert markdown(comparison).count("trained once") == 2
    assert (
        sum(
            board.reference.result.per_class[small.classes[0]].recall is None
            for board in comparison.boards
        )
        == 1
    )
