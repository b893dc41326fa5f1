"""The parameters that neural plugins have in common, with the paper's values where it gives any."""

from typing import Literal

from ..plugin.params import Field, Params


class TrainingParams(Params):
    epochs: int = Field(50, ge=1, description="Most passes over the training data.")
    patience: int = Field(
        15, ge=0, description="Stop after so many epochs without a better validation loss."
    )
    average: bool = Field(
        False,
        description="Never stop early or cut the rate, and keep the mean of the weights over the "
        "later half of the epochs.",
    )
    batch_size: int = Field(128, ge=1, description="Cascades per training step.")
    learning_rate: float = Field(0.001, gt=0, description="Adam's initial rate.")
    decay: float = Field(
        0.01, ge=0, description="After t steps the rate is divided by 1 + decay * t."
    )
    rate_patience: int = Field(
        10, ge=1, description="Cut the rate after so many epochs without a better validation loss."
    )
    rate_cut: float = Field(0.1, gt=0, le=1, description="What a cut multiplies the rate by.")
    min_rate: float = Field(0.0, ge=0, description="Cuts stop at this rate.")
    scale: bool = Field(
        True, description="Take logs of the inputs and standardise them on the training part."
    )


class GraphInputs(Params):
    time: bool = Field(False, description="Add each node's time to the nine measures.")
    profile: bool = Field(False, description="Add each node's friend and follower counts.")
    directed: bool = Field(
        False,
        description="Convolve along directed edges, as StellarGraph does for a directed graph.",
    )
    normalisation: Literal["symmetric", "row"] = Field(
        "symmetric", description="How the adjacency matrix is normalised."
    )
