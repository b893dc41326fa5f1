import errno
import os
import random
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import harness

from ..helpers import (
    HARNESS,
    evaluate,
    journal,
    probabilities,
    run,
    wait_until,
    write_plugin,
)


def start(data, pause):
    words = ["evaluate", "--resume", "--plugin", write_plugin(), "--data", data, "--jobs", 2]
    words += ["--set", "journal=journal", "--set", f"pause={pause}"]
    return subprocess.Popen(
        [*HARNESS, *map(str, words)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("how", ["ctrl-c", "terminate", "kill"])
def test_no_worker_outlives_the_command(small_zip, how):
    command = start(small_zip, pause=600)
    wait_until(lambda: len(journal()) == 2)
    family = psutil.Process(command.pid).children(recursive=True)
    if how == "ctrl-c":
        os.killpg(command.pid, signal.SIGINT)
    else:
        getattr(command, how)()
    _, errors = command.communicate(timeout=60)
    wait_until(lambda: not any(map(alive, family)))
    if how != "kill":
        assert (command.returncode, b"Traceback" in errors) == (130, False)
        assert b"--resume" in errors
    assert not Path("results").exists()


def test_a_rerun_after_kills_gives_the_uninterrupted_result(small_zip, monkeypatch):
    moments = random.Random(0)
    for _ in range(2):
        # Two fits start at once, so only later ones show that a fold has finished.
        command, target = start(small_zip, pause=0.1), len(journal()) + 4
        wait_until(lambda: len(journal()) >= target or command.poll() is not None)  # noqa: B023
        time.sleep(moments.uniform(0, 0.25))
        command.kill()
        command.communicate()
    before = len(journal())
    command = start(small_zip, pause=0.1)
    command.communicate()
    assert command.returncode == 0
    assert len(journal()) - before < 10
    monkeypatch.setenv("HARNESS_CACHE_DIR", "another")
    (resumed,), (whole,) = harness.read_results(), evaluate("./model.py", small_zip, folds=10)
    assert (probabilities(resumed) == probabilities(whole)).all()


def test_commands_can_share_a_cache_and_folders(small_zip):
    shared = "--plugin", write_plugin(), "--data", small_zip
    commands = [("evaluate", *shared, "--jobs", 1)] * 2 + [
        ("submit", *shared, "--set", "pause=1")
    ] * 3
    with ThreadPoolExecutor(len(commands)) as pool:
        assert [done.returncode for done in pool.map(lambda c: run(*HARNESS, *c), commands)] == [
            0
        ] * 5
    assert len(harness.read_results()) == 1
    runs = sorted(Path("submissions").glob("*.txt"))
    assert [(path.stem[-3:], harness.score(path).cascades) for path in runs] == [
        (n, 50) for n in ("101", "102", "103")
    ]


@pytest.mark.parametrize("kept", [0, 0.5])
def test_truncated_cache_entries_are_recomputed(small, kept):
    path = write_plugin()
    (first,) = evaluate(path, small, params={"journal": "journal"})
    for entry in filter(Path.is_file, Path("cache").rglob("*")):
        os.truncate(entry, int(entry.stat().st_size * kept))
    (second,) = evaluate(path, small, params={"journal": "journal"}, resume=True)
    assert len(journal()) == 6
    assert (probabilities(first) == probabilities(second)).all()


def test_a_full_disk_gives_a_message_and_leaves_earlier_output_whole(cli, small_zip, monkeypatch):
    shared = "--plugin", "prior", "--data", small_zip
    cli("evaluate", *shared, "--jobs", 1)
    cli("submit", *shared)

    def stored():
        return {
            p: p.read_bytes()
            for folder in ("results", "submissions")
            for p in Path(folder).iterdir()
        }

    def full(descriptor):
        os.ftruncate(descriptor, 5)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = stored()
    monkeypatch.setattr(os, "fsync", full)
    for words in (
        ("evaluate", "--jobs", 1, "--seed", 1),
        ("evaluate", "--decision", "argmax"),
        ("submit", "--run", 101, "--overwrite"),
    ):
        done = cli(*words, *shared)
        assert (done.code, "No space left" in done.err) == (2, True)
    assert stored() == before
