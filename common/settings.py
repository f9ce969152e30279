"""The base of everything that users configure: frozen, typed, and checked once."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from . import neat_python

Probability = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """Named values. A wrong name, type or range raises a one-line `ValueError`."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise ValueError(_explain(error, type(self))) from None

    @field_validator("*", mode="before")
    @classmethod
    def _accept_numpy_scalars(cls, value: Any) -> Any:
        return value.item() if isinstance(value, np.generic) else value


def _explain(error: ValidationError, model: type[Settings]) -> str:
    # A misspelt key is also a missing one, and the misspelling is the cause.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    name = ".".join(map(str, fault["loc"]))
    match fault["type"]:
        case "extra_forbidden":
            neat_python.refuse_key(name)
            return f"unknown key {name!r}; the keys are {', '.join(model.model_fields) or 'none'}"
        case "missing":
            return f"the key {name!r} is missing"
        case "value_error":
            return f"{name}: {fault['ctx']['error']}".removeprefix(": ")
        case _:
            rule = fault["msg"].removeprefix("Input ")
            return f"{name}: {rule[0].lower()}{rule[1:]}, got {fault['input']!r:.60}"
