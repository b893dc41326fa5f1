import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

import harness
from harness.cli import main
from harness.data.simulator_files import write_simulation

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Hundreds of processes would otherwise each compile the harness.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

REAL_DATA = os.environ.get("HARNESS_TEST_DATA") and Path(os.environ["HARNESS_TEST_DATA"]).resolve()


@pytest.fixture(autouse=True)
def own_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture(scope="session")
def small():
    return harness.simulate(cascades=150, seed=3)


@pytest.fixture(scope="session")
def small_zip(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "small.zip"
    write_simulation(path, 150, 3)
    return path


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA:
        pytest.skip("set HARNESS_TEST_DATA to a folder with wico.zip and twitter16.zip")
    return REAL_DATA


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process."""

    def run(*words):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["harness", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run
