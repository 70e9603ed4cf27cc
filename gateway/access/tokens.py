"""Bearer tokens, for the doors that are no chat. Only a hash of each is stored. See docs/access.md."""

import hashlib
import hmac
import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, bindparam, select

from adapters.inbound import Sender
from config.addresses import Account
from config.clock import iso
from config.errors import Conflict, FootnotesError, Forbidden, Invalid, NotFound
from config.ids import new_id, random_code
from config.phrases import say
from gateway.access.people import API, PROGRAM, People, Person, Role
from gateway.access.tables import tokens
from storage import audit
from storage.transactions import Reader, Transaction

ADMIN = Person.operator(API, "admin")
MOST_PER_HOLDER = 20
LONGEST_LABEL = 100
LONGEST_DAYS = 3650
_PROGRAM_NAME = re.compile(r"[a-z][a-z0-9._-]{0,39}")
_UNEXPIRED = select(*(column for column in tokens.c if column.name != "digest")).where(
    tokens.c.expires_at.is_(None) | (tokens.c.expires_at > bindparam("now"))
)
_BY_DIGEST = _UNEXPIRED.where(tokens.c.digest == bindparam("digest"))
_BY_ID = _UNEXPIRED.where(tokens.c.id == bindparam("id"))


class Unauthorised(FootnotesError):
    code = "unauthorised"


@dataclass(frozen=True)
class Token:
    id: str
    account: str
    name: str
    crowds: tuple[str, ...]
    """The workspace, server or roles that its holder was in, through which they may be allowed."""
    role: str | None
    """A program's. A person has whatever role they have at the time."""
    label: str
    issued_by: str
    created_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True)
class Bearer:
    """Someone who has shown a token."""

    person: Person
    token_id: str
    """No secret: keep it in place of one, and ask `Tokens.bearer_by_id` again."""
    tokens: "Tokens" = field(compare=False, repr=False)

    def holds(self, reader: Reader) -> bool:
        """Whether the token still stands for this person, with this role."""
        try:
            return self.tokens.bearer_by_id(reader, self.token_id) == self
        except Unauthorised:
            return False


def holder_named(typed: str) -> Sender:
    """An account in a chat, such as `slack:U012AB3CD`, or a name for a program, such as `nightly`."""
    name = typed.strip(" `\"'“”‘’")
    if ":" in name and not name.lower().startswith(f"{PROGRAM}:"):
        account = Account.parse(name)
        return Sender(account, str(account))
    name = name.lower().removeprefix(f"{PROGRAM}:")
    if not _PROGRAM_NAME.fullmatch(name):
        raise Invalid(say("tokens.bad_holder", typed=typed[:40]))
    return Sender(Account(PROGRAM, name), name)


@dataclass(frozen=True)
class Tokens:
    people: People
    admin_secret: str | None = field(default=None, repr=False)

    def bearer_of(self, reader: Reader, secret: str) -> Bearer:
        """Who holds this secret, with the role that they have now. Raises `Unauthorised`."""
        digest = _digest(secret.strip())
        if self.admin_secret and hmac.compare_digest(digest, _digest(self.admin_secret)):
            return Bearer(ADMIN, self._admin_id, self)
        if row := reader.first(_BY_DIGEST, digest=digest, now=reader.now):
            return self._bearer(reader, Token(**row._asdict()))
        is_closed = not (self.admin_secret or reader.first(_UNEXPIRED.limit(1), now=reader.now))
        raise Unauthorised(say("tokens.none_set" if is_closed else "tokens.wrong"))

    def bearer_by_id(self, reader: Reader, token_id: str) -> Bearer:
        """For a sign-in or a stream that began with the secret, and must end when the token does."""
        if self.admin_secret and token_id == self._admin_id:
            return Bearer(ADMIN, token_id, self)
        if row := reader.first(_BY_ID, id=token_id, now=reader.now):
            return self._bearer(reader, Token(**row._asdict()))
        raise Unauthorised(say("tokens.wrong"))

    def issue(
        self,
        tx: Transaction,
        holder: Sender,
        by: Person,
        *,
        label: str = "",
        days: int | None = None,
        admin: bool = False,
    ) -> tuple[Token, str]:
        """The token and its secret, which cannot be had again. `admin` is for a program."""
        if not (by.is_admin or str(holder.account) in by.accounts):
            raise Forbidden(say("access.admins_only"))
        if len(label) > LONGEST_LABEL or not label.isprintable():
            raise Invalid(say("tokens.bad_label", longest=LONGEST_LABEL))
        if days is not None and not 1 <= days <= LONGEST_DAYS:
            raise Invalid(say("tokens.bad_days", most=LONGEST_DAYS))
        token = Token(
            id=new_id("t", 8),
            account=str(holder.account),
            name=holder.name,
            crowds=holder.groups,
            role=None,
            label=label,
            issued_by=str(by.account),
            created_at=tx.now,
            expires_at=tx.now + timedelta(days=days) if days else None,
        )
        if holder.account.platform == PROGRAM:
            token = replace(token, role=Role.ADMIN if admin and by.is_admin else Role.MEMBER)
        elif admin:
            raise Invalid(say("tokens.role_is_the_persons", holder=token.account))
        if not self.holder_of(tx, token).is_allowed:
            raise Conflict(say("tokens.holder_not_allowed", holder=token.account))
        if len(_matching(tx, tokens.c.account == token.account)) >= MOST_PER_HOLDER:
            raise Conflict(say("tokens.too_many", holder=token.account, most=MOST_PER_HOLDER))
        secret = f"fnt_{random_code(40)}"
        tx.execute(tokens.delete().where(tokens.c.expires_at <= tx.now))
        tx.insert(tokens, digest=_digest(secret), **vars(token))
        audit.record(tx, by.account, say("tokens.audit_issued", token=token.id, holder=token.account))
        return token, secret

    def visible_to(self, reader: Reader, person: Person) -> list[Token]:
        """Newest first: all of them for an admin, and their own for a member."""
        return (
            _matching(reader) if person.is_admin else _matching(reader, tokens.c.account.in_(person.accounts))
        )

    def revoke(self, tx: Transaction, token_id: str, by: Person) -> Token:
        token = next((each for each in self.visible_to(tx, by) if each.id == token_id.lower()), None)
        if token is None:
            raise NotFound(say("tokens.no_such_token"))  # what was typed may be a secret, and is not repeated
        tx.execute(tokens.delete().where(tokens.c.id == token.id))
        audit.record(tx, by.account, say("tokens.audit_revoked", token=token.id, holder=token.account))
        return token

    def revoke_lapsed(self, tx: Transaction) -> None:
        """Revoke the tokens of everyone who has no access now."""
        lapsed = [each.id for each in _matching(tx) if not self.holder_of(tx, each).is_allowed]
        tx.execute(tokens.delete().where(tokens.c.id.in_(lapsed)))

    def holder_of(self, reader: Reader, token: Token) -> Person:
        account = Account.stored(token.account)
        if token.role:
            return Person(account, token.name, frozenset({token.account}), Role(token.role))
        return self.people.identify(reader, Sender(account, token.name, token.crowds))

    def as_json(self, reader: Reader, token: Token) -> dict[str, Any]:
        return {
            "id": token.id,
            "holder": token.account,
            "role": self.holder_of(reader, token).role,
            "label": token.label,
            "issued_by": token.issued_by,
            "created_at": iso(token.created_at),
            "expires_at": iso(token.expires_at),
        }

    def _bearer(self, reader: Reader, token: Token) -> Bearer:
        person = self.holder_of(reader, token)
        if not person.is_allowed:
            raise Unauthorised(say("tokens.holder_lost_access"))
        return Bearer(person, token.id, self)

    @cached_property
    def _admin_id(self) -> str:
        """It changes with the secret. An operator may choose a guessable one, so its hash is a slow one."""
        assert self.admin_secret
        mark = hashlib.pbkdf2_hmac("sha256", self.admin_secret.encode(), b"footnotes", 20_000, dklen=6)
        return f"admin_{mark.hex()}"


def _matching(reader: Reader, *conditions: ColumnElement[bool]) -> list[Token]:
    query = _UNEXPIRED.where(*conditions).order_by(tokens.c.created_at.desc(), tokens.c.id)
    return [Token(**row._asdict()) for row in reader.all(query, now=reader.now)]


def _digest(secret: str) -> str:
    """An issued secret has 200 random bits, which a quick hash protects as well as a slow one would."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
