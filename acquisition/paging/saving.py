"""Saves a page's text or picture. The name is ours, so no caller can lead it out of the data folder."""

import hashlib
import re
import secrets
from pathlib import Path
from typing import Literal

from config.errors import FootnotesError
from config.phrases import say

FOLDER = "saved"


def save(home: Path, url: str, content: bytes, suffix: Literal[".txt", ".png"]) -> Path:
    """The name ends in a hash of the content, so a page that has changed never replaces its older copy."""
    words = re.findall("[a-z0-9]+", url.lower().partition("://")[2].partition("?")[0])
    path = home / FOLDER / f"{'-'.join(words)[:80]}-{hashlib.sha256(content).hexdigest()[:12]}{suffix}"
    if not path.parent.resolve().is_relative_to(home.resolve()):
        raise FootnotesError(say("paging.folder_leads_out", folder=str(path.parent)))
    try:
        path.parent.mkdir(exist_ok=True)
        _write_whole(path, content)
    except OSError as error:
        raise FootnotesError(say("paging.cannot_save", file=str(path), why=error.strerror or "")) from error
    return path


def _write_whole(path: Path, content: bytes) -> None:
    unfinished = path.with_suffix(f".{secrets.token_hex(4)}.part")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
