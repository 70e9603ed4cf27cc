"""What the typed requests of all doors share."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from config.validation import validated


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    @classmethod
    def read(cls, values: Mapping[str, object]) -> Self:
        return validated(cls, values)


def lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def also(*names: str, default: object = None, **limits: Any) -> Any:
    """An optional field that is also known by its name in chat."""
    return Field(default, validation_alias=AliasChoices(*names), **limits)


Line = Annotated[str, Field(min_length=1, max_length=200)]
Name = Annotated[Line, BeforeValidator(lowered)]
