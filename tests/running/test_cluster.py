"""A real scheduler and two workers on loopback, none of which can see the client's files."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import harness

from ..helpers import (
    PLUGIN_FILE,
    evaluate,
    journal,
    probabilities,
    wait_until,
    write_files,
    write_plugin,
)

distributed = pytest.importorskip("distributed")


def installed(version):
    return {
        "outsider.py": PLUGIN_FILE + f"# {version}\n",
        "outsider-1.dist-info/METADATA": "Name: outsider\nVersion: 1\n",
        "outsider-1.dist-info/entry_points.txt": "[harness.plugins]\noutsider = outsider\n",
    }


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    site = write_files(home / "site", installed("old"))
    processes = []

    def start(*words):
        folder = write_files(home / str(len(processes)), {"log": ""})
        environment = os.environ | {"HARNESS_CACHE_DIR": str(folder), "PYTHONPATH": str(site)}
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(home / "address")]
        with (folder / "log").open("w") as log:
            processes.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=log))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        wait_until(
            lambda: (
                (home / "address").exists() and (home / "address").read_text().strip().endswith("}")
            )
        )
        address = json.loads((home / "address").read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def assert_equals_local(result, monkeypatch, *arguments, **settings):
    monkeypatch.setenv("HARNESS_CACHE_DIR", "another")
    assert (probabilities(result) == probabilities(evaluate(*arguments, **settings)[0])).all()


def test_a_network_predicts_as_it_does_locally(cluster, small, monkeypatch):
    (remote,) = evaluate("gcn", small, params={"epochs": 2}, scheduler=cluster[0])
    assert_equals_local(remote, monkeypatch, "gcn", small, params={"epochs": 2})


def test_a_single_file_plugin_travels_with_its_helper(cluster, small, monkeypatch):
    # The files vanish once the client has loaded them, so workers cannot read them from disk.
    vanish = (
        "[path.unlink() for path in Path('gone').glob('*.py')]\n    return [knob.POWER * np.log1p"
    )
    files = {
        "model.py": "import knob\n" + PLUGIN_FILE.replace("return [np.log1p", vanish),
        "knob.py": "POWER = 2",
    }
    write_files("gone", files)
    (remote,) = evaluate("gone/model.py", small, scheduler=cluster[0])
    home = write_files("kept", files)
    assert_equals_local(remote, monkeypatch, home / "model.py", small)


@pytest.mark.parametrize(
    ("name", "message"), [("outsider", "code here differs"), ("stranger", "unknown plugin")]
)
def test_a_different_or_missing_plugin_is_refused(cluster, small, name, message):
    files = {
        k.replace("outsider", name): v.replace("outsider", name)
        for k, v in installed("new").items()
    }
    sys.path.insert(0, str(write_files("site", files).resolve()))
    with pytest.raises(harness.InputError, match=f"Dask worker .* {message}"):
        evaluate(name, small, scheduler=cluster[0])


def test_an_unreachable_scheduler(small, monkeypatch):
    monkeypatch.setattr("harness.running.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(harness.InputError, match="cannot reach a Dask scheduler"):
            evaluate("prior", small, scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


def test_killing_a_worker_loses_nothing(cluster, small, monkeypatch):
    address, workers = cluster
    path, params = write_plugin(), {"journal": str(Path("journal").resolve()), "pause": 0.4}
    with ThreadPoolExecutor() as pool:
        running = pool.submit(evaluate, path, small, folds=8, params=params, scheduler=address)
        wait_until(lambda: len(journal()) >= 3)
        (victim,) = [worker for worker in workers if worker.pid == journal()[-1]]
        victim.kill()
        (remote,) = running.result(timeout=120)
    assert len(set(journal())) == 2
    assert_equals_local(remote, monkeypatch, path, small, folds=8)
