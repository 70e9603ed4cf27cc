"""A playbook is a `SKILL.md`: front matter that describes it, and then its instructions."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from config.errors import ConfigError
from config.phrases import Phrase, say
from research.instructions.files import entries, plain_name, text_of

_HEAD_BYTES = 8192
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?P<fields>.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# Not parsed as YAML, which refuses the colon that so many descriptions hold.
_DESCRIPTION = re.compile(r"^description[ \t]*:[ \t]*(?:[>|][-+]?)?(.*(?:\n[ \t]+.*)*)", re.I | re.MULTILINE)


@dataclass(frozen=True)
class Listing:
    name: str
    description: str = ""
    error: Phrase | None = None


def listing_of(folder: Path) -> Listing:
    name = folder.name.casefold()
    try:
        path = _skill_file(folder)
        return Listing(name, _split(path, _head_of(path))[0])
    except ConfigError as error:
        return Listing(name, error=error.phrase)


def body_of(folder: Path) -> str:
    path = _skill_file(folder)
    if body := _split(path, text_of(path))[1]:
        return body
    raise ConfigError(say("crew.playbook_empty", file=str(path)))


def _skill_file(folder: Path) -> Path:
    if path := next(
        (each for each in entries(folder) if plain_name(each) == "skill" and each.is_file()), None
    ):
        return path
    raise ConfigError(say("crew.playbook_missing", folder=str(folder)))


def _head_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise ConfigError(say("settings.unreadable", file=str(path), why=error.strerror or "")) from error
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "\n".join(head.decode("utf-16" if is_wide else "utf-8-sig", "replace").splitlines())


def _split(path: Path, text: str) -> tuple[str, str]:
    """The description and the instructions."""
    front = _FRONT_MATTER.match(text)
    field = _DESCRIPTION.search(front["fields"]) if front else None
    description = " ".join(field[1].split()) if field else ""
    if not (front and description):
        raise ConfigError(say("crew.playbook_undescribed", file=str(path)))
    is_quoted = description[0] == description[-1] and description[0] in "\"'"
    return description[1:-1] if is_quoted else description, text[front.end() :].strip()
