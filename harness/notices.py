"""Messages on stderr, in which a user's text must never act as control codes."""

import sys


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def tell(message: str) -> None:
    """Keeps line breaks, since a message may hold a traceback."""
    sys.stderr.write("".join(f"{printable(line)}\n" for line in message.split("\n")))
