"""What all sections of the settings share."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PlainSerializer, PlainValidator

from config.addresses import Account, Address
from config.errors import Invalid
from config.phrases import say
from config.spelling import nearest

T = TypeVar("T")


class Section(BaseModel):
    """A table of the file. A field's docstring is its line in the reference."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
    )


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return [each.strip() for each in value.split(",") if each.strip()]
    return [value] if isinstance(value, int) else value


def _web_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise Invalid(say("settings.bad_url", typed=url))
    return url


@cache
def _time_zones() -> dict[str, str]:
    """Listing them opens hundreds of files."""
    return {zone.lower(): zone for zone in available_timezones()} | {"utc": "UTC"}


def time_zone(name: str) -> str:
    known = _time_zones()
    if name.lower() not in known:
        example = known.get(nearest(name, known) or "", "Europe/Berlin")
        raise Invalid(say("settings.bad_time_zone", typed=name, example=example))
    return ZoneInfo(known[name.lower()]).key


def written(parse: Callable[[str], object]) -> PlainValidator:
    """Parse a value by its text, so that an id typed as a number is told what it lacks."""
    return PlainValidator(lambda value: parse(str(value)), json_schema_input_type=str)


# A list, or one value, or values with commas between them as in an environment variable.
Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
TimeZone = Annotated[str, AfterValidator(time_zone)]
WrittenAccount = Annotated[Account, written(Account.parse), PlainSerializer(str)]
WrittenAddress = Annotated[Address, written(Address.parse), PlainSerializer(str)]
