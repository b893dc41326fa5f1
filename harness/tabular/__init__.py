"""Models of a row of numbers per cascade, which the bundled plugins share.

Libraries fit them, but what they learn is plain data, and NumPy alone predicts from it. So a saved
one opens under any version of those libraries, and without the second that importing them takes.
"""

from .logistic import KERNEL_ROWS, KernelLogistic
from .optional import OptionalInputs
from .selection import Columns
from .standardiser import Standardiser
from .trees import BoostedTrees

__all__ = [
    "KERNEL_ROWS",
    "BoostedTrees",
    "Columns",
    "KernelLogistic",
    "OptionalInputs",
    "Standardiser",
    "import_fitting_libraries",
]


def import_fitting_libraries() -> None:
    """For fits in two threads, of which one could otherwise meet a half-imported package."""
    import lightgbm  # noqa: F401
    import sklearn.kernel_approximation
    import sklearn.linear_model  # noqa: F401
