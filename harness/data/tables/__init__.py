"""Tables, read by column from text, workbooks, Parquet, JSON Lines or data frames."""

import lazy_loader

# Arrow loads with the first table, so that formats without tables do not wait for it.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
