"""Each setting as an admin needs to see it: its value, where that comes from, and whether it is in force."""

from dataclasses import dataclass
from typing import Literal, get_args, get_origin

from config.redaction import redact
from config.settings import Settings
from gateway.overrides import editable
from gateway.overrides.current import SECRET, Current
from storage.transactions import Reader

SecretState = Literal["environment", "stored", "locked", "unset"]


@dataclass(frozen=True)
class Setting:
    key: str
    choices: tuple[str, ...]
    """Empty when it is typed."""
    stored: str
    otherwise: str
    """What the environment, the file or the default gives."""
    variable: str | None
    """The one that fixes it."""
    applies_at_once: bool
    awaits_restart: bool


@dataclass(frozen=True)
class Secret:
    name: str
    state: SecretState
    is_stored: bool
    applies_at_once: bool


def settings_of(current: Current, section: str) -> list[Setting]:
    return [_setting(current, key) for key in editable.keys_of(section)]


def awaiting_restart(current: Current) -> list[str]:
    every = (each for section in editable.SECTIONS for each in settings_of(current, section))
    return [each.key for each in every if each.awaits_restart]


def secrets_of(reader: Reader, current: Current) -> list[Secret]:
    """With those that no setting names any more, so that they can be removed."""
    settings, safe = current.stored.settings, current.safe
    stored = [label.removeprefix(SECRET) for label in safe.labels(reader) if label.startswith(SECRET)]
    locked = safe.locked(reader)

    def state_of(name: str) -> SecretState:
        if current.loaded.secrets.named(name):
            return "environment"
        return "locked" if SECRET + name in locked else "stored" if name in stored else "unset"

    names = dict.fromkeys([*editable.secret_names(settings), *stored])
    return [
        Secret(name, state_of(name), name in stored, editable.secret_applies_at_once(name, settings))
        for name in names
    ]


def _setting(current: Current, key: str) -> Setting:
    section, name = editable.path_of(key)
    shape = type(getattr(current.settings, section)).model_fields[name].annotation
    choices = ("true", "false") if shape is bool else get_args(shape) if get_origin(shape) is Literal else ()
    wanted = _written(current.stored.settings, key)
    return Setting(
        key=key,
        choices=choices,
        stored=wanted if key in current.stored.applied else "",
        otherwise=redact(_written(current.loaded.settings, key)),
        variable=current.loaded.sources.variable_for((section, name)),
        applies_at_once=editable.applies_at_once(key),
        awaits_restart=wanted != _written(current.settings, key),
    )


def _written(settings: Settings, key: str) -> str:
    """As it would be typed into a variable."""
    section, name = editable.path_of(key)
    match value := getattr(getattr(settings, section), name):
        case None:
            return ""
        case bool():
            return str(value).lower()
        case tuple():
            return ", ".join(value)
        case _:
            return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
