"""The mean of two calibrated models that err differently: one smooth, one of thresholds."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler


def classifier(trees: int, landmarks: int, seed: int) -> VotingClassifier:
    smooth = make_pipeline(
        StandardScaler(),
        FunctionTransformer(np.clip, kw_args={"min": -4, "max": 4}),
        FunctionTransformer(_per_column),
        Nystroem(gamma=0.5, n_components=landmarks, random_state=seed),
        LogisticRegression(C=2.5, max_iter=1000),
    )
    # The signal is weak and spread over many columns, so each split sees few of them.
    boosted = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=0.03,
        max_depth=6,
        max_features=0.1,
        max_bins=32,
        l2_regularization=5,
        early_stopping=False,
        random_state=seed,
    )
    return VotingClassifier([("smooth", smooth), ("boosted", boosted)], voting="soft")


def _per_column(rows: np.ndarray) -> np.ndarray:
    """Make squared distances means over the columns, not sums."""
    return rows / rows.shape[1] ** 0.5
