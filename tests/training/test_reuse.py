"""Earlier work is reused only where that is known to be safe."""

import errno
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import harness
from harness.running import cache

from ..helpers import PLUGIN_FILE, evaluate, journal, probabilities, write_files, write_plugin

STORED = {"params": {"journal": "journal"}, "out": "results"}
DECLARED = ["SELF_CONTAINED"]
SCALED = PLUGIN_FILE.replace("return [np.log1p", "return [scale() * np.log1p")
READS = {
    "a file beside it": "float(Path(__file__).with_name('scale').read_text())",
    "a variable": "float(os.environ['SCALE'])",
    "a helper, by importlib": "__import__('runpy').run_path('knob.py')['SCALE']",
}


def learns(result):
    return np.ptp(probabilities(result)) > 0.01


@pytest.mark.parametrize("reads", READS)
def test_whatever_an_undeclared_plugin_reads_is_read_again(small, monkeypatch, reads):
    write_files(".", {"model.py": f"{SCALED}\nscale = lambda: {READS[reads]}"})
    found = []
    for scale in "1", "0":
        write_files(".", {"scale": scale, "knob.py": f"SCALE = {scale}"})
        monkeypatch.setenv("SCALE", scale)
        found.append(learns(evaluate("model.py", small, out="results")[0]))
    assert found == [True, False]
    assert np.ptp(harness.submit("model.py", small).probabilities) < 0.01
    assert len(harness.read_results()) == 2
    assert not learns(evaluate("model.py", small, out="results", resume=True)[0])


def test_a_declared_plugins_work_is_reused_and_the_output_says_so(small, capsys):
    path = write_plugin(declares=DECLARED)
    first = evaluate(path, small, **STORED)
    assert "reused" not in capsys.readouterr().err
    assert evaluate(path, small, **STORED) == first
    assert "reused its result" in capsys.readouterr().err
    evaluate(path, small, decision="argmax", **STORED)
    assert (len(journal()), "reused 3 of 3 folds" in capsys.readouterr().err) == (3, True)
    changes = [{"seed": 1}, {"repeats": 2}, {"prune": "none"}, {"until": "1h"}, {"first": 9}]
    for fits, change in enumerate([*changes, {"validation": 0.2}, {"train_size": 0.5}], 2):
        evaluate(path, small, **STORED, **change)
        assert len(journal()) == 3 * fits
    assert "reused its features" in capsys.readouterr().err


def test_one_undeclared_child_keeps_a_composite_from_being_reused(small):
    for _ in range(2):
        evaluate(
            "ensemble",
            small,
            params={
                "members": ["prior", write_plugin()],
                "journal": "journal",
                "combine": "average",
            },
        )
    assert len(journal()) == 6


def test_resume_goes_on_from_the_latest_attempt_alone(small, capsys):
    path = write_plugin(
        old="time.sleep(params.pause)", new="assert len(open('journal').readlines()) != 6"
    )
    evaluate(path, small, **STORED)
    with pytest.raises(harness.PluginError, match="fold 3"):
        evaluate(path, small, **STORED)
    assert "--resume goes on from its 2 finished folds" in capsys.readouterr().err
    evaluate(path, small, resume=True, **STORED)
    assert len(journal()) == 7


LAZY = "def scale():\n    from {} import SCALE\n    return SCALE\n"


@pytest.mark.parametrize(
    ("main", "helper", "importing"),
    [
        ("a/model.py", "a/knob.py", "from knob import SCALE\nscale = lambda: SCALE"),
        ("a/model.py", "a/knob.py", LAZY.format("knob")),
        ("a/model.py", "a/loose/knob.py", LAZY.format("loose.knob")),
        ("box/__init__.py", "box/knob.py", LAZY.format(".knob")),
        ("a/model.py", "lib/knob.py", "import sys; sys.path.append('lib')\n" + LAZY.format("knob")),
    ],
)
def test_editing_any_module_of_a_declared_plugin_ends_its_reuse(small, main, helper, importing):
    write_files(".", {main: f"{SCALED}\n{importing}\nSELF_CONTAINED = True"})
    found = []
    for scale in 1, 1, 0:
        write_files(".", {helper: f"SCALE = {scale}"})
        found.append(learns(evaluate(main, small, folds=2, **STORED)[0]))
    assert (found, len(journal())) == ([True, True, False], 4)


def test_libraries_on_the_path_are_not_taken_for_the_plugins_code(small):
    library = {
        "shelf/__init__.py": "from . import inner",
        "shelf/inner.py": "",
        "shelf-1.dist-info/METADATA": "Name: shelf\nVersion: 1\n",
        "shelf-1.dist-info/RECORD": "shelf/__init__.py,,\n",
    }
    sys.path.insert(0, str(write_files("modules", library).resolve()))
    paths = [
        write_plugin(name, "time.sleep(params.pause)", "import shelf") for name in ("a.py", "b.py")
    ]
    assert [(r.versions["shelf"], r.model.code) for r in evaluate(paths, small)] == [("1", {})] * 2


def test_an_edited_copy_of_a_dataset_shares_nothing_with_it(small):
    path = write_plugin(declares=DECLARED)
    bare = replace(small, cascades=[replace(c, edges=c.edges[:0]) for c in small.cascades])
    assert [learns(evaluate(path, each, **STORED)[0]) for each in (bare, small)] == [False, True]


def test_another_test_part_gets_another_audit(small):
    later = replace(
        small, test_cascades=[replace(c, times=c.times * 99) for c in small.test_cascades]
    )
    audits = [evaluate("prior", each, out="results")[0].audit for each in (small, later)]
    assert [audit["test_part"]["medians"][-1]["differs"] for audit in audits] == [False, True]


def test_a_cache_that_cannot_be_written_stops_nothing(small, cli, monkeypatch):
    Path("cache").write_text("a file is in the way")
    assert len(evaluate("prior", small, out="results")[0].folds) == 3
    Path("cache").unlink()
    evaluate("prior", small)

    def refuse(path):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(shutil, "rmtree", refuse)
    done = cli("cache", "--clear")
    assert (done.code, "Read-only" in done.err) == (2, True)


def test_the_cache_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE_GB", "0.005")
    for moment, key in enumerate("ab"):
        cache.write("features", key, bytes(2_000_000))
        os.utime(cache.folder() / "features" / key, (moment, moment))
    cache.read("features", "a")
    cache.write("features", "c", bytes(2_000_000))
    cache.write("features", "d", bytes(6_000_000))
    assert [key for key in "abcd" if cache.read("features", key)] == ["a", "c"]
