"""What stands for `Cascade.times` in data that has none."""

from typing import Any, NoReturn

from numpy.lib.mixins import NDArrayOperatorsMixin

from ..errors import InputError


class NoTimes(NDArrayOperatorsMixin):
    """Refuses every use. Zeros or NaN would let a model of timing report a meaningless score."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise InputError(
            "this data has no times, and the model needs them; "
            "a plugin that can do without them checks cascade.has_times"
        )

    __array__ = __array_ufunc__ = __array_function__ = __getitem__ = __iter__ = __len__ = _refuse

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    def __repr__(self) -> str:
        return "NO_TIMES"

    def __reduce__(self) -> str:
        return "NO_TIMES"


NO_TIMES: Any = NoTimes()
