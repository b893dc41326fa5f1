"""TensorFlow and Keras, imported quietly and held to one thread so that results repeat."""

import os
import platform
from contextlib import suppress
from pathlib import Path

from ..files import diverted
from ..running.seeding import leave_tensorflow_alone

__all__ = ["keras", "tf"]


leave_tensorflow_alone()
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
if platform.machine().lower() in ("x86_64", "amd64"):
    # TensorFlow turns oneDNN on only for the newest processors, but older ones gain as well.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ["KERAS_BACKEND"] = "tensorflow"
# TensorFlow's first lines come from C++, before it reads its log level.
with Path(os.devnull).open("w") as _nowhere, diverted(2, _nowhere.fileno()):
    import keras
    import tensorflow as tf

    # Refused only if a notebook has already run TensorFlow with threads of its own.
    with suppress(RuntimeError):
        tf.config.threading.set_intra_op_parallelism_threads(1)
        tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.list_logical_devices()
