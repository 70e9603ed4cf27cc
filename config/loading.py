"""Finds, reads and checks the configuration. Nothing else reads the environment."""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import ValidationError

from config.environment import misspelt_secrets, overrides, read_env_file
from config.errors import ConfigError
from config.installation_key import InstallationKey
from config.phrases import Phrase, say
from config.secrets import Secrets
from config.settings import Settings
from config.spelling import nearest
from config.typed_files import parse_toml, read_typed_file
from config.validation import Problem, model_at, problems_in

FILE_NAME = "footnotes.toml"

KeyPath = tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Sources:
    """What the settings are made of, kept so that stored ones can be laid between its two layers."""

    file: Path | None = None
    in_file: Mapping[str, Any] = field(default_factory=dict)
    variables: tuple[tuple[str, KeyPath, object], ...] = ()

    def settings(self, stored: Mapping[KeyPath, object] | None = None) -> Settings:
        values = deepcopy(dict(self.in_file))
        for name, path, value in [*(("", *each) for each in (stored or {}).items()), *self.variables]:
            table = values
            for key in path[:-1]:
                table = table.setdefault(key, {})
                if not isinstance(table, dict):
                    raise ConfigError(say("settings.cannot_override", name=name, key=key))
            table[path[-1]] = deepcopy(value)

        def located(problem: Problem) -> Phrase:
            if stored is not None:  # the file alone was valid, so it is not what has to be mended
                return problem.phrase
            source = self.variable_for(problem.location) or str(self.file)
            why = _more_exactly(problem, values) or problem.why
            return say("settings.problem", source=source, key=problem.key, why=why)

        try:
            return Settings.model_validate(values)
        except ValidationError as error:
            lines = [located(problem) for problem in problems_in(error, Settings)[:10]]
            raise ConfigError(reduce(lambda a, b: say("common.lines", first=a, rest=b), lines)) from None

    def variable_for(self, at: tuple[str | int, ...]) -> str | None:
        """The variable that sets this key, or something in it."""
        return next((name for name, path, _ in self.variables if path[: len(at)] == at[: len(path)]), None)


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    secrets: Secrets
    home: Path
    """The data folder."""
    file: Path | None = None
    warnings: tuple[Phrase, ...] = ()
    sources: Sources = field(default_factory=Sources, compare=False)
    key_folder: Path | None = None
    """Where the key's file is, when that is not the data folder."""

    @property
    def database_location(self) -> Path | str:
        return self.secrets.footnotes_database_url or self.home / "footnotes.db"

    @cached_property
    def key(self) -> InstallationKey:
        return InstallationKey(self.secrets.footnotes_secret_key, self.key_folder or self.home)


def load(process_environment: Mapping[str, str], working_folder: Path) -> Configuration:
    environment = read_env_file(working_folder / ".env") | dict(process_environment)
    named_home = environment.get("FOOTNOTES_HOME")
    home = working_folder / Path(named_home).expanduser() if named_home else user_data_path("footnotes")
    environment = read_env_file(home / ".env") | environment
    file = _find_file(environment, working_folder, home)
    sources = Sources(
        file, parse_toml(read_typed_file(file), file) if file else {}, tuple(overrides(environment))
    )
    settings = sources.settings()
    secrets = Secrets.read(environment, settings.secret_names)
    warnings = misspelt_secrets(
        {
            name: value
            for name, value in environment.items()
            if name.removesuffix("_FILE") not in settings.secret_names
        }
    )
    return Configuration(settings, secrets, home, file, tuple(warnings), sources)


def _find_file(environment: Mapping[str, str], working_folder: Path, home: Path) -> Path | None:
    if named := environment.get("FOOTNOTES_CONFIG"):
        return working_folder / Path(named).expanduser()
    return next((path for folder in (working_folder, home) if (path := folder / FILE_NAME).exists()), None)


def _more_exactly(problem: Problem, values: dict[str, Any]) -> Phrase | None:
    """The mend for the mistakes that the shape of the file invites."""
    if problem.location == ("routes",) and isinstance(values["routes"], dict):
        return say("settings.routes_need_double_brackets")
    if not problem.is_unknown_name:
        return None
    name = str(problem.location[-1])
    secrets = [each.lower() for each in Secrets.names()]
    if problem.location[0] == "endpoints" and re.fullmatch("(api_?)?(key|token)", name, re.IGNORECASE):
        return say("settings.endpoint_key_in_file")
    if re.search("token|secret|database_url", name, re.IGNORECASE):
        meant = nearest(problem.key.replace(".", "_"), secrets)
        if meant:
            return say("settings.secret_in_file", name=meant.upper())
    for section in Settings.model_fields:
        if name in getattr(model_at(Settings, [section]), "model_fields", ()):
            return say("settings.wrong_section", section=section)
    return None
