"""Library calls that open files in compiled code, made to announce them as Python's `open` does."""

import os
import sys
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import Any

import wrapt

_READ, _WRITE = os.O_RDONLY, os.O_TRUNC
# LightGBM and PyTorch read through Python. Others, like pandas, do both.
_CALLS = {
    "lightgbm": {"Booster.save_model": _WRITE},
    "pyarrow.parquet": {
        "ParquetDataset.__init__": _READ,
        "ParquetFile.__init__": _READ,
        "ParquetWriter.__init__": _WRITE,
    },
    "safetensors.numpy": {"load_file": _READ, "save_file": _WRITE},
    "safetensors.torch": {"load_file": _READ, "save_file": _WRITE},
    "torch": {"save": _WRITE},
    "xgboost": {"Booster.load_model": _READ, "Booster.save_model": _WRITE},
}


def announce_them() -> None:
    """Of each library, once it is imported."""
    for module, calls in _CALLS.items():
        for name, flags in calls.items():
            _before(module, name, partial(_announce_first_path, flags))
    _before("h5py", "File.__init__", _announce_hdf5)
    _before("tensorflow", "train.Checkpoint.read", _announce_checkpoint)


def _before(module: str, name: str, announce: Any) -> None:
    def announcing(original: Any, _: Any, arguments: tuple[Any, ...], keywords: Any) -> Any:
        announce(*arguments, **keywords)
        return original(*arguments, **keywords)

    def wrap(imported: ModuleType) -> None:
        with suppress(AttributeError):  # Another version may lack it, and must still work.
            wrapt.wrap_function_wrapper(imported, name, announcing)

    wrapt.register_post_import_hook(wrap, module)


def _announce_first_path(flags: int, /, *arguments: Any, **keywords: Any) -> None:
    for argument in *arguments, *keywords.values():
        if isinstance(argument, str | os.PathLike):
            return sys.audit("open", argument, None, flags)


def _announce_hdf5(name: Any = None, mode: Any = "r", *_: Any, **__: Any) -> None:
    """Keras keeps its checkpoints in these."""
    _announce_first_path(_WRITE if str(mode)[0] in "wx" else _READ, name)


def _announce_checkpoint(save_path: Any = None, *_: Any, **__: Any) -> None:
    """TensorFlow names a checkpoint by what the names of its files begin with."""
    _announce_first_path(_READ, f"{save_path}.index")
