"""TensorFlow and Keras, imported quietly and held to one thread so that results repeat."""

import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..files import diverted
from ..running.seeding import leave_tensorflow_alone
from ..running.serving import in_worker

__all__ = ["keras", "tf"]

# Keras imports these if it can, for audio, plots and wrappers. They take a third of its time.
_KERAS_EXTRAS = ("scipy.signal", "matplotlib", "sklearn")


@contextmanager
def _without_extras() -> Iterator[None]:
    """Only in a worker, so that a notebook's Keras stays whole."""
    hidden = [name for name in _KERAS_EXTRAS if in_worker() and name not in sys.modules]
    # None makes an import fail, as if the module were not installed.
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


leave_tensorflow_alone()
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
if platform.machine().lower() in ("x86_64", "amd64"):
    # TensorFlow turns oneDNN on only for the newest processors, but older ones gain as well.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ["KERAS_BACKEND"] = "tensorflow"
# TensorFlow's first lines come from C++, before it reads its log level.
with Path(os.devnull).open("w") as _nowhere, diverted(2, _nowhere.fileno()), _without_extras():
    import keras
    import tensorflow as tf

    # Refused only if a notebook has already run TensorFlow with threads of its own.
    with suppress(RuntimeError):
        tf.config.threading.set_intra_op_parallelism_threads(1)
        tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.list_logical_devices()
