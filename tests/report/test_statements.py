"""What a report says must be true of any data, and fit a paper."""

import re
from pathlib import Path

import pytest

import harness
from harness.metrics import Estimate
from harness.report import charts
from harness.report.layout import arrange
from harness.report.wording import audit_findings

from ..helpers import evaluate
from .made_up import csv_rows, made_up, paper


def with_features(template, model, dataset, *features):
    result = made_up(template, model, dataset, features=features)
    prints = {"bare_fingerprint": dataset, "fingerprint": "+".join([dataset, *features])}
    return result.model_copy(update={"data": result.data.model_copy(update=prints)})


@pytest.fixture
def ablation(template, no_figures):
    results = [
        with_features(template, model, dataset, *([] if model == "ablated" else [feature]))
        for dataset, feature in (("A", "profile"), ("B", "toxicity"))
        for model in ("ablated", "prior", "structure")
    ]
    return paper(results) / "tables"


def test_features_go_with_datasets_and_only_exceptions_with_models(ablation):
    assert [row["Features"] for row in csv_rows(ablation / "datasets.csv")] == [
        "profile",
        "toxicity",
    ]
    ablated, *others = (row["What it is"] for row in csv_rows(ablation / "models.csv"))
    assert ablated.endswith("On A and B, it is given none of the data's features.")
    assert not re.search("profile|toxicity|On A", " ".join(others))


def test_each_fingerprint_says_what_it_is_of(ablation):
    rows = csv_rows(ablation / "versions.csv")
    data = {row["Fingerprint or version"]: row["Name"] for row in rows if row["Kind"] == "Data"}
    assert list(data) == ["A", "A+profile", "B", "B+toxicity"]
    assert data["B+toxicity"] == "B with “toxicity”"
    assert "differ only in their features" in (ablation / "versions.md").read_text()


def posts(name, author, replier):
    lines = ["post,parent,time,account,label"]
    for n in range(24):
        lines.append(f"s{n},,0,{author and f'{author}{n % 5}'},{'ab'[n % 2]}")
        lines.append(f"r{n},s{n},{n + 1},{replier and f'{replier}{n % 3}'},")
    Path(name).write_text("\n".join(lines))
    return name


@pytest.mark.parametrize(
    ("author", "replier", "said"),
    [
        ("", "", "names no accounts or authors, so their overlap"),
        ("", "u", "share an account with their training part. The data names no authors"),
        ("w", "u", "share an author and 24 (100%) share an account"),
    ],
)
def test_overlap_is_counted_only_for_those_whom_the_data_names(
    cli, no_figures, author, replier, said
):
    data = posts("posts.csv", author, replier)
    (result,) = evaluate("prior", data, debug=True)
    result = result.model_copy(update={"spec": made_up(result, "audience").spec})
    page = harness.write_report([result]).read_text()
    for text in page, " ".join(cli("inspect", "--data", data).out.split()):
        assert said in text
        assert ("share an author" in text) == bool(author)
    for sentence in "only its fallback", "cannot be broken down by known accounts":
        assert (sentence in page) == (not replier)
    assert "No tested cascade has an account" not in page


def test_test_data_without_accounts_has_no_overlap_either():
    facts = harness.inspect(posts("named.csv", "w", "u"), test=posts("bare.csv", "", ""))
    folds, test = audit_findings(facts)[1:3]
    assert "share an author" in folds and "cannot be measured" in test


def test_an_audit_that_does_not_say_whom_the_data_names_gives_no_all_clear():
    overlap = {"cascades": 9, "share_author": 0, "share_accounts": 0}
    older = {"duplicates": [], "fold_overlap": overlap, "test_part": None}
    assert "also gives 0" in audit_findings(older)[1]
    assert "also gives 0" not in audit_findings(older | {"unnamed": []})[1]


def test_a_sweep_of_many_models_is_one_latex_table(template, no_figures):
    models = [f"A long model name {n}" for n in range(6)]
    results = [made_up(template, m, "A", until=t) for t in (None, "10m", "1h") for m in models]
    latex = (paper(results) / "tables/sweep-until-a.tex").read_text()
    assert re.findall(r"\\caption\[(.*?)\]", latex) == ["{MCC by deadline on A}"]
    assert "Model & 10m & 1h & whole" in latex
    assert latex.count(f"{results[0].mcc:.3f}") == 18


@pytest.mark.parametrize(("low", "high"), [(-0.3, 0.8), (-0.4, 0.9), (0.5, 0.95), (-0.01, 0.02)])
def test_a_score_axis_has_at_least_three_ticks(low, high):
    (axes,) = charts.intervals("MCC", {"m": Estimate((low + high) / 2, low, high)}, 0).axes
    left, right = axes.get_xlim()
    assert 3 <= sum(left <= tick <= right for tick in axes.get_xticks()) <= 6


def test_versions_of_one_second_keep_their_numbers_in_every_table(template):
    versions = [made_up(template, "m", right=right) for right in (0.5, 0.9)]
    numbered = []
    for results in versions, versions[::-1]:
        ((column, board),) = arrange(results, "mcc", None).boards.items()
        numbered.append({label: result.mcc for label, result in column.results.items()})
        numbered.append({entry.label: entry.result.mcc for entry in board.entries})
    assert numbered == numbered[:1] * 4


def test_csv_has_every_digit_of_p(template, no_figures):
    results = [made_up(template, name, "d", right) for name, right in (("a", 1.0), ("b", 0.3))]
    folder = paper(results)
    (row,) = csv_rows(folder / "tables/differences-d.csv")
    assert float(row["p"]) == harness.compare(results).rows()[1]["p"]
    assert "&lt;0.001</td>" in (folder / "report.html").read_text()


def test_the_page_says_once_that_numbers_are_rounded_separately(template, no_figures):
    page = harness.write_report([made_up(template, "a"), made_up(template, "b", right=0.6)])
    assert page.read_text().count("rounded separately") == 1
