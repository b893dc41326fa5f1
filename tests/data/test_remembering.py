"""An archive is parsed once, and never stands in for another."""

import os
from pathlib import Path

import numpy as np
import pytest

import harness
from harness.data.readers import wico
from harness.data.simulator_files import write_simulation


@pytest.fixture(autouse=True)
def archive(monkeypatch):
    monkeypatch.setattr("harness.data.remembering._SMALLEST_ARCHIVE", 0)
    write_simulation(Path("data.zip"), 30, seed=1)


def test_a_second_load_gives_the_same_dataset_without_parsing(monkeypatch):
    first = harness.load("data.zip", prune="literal")
    monkeypatch.delattr(wico, "read")
    again = harness.load("data.zip", prune="literal")
    assert again.digest == first.digest
    assert harness.inspect(again) == harness.inspect(first)
    assert not again.labels.flags.writeable and not again.cascades[0].times.flags.writeable


def test_other_content_is_read_whatever_its_name_and_date():
    first, status = harness.load("data.zip"), Path("data.zip").stat()
    write_simulation(Path("other.zip"), 30, seed=2)
    expected = harness.load("other.zip")
    Path("other.zip").replace("data.zip")
    os.utime("data.zip", ns=(status.st_atime_ns, status.st_mtime_ns))
    again = harness.load("data.zip")
    assert (again.name, again.fingerprint) == ("data.zip", expected.fingerprint)
    assert again.fingerprint != first.fingerprint


def test_a_cache_that_cannot_be_written_changes_nothing(monkeypatch, capsys):
    expected = harness.load("data.zip")
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(Path("data.zip", "below a file").absolute()))
    assert np.array_equal(harness.load("data.zip").labels, expected.labels)
    assert not capsys.readouterr().err
