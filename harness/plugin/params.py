"""How a plugin declares its parameters."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)
from pydantic.fields import FieldInfo

from ..typed import as_typed, as_typed_choices, readings

__all__ = ["Child", "Children", "Field", "Params"]

_NAMES_PLUGINS = object()

Child = Annotated[Any, _NAMES_PLUGINS]
"""Users give a plugin; hooks get a model with `featurize`, `fit` and `predict` methods."""
Children = Annotated[tuple[Any, ...], _NAMES_PLUGINS]
"""Several of them, separated by commas on the command line."""


class Params(BaseModel):
    """Subclass this as `Params` in a plugin, with one typed field per parameter."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_default=True,
        allow_inf_nan=False,
        protected_namespaces=(),
    )

    @field_validator("*", mode="wrap")
    @classmethod
    def _from_typed_text(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValidationError:
            for reading in readings(value):
                with suppress(ValidationError):
                    return validate(reading)
            raise


def names_plugins(field: FieldInfo) -> bool:
    return _NAMES_PLUGINS in field.metadata


def describe_params(
    params: type[Params], grid: Mapping[str, Sequence[object]]
) -> list[tuple[str, str, str, str]]:
    """Each parameter's name, type, default and meaning."""
    rows = []
    for name, field in params.model_fields.items():
        kind = _type_name(field.annotation)
        if names_plugins(field):
            kind = "plugins" if get_origin(field.annotation) is tuple else "plugin"
        default = (
            "required"
            if field.is_required()
            else as_typed(field.get_default(call_default_factory=True))
        )
        if name in grid:
            default = f"best of {as_typed_choices(grid[name])}"
        rows.append((name, kind, default, field.description or ""))
    return rows


def _type_name(annotation: object) -> str:
    if get_origin(annotation) in (Literal, Union, UnionType):
        return " or ".join(map(_type_name, get_args(annotation)))
    if annotation is NoneType:
        return "none"
    return annotation.__name__ if isinstance(annotation, type) else str(annotation)
