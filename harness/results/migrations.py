"""Earlier result formats, brought up to date as they are read. Their files are never rewritten."""

from typing import Any

from ..data.pruning import format_duration
from ..data.simulator import DEFAULT_NAME
from ..typed import split_at_commas

Stored = dict[str, Any]


def from_format_1(old: Stored) -> Stored:
    """Format 1 knew only cross-validation, and kept a list per repeat beside `ids`."""
    model, data, protocol = old["model"], old["data"], old["protocol"]
    count, repeats = protocol["folds"], old["repeats"]
    kept_together = {"author": "author", "group": "group"}.get(protocol["split"])
    return {
        **{key: old[key] for key in ("format", "created", "versions", "classes", "audit")},
        "spec": {
            "plugin": model["spec"],
            "data": None if data["name"] == DEFAULT_NAME else data["name"],
            "prune": data["prune"],
            "until": None if data["until"] is None else format_duration(data["until"]),
            **{key: protocol[key] for key in ("task", "split", "folds", "repeats", "seed")},
            "groups": protocol["groups_file"],
            "validation": 0.03,
            "params": model["given"],
            "grid": {key: split_at_commas(text) for key, text in model["grid"].items()},
            "inner_folds": model["inner_folds"],
            "decision": model["decision"],
        },
        "model": {
            **{key: model[key] for key in ("name", "params", "digest")},
            "from_object": model["digest"] is None,
        },
        "data": data | {"bare_fingerprint": data["fingerprint"]},
        "split": {
            "description": f"{count} folds that keep each {kept_together} together"
            if kept_together
            else f"{count} stratified folds"
        },
        "scores": {
            metric: dict(
                zip(
                    ("value", "low", "high"), (old[metric], *old[f"{metric}_interval"]), strict=True
                )
            )
            for metric in ("mcc", "auc")
        },
        "cascades": {key: old[key] for key in ("ids", "labels", "sizes", "groups")},
        "folds": [
            fold | {"repeat": number}
            for number, repeat in enumerate(repeats)
            for fold in repeat["folds"]
        ],
        "rows": {
            "cascade": list(range(len(old["ids"]))) * len(repeats),
            "fold": [
                number * count + fold
                for number, repeat in enumerate(repeats)
                for fold in repeat["fold_of"]
            ],
            **{
                key: [value for repeat in repeats for value in repeat[key]]
                for key in ("predicted", "probabilities", "known_accounts")
            },
        },
    }
