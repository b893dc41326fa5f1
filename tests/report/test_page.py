"""A study whose names could all be taken for markup, as a browser, a printer and LaTeX show it."""

import csv
import json
import re
import shlex
import shutil
from collections import Counter
from html import unescape
from pathlib import Path

import pytest

import harness
from harness.data.dataset import build_dataset
from harness.report.paper import Failure
from harness.report.portraits import dataset_to_draw, example_figures

from ..helpers import evaluate, plugin, run
from .made_up import csv_rows, made_up, paper, store

NAMES = ["<script>alert(1)</script>", "[bold]", "=1+1", "a_b&c", "$x^$ \x1b[31m"]
CLASSES = ["_<b>one</b>", "$\\bad$", "=2+2"]
DATASETS = [
    "../Vérité 50% #1",
    "../VÉRITÉ 50% #1",
    "微博 ą λ 🙂",
    "W" * 70,
    "a|b -- {c}",
    "~",
    "CON",
]


def needs(*programs):
    lacking = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(lacking), reason=f"not on the PATH: {lacking}")


@pytest.fixture(scope="module")
def folder(template, tmp_path_factory):
    results = [made_up(template, m, DATASETS[0], 0.9 - n / 6, CLASSES) for n, m in enumerate(NAMES)]
    results += [made_up(template, NAMES[0], name, 0.3, CLASSES) for name in DATASETS[1:-1]]
    results.append(made_up(template, NAMES[1], DATASETS[-1], names=[f"c{n}" for n in range(50)]))
    results += [made_up(template, m, DATASETS[0], 0.5, CLASSES, until="1h") for m in NAMES]
    failures = [Failure(NAMES[1], DATASETS[1], "", "<i>it broke</i>")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("harness.report.figures.MOST_FIGURES", 13)
        return paper(results, failures, folder=tmp_path_factory.mktemp("paper"), title="<i>A</i>")


@pytest.fixture(scope="module")
def page(folder):
    from playwright.sync_api import sync_playwright

    address, requests, complaints = (folder / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.on("request", lambda request: requests.append(request.url))
        for event in "console", "pageerror", "dialog":
            page.on(event, lambda happening: complaints.append(str(happening)))
        page.goto(address)
        yield page
        browser.close()
    assert (set(requests), complaints) == ({address}, [])


CUT_OFF = """() => {
  document.querySelectorAll("details").forEach(each => each.open = true);
  const within = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
  const box = each => each.getBoundingClientRect();
  const numbers = [...document.querySelectorAll(".n")].filter(each =>
    !within(box(each), box(each.closest("td, p, li"))) || !within(box(each), box(document.body))
    || each.scrollWidth > box(each).width + 1);
  const labels = [...document.querySelectorAll("svg text")].filter(each =>
    !within(box(each), box(each.closest("svg"))));
  return [...numbers, ...labels].map(each => each.textContent);
}"""


@needs("chromium")
@pytest.mark.parametrize(
    ("width", "media"), [(390, "screen"), (760, "screen"), (1280, "screen"), (680, "print")]
)
def test_no_number_or_label_is_cut(page, width, media):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".n").count() > 500 and page.locator("svg text").count() > 50


@needs("chromium", "pdftotext")
def test_print_has_every_number_and_each_caption_beside_its_chart(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = false)")
    # Words at both ends of each figure tell on which sheet those ends are printed.
    figures = page.evaluate(
        """() => [...document.querySelectorAll("figure")].map((figure, n) => {
          figure.querySelector("figcaption b").prepend(`top${n}x `);
          const label = [...figure.querySelectorAll("svg text")].at(-1);
          (label ?? figure.querySelector("tbody th")).textContent = `end${n}x`;
        }).length"""
    )
    page.emulate_media(media="print")
    page.pdf(path="page.pdf", format="A4")
    page.reload()
    text = run("pdftotext", "-raw", "page.pdf", "-").stdout
    sheets = [re.sub(r"\s", "", sheet) for sheet in text.split("\f")]
    for n in range(figures):
        assert [s for s in sheets if f"top{n}x" in s and f"end{n}x" in s], f"figure {n} is parted"
    numbers = Counter(re.sub(r"\s", "", n) for n in page.locator(".range").all_text_contents())
    assert not [each for each, count in numbers.items() if "".join(sheets).count(each) < count]


@needs("chromium")
def test_names_stay_text_and_every_link_leads_somewhere(page, folder):
    page.emulate_media(media="screen")
    text = page.text_content("body")
    assert page.locator("script, img, i").count() == 0
    assert all(name in text for name in (*NAMES[:4], *CLASSES, *DATASETS, "<i>it broke</i>"))
    anchors = page.locator("a[href^='#']").evaluate_all("all => all.map(each => each.hash)")
    assert len(anchors) > 7 and all(page.locator(each).count() == 1 for each in anchors)
    terms = " ".join(page.locator("dt").all_text_contents())
    assert all(t in terms for t in ("MCC", "AUC", "F1", "interval", "Baseline", "Decision rule"))
    assert page.locator("figure:not(:has(a[download]))").count() == 0
    for name in "tables/main-mcc.tex", "tables/main-mcc.csv", "figures/scores-vérité-50-1.svg":
        with page.expect_download() as download:
            page.click(f"a[download='{Path(name).name}']")
        assert Path(download.value.path()).read_bytes() == (folder / name).read_bytes()


def test_files_have_safe_names_and_figures_suit_a_papers_column(folder):
    assert {each.name for each in folder.glob("[!.]*")} == {"report.html", "tables", "figures"}
    files = [each.name for each in folder.glob("*/*")]
    assert all(re.fullmatch(r"[\w-]+\.\w+", name) for name in files)
    assert len({name.lower() for name in files if re.match(r"scores.*tex", name)}) == len(DATASETS)
    assert [row["Model"] for row in csv_rows(folder / "tables/main-mcc.csv")][2] == "'=1+1"
    figures = list(folder.glob("figures/*.pdf"))
    assert len(figures) == (folder / "report.html").read_text().count("<svg") == 14
    for path in figures:
        pdf = path.read_bytes()
        assert b"/MediaBox [ 0 0 237.6 " in pdf and b"/FontFile2" in pdf and b"/Type3" not in pdf
        assert path.with_suffix(".svg").exists()


@needs("pdflatex", "pdftotext")
def test_every_table_compiles_without_a_package_and_fits_its_page(folder):
    tables = [path.read_text() + r"\clearpage" for path in sorted(folder.glob("tables/*.tex"))]
    document = r"\documentclass{article}\begin{document}\listoftables", *tables, r"\end{document}"
    Path("paper.tex").write_text("\n".join(document))
    # The second pass reads the short captions back.
    for _ in range(2):
        done = run("pdflatex", "-interaction=nonstopmode", "paper.tex", errors="replace")
    assert not re.findall(r"^!.*|Overfull.*|Float too large.*|.*multiply.*", done.stdout, re.M)
    assert done.returncode == 0
    text = run("pdftotext", "paper.pdf", "-").stdout
    assert all(each in text for each in ("[bold]", "=1+1", "50% #1", "[U+5FAE]", "c49", "failed"))


def test_names_stay_text_in_the_terminal_and_each_export(template, cli, monkeypatch):
    store([made_up(template, name, names=CLASSES) for name in NAMES])
    monkeypatch.setenv("COLUMNS", "200")
    table, markdown, latex, rows = (
        cli("compare", "--format", f).out for f in ("table", "markdown", "latex", "csv")
    )
    assert all(name in table for name in NAMES[:4])
    assert "\x1b" not in table + markdown + latex
    assert all(text in markdown for text in ("&lt;script&gt;", r"\[bold\]", r"a\_b&amp;c"))
    assert all(text in latex for text in (r"\textless{}", "{[}bold{]}", r"a\_b\&c", r"\$x"))
    assert "'=1+1" in {row["plugin"] for row in csv.DictReader(rows.splitlines())}
    printed = json.loads(cli("compare", "--json").out)["results"]
    assert {row["plugin"] for row in printed} == set(NAMES)


def test_training_curves_and_cascades_are_drawn(small):
    cascades = {f"<img src=x{row}>": cascade for row, cascade in enumerate(small.cascades)}
    labels = {key: CLASSES[label] for key, label in zip(cascades, small.labels, strict=True)}
    dataset = build_dataset("data", cascades, labels, Counter()).pruned("spread")

    def fit(train, classes, log):
        for loss in 1, float("nan"), 0.5:
            log(loss=loss)
        return plugin().fit(train, classes)

    results = evaluate(plugin(fit=fit), dataset, debug=True)
    text = harness.write_report(results, data=dataset).read_text()
    drawn = re.findall(r'<svg role="img" aria-label="(\w+)', text)
    assert {"Training", "Precision", "ROC", "Calibration", "Typical", "Confidently"} <= set(drawn)
    assert "<img" not in text and "cascade &lt;img src=x" in text


def test_cascades_are_drawn_from_a_table_that_needed_its_columns_named(small_zip):
    rows = [
        f"{c}_{n},{f'{c}_0' if n else ''},{n},{'ab'[c % 2]}"
        for c in range(20)
        for n in range(c + 2)
    ]
    Path("posts.csv").write_text("\n".join(["w,x,y,z", *rows]))
    columns = {"post": "w", "parent": "x", "time": "y", "label": "z"}
    results = [
        *evaluate("prior", small_zip, debug=True),
        *evaluate("prior", "posts.csv", columns=columns, debug=True),
    ]
    for result, data in zip(results, (small_zip, "posts.csv"), strict=True):
        assert example_figures(result, dataset_to_draw(data, results))
    with pytest.raises(harness.InputError, match="none of these results was measured on"):
        dataset_to_draw(small_zip, results[1:])


def test_a_command_on_the_page_reproduces_its_result(cli, small_zip, no_figures):
    shutil.copy(small_zip, "my data.zip")
    settings = {"task": "binary", "split": "author", "until": "90m", "seed": 2, "repeats": 2}
    settings |= {"params": {"members": ["prior", "prior"]}, "grid": {"stack_folds": [2, 3]}}
    (result,) = evaluate("ensemble", Path("my data.zip").resolve(), debug=True, **settings)
    (command,) = re.findall("<pre>(.*?)</pre>", harness.write_report([result]).read_text())
    assert str(Path.cwd()) not in command
    assert cli(*shlex.split(unescape(command))[1:], "--jobs", 1).code == 0
    assert [each.rows for each in harness.read_results()] == [result.rows]
