"""What the readers of published corpora share."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from ...errors import InputError
from ..limits import MAX_CASCADE_FILE_BYTES
from ..source import Source, two_datasets

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@contextmanager
def json_file(source: Source, name: str) -> Iterator[Any]:
    """The file's content. Whatever the block cannot use of it is reported as the file's fault."""
    where = f"{source.path}, {name}"
    try:
        yield json.loads(source.read(name, MAX_CASCADE_FILE_BYTES))
    except json.JSONDecodeError as error:
        cause = f"not JSON ({error.msg}); download it again"
        raise InputError(f"{where}, line {error.lineno}: {cause}") from None
    except KeyError as error:
        raise InputError(f"{where}: the field {error} is missing") from None
    except RecursionError:
        raise InputError(f"{where}: nested too deeply; give it as a table of posts") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{where}: not in the published layout ({error})") from None


def cascade_ids(
    source: Source, places: Sequence[tuple[str, str, str]], repairs: Counter[str]
) -> list[str]:
    """From the path, folder and name of each cascade. A name that two folders hold, such as an
    article filed under both classes, gets the folder in front."""
    copies = Counter(name for _, _, name in places)
    repairs["cascades filed in two folders, kept in each"] += sum(n > 1 for n in copies.values())
    paths: dict[str, str] = {}
    for path, folder, name in places:
        key = name if copies[name] == 1 else f"{folder}/{name}"
        if paths.setdefault(key, path) != path:
            raise two_datasets(source.path, paths[key], path)
    return list(paths)


def twitter_time(text: str) -> float:
    """Unix seconds of `Mon Mar 31 20:25:25 +0800 2014`. strptime is slow and follows the locale."""
    try:
        _, month, day, clock, zone, year = text.split()
        iso = f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}T{clock}{zone}"
        return datetime.fromisoformat(iso).timestamp()
    except ValueError:
        raise ValueError(f"cannot read the time {text!r}") from None
