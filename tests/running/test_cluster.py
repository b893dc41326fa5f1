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


def library(version):
    return {
        "shelf.py": "",
        f"shelf-{version}.dist-info/METADATA": f"Name: shelf\nVersion: {version}\n",
        f"shelf-{version}.dist-info/RECORD": "shelf.py,,\n",
    }


def installed(power):
    source = PLUGIN_FILE.replace("/ c.size)", "/ c.size) ** helper.POWER")
    return {
        "outsider.py": "import helper\n" + source.replace("0.001", "helper.POWER / 9"),
        "helper.py": f"POWER = {power}",
        "outsider-1.dist-info/RECORD": "outsider.py,,\n",
        "outsider-1.dist-info/METADATA": "Name: outsider\nVersion: 1\n",
        "outsider-1.dist-info/entry_points.txt": "[harness.plugins]\noutsider = outsider\n",
    }


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    site = write_files(home / "site", installed(1) | library(1))
    # The scheduler has Dask alone.
    bare = write_files(
        home / "bare", {f"{name}.py": "raise ImportError" for name in ("harness", "pydantic")}
    )
    processes = []

    def start(*words):
        folder = write_files(home / str(len(processes)), {"log": ""})
        environment = os.environ | {
            "HARNESS_CACHE_DIR": str(folder),
            "PYTHONPATH": str(bare if words[0] == "scheduler" else site),
        }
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


def test_a_bundled_plugin_predicts_as_it_does_locally(cluster, small, monkeypatch):
    (remote,) = evaluate("structure", small, params={"trees": 5}, scheduler=cluster[0])
    assert_equals_local(remote, monkeypatch, "structure", small, params={"trees": 5})


def test_a_plugin_travels_with_its_helpers_and_data(cluster, small, monkeypatch):
    late = """
    import knob
    assert ("client" in __file__) == Path("client").exists(), "a worker read the client's disk"
    time.sleep(knob.PAUSE * float(Path(__file__).with_name("scale.txt").read_text()))
"""
    source = PLUGIN_FILE.replace("    time.sleep(params.pause)\n", late)
    # Long enough to be a checkpoint, which it must not be taken for.
    scale = "1." + "0" * 100
    write_files("client", {"box/__init__.py": source, "box/scale.txt": scale, "knob.py": "PAUSE=0"})
    (remote,) = evaluate("client/box", small, scheduler=cluster[0])
    assert_equals_local(remote, monkeypatch, "client/box", small)


def test_a_file_that_stays_behind_is_explained(cluster, small):
    write_files(".", {"weights.txt": "1"})
    reading = "Path(__file__).with_name('weights.txt').read_text()"
    path = write_plugin(old="time.sleep(params.pause)", new=reading)
    with pytest.raises(harness.PluginError, match=r"(?s)weights\.txt.*inside its package"):
        evaluate(path, small, scheduler=cluster[0])


def test_reading_an_earlier_fits_checkpoint_is_refused(cluster, small):
    steps = (
        "np.load('best.npy') if os.path.exists('best.npy') else np.save('best.npy', train.labels)"
    )
    path = write_plugin(old="time.sleep(params.pause)", new=f"{steps}; time.sleep(0.02)")
    with pytest.raises(harness.PluginError, match=r"read best\.npy, which changes from fit to fit"):
        evaluate(path, small, scheduler=cluster[0])


@pytest.mark.parametrize("name", ["outsider", "stranger"])
def test_workers_run_the_clients_copy_of_a_plugin(cluster, small, monkeypatch, name):
    files = {
        k.replace("outsider", name): v.replace("outsider", name) for k, v in installed(2).items()
    }
    sys.path.insert(0, str(write_files("site", files).resolve()))
    (remote,) = evaluate(name, small, scheduler=cluster[0])
    assert_equals_local(remote, monkeypatch, name, small)


def test_an_older_helper_that_only_a_worker_imports_is_refused(cluster, small):
    sys.path.insert(0, str(write_files("site", {"helper.py": "POWER = 2"}).resolve()))
    path = write_plugin(old="time.sleep(params.pause)", new="import helper")
    with pytest.raises(harness.InputError, match="its module helper is not the same code"):
        evaluate(path, small, scheduler=cluster[0])
    assert not list(Path("cache").glob("*/folds/*"))


def test_another_version_of_a_library_is_refused(cluster, small):
    sys.path.insert(0, str(write_files("site", library(2)).resolve()))
    path = write_plugin(old="time.sleep(params.pause)", new="import shelf")
    with pytest.raises(harness.InputError, match="shelf is 1 on one and 2 on the other"):
        evaluate(path, small, scheduler=cluster[0])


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
        workers[0].kill()
        (remote,) = running.result(timeout=120)
    assert_equals_local(remote, monkeypatch, path, small, folds=8)


def test_losing_the_last_worker_gives_a_message(cluster, small, monkeypatch):
    monkeypatch.setattr("harness.running.cluster.WORKER_WAIT_SECONDS", 2)
    address, workers = cluster
    path, params = write_plugin(), {"journal": str(Path("journal").resolve()), "pause": 60}
    with ThreadPoolExecutor() as pool:
        running = pool.submit(evaluate, path, small, params=params, scheduler=address)
        wait_until(journal)
        for worker in workers:
            worker.kill()
        with pytest.raises(harness.InputError, match="has had no workers"):
            running.result(timeout=50)
