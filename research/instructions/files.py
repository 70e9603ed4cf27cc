"""Finding and reading the files that an admin wrote."""

from pathlib import Path

from config.errors import ConfigError
from config.phrases import say
from config.typed_files import read_typed_file

LONGEST_TEXT = 20_000


def entries(folder: Path) -> list[Path]:
    """Without what editors and file managers leave behind."""
    try:
        found = sorted(folder.iterdir())
    except OSError:
        return []
    return [each for each in found if not (each.name.startswith((".", "~", "#")) or each.name.endswith("~"))]


def plain_name(path: Path) -> str:
    """Letter case means nothing, and Notepad adds `.txt` unasked."""
    return path.name.casefold().removesuffix(".txt").removesuffix(".md")


def text_of(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise ConfigError(say("crew.not_a_file", file=str(path)))
    text = read_typed_file(path).strip()
    if len(text) > LONGEST_TEXT:
        raise ConfigError(say("crew.file_too_long", file=str(path), limit=LONGEST_TEXT))
    return text
