import harness

from ..spec import TAKEN_BY
from . import options


@options.with_settings(
    TAKEN_BY["inspect"], test="Cascades to set beside the labelled ones, if not the data's own."
)
def inspect(settings: options.Settings, as_json: options.Json = False) -> None:
    """Describe a dataset and audit it for leaks."""
    from ..report.terminal import print_inspection

    (options.print_json if as_json else print_inspection)(harness.inspect(**settings))
