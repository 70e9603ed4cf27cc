"""Strangers' requests for access, which wait for an admin and expire."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, select

from config.addresses import Account, Address
from config.errors import Conflict
from config.ids import new_id
from config.phrases import say
from gateway.access.people import Person
from gateway.access.tables import access_requests as requests
from storage import audit
from storage.transactions import Reader, Transaction

LIFETIME = timedelta(hours=24)
MOST_PENDING = 20  # so that a crowd of strangers cannot flood the admins


@dataclass(frozen=True)
class AccessRequest:
    id: str
    account: Account
    name: str
    asked_in: Address
    denied: bool = False


def of(reader: Reader, account: Account) -> AccessRequest | None:
    return next(iter(_unexpired(reader, requests.c.account == str(account))), None)


def pending(reader: Reader) -> list[AccessRequest]:
    return _unexpired(reader, ~requests.c.denied)


def undecided(reader: Reader, request_id: str) -> AccessRequest:
    for request in _unexpired(reader, requests.c.id == request_id, ~requests.c.denied):
        return request
    raise Conflict(say("access.request_gone"))


def make(tx: Transaction, stranger: Person, asked_in: Address) -> AccessRequest:
    if len(pending(tx)) >= MOST_PENDING:
        raise Conflict(say("access.too_many_requests", account=str(stranger.account)))
    tx.execute(requests.delete().where(requests.c.expires_at <= tx.now))
    request = AccessRequest(new_id("q"), stranger.account, stranger.name, asked_in)
    tx.insert(
        requests,
        id=request.id,
        account=str(request.account),
        name=request.name,
        asked_in=str(asked_in),
        denied=False,
        expires_at=tx.now + LIFETIME,
    )
    audit.record(tx, stranger.account, say("audit.asked_for_access", chat=str(asked_in)))
    return request


def deny(tx: Transaction, request: AccessRequest, by: Account) -> None:
    """The row stays for a day, during which asking again troubles nobody."""
    tx.execute(
        requests.update().where(requests.c.id == request.id).values(denied=True, expires_at=tx.now + LIFETIME)
    )
    audit.record(tx, by, say("audit.denied", entry=str(request.account)))


def _unexpired(reader: Reader, *conditions: ColumnElement[bool]) -> list[AccessRequest]:
    query = select(requests).where(requests.c.expires_at > reader.now, *conditions).order_by("expires_at")
    return [
        AccessRequest(row.id, Account.stored(row.account), row.name, Address.stored(row.asked_in), row.denied)
        for row in reader.all(query)
    ]
