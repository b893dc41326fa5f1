"""The parameters of a plugin that uses whatever the data has."""

from ..plugin.params import Field, Params


class OptionalInputs(Params):
    time: bool | None = Field(None, description="Use times; by default, if the data has them.")
    profile: bool | None = Field(
        None, description="Use friend and follower counts; by default, if the data has them."
    )
