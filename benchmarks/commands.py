"""Time every command and the Python call behind it, in seconds.

python -m benchmarks.commands CORPUS [CORPUS ...] [--only PART ...]

The parts are `corpora` (each one given, and 50 simulated cascades), `tenfold` (ten copies of the
corpus with the most posts, as a table), `everyday` and `report` (on the first), and `trees`.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stderr
from functools import partial
from io import StringIO
from pathlib import Path

import harness
from harness import features
from harness.data.simulator_files import write_simulation

from . import inputs
from .measure import HARNESS, cold, command, row, seconds

PARTS = ("corpora", "tenfold", "everyday", "report", "trees")
SCIKIT_LEARN_PLUGIN = """
import harness
from sklearn.linear_model import LogisticRegression

plugin = harness.from_estimator(LogisticRegression(), lambda c: [c.size / 99, len(c.edges) / 99])
"""
STUDY = "[datasets.given]\ndata = '{}'\n[models.prior]\n"
# The cheapest model, so that the times are the harness's own.
MODEL = "prior"

Case = tuple[Sequence[object], Callable[[], object]]
"""A command's words and its Python call."""


@contextmanager
def afresh() -> Iterator[Path]:
    """In an empty folder, with an empty cache, and with no notices among the table's rows."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), redirect_stderr(StringIO()):
        os.environ["HARNESS_CACHE_DIR"] = scratch
        yield Path(scratch)


def typed(words: Sequence[object]) -> float:
    return command(*HARNESS, *words, cwd=Path.cwd()).seconds


def data_cases(path: Path, data: harness.Dataset, new: Path) -> dict[str, Case]:
    """Those that read a dataset, in an order in which each finds the files that it needs."""
    on, model = ("--data", path), ("--plugin", MODEL)
    folds = min(harness.Spec.folds, *Counter(data.labels.tolist()).values())
    return {
        "inspect": (("inspect", *on), lambda: harness.inspect(data)),
        "folds": (
            ("folds", *on, "--folds", folds),
            lambda: harness.export_folds(data, folds=folds),
        ),
        "evaluate": (
            ("evaluate", *model, *on, "--folds", folds),
            lambda: harness.evaluate(MODEL, data, folds=folds),
        ),
        "train": (
            ("train", *model, *on, "--out", "model"),
            lambda: harness.train(MODEL, data, out="model"),
        ),
        "predict": (("predict", "model", *on), lambda: harness.predict("model", data, out="p.csv")),
        "submit": (
            ("submit", *model, *on, "--test", new),
            lambda: harness.submit(MODEL, data, test=new),
        ),
        "report": (("report", *on), lambda: harness.write_report(data=data)),
        "check": (("check", *model, *on), lambda: harness.check(MODEL, data)),
    }


def posts_in(data: harness.Dataset) -> int:
    return sum(cascade.size for cascade in data.cascades + data.test_cascades)


def time_dataset(path: Path, new: Path) -> harness.Dataset:
    """A command loads it again, from the cache if it is an archive. A call is handed it loaded."""
    with afresh():
        first = seconds(partial(harness.load, path))
        start, data = time.perf_counter(), harness.load(path)
        loads = f"{first:.1f}, {time.perf_counter() - start:.1f}"
        cases = data_cases(path, data, new).values()
        commands = [typed(words) for words, _ in cases]
    with afresh():
        calls = [seconds(call) for _, call in cases]
    cells = (f"{whole:.1f} / {call:.1f}" for whole, call in zip(commands, calls, strict=True))
    row(path.name, f"{posts_in(data):,}", loads, *cells)
    return data


def time_datasets(corpora: Sequence[Path], parts: Sequence[str], folder: Path) -> None:
    write_simulation(small := folder / "50 cascades.zip", 50, seed=0)
    cases = data_cases(small, harness.load(small), small)
    with afresh():
        for _, call in cases.values():
            call()  # So that no call is timed with its imports.
    row("Data (command / call)", "Posts", "load, again", *cases)
    if "corpora" in parts:
        datasets = (time_dataset(path, small) for path in (small, *corpora))
    else:
        datasets = (harness.load(path) for path in corpora)
    largest = max(datasets, key=posts_in)
    if "tenfold" in parts:
        path = folder / f"10 x {Path(largest.name).stem}.parquet"
        inputs.write_copies(largest, 10, path)
        time_dataset(path, small)


def time_case(name: str, words: Sequence[object], call: Callable[[], object] | None = None) -> None:
    row(name, typed(words), seconds(call) if call else "")


def time_everyday(data: Path) -> None:
    for words in ("--help",), ("plugins",), ("new", "mine"), ("cache",):
        time_case(words[0], words)
    time_case("simulate", ("simulate", "--out", "simulated.zip"), harness.simulate)
    Path("study.toml").write_text(STUDY.format(data))
    study = partial(harness.study, "study.toml", out="again", rerun=True)
    time_case("study of one cell", ("study", "study.toml"), study)
    (evaluate := partial(harness.evaluate, MODEL, data))()
    time_case("evaluate, repeated", ("evaluate", "--plugin", MODEL, "--data", data), evaluate)
    if harness.load(data).test_ids:
        run = harness.submit(MODEL, data).path
        time_case("score", ("score", run, "--truth", run), partial(harness.score, run, run))
    model = harness.train("audience", data).save("audience.model")
    predict = partial(harness.predict, model, data)
    time_case("predict, audience", ("predict", model, "--data", data), predict)
    time_case("check, dgcnn", ("check", "--plugin", "dgcnn"))
    for name, ending in {"undeclared": "", "stateless": "STATELESS = True"}.items():
        (file := Path(f"{name}.py").resolve()).write_text(SCIKIT_LEARN_PLUGIN + ending)
        timed = cold("evaluate", "--plugin", file, "--data", data)
        row(f"evaluate, {name} logistic regression", timed.seconds, "")


def time_reports(data: Path) -> None:
    (result,) = harness.evaluate(MODEL, data, out=None)
    for count in 10, 100:
        inputs.write_results(result, count, folder := Path(str(count)))
        time_case(
            f"compare, {count} results", ("compare", folder), partial(harness.compare, folder)
        )
        report = partial(harness.write_report, folder, data=data)
        time_case(f"report, {count} results", ("report", folder, "--data", data), report)


def time_trees() -> None:
    features.node_measures(inputs.trees(9).values())  # Loads the kernels.
    for name, tree in inputs.trees(1_000_000).items():
        measure = partial(features.node_measures, [tree])
        row(f"Nine node measures, a {name} of a million", "", seconds(measure))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpora", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    parts, first = set(options.only), options.corpora[0]
    if parts & {"corpora", "tenfold"}:
        with afresh() as folder:
            time_datasets(options.corpora, options.only, folder)
        print()
    if parts - {"corpora", "tenfold"}:
        row("Work", "Command", "Call")
    for part, time_part in ("everyday", time_everyday), ("report", time_reports):
        if part in parts:
            with afresh():
                time_part(first)
    if "trees" in parts:
        time_trees()


if __name__ == "__main__":
    main()
