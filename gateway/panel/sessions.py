"""Who is signed in. Only a hash of a browser's cookie, or of a one-time link, is stored.

A session holds no role. It names a token or an account, which is looked at again with every request.
"""

import hashlib
import hmac
import re
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, bindparam, select

from adapters.inbound import Sender
from config.errors import NotFound
from config.ids import random_code
from config.phrases import Phrase, say
from gateway.access.people import People, Person
from gateway.access.tokens import Tokens, Unauthorised
from gateway.panel.tables import sessions
from storage.transactions import Reader, Transaction

ENTRANCE = "/panel/enter/"
LIFETIME = timedelta(days=14)
LINK_LIFETIME = timedelta(minutes=10)
_SECRET_LENGTH = 40
_SECRET = re.compile(rf"[0-9a-z]{{{_SECRET_LENGTH}}}")
_UNEXPIRED = select(sessions).where(
    sessions.c.digest == bindparam("digest"),
    sessions.c.is_link == bindparam("is_link"),
    sessions.c.expires_at > bindparam("now"),
)


@dataclass(frozen=True)
class Session:
    person: Person
    secret: str = field(repr=False)
    tokens: Tokens = field(compare=False, repr=False)
    flash: Phrase | None = field(default=None, compare=False)

    def holds(self, reader: Reader) -> bool:
        return find(reader, self.tokens, self.secret) == self


def new_secret() -> str:
    return random_code(_SECRET_LENGTH)


def is_secret(text: str) -> bool:
    return _SECRET.fullmatch(text) is not None


def csrf_token(secret: str) -> str:
    return hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()


def find(reader: Reader, tokens: Tokens, secret: str) -> Session | None:
    row = _row(reader, secret, is_link=False)
    person = _person(reader, tokens, row) if row else None
    return Session(person, secret, tokens, row.flash) if row and person else None


def begin_with_token(tx: Transaction, token_id: str) -> str:
    return _store(tx, token_id=token_id)


def invite(tx: Transaction, sender: Sender) -> str:
    """The path of a link that signs them in once."""
    return ENTRANCE + new_link(tx, sender)


def new_link(tx: Transaction, sender: Sender) -> str:
    """The secret with which that path ends."""
    return _store(tx, sender=sender, is_link=True)


def invited(reader: Reader, tokens: Tokens, link: str) -> Person:
    row = _row(reader, link, is_link=True)
    if row and (person := _person(reader, tokens, row)):
        return person
    raise NotFound(say("panel.link_spent"))


def begin_with_link(tx: Transaction, tokens: Tokens, link: str) -> str:
    invited(tx, tokens, link)
    sender = tx.value(
        sessions.delete().where(sessions.c.digest == _digest(link)).returning(sessions.c.sender)
    )
    return _store(tx, sender=sender)


def end(tx: Transaction, secret: str) -> None:
    tx.execute(sessions.delete().where(sessions.c.digest == _digest(secret)))


def end_lapsed(tx: Transaction, people: People) -> None:
    """End the sessions and links of everyone who has no access now."""
    for row in tx.all(select(sessions).where(sessions.c.token_id.is_(None))):
        if not people.identify(tx, row.sender).is_allowed:
            tx.execute(sessions.delete().where(sessions.c.digest == row.digest))


def set_flash(tx: Transaction, secret: str, flash: Phrase | None) -> None:
    tx.execute(sessions.update().where(sessions.c.digest == _digest(secret)).values(flash=flash))


def _store(
    tx: Transaction, *, sender: Sender | None = None, token_id: str | None = None, is_link: bool = False
) -> str:
    secret, until = new_secret(), tx.now + (LINK_LIFETIME if is_link else LIFETIME)
    tx.execute(sessions.delete().where(sessions.c.expires_at <= tx.now))
    tx.insert(
        sessions, digest=_digest(secret), is_link=is_link, expires_at=until, sender=sender, token_id=token_id
    )
    return secret


def _row(reader: Reader, secret: str, *, is_link: bool) -> Row[Any] | None:
    return reader.first(_UNEXPIRED, digest=_digest(secret), is_link=is_link, now=reader.now)


def _person(reader: Reader, tokens: Tokens, row: Row[Any]) -> Person | None:
    if row.sender:
        person = tokens.people.identify(reader, row.sender)
        return person if person.is_allowed else None
    try:
        return tokens.bearer_by_id(reader, row.token_id).person
    except Unauthorised:
        return None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
