"""What the user has said about how to read their data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..errors import InputError, unknown_name


@dataclass(frozen=True)
class Reading:
    features: tuple[str, ...] = ()
    """The columns that are to reach plugins. Any other might be an id or the label in disguise."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The file's name for each of our columns, where it is not a usual one."""
    dates: str | None = None
    """How to read dates that could be day-first or month-first."""

    def features_left(self, offered: Iterable[str]) -> tuple[str, ...]:
        """Those of the data's features that were not asked for. Asking for another is an error."""
        names = sorted(offered)
        for name in self.features:
            if not names:
                raise InputError(f"cannot take the feature {name!r}: this data has no features")
            if name not in names:
                raise unknown_name("feature", name, names)
        return tuple(name for name in names if name not in self.features)
