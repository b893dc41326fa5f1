"""TensorFlow and Keras, imported quietly and held to one thread so that results repeat."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

__all__ = ["keras", "tf"]


@contextmanager
def _stderr_muted() -> Iterator[None]:
    """TensorFlow's first lines come from C++, before it reads its log level."""
    original = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)


os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ["KERAS_BACKEND"] = "tensorflow"
with _stderr_muted():
    import keras
    import tensorflow as tf

    # Refused only if a notebook has already run TensorFlow with threads of its own.
    with suppress(RuntimeError):
        tf.config.threading.set_intra_op_parallelism_threads(1)
        tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.list_logical_devices()
