"""Names for the files of tables and figures, made from users' names."""

import re
import unicodedata

# Of up to four bytes each, so that two parts stay within the 255 bytes of a file name.
_LONGEST_PART = 26


class FileNames:
    """Hands out each name once, and none that differs from another only in case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __call__(self, kind: str, *about: str) -> str:
        parts = (unicodedata.normalize("NFKC", part).casefold()[:_LONGEST_PART] for part in about)
        stem = re.sub(r"[\W_]+", "-", " ".join([kind, *parts])).strip("-")
        name, number = stem, 1
        while name in self._taken:
            number += 1
            name = f"{stem}-{number}"
        self._taken.add(name)
        return name
