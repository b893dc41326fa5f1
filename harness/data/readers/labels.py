"""Tables that give each cascade a class or a group."""

from collections.abc import Collection

from .. import cells
from ..table import Table

CASCADE_COLUMN = {"cascade": ("cascade_id", "id")}


def collect_labels(table: Table, known: Collection[str], home: str) -> dict[str, str]:
    """An empty label leaves its cascade unlabelled."""
    labels: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for line, values in table.parse(cascade=cells.identifier, label=cells.label):
        row = dict(zip(table.columns, values, strict=True))
        key, label = row["cascade"], row["label"]
        if key not in known:
            raise table.error(line, f"cascade {key} is not in {home}")
        if labels.setdefault(key, label) != label:
            raise table.error(line, f"cascade {key} is already labelled {labels[key]!r}")
        if (other := spellings.setdefault(label.casefold(), label)) != label:
            raise table.error(line, f"labels {label!r} and {other!r} differ only in letter case")
    return {key: label for key, label in labels.items() if label}
