import inspect
import json
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.spec import SETTINGS, Spec
from harness.typed import as_typed_choices, readings, split_at_commas

from .helpers import evaluate

EVERY_FIELD = {
    "plugin": "my model.py",
    "data": "my data.zip",
    "features": ("bert", "profile"),
    "columns": {"post": "t,id", "time": "when"},
    "dates": "day-first",
    "prune": "none",
    "until": "90m",
    "first": 9,
    "task": "binary",
    "classes": {"true": "rumor", "false": ""},
    "split": "group",
    "groups": "events.csv",
    "parts": None,
    "test": "other.zip",
    "folds": 3,
    "repeats": 2,
    "validation": 0.1,
    "train_size": 0.25,
    "seed": 4,
    "params": {"name": "a=b, c; $HOME"},
    "grid": {"words": ["a,b", "c"]},
    "inner_folds": 2,
    "decision": "argmax",
}


def test_a_specs_command_gives_the_spec_again(cli, monkeypatch):
    def parsed(plugins, **keywords):
        settings = {name: keywords[name] for name in SETTINGS.keys() & keywords.keys()}
        raise harness.InputError(str(Spec.of(settings, plugin=plugins[0]) == Spec(**EVERY_FIELD)))

    assert EVERY_FIELD.keys() == SETTINGS.keys()
    monkeypatch.setattr(harness, "evaluate", parsed)
    assert cli(*shlex.split(Spec(**EVERY_FIELD).command())[1:]).err == "error: True\n"
    assert Spec(plugin="gcn").command() == "harness evaluate --plugin gcn"


def test_keywords_are_shown_and_checked():
    assert inspect.signature(harness.evaluate).parameters["folds"].default == 10
    with pytest.raises(harness.InputError, match="Did you mean folds"):
        harness.evaluate("prior", fold=3)
    with pytest.raises(harness.InputError, match="folds must be a whole number"):
        harness.evaluate("prior", folds="3")


@given(st.lists(st.text(min_size=1) | st.lists(st.integers(), max_size=3), min_size=1, max_size=4))
def test_typed_choices_are_read_back(choices):
    for choice, text in zip(choices, split_at_commas(as_typed_choices(choices)), strict=True):
        assert choice in (text, *readings(text))


def test_a_stored_result_holds_no_absolute_path(small_zip, tmp_path):
    from .helpers import write_plugin

    path = Path(write_plugin()).resolve()
    (result,) = evaluate(path, small_zip, params={"journal": str(tmp_path / "log")}, out="results")
    (stored,) = Path("results").iterdir()
    assert str(tmp_path.parent) not in stored.read_text() + json.dumps(result.summary())
    assert str(small_zip) in result.command
    assert Path(harness.read_results()[0].spec.data).samefile(small_zip)
