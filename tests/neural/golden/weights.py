import numpy as np


def seeded_weights(shapes):
    """RandomState's stream is frozen, so both environments draw the same numbers."""
    random = np.random.RandomState(1)
    scales = [0.1 if len(shape) == 1 else 1.4 / np.sqrt(np.prod(shape[:-1])) for shape in shapes]
    return [
        (random.normal(size=shapes[i]) * scale).astype("float32") for i, scale in enumerate(scales)
    ]
