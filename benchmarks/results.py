"""The evaluations behind docs/results.md, each timed with a cold cache.

    python -m benchmarks.results FOLDER

FOLDER holds mediaeval.zip, twitter16.zip and twitter16-events.csv. Results go to ./results.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness.metrics import Estimate
from harness.report.wording import estimate_cell

from .measure import HARNESS, command, row

SEED = 100
QUICK = ("audience", "structure", "prior")
NEURAL = ("gcn", "dgcnn", "malstm_fcn", "gat", "two_stage", "ensemble")


def evaluations() -> Iterator[str]:
    wico, twitter = "--data mediaeval.zip", "--data twitter16.zip"
    for plugin in QUICK + NEURAL:
        for split in "stratified", "author":
            repeats = 3 if plugin in QUICK else 1
            yield f"--plugin {plugin} {wico} --split {split} --repeats {repeats}"
    for plugin in "gcn", "dgcnn":
        yield f"--plugin {plugin} {wico} --set time=true --set profile=true"
    for relative in "false", "true":
        yield f"--plugin malstm_fcn {wico} --set units=8 --set relative_time={relative}"
    for plugin in QUICK[:2]:
        yield from (
            f"--plugin {plugin} {wico} --task {t} --repeats 3" for t in ("binary", "conspiracy")
        )
        yield f"--plugin {plugin} {twitter} --repeats 3"
        yield f"--plugin {plugin} {twitter} --repeats 3 --split group --groups twitter16-events.csv"
    for ingredient in "history", "communities", "summaries":
        yield f"--plugin audience {wico} --repeats 3 --set {ingredient}=false"


def main() -> None:
    row("Options", "MCC", "AUC", "Classes predicted", "Seconds", "Largest process (GB)")
    for options in evaluations():
        with tempfile.TemporaryDirectory() as cache:
            words = *options.split(), "--seed", SEED, "--json", "--out", Path("results").resolve()
            run = command(
                *HARNESS,
                "evaluate",
                *words,
                env={"HARNESS_CACHE_DIR": cache},
                cwd=Path(sys.argv[1]),
            )
        (result,) = json.loads(run.output)["results"]
        scores = (
            estimate_cell(Estimate(*(result[s + end] for end in ("", "_low", "_high"))))
            for s in ("mcc", "auc")
        )
        predicted = sum(map(any, zip(*result["confusion"], strict=True)))
        row(options, *scores, predicted, run.seconds, run.largest_process_gb)


if __name__ == "__main__":
    main()
