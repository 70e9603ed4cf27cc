"""`instructions/ROLE.md` and `playbooks/NAME/SKILL.md` in the data folder. They are read at every use."""

from collections.abc import Callable, Iterator
from pathlib import Path

from config.errors import ConfigError, Invalid
from config.findings import Finding
from config.phrases import Phrase, say
from config.settings.models import ROLES
from config.spelling import suggestion
from research.instructions.files import entries, plain_name, text_of
from research.instructions.playbooks import Listing, body_of, listing_of
from research.instructions.snapshot import InstructionSet, Playbook, default_for


class Instructions:
    def __init__(self, home: Path) -> None:
        self._roles = home / "instructions"
        self._playbooks = home / "playbooks"

    def snapshot(self, playbook: str | None = None) -> InstructionSet:
        """A broken file gives way to the defaults. Raises `Invalid` for a playbook that does not exist."""
        files = {plain_name(path): path for path in entries(self._roles)}
        own = {role: _read(text_of, files[role])[0] for role in ROLES if role in files}
        roles = {role: own.get(role) or default_for(role) for role in ROLES}
        if not playbook:
            return InstructionSet(roles=roles)
        folder = self._folder_of(playbook)
        name, (text, error) = folder.name.casefold(), _read(body_of, folder)
        if error:
            return InstructionSet(roles=roles, problems=(say("crew.playbook_not_used", name=name),))
        return InstructionSet(roles=roles, playbook=Playbook(name=name, text=text))

    def playbooks(self) -> list[Listing]:
        return [listing_of(folder) for folder in entries(self._playbooks) if folder.is_dir()]

    def diagnose(self) -> list[Finding]:
        """Nothing, when there are no such files."""
        return [*self._role_findings(), *self._playbook_findings()]

    def _folder_of(self, typed: str) -> Path:
        folders = {each.name.casefold(): each for each in entries(self._playbooks) if each.is_dir()}
        if folder := folders.get(typed.strip().casefold()):
            return folder
        mend = suggestion(typed, folders) if folders else say("crew.no_playbooks")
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
