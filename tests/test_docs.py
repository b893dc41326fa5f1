"""The manual's examples work as written."""

import os
import re
import shlex
import sys
import zipfile
from pathlib import Path

import pytest

import harness
from harness.cli import app

from .helpers import ROOT, run, write_files

# pip installs into a folder of the test's own, from what is already here.
SHELL = """
set -e
harness() { "$PYTHON" -m harness "$@"; }
pytest() { "$PYTHON" -m pytest "$@"; }
pip() { "$PYTHON" -m pip install --no-deps --no-build-isolation --no-index --target site "$2"; }
"""


def follow(page, cli=None):
    """Run each block in turn; one that opens with a file's name is saved under it."""
    text = (ROOT / "docs" / page).read_text()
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
    "page",
    [
        "plugins.md",
        "commands.md",
        "hooks.md",
        "predicting.md",
        "report.md",
        "studies.md",
        "tables.md",
    ],
)
def test_examples_run(page, cli):
    follow(page, cli)


def test_the_recipe_for_our_split(small_zip):
    with zipfile.ZipFile(small_zip) as source, zipfile.ZipFile("wico.zip", "w") as wico:
        for name in source.namelist():
            if "conspiracy/" in name:
                wico.writestr(f"wico/{name}", source.read(name))
    follow("data.md")
    dataset = harness.load("mediaeval.zip")
    assert (len(dataset.ids), len(dataset.test_ids)) == (67, 33)


def test_links_lead_somewhere():
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.is_file(), (page, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
                ]


def test_every_option_is_in_the_manual(cli):
    manual = "".join(page.read_text() for page in Path(ROOT / "docs").glob("*.md"))
    for command in app.registered_commands:
        options = set(re.findall(r"--[a-z-]+", cli(command.callback.__name__, "--help").out))
        assert [option for option in options - {"--help"} if option not in manual] == []
