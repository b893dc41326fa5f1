import csv
from pathlib import Path

import numpy as np

import harness
from harness.report.paper import write_paper
from harness.results.storage import write_result


def made_up(template, model, dataset=None, right=0.8, names=None, known=None, **settings):
    """A result that is right on about that share of its rows, or on those of a mask.

    With a `dataset` it is labelled as a study's. `names` are its classes.
    """
    stored, names = template.model_dump(), names or template.classes
    rows, classes = len(template.rows.cascade), len(names)
    random = np.random.default_rng(0)
    labels = np.arange(len(template.cascades.ids)) % classes
    truth = labels[template.rows.cascade]
    is_right = random.random(rows) < right if np.isscalar(right) else right
    predicted = np.where(is_right, truth, (truth + 1 + np.arange(rows) % (classes - 1)) % classes)
    weights = np.eye(classes)[predicted] + random.random((rows, classes))
    stored["cascades"]["labels"] = labels.tolist()
    stored["rows"] |= {
        "predicted": predicted.tolist(),
        "probabilities": (weights / weights.sum(axis=1, keepdims=True)).tolist(),
        "known_accounts": list(np.arange(rows) % 40 if known is None else known),
    }
    stored["model"]["name"] = model
    stored["spec"] |= {"plugin": model, **settings}
    named = {"model": model, "dataset": dataset} if dataset else {}
    return harness.Result(**stored | {"classes": names, "scores": {}, "labels": named})


def store(results):
    for number, result in enumerate(results):
        write_result(Path(f"results/{number}.result.json"), result)


def paper(results, failures=(), against=None, folder="paper", title="A study"):
    write_paper(
        results, Path(folder), title=title, metric="mcc", against=against, failures=failures
    )
    return Path(folder)


def csv_rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))
