"""Where `.env` and `footnotes.toml` are, and how a change to them is saved."""

import itertools
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from config.addresses import Address
from config.environment import read_env_file
from config.errors import FootnotesError
from config.loading import FILE_NAME, load
from config.phrases import Phrase, say
from config.typed_files import read_typed_file
from gateway.setup.edits import with_allowed, with_route, with_variable

_OWNER_ONLY, _READABLE = 0o600, 0o644


class Files:
    """Each change is on disk when its method returns, so stopping halfway loses nothing."""

    def __init__(self, process_environment: Mapping[str, str], working_folder: Path) -> None:
        self._environment, self._folder = process_environment, working_folder
        self.configuration = load(process_environment, working_folder)
        self.saved: list[Phrase] = []

    def is_set_elsewhere(self, name: str) -> bool:
        """Whether a secret written to `.env` would be overridden, or clash with `NAME_FILE`."""
        sources = [self._environment, *map(read_env_file, self._env_files)]
        return name in self._environment or any(source.get(f"{name}_FILE") for source in sources)

    def save_secret(self, name: str, value: str) -> None:
        file = next((each for each in self._env_files if each.is_file()), self._env_files[0])
        self._rewrite(file, lambda text: with_variable(text, name, value), _OWNER_ONLY)
        self.saved.append(say("setup.saved_secret", name=name, file=str(file)))

    def allow(self, entry: str) -> None:
        file = self._rewrite_settings(lambda text: with_allowed(text, entry))
        if entry not in self.configuration.settings.access.allow:
            raise FootnotesError(say("setup.overridden", entry=entry, file=str(file)))
        self.saved.append(say("setup.saved_allowed", entry=entry, file=str(file)))

    def route_troubles(self, to: Address) -> None:
        taken = {route.name for route in self.configuration.settings.routes}
        first = f"{to.platform}-alerts"
        names = itertools.chain([first], (f"{first}-{number}" for number in itertools.count(2)))
        name = next(each for each in names if each not in taken)
        route = {"name": name, "to": str(to), "severity": "warning"}
        file = self._rewrite_settings(lambda text: with_route(text, route))
        self.saved.append(say("setup.saved_route", name=name, to=str(to), file=str(file)))

    @property
    def _env_files(self) -> tuple[Path, Path]:
        return self._folder / ".env", self.configuration.home / ".env"

    def _rewrite_settings(self, edit: Callable[[str], str]) -> Path:
        file = self.configuration.file or self._folder / FILE_NAME
        self._rewrite(file, edit, file.stat().st_mode if file.exists() else _READABLE)
        return file

    def _rewrite(self, file: Path, edit: Callable[[str], str], mode: int) -> None:
        before = read_typed_file(file) if file.exists() else ""
        after = edit(before if before.endswith("\n") or not before else f"{before}\n")
        if before and b"\r" in file.read_bytes():
            after = after.replace("\n", "\r\n")
        try:
            _replace(file.resolve(), after.encode(), mode)
        except OSError as error:
            raise FootnotesError(
                say("setup.cannot_write", file=str(file), why=error.strerror or "")
            ) from error
        self.configuration = load(self._environment, self._folder)


def _replace(file: Path, content: bytes, mode: int) -> None:
    """All or nothing, and never readable by others on the way."""
    descriptor, name = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(descriptor)
        draft.chmod(mode)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
