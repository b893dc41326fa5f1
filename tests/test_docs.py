"""The manual's examples work as written."""

import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from sklearn.metrics import matthews_corrcoef

from harness.cli import app
from harness.metrics import Predictions, differences, estimate
from harness.studies.plan import read_plan
from harness.training.decision import fit_rule

from .helpers import ROOT, run, write_files

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")]

# pip installs into a folder of the test's own, from what is already here.
SHELL = """
set -e
harness() { "$PYTHON" -m harness "$@"; }
pytest() { "$PYTHON" -m pytest "$@"; }
pip() { "$PYTHON" -m pip install --no-deps --no-build-isolation --no-index --target site "$2"; }
"""


def page_text(page):
    return (ROOT / "docs" / page).read_text()


def follow(page, cli=None):
    """Run each block in turn; one that opens with a file's name is saved under it."""
    text = page_text(page)
    blocks = re.findall(r"^```(python|sh|toml)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks
    sys.path.insert(0, str(Path("site").resolve()))
    for language, code in blocks:
        if named := re.match(r"# (\S+\.(?:py|toml))\n", code):
            write_files(".", {named[1]: code})
            continue
        if language == "python":
            succeed(sys.executable, "-c", code)
            continue
        for line in [code] if "<<" in code else code.replace("\\\n", " ").splitlines():
            if cli and line.startswith("harness "):
                # In this process, which has imported the libraries already.
                done = cli(*shlex.split(line, comments=True)[1:])
                assert done.code == 0, line + done.out + done.err
            else:
                succeed("bash", "-c", SHELL + line)


def succeed(*command):
    done = run(*command, env=os.environ | {"PYTHON": sys.executable, "PYTHONPATH": "site"})
    assert done.returncode == 0, command[-1] + done.stdout + done.stderr


@pytest.mark.parametrize(
    "page", ["data", "evaluating", "plugins", "predicting", "studies", "commands", "hooks"]
)
def test_examples_run(page, cli):
    follow(f"{page}.md", cli)


def test_links_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.is_file(), (page, file)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert anchor in anchors, (page, file)


def test_commands_that_need_real_data_at_least_parse():
    commands = typer.main.get_command(app).commands
    text = "".join(page.read_text() for page in PAGES).replace("\\\n", " ")
    lines = re.findall(r"^harness (\w+) ?(.*)", "".join(text.split("```")[1::2]), re.MULTILINE)
    assert lines
    for name, options in lines:
        commands[name].make_context(name, shlex.split(options, comments=True))


def test_the_study_fragment_is_a_study():
    (fragment,) = re.findall(r"```text\n(\[datasets.*?)```", page_text("studies.md"), re.DOTALL)
    Path("ours.toml").write_text(fragment)
    assert len(read_plan(Path("ours.toml")).cells) == 2 + 3


def test_the_example_of_the_decision_rule():
    labels = np.repeat([0, 1, 0, 1], [35, 65, 5, 95])
    said = np.repeat([[0.35, 0.65], [0.05, 0.95]], 100, axis=0)
    assert set(fit_rule("argmax", labels, labels, said).decide(said)) == {1}
    rule = fit_rule("mcc", labels, labels, said)
    assert rule.decide(said).tolist() == [0] * 100 + [1] * 100
    page, skill = page_text("evaluating.md"), matthews_corrcoef(labels, rule.decide(said))
    assert rule.offsets == pytest.approx((1 - skill) * np.array([0.2, 0.8]))
    assert f"an MCC of {skill:.3f}" in page
    fake, real = said[0] - rule.offsets
    assert f"| 0.35 | 0.20 | **{fake:.3f}** |\n| real | 0.65 | 0.80 | {real:.3f} |" in page


def test_the_example_of_the_paired_test():
    def model(right_of_twenty):
        """Each of the ten folds has twenty cascades of each class."""
        rows = np.arange(400)
        labels = rows // 20 % 2
        said = np.where(np.tile(right_of_twenty, 20), labels, 1 - labels)
        return Predictions(labels, said, np.eye(2)[said], rows, rows, rows // 40, rows * 0)

    a, b = (model([1] * 14 + disputed + [0] * 3) for disputed in ([1, 1, 0], [0, 0, 1]))
    page = page_text("evaluating.md")
    for name, own in ("A", estimate(a, "accuracy")), ("B", estimate(b, "accuracy")):
        assert f"| {name} | {own.value:.3f} [{own.low:.3f}, {own.high:.3f}] |" in page
    for row, size, named in ("two models", 2, False), ("four", 4, False), ("A`", 4, True):
        gap = differences([a, b, b, b][:size], "accuracy", 0, fixed=named)[1]
        assert f"{row} | {gap.estimate:.3f} [{gap.low:.3f}, {gap.high:.3f}] | {gap.p:.3f} |" in page
