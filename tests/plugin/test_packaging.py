import json
import os
import sys

import pytest

import harness

from ..helpers import HARNESS, PLUGIN_FILE, run, write_files


def install(name, group, entries, modules):
    """Lays a distribution out as pip would."""
    lines = "".join(f"{key} = {value}\n" for key, value in entries.items())
    files = {
        f"{name}-1.dist-info/METADATA": f"Name: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/entry_points.txt": f"[{group}]\n{lines}",
    }
    sys.path.insert(0, str(write_files(f"site-{name}", files | modules).resolve()))


def test_a_new_package_installs_lists_evaluates_and_passes_its_test(cli, small_zip):
    assert cli("new", "my-model").code == 0
    assert "trees" in cli("plugins", "./my-model").out
    offline = "--no-deps", "--no-build-isolation", "--no-index"
    done = run(sys.executable, "-m", "pip", "install", *offline, "--target", "site", "./my-model")
    assert done.returncode == 0, done.stderr
    env = os.environ | {"PYTHONPATH": "site"}
    assert "my-model" in run(*HARNESS, "plugins", env=env).stdout
    words = "evaluate", "--plugin", "my-model", "--data", small_zip, "--folds", 3, "--json"
    assert json.loads(run(*HARNESS, *words, env=env).stdout)["results"][0]["plugin"] == "my-model"
    assert "1 passed" in run(sys.executable, "-m", "pytest", "my-model", env=env).stdout


def test_a_broken_plugin_is_listed_and_harms_no_other(cli):
    install("broken", "harness.plugins", {"broken": "broken"}, {"broken.py": "1 / 0"})
    assert "broken" in cli("plugins").out
    assert cli("plugins", "prior").code == 0
    done = cli("plugins", "broken")
    assert (done.code, "ZeroDivisionError" in done.err) == (1, True)


def test_two_plugins_of_one_name_are_refused(cli):
    install("rival", "harness.plugins", {"prior": "rival"}, {"rival.py": PLUGIN_FILE})
    assert "provided by both rival 1 and cascade-harness" in cli("plugins", "prior").err


def test_a_third_party_reader():
    reader = """
import harness

@harness.hookimpl
def read_dataset(path):
    if path.stem == "crash":
        __import__("os")._exit(0)
    if path.suffix == ".count":
        return harness.simulate(int(path.read_text()))
"""
    install("counts", "harness.readers", {"counts": "count_reader"}, {"count_reader.py": reader})
    write_files(".", {"data.count": "30", "data.other": "30", "bad.count": "x", "crash.count": "1"})
    dataset = harness.load("data.count", prune="none")
    assert (dataset.name, len(dataset.ids), dataset.prune) == ("data.count", 20, "none")
    with pytest.raises(harness.InputError, match=r"data\.other"):
        harness.load("data.other")
    with pytest.raises(harness.PluginError, match="reader counts failed"):
        harness.load("bad.count")
    with pytest.raises(harness.PluginError, match="reader counts ended its process"):
        harness.load("crash.count")


def test_every_public_name_resolves():
    assert {"evaluate", "Cascade"} <= set(harness.__all__)
    assert all(getattr(harness, name) for name in harness.__all__)
