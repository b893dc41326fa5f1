"""Refusing a fit that reads what an earlier fit wrote, since that one saw its test labels."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import PluginError
from ..files import shareable
from ..running import cache, watching
from ..running.downloads import is_download
from ..running.watching import Opened

_CHECKPOINT_REMEDY = (
    "Keep checkpoints in memory, or in a tempfile.TemporaryDirectory() per fit. "
    "If it owes nothing to the data, like a download, make it when the plugin is imported"
)
_UPDATE_REMEDY = (
    'Connecting to SQLite, or opening with "a+" or "r+", counts as reading. For metrics, call '
    'log(loss=...), open a text file with "a", or give each fit a new file, named by uuid.uuid4()'
)
_SMALLEST_CHECKPOINT = 64
"""In bytes. A counter or a flag holds no labels."""
_CLOCK_TICK = 0.01
"""File times lag behind the clock by up to this."""
_LEFT_BY_FITS = "checkpoints"
"""A section of the cache."""


@dataclass(frozen=True)
class FitFiles:
    written: set[str]
    restored: dict[str, str]
    """Those that it read after they had changed during the fit, as when restoring a checkpoint.
    Each has its remedy, in case the change was another fit's."""


def files_of_this_fit(plugin: str, first_fit_began: float, this_fit_began: float) -> FitFiles:
    written = {each.path for each in watching.opened if each.writes}
    restored = {}
    for read, is_own in _reads_that_could_hold_labels():
        is_new = _changed_since(read, max(this_fit_began - _CLOCK_TICK, first_fit_began))
        if is_own or is_new:
            restored[read.path] = _remedy(read)
        else:
            _require_no_fit_wrote(plugin, read, first_fit_began)
    if left := written.union(restored):
        _remember_as_left_by_a_fit(left)
        time.sleep(_CLOCK_TICK)  # Otherwise they could look new to the next fit.
    return FitFiles(written, restored)


def _reads_that_could_hold_labels() -> Iterator[tuple[Opened, bool]]:
    """Each with whether this fit had found that file empty, or emptied it."""
    begun_here: set[str] = set()
    before_appending: dict[str, Opened] = {}
    for each in watching.opened:
        if each.how == "write" or (each.writes and not each.size):
            begun_here.add(each.path)
        if each.how in ("append", "update"):
            before_appending.setdefault(each.path, each)
        if _readable_bytes(each) >= _SMALLEST_CHECKPOINT and not is_download(each.path):
            # Appending makes a file look new, although it keeps what other fits wrote.
            modified = before_appending.get(each.path, each).modified
            yield replace(each, modified=modified), each.path in begun_here


def _readable_bytes(opened: Opened) -> int:
    if opened.how == "update":
        # It stays open while the file grows.
        with suppress(OSError):
            return max(opened.size, Path(opened.path).stat().st_size)
    return opened.size if opened.reads else 0


def _require_no_fit_wrote(plugin: str, read: Opened, first_fit_began: float) -> None:
    culprit = f"plugin {plugin} read {shareable(read.path)}"
    if _changed_since(read, first_fit_began) or _changed_after_opening(read):
        # Its writer may have gone unseen, and repeating the command must not get it through.
        _remember_as_left_by_a_fit({read.path})
        raise PluginError(
            f"{culprit}, which changes from fit to fit, so one fold could learn from another's "
            f"test cascades. {_remedy(read)}."
        )
    if cache.read(_LEFT_BY_FITS, cache.digest(read.path, read.modified)):
        raise PluginError(
            f"{culprit}, which a fit of an earlier command wrote, so it could have learnt from "
            f"these test cascades. {_remedy(read)}. To vouch for this file, run "
            "harness cache --clear."
        )


def _changed_since(opened: Opened, moment: float) -> bool:
    """A time in the future, as a zip from another time zone leaves, shows no fit's hand."""
    return moment <= opened.modified <= time.time()


def _changed_after_opening(opened: Opened) -> bool:
    path = Path(opened.path)
    return path.exists() and path.stat().st_mtime != opened.modified


def _remedy(read: Opened) -> str:
    return _UPDATE_REMEDY if read.how == "update" else _CHECKPOINT_REMEDY


def _remember_as_left_by_a_fit(paths: set[str]) -> None:
    """To the next command, a checkpoint would otherwise look like pretrained weights."""
    for path in paths:
        with suppress(OSError):
            key = cache.digest(path, Path(path).stat().st_mtime)
            cache.write(_LEFT_BY_FITS, key, os.fsencode(path), quietly=True)
