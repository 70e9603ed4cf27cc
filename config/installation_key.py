"""The one key that seals stored secrets and signs links. It is never stored. See docs/secrets.md."""

import hmac
import os
import re
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile

from config.errors import ConfigError, FootnotesError
from config.phrases import say
from config.secrets import cleaned
from config.typed_files import read_typed_file

VARIABLE = "FOOTNOTES_SECRET_KEY"
FILE_NAME = "secret.key"
SHORTEST = 32
_NONCE_BYTES = 12
_SEALED = re.compile(r"sealed:([0-9a-f]{12}):([\w=-]+)")


class CannotOpen(FootnotesError):
    """A value was sealed with another key, or has been altered since."""

    code = "wrong_key"


class InstallationKey:
    def __init__(self, given: str | None, home: Path) -> None:
        self._given = given
        self.file = home / FILE_NAME

    @property
    def source(self) -> str:
        return VARIABLE if self._given else str(self.file)

    @property
    def exists(self) -> bool:
        """Everything else here makes the key if there is none."""
        return bool(self._given) or self.file.exists()

    @cached_property
    def fingerprint(self) -> str:
        return self.derive("fingerprint")[:6].hex()

    def derive(self, purpose: str) -> bytes:
        """A key of 32 bytes for one purpose, which tells nothing of those for others."""
        return hmac.digest(self._material, f"footnotes/{purpose}".encode(), "sha256")

    def seal(self, text: str, label: str) -> str:
        """It opens only under the same label, so one row's secret cannot be moved to another."""
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM  # most installations seal nothing

        nonce = os.urandom(_NONCE_BYTES)
        box = AESGCM(self.derive("sealing")).encrypt(nonce, text.encode(), label.encode())
        return f"sealed:{self.fingerprint}:{urlsafe_b64encode(nonce + box).decode()}"

    def open(self, sealed: str, label: str) -> str:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        parts = _SEALED.fullmatch(sealed)
        if parts and not self.matches(parts[1]):
            raise self.instead_of(parts[1])
        with suppress(InvalidTag, ValueError):
            box = urlsafe_b64decode(parts[2]) if parts else b""
            nonce, box = box[:_NONCE_BYTES], box[_NONCE_BYTES:]
            return AESGCM(self.derive("sealing")).decrypt(nonce, box, label.encode()).decode()
        raise CannotOpen(say("secrets.altered"))

    def matches(self, fingerprint: str) -> bool:
        return self.exists and self.fingerprint == fingerprint

    def instead_of(self, needed: str) -> CannotOpen:
        """What to say when the key with that fingerprint is needed, and this is not it."""
        here = (
            say("secrets.key_here", fingerprint=self.fingerprint, source=self.source)
            if self.exists
            else say("secrets.no_key_here")
        )
        return CannotOpen(say("secrets.key_needed", needed=needed, here=here, file=str(self.file)))

    @cached_property
    def _material(self) -> bytes:
        if not self.exists:
            self._make_file()
        text = self._given or cleaned(str(self.file), read_typed_file(self.file))
        if len(text) < SHORTEST:
            raise ConfigError(say("secrets.key_too_short", source=self.source, least=SHORTEST))
        return text.encode()

    def _make_file(self) -> None:
        """It appears whole, for its owner alone. Of two processes that make one, the first wins."""
        try:
            with NamedTemporaryFile("w", dir=self.file.parent, prefix=".key-") as draft:
                draft.write(f"{secrets.token_urlsafe(32)}\n")
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, self.file)
            folder = os.open(self.file.parent, os.O_RDONLY)
            try:
                os.fsync(folder)  # or a power cut could keep what was sealed, and lose its key
            finally:
                os.close(folder)
        except OSError as error:
            why = error.strerror or ""
            raise ConfigError(say("secrets.key_not_made", file=str(self.file), why=why)) from error
