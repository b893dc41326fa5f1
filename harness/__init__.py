"""Evaluate classifiers of retweet cascades on identical folds."""

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi load on first use, so that `harness --help` imports nothing heavy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
