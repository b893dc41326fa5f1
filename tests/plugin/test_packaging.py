import sys

import pytest

import harness

from ..helpers import PLUGIN_FILE, write_files


def install(name, group, entries, modules):
    """Lays a distribution out as pip would."""
    lines = "".join(f"{key} = {value}\n" for key, value in entries.items())
    files = {
        f"{name}-1.dist-info/METADATA": f"Name: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/entry_points.txt": f"[{group}]\n{lines}",
    }
    sys.path.insert(0, str(write_files(f"site-{name}", files | modules).resolve()))


def test_a_new_package_keeps_the_contract(cli):
    # The tutorial installs, lists and tests such a package, with another model in it.
    assert cli("new", "my-model").code == 0
    assert "trees" in cli("plugins", "./my-model").out
    assert [check.passed for check in harness.check("./my-model", params={"trees": 3})].count(
        False
    ) == 0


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
