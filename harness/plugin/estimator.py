"""A plugin made from an ordinary scikit-learn classifier."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import isfinite
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, create_model
from sklearn.base import BaseEstimator, clone

from ..data.cascade import Cascade, Floats
from ..errors import PluginError
from ..hookspecs import hookimpl
from ..typed import readings
from .examples import Examples
from .params import Field, Params

_ROW_WANTED = "the function given to from_estimator must return a list of numbers"


def from_estimator(
    estimator: Any, features: Callable[[Cascade], ArrayLike], name: str | None = None
) -> Any:
    """A plugin that fits `estimator` to one row of `features(cascade)` per cascade.

    The estimator's own settings become the plugin's parameters.
    """
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        raise PluginError(
            "from_estimator takes a scikit-learn estimator first, such as LogisticRegression() "
            f"with its parentheses, not {estimator!r:.60}"
        )
    return _EstimatorPlugin(estimator, features, name or type(estimator).__name__)


def _plain_value(value: object) -> object:
    """Estimators declare no types, so text is a number or a tuple whenever it looks like one."""
    reading = next(readings(value), value)
    if reading == [value]:
        return value
    return tuple(map(_plain_value, reading)) if isinstance(reading, list | tuple) else reading


def _is_storable(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_storable, value))
    return isinstance(value, int | str | None) or (isinstance(value, float) and isfinite(value))


def _as_row(described: ArrayLike | None) -> Floats:
    with suppress(TypeError, ValueError):
        if described is not None:  # NumPy would read it as NaN.
            return np.array(described, float)
    raise PluginError(f"{_ROW_WANTED}, not {described!r:.60}")


def _as_table(rows: Sequence[Floats]) -> Floats:
    sizes = sorted({row.size for row in rows})
    if len(sizes) > 1:
        raise PluginError(f"{_ROW_WANTED} of one length, not of {sizes[0]} to {sizes[-1]}")
    return np.array(rows)


class _EstimatorPlugin:
    def __init__(self, estimator: Any, features: Callable[[Cascade], ArrayLike], name: str) -> None:
        self.estimator, self.features, self.name = estimator, features, name
        self.__doc__ = f"A scikit-learn {type(estimator).__name__}."
        setting = Annotated[Any, BeforeValidator(_plain_value)]
        settings: dict[str, Any] = {
            key: (
                setting,
                Field(value, validate_default=False, description="Passed to the estimator."),
            )
            for key, value in estimator.get_params().items()
            if _is_storable(value) and not key.endswith("random_state") and not hasattr(Params, key)
        }

        class Validated(Params):
            def model_post_init(self, _: object) -> None:
                configured = clone(estimator).set_params(**dict(self))
                # scikit-learn would check its settings only once training has begun.
                for part in configured, *configured.get_params().values():
                    if isinstance(part, BaseEstimator) and hasattr(part, "_parameter_constraints"):
                        part._validate_params()

        self.Params = create_model("Params", __base__=Validated, **settings)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without `Params`, a class that would pickle differently in every process."""
        declarations = {key: value for key, value in vars(self).items() if key.isupper()}
        return _EstimatorPlugin, (self.estimator, self.features, self.name), declarations

    @hookimpl
    def featurize(self, cascades: Sequence[Cascade]) -> list[Floats]:
        return [_as_row(self.features(cascade)) for cascade in cascades]

    @hookimpl
    def fit(self, train: Examples, classes: Sequence[str], params: Params, seed: int) -> Any:
        model = clone(self.estimator)
        seeds = {
            key: seed
            for key, value in model.get_params().items()
            if key.endswith("random_state") and value is None
        }
        model.set_params(**dict(params), **seeds).fit(_as_table(train.items), train.labels)
        # Some estimators have the method only with certain settings, or once they are fitted.
        if not hasattr(model, "predict_proba"):
            raise PluginError(
                f"this {type(model).__name__} gives no probabilities, as it has no predict_proba; "
                "wrap it in scikit-learn's CalibratedClassifierCV"
            )
        return model, len(classes)

    @hookimpl
    def predict(self, state: Any, items: Sequence[Floats]) -> Floats:
        model, class_count = state
        probabilities = np.zeros((len(items), class_count))
        probabilities[:, model.classes_] = model.predict_proba(_as_table(items))
        return probabilities
