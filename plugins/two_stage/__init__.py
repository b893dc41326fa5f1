"""The paper's proposal: a gate finds conspiracies, then a specialist tells their kinds apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import harness
from harness.features import sharing_summaries

# These speak for this plugin's own code; each child makes its own declarations.
STATELESS = True
SELF_CONTAINED = True

_USUAL_NEGATIVES = ("non_conspiracy", "non-rumor", "non-rumour", "rest", "real", "true")


class Params(harness.Params):
    gate: harness.Child = harness.Field(
        "gat", description="Separates the negative class from all others."
    )
    specialist: harness.Child = harness.Field(
        "structure", description="Separates the others, and is trained on them alone."
    )
    negative: str | None = harness.Field(
        None,
        description="The class that the gate stops; by default non_conspiracy, non-rumor or such.",
    )


@dataclass(frozen=True)
class Stages:
    negative: int
    gate: Any
    specialist: Any
    """None when only one class passes the gate."""


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: Params) -> list[tuple[Any, Any]]:
    with sharing_summaries():
        items = params.gate.featurize(cascades), params.specialist.featurize(cascades)
    return list(zip(*items, strict=True))


@harness.hookimpl
def fit(
    train: harness.Examples,
    validation: harness.Examples,
    classes: Sequence[str],
    params: Params,
    seed: int,
) -> Stages:
    negative = _negative_class(classes, params.negative)
    gate_seed, specialist_seed = np.random.default_rng(seed).integers(2**31, size=2).tolist()

    def for_gate(examples: harness.Examples) -> harness.Examples:
        return replace(examples.part(0), labels=(examples.labels == negative).astype(np.int64))

    def for_specialist(examples: harness.Examples) -> harness.Examples:
        passed = examples.part(1).take(examples.labels != negative)
        return replace(passed, labels=passed.labels - (passed.labels > negative))

    gate_classes = (f"not {classes[negative]}", classes[negative])
    gate = params.gate.fit(for_gate(train), for_gate(validation), gate_classes, gate_seed)
    others = [name for name in classes if name != classes[negative]]
    if len(others) == 1:
        return Stages(negative, gate, None)
    parts = for_specialist(train), for_specialist(validation)
    if not len(parts[1]):
        parts = parts[0].hold_out(specialist_seed)
    return Stages(negative, gate, params.specialist.fit(*parts, others, specialist_seed))


@harness.hookimpl
def predict(state: Stages, items: Sequence[tuple[Any, Any]], params: Params) -> np.ndarray:
    for_gate, for_specialist = zip(*items, strict=True)
    passes, stopped = params.gate.predict(state.gate, for_gate).T
    kinds = np.ones((len(items), 1))
    if state.specialist is not None:
        kinds = params.specialist.predict(state.specialist, for_specialist)
    return np.insert(passes[:, None] * kinds, state.negative, stopped, axis=1)


@harness.hookimpl
def save(state: Stages) -> dict[str, Any]:
    return {"negative": state.negative, "gate": state.gate, "specialist": state.specialist}


@harness.hookimpl
def load(saved: dict[str, Any]) -> Stages:
    return Stages(**saved)


def _negative_class(classes: Sequence[str], given: str | None) -> int:
    for name in [given] if given else _USUAL_NEGATIVES:
        if name in classes:
            return classes.index(name)
    if len(classes) == 2 and not given:
        return 1
    raise harness.InputError(
        f"name the class that the gate stops with --set negative=CLASS, one of {', '.join(classes)}"
    )
