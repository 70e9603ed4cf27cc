"""The variables that configure Footnotes: the process's own, over those of `.env` files."""

import io
import json
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import get_origin

from dotenv.parser import parse_stream

from config.errors import ConfigError
from config.phrases import Phrase, say
from config.secrets import Secrets
from config.settings import Settings
from config.spelling import nearest
from config.typed_files import read_typed_file
from config.validation import model_at

PREFIX = "FOOTNOTES_"


def read_env_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    variables = {}
    for binding in parse_stream(io.StringIO(read_typed_file(path))):
        if binding.error or (binding.key and binding.value is None):
            text = binding.original.string
            line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            # The line is not repeated, since it may hold a secret.
            raise ConfigError(say("settings.bad_env_line", file=str(path), line=line))
        if binding.key and binding.value is not None:
            variables[binding.key.upper()] = binding.value
    return variables


def overrides(environment: Mapping[str, str]) -> Iterator[tuple[str, tuple[str, ...], object]]:
    """Each `FOOTNOTES_SECTION__KEY` variable, with the key's path and its value."""
    for name, text in sorted(environment.items()):
        if not name.startswith(PREFIX):
            continue
        path = tuple(name.removeprefix(PREFIX).lower().split("__"))
        if len(path) == 1:
            _refuse_single_underscore(name)
        elif text.strip() or _is_list(path):  # container tools pass an unset variable as an empty one
            yield name, path, _value(name, text.strip())


def misspelt_secrets(environment: Mapping[str, str]) -> Iterator[Phrase]:
    known = Secrets.names()
    for name in environment:
        bare = name.removesuffix("_FILE")
        meant = nearest(bare, map(str.lower, known), cutoff=0.88)
        if meant and bare not in known and meant.upper() not in environment:
            yield say("settings.misspelt_secret", typed=name, name=meant.upper())


def _refuse_single_underscore(name: str) -> None:
    section, _, key = name.removeprefix(PREFIX).lower().partition("_")
    model = model_at(Settings, [section]) if section in Settings.model_fields else None
    if model and key in model.model_fields:
        raise ConfigError(
            say("settings.one_underscore", typed=name, name=f"{PREFIX}{section}__{key}".upper())
        )


def _is_list(path: tuple[str, ...]) -> bool:
    model = model_at(Settings, path[:-1])
    field = model.model_fields.get(path[-1]) if model else None
    return field is not None and get_origin(field.annotation) is tuple


def _value(name: str, text: str) -> object:
    if not (text.startswith("[") and text.endswith("]")):
        return text
    try:
        return json.loads(text)
    except ValueError:
        try:
            return tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(say("settings.bad_env_list", name=name)) from error
