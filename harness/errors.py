"""The two kinds of failure: the user's input, and a plugin's code."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any


class HarnessError(Exception):
    """`results` holds what the other plugins of the same call finished."""

    results: Sequence[Any] = ()


class InputError(HarnessError):
    """Data, a setting or a file cannot be used. The message says where and why."""


class PluginError(HarnessError):
    """A plugin crashed, or returned something unusable."""


class ContractError(InputError):
    """A plugin is declared wrongly, which shows as soon as it is loaded."""


class CascadeError(InputError):
    """One cascade cannot be processed. Plugins know no ids, so the core adds the name."""

    cascade: object = None


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    names = sorted(valid)
    nearest = get_close_matches(name, names)
    hint = f"Did you mean {' or '.join(nearest)}? " if nearest else ""
    return InputError(f"unknown {kind} {name!r}. {hint}Valid: {', '.join(names) or 'none'}")


def require_choice(kind: str, name: str, valid: Sequence[str]) -> None:
    if name not in valid:
        raise unknown_name(kind, name, valid)


def some(names: Iterable[object], shown: int = 5) -> str:
    """The first few names, for a message."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - shown:,} more" if len(texts) > shown else ""
    return ", ".join(texts[:shown]) + rest
