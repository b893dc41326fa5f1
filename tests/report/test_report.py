import csv
import json
import shutil
from collections import Counter

import pytest

import harness
from harness.data.dataset import build_dataset

from ..helpers import evaluate, plugin

NAMES = ["<script>alert(1)</script>", "[bold]", "=1+1", "a_b&c", "$x^$ \x1b[31m"]
CLASSES = ["_<b>one</b>", "$\\bad$", "=2+2"]


@pytest.fixture
def awkward(small):
    """Stores results in which every name could be taken for markup, and returns their data."""
    cascades = {f"<img src=x{row}>": cascade for row, cascade in enumerate(small.cascades)}
    labels = {key: CLASSES[label] for key, label in zip(cascades, small.labels, strict=True)}
    dataset = build_dataset("<i>data</i>", cascades, labels, Counter()).pruned("spread")

    def fit(train, classes, log):
        log(loss=1)
        log(loss=float("nan"))
        log(loss=0.5)
        return plugin().fit(train, classes)

    evaluate([plugin(name, fit=fit) for name in NAMES], dataset, out="results")
    evaluate(plugin(NAMES[0]), dataset, until="1h", out="results")
    return dataset


def test_names_stay_text_in_the_terminal_and_each_export(awkward, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    table, markdown, latex, rows = (
        cli("compare", "--format", f).out for f in ("table", "markdown", "latex", "csv")
    )
    assert all(name in table for name in NAMES[:4])
    assert "\x1b" not in table + markdown + latex
    assert all(text in markdown for text in ("&lt;script&gt;", r"\[bold\]", r"a\_b&amp;c"))
    assert all(text in latex for text in (r"\textless{}script", "{[}bold{]}", r"a\_b\&c", r"\$x"))
    assert "'=1+1" in {row["plugin"] for row in csv.DictReader(rows.splitlines())}
    assert {row["plugin"] for row in json.loads(cli("compare", "--json").out)["results"]} == set(
        NAMES
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_page_in_chromium(awkward):
    from playwright.sync_api import sync_playwright

    address = harness.write_report(data=awkward).resolve().as_uri()
    requests, complaints = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 375, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        for event in "console", "pageerror", "dialog":
            page.on(event, lambda happening: complaints.append(str(happening)))
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        text = page.inner_text("body")
        drawn = "all => all.map(c => [c.getBBox().width, c.querySelectorAll('path').length])"
        charts = page.locator("svg").evaluate_all(drawn)
        assert page.locator("script, img, i").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        browser.close()
    assert (requests, complaints) == ([address], [])
    assert len(charts) > 25
    assert all(width > 100 and paths > 1 for width, paths in charts)
    for expected in (
        *NAMES[:4],
        *CLASSES,
        "<img src=x",
        "MCC by deadline",
        "Confidently wrong",
        "harness evaluate",
    ):
        assert expected in text


def test_the_reports_command_reproduces_its_row(cli, small_zip):
    import shlex

    settings = {
        "task": "binary",
        "split": "author",
        "until": "90m",
        "seed": 2,
        "repeats": 2,
        "prune": "none",
    }
    params = {"members": ["prior", "prior"]}
    (result,) = evaluate(
        "ensemble",
        small_zip,
        params=params,
        grid={"stack_folds": [2, 3]},
        out="results",
        **settings,
    )
    assert cli(*shlex.split(result.command)[1:]).code == 0
    assert [(each.created, each.rows) for each in harness.read_results()] == [
        (result.created, result.rows)
    ]
