from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as sklearn

import harness
from harness.report import breakdowns, charts, figures
from harness.report.contents import Contents
from harness.report.layout import arrange
from harness.report.terminal import print_results

from .made_up import made_up

ROW = np.arange(100)


def contents(*results):
    return Contents(arrange(results, "mcc", None), None)


@pytest.mark.parametrize(
    ("unknown", "right", "said", "warned"),
    [
        (45, (ROW >= 45) | (ROW < 15), "“m” is near chance on the 45 cascades", True),
        (45, ROW >= 0, "never seen in training, “m” has MCC 1.000", False),
        (3, ROW >= 3, "All but 3 of the tested cascades", False),
        (0, ROW >= 0, "Every tested cascade has an account", False),
        (100, ROW < 33, "No tested cascade has an account", False),
    ],
)
def test_the_winner_is_judged_on_unknown_accounts(
    template, no_figures, unknown, right, said, warned
):
    result = made_up(template, "m", right=right, known=5 * (unknown <= ROW))
    summary, rest = harness.write_report([result]).read_text().split("<nav>")
    assert (said in summary, 'class="warning">“m”' in rest) == (warned, warned)
    assert said in contents(result).datasets[0].unknown_accounts


def test_small_bins_stay_in_their_table(template):
    result = made_up(template, "m", known=[0] * 4 + [1] + [50] * 95)
    bins = breakdowns.mcc_by_known_accounts(harness.compare([result]).boards[0])["m"]
    assert [(each.name, each.cascades) for each in bins] == [("0", 4), ("1-2", 1), ("30+", 95)]
    rows = result.predictions.take(ROW < 4)
    assert bins[0].mcc.value == pytest.approx(
        sklearn.matthews_corrcoef(rows.labels, rows.predicted)
    )
    assert bins[1].mcc is None


def test_curves_are_scikit_learns(template):
    result = made_up(template, "m", right=0.6)
    members, given = result.predictions.labels == 1, result.predictions.probabilities[:, 1]
    precision, recall, _ = sklearn.precision_recall_curve(members, given)
    false_rate, true_rate, _ = sklearn.roc_curve(members, given, drop_intermediate=False)
    steps = np.array(breakdowns.precision_recall_curves(result)[result.classes[1]])
    for ours, theirs in (
        (steps[:, 1::2], (recall, precision)),
        (breakdowns.roc_curves(result)[result.classes[1]], (false_rate, true_rate)),
    ):
        points = set(zip(*ours, strict=True))
        assert len(points) > 80 and points <= set(zip(*theirs, strict=True))


def test_tied_probabilities_give_curves_with_scikit_learns_areas(template):
    stored = made_up(template, "m", right=0.6).model_dump()
    stored["rows"]["probabilities"] = np.eye(3)[stored["rows"]["predicted"]].tolist()
    result = harness.Result(**stored)
    members, given = result.predictions.labels == 1, result.predictions.probabilities[:, 1]
    for curves, area in (
        (breakdowns.precision_recall_curves, sklearn.average_precision_score),
        (breakdowns.roc_curves, sklearn.roc_auc_score),
    ):
        assert sklearn.auc(*curves(result)[result.classes[1]]) == pytest.approx(
            area(members, given)
        )


def test_calibration_keeps_a_few_confident_predictions_apart(template):
    stored = made_up(template, "m").model_dump()
    rare = np.r_[0.95, 0.02, 0.02, 0.95, 0.55, np.linspace(0, 0.09, 95)]
    stored["rows"]["probabilities"] = np.c_[rare, 1 - rare, 0 * rare].tolist()
    said, seen, counts = breakdowns.calibration_points(harness.Result(**stored))[
        template.classes[0]
    ]
    assert (list(said[1:]), list(seen[1:]), list(counts)) == ([0.55, 0.95], [0, 1], [97, 1, 2])


def test_a_sweep_is_drawn_with_intervals_on_an_honest_scale(template):
    steps = [made_up(template, "m", right=0.9, until=each) for each in ("100m", "1m", "10m", None)]
    (axes,) = contents(*steps).sweeps[0].figure.draw(charts).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1m", "10m", "100m", "whole"]
    first, second, _ = np.diff(axes.get_xticks())
    assert first == pytest.approx(second)
    assert axes.get_ylim()[0] <= 0
    bars = [tuple(bar[:, 1]) for bar in axes.collections[0].get_segments()]
    assert bars == [steps[0].mcc_interval] * 4


@pytest.mark.parametrize(
    "pattern",
    [
        "gcn (dropout=0.5, epochs=200, hidden={}, learning_rate=0.01, layers={}, patience=20)",
        "微博谣言检测的第{}{}个版本很长的名字",
        "iiiiiiiiiii lllllllllll iiiiiiiiiii lllllllllll {}{}",
    ],
)
def test_long_names_stay_distinct_in_a_chart(pattern):
    names = [pattern.format(*values) for values in ("11", "12", "21")]
    (axes,) = charts.spread("MCC", dict.fromkeys(names, (0.5,))).axes
    (legend,) = charts.curves(("x", "y"), dict.fromkeys(names, ([0, 1], [0, 1]))).legends
    for labels in axes.get_yticklabels(), legend.get_texts():
        assert len({label.get_text() for label in labels}) == 3


@pytest.mark.parametrize("losses", [(0.000251, 0.000253), (0.02511, 0.02513), (-2e7, 5e6)])
def test_training_curves_of_any_size_have_whole_labels(losses):
    with charts.style():
        figure = charts.training({"loss": [np.array(losses)]})
        figure.draw_without_rendering()
        (axes,) = figure.axes
        box = axes.yaxis.get_tightbbox()
    assert box.x0 >= 0 and box.y1 <= figure.bbox.y1


def test_training_shows_seven_curves_that_hold_a_number(template):
    stored = made_up(template, "m").model_dump()
    stored["folds"][0]["curves"] = {"lost": [np.nan]} | {f"c{n}": [1, n] for n in range(9)}
    *_, figure = contents(harness.Result(**stored)).datasets[0].models[0].figures
    (legend,) = figure.draw(charts).legends
    assert [text.get_text() for text in legend.get_texts()] == [f"c{n}" for n in range(7)]
    assert "Only the 7 curves logged first" in figure.explanation


def test_one_model_has_no_empty_comparison(template):
    tables = contents(made_up(template, "m")).tables
    assert not [table for table in tables if "p" in table.header or not table.rows]
    assert all(cell != "" for table in tables for row in table.rows for cell in row)


def test_many_results_keep_the_foremost_figures(template, monkeypatch):
    monkeypatch.setattr(figures, "MOST_FIGURES", 1)
    results = [made_up(template, f"m{n}", "A", 0.5 + n / 20) for n in range(5)]
    harness.write_report([*results, made_up(template, "m0", "A", until="1h")], export="out")
    drawn = sorted(path.name for path in Path("out/figures").iterdir())
    assert drawn == ["scores-a.pdf", "scores-a.svg", "sweep-until-a.pdf", "sweep-until-a.svg"]
    assert "19 figures are left out" in Path("report.html").read_text()


@pytest.mark.parametrize("classes", [3, 50])
def test_the_terminal_names_each_confusion_in_80_columns(template, capsys, monkeypatch, classes):
    monkeypatch.setenv("COLUMNS", "80")
    result = made_up(template, "m", right=0.5, names=[f"topic_{n:02}" for n in range(classes)])
    print_results([result])
    table = capsys.readouterr().out.split("\n\n")[1].splitlines()
    assert max(map(len, table)) <= 80
    for name, counts, line in zip(result.classes, result.confusion, table[2:], strict=True):
        assert line.split()[0] == name
        if classes == 3:
            assert table[0].split()[-3:] == result.classes
            assert line.split()[1:] == list(map(str, counts))
        else:
            said = zip(result.classes, counts, strict=True)
            assert all(f"{answer}: {count}" in line for answer, count in said if count)
