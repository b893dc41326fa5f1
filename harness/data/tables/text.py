"""From bytes to text."""

from math import inf

from charset_normalizer import from_bytes

from ...errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(name: str, data: bytes) -> str:
    # A table is no prose, so it is not judged by its looks: the first encoding that fits is taken.
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    if not fits:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8")
    return str(min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding)))
