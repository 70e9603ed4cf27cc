"""`instructions/ROLE.md` and `playbooks/NAME/SKILL.md` in the data folder, and over them what is stored.

The files are read at every use.
"""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypedDict

from config.errors import ConfigError, Invalid
from config.findings import Finding
from config.phrases import Phrase, say
from config.settings.models import ROLES
from config.spelling import suggestion
from research.instructions.files import entries, plain_name, text_of
from research.instructions.playbooks import Listing, body_of, listing_of
from research.instructions.snapshot import InstructionSet, Playbook, default_for


class StoredPlaybook(TypedDict):
    description: str
    text: str


class Instructions:
    def __init__(
        self,
        home: Path,
        roles: Mapping[str, str] | None = None,
        playbooks: Mapping[str, StoredPlaybook] | None = None,
    ) -> None:
        self.stored_roles = roles or {}
        self.stored_playbooks = playbooks or {}
        self._roles = home / "instructions"
        self._playbooks = home / "playbooks"

    def snapshot(self, playbook: str | None = None) -> InstructionSet:
        """A broken file gives way to the defaults. Raises `Invalid` for a playbook that does not exist."""
        own = self.roles_in_files() | dict(self.stored_roles)
        roles = {role: own.get(role) or default_for(role) for role in ROLES}
        if not playbook:
            return InstructionSet(roles=roles)
        if stored := self.stored_playbooks.get(name := playbook.strip().casefold()):
            return InstructionSet(roles=roles, playbook=Playbook(name=name, text=stored["text"]))
        folder = self._folder_of(playbook)
        name, (text, error) = folder.name.casefold(), _read(body_of, folder)
        if error:
            return InstructionSet(roles=roles, problems=(say("crew.playbook_not_used", name=name),))
        return InstructionSet(roles=roles, playbook=Playbook(name=name, text=text))

    def roles_in_files(self) -> dict[str, str]:
        files = {plain_name(path): path for path in entries(self._roles)}
        return {role: text for role in ROLES if role in files and (text := _read(text_of, files[role])[0])}

    def playbooks(self) -> list[Listing]:
        in_files = (listing_of(folder) for folder in entries(self._playbooks) if folder.is_dir())
        stored = (Listing(name, each["description"]) for name, each in self.stored_playbooks.items())
        return sorted({each.name: each for each in (*in_files, *stored)}.values(), key=lambda each: each.name)

    def diagnose(self) -> list[Finding]:
        """Nothing, when there are no such files."""
        return [*self._role_findings(), *self._playbook_findings()]

    def _folder_of(self, typed: str) -> Path:
        folders = {each.name.casefold(): each for each in entries(self._playbooks) if each.is_dir()}
        if folder := folders.get(typed.strip().casefold()):
            return folder
        names = [*folders, *self.stored_playbooks]
        mend = suggestion(typed, names) if names else say("crew.no_playbooks")
        raise Invalid(say("crew.unknown_playbook", name=typed[:60], suggestion=mend))

    def _role_findings(self) -> Iterator[Finding]:
        for path in entries(self._roles):
            if (name := plain_name(path)) in ROLES:
                yield _finding("instructions", name, _read(text_of, path)[1])
            else:
                why = say("crew.unknown_role", file=str(path), suggestion=suggestion(name, ROLES))
                yield _finding("instructions", name, why)

    def _playbook_findings(self) -> Iterator[Finding]:
        for folder in entries(self._playbooks):
            yield _finding("playbooks", folder.name, _read(body_of, folder)[1])


def _read(reader: Callable[[Path], str], path: Path) -> tuple[str, Phrase | None]:
    try:
        return reader(path), None
    except ConfigError as error:
        return "", error.phrase


def _finding(subject: str, name: str, error: Phrase | None) -> Finding:
    if error:
        return Finding(subject, "warning", say("crew.defaults_apply", why=error))
    return Finding(subject, "ok", say("crew.file_ready", name=name))
