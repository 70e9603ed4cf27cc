"""Lays stored settings over the file's and under the environment's, and checks them in the same way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from config.errors import Invalid
from config.loading import Configuration
from config.phrases import Phrase, say
from config.settings import Settings
from gateway.overrides.editable import TABLES, is_editable, path_of


@dataclass(frozen=True)
class Layered:
    settings: Settings
    applied: Mapping[str, object] = field(default_factory=dict)
    set_aside: Mapping[str, Phrase] = field(default_factory=dict)
    """Stored settings that do not fit the file as it is now, each with the reason."""


def layered(configuration: Configuration, stored: Mapping[str, object]) -> Layered:
    """One that no longer fits is set aside, since the panel that can mend it must still start."""
    if not stored:
        return Layered(configuration.settings)
    applied: dict[str, object] = {}
    set_aside: dict[str, Phrase] = {}
    checked = configuration.settings
    for key in sorted(stored, key=lambda key: not key.startswith("endpoints.")):  # models name them
        try:
            require_editable(configuration, key)
            checked = validated(configuration, applied | {key: stored[key]})
            applied[key] = stored[key]
        except Invalid as error:
            set_aside[key] = error.phrase
    return Layered(taking(configuration.settings, applied, checked), applied, set_aside)


def validated(configuration: Configuration, stored: Mapping[str, object]) -> Settings:
    return configuration.sources.settings({path_of(key): value for key, value in stored.items()})


def require_editable(configuration: Configuration, key: str) -> None:
    section, name = path_of(key)
    if variable := configuration.sources.variable_for((section, name)):
        raise Invalid(say("overrides.fixed_by_environment", key=key, name=variable), code="read_only")
    # Given another address, an endpoint of the file would send its key there.
    is_endpoint_of_the_file = section == "endpoints" and name in configuration.settings.endpoints
    if is_endpoint_of_the_file or not is_editable(key):
        raise Invalid(say("overrides.only_in_file", key=key[:80]), code="read_only")


def taking(settings: Settings, keys: Iterable[str], source: Settings) -> Settings:
    """`settings`, with those keys as `source` has them."""
    for section, name in map(path_of, keys):
        part = getattr(source, section)
        if section not in TABLES:
            part = getattr(settings, section).model_copy(update={name: getattr(part, name)})
        settings = settings.model_copy(update={section: part})
    return settings
