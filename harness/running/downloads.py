"""Telling downloads in the user's cache folder, like pretrained weights, from fits' own work.

All folds may read what the first one downloads there.
"""

import os
import sys
from pathlib import Path
from traceback import walk_stack

from platformdirs import user_cache_dir

from . import cache

_FOLDERS = (user_cache_dir(), "~/.cache", "~/.keras")
_PICKLES = (".pkl", ".pickle", ".joblib")
"""More likely a fit's own work, even if nobody was seen to write it."""
_OWN_WORK = "own work"
"""A section of the cache."""


def is_under_way() -> bool:
    """Whether a function like Hugging Face's, PyTorch's, urllib's or Keras's is downloading."""
    names = (frame.f_code.co_name for frame, _ in walk_stack(sys._getframe()))
    return any("download" in name or name in ("urlretrieve", "get_file") for name in names)


def note_own_work(path: str) -> None:
    """Before it is written, since a fit that runs alongside may read it at once."""
    if _is_in_cache_folder(path):
        cache.write(_OWN_WORK, cache.digest(path), os.fsencode(path), quietly=True)


def is_download(path: str) -> bool:
    if not _is_in_cache_folder(path) or path.endswith(_PICKLES):
        return False
    return not cache.read(_OWN_WORK, cache.digest(path))


def _is_in_cache_folder(path: str) -> bool:
    return any(Path(path).is_relative_to(Path(each).expanduser()) for each in _FOLDERS)
