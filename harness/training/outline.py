"""Comparing any two items but for rounding, without needing their classes."""

from collections.abc import Mapping, Set
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

_RELATIVE = 1e-4
_NEGLIGIBLE = 1e-7
_NOTICEABLE = 1e-2
_DEEPEST = 100


def outline(item: Any, outer: tuple[int, ...] = ()) -> Any:
    """All that an item holds, as nested lists of arrays and of simple values."""
    if type(item) in (type(None), bool, int, str, bytes):
        return item
    if isinstance(item, type | FunctionType | BuiltinFunctionType | ModuleType):
        return item.__name__
    if id(item) in outer or len(outer) > _DEEPEST:
        return "a cycle"
    if hasattr(type(item), "__outline__"):
        return item.__outline__()
    if isinstance(item, float | complex | np.generic | np.ndarray):
        if not (array := np.array(item)).dtype.hasobject:
            return array
        parts = array.ravel().tolist()
    elif hasattr(type(item), "__dlpack__") and hasattr(item, "detach"):
        # A PyTorch tensor pickles as raw bytes, in which rounding would count.
        dense = item.detach().cpu().to_dense()
        return np.array((dense.double() if dense.is_floating_point() else dense).tolist())
    elif isinstance(item, Set):
        parts = sorted(item, key=repr)
    elif isinstance(item, Mapping):
        parts = [part for key in sorted(item, key=repr) for part in (key, item[key])]
    elif isinstance(item, list | tuple):
        parts = list(item)
    else:
        recipe = item.__reduce_ex__(4)
        parts = [recipe] if isinstance(recipe, str) else [*recipe[:3], *map(_listed, recipe[3:5])]
    return [outline(part, (*outer, id(item))) for part in parts]


def _listed(entries: Any) -> list[Any]:
    return list(entries or ())


def same(first: Any, second: Any) -> bool:
    """Whether two outlines agree."""
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same, first, second))
    if isinstance(first, list) or isinstance(second, list):
        return False
    one, other = np.asarray(first), np.asarray(second)
    if one.shape != other.shape or not {one.dtype.kind, other.dtype.kind} <= set("biufc"):
        return one.shape == other.shape and one.tolist() == other.tolist()
    if {one.dtype.kind, other.dtype.kind} <= set("biu"):
        return bool((one == other).all())
    # Rounding errors are in proportion to the terms of a sum, even where these cancel.
    sizes = np.abs(one[np.isfinite(one) & (one != 0)])
    typical = float(np.quantile(sizes, 0.25, method="lower")) if sizes.size else 0
    relative = max(_RELATIVE, 4 * float(np.finfo(np.result_type(one, other, np.float16)).eps))
    return bool(
        np.allclose(
            one, other, relative, _NEGLIGIBLE + min(relative * typical, _NOTICEABLE), equal_nan=True
        )
    )
