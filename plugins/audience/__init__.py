"""Who spreads what: the label history of a cascade's accounts, and the communities they form."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import harness
from harness.features import Named, sharing_summaries, summary_rows
from harness.spare_core import side_by_side
from harness.tabular import OptionalInputs, import_fitting_libraries

# These speak for this plugin's own code; each child makes its own declarations.
STATELESS = True
SELF_CONTAINED = True


class FeatureParams(OptionalInputs):
    fallback: harness.Child = harness.Field(
        "structure", description="The plugin that takes over when no account is known."
    )


class Params(FeatureParams):
    history: bool = harness.Field(
        True, description="Use the labels of training cascades that its accounts took part in."
    )
    communities: bool = harness.Field(
        True, description="Use the training cascades reached through chains of shared accounts."
    )
    summaries: bool = harness.Field(
        True, description="Use shape, timing, profile counts and features."
    )
    landmarks: int = harness.Field(
        800, ge=1, description="Training cascades that each cascade is compared with."
    )

    def model_post_init(self, _: object) -> None:
        if not (self.history or self.communities or self.summaries):
            raise ValueError("leave one of history, communities and summaries on")


class Item(NamedTuple):
    accounts: np.ndarray
    summary: Named
    fallback: Any


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: FeatureParams) -> list[Item]:
    accounts = [c.accounts if c.has_accounts else c.accounts[:0] for c in cascades]
    with sharing_summaries():
        summaries = summary_rows(cascades, params.time, params.profile)
        fallbacks = params.fallback.featurize(cascades)
    return [Item(*parts) for parts in zip(accounts, summaries, fallbacks, strict=True)]


@harness.hookimpl
def fit(
    train: harness.Examples,
    validation: harness.Examples,
    classes: Sequence[str],
    params: Params,
    seed: int,
) -> Any:
    from .model import AudienceModel

    def fit_fallback() -> Any:
        return params.fallback.fit(train.part(-1), validation.part(-1), classes, seed)

    if not any(len(item.accounts) for item in train.items):
        return None, fit_fallback()
    import_fitting_libraries()
    fallback, model = side_by_side(
        fit_fallback, lambda: AudienceModel.fit(train, len(classes), params, seed)
    )
    return model, fallback


@harness.hookimpl
def predict(state: Any, items: Sequence[Item], params: Params) -> np.ndarray:
    model, fallback = state

    def ask_fallback() -> np.ndarray:
        return params.fallback.predict(fallback, [item.fallback for item in items])

    if model is None:
        return ask_fallback()
    uninformed, (informed, known_accounts) = side_by_side(
        ask_fallback, lambda: model.predict(items)
    )
    # In training, having no known account is itself a clue; among new accounts it is none.
    doubt = 0.25 ** known_accounts[:, None]
    return (1 - doubt) * informed + doubt * uninformed


@harness.hookimpl
def save(state: Any) -> dict[str, Any]:
    model, fallback = state
    return {"model": model and model.save(), "fallback": fallback}


@harness.hookimpl
def load(saved: dict[str, Any]) -> Any:
    from .model import AudienceModel

    return saved["model"] and AudienceModel.load(saved["model"]), saved["fallback"]
