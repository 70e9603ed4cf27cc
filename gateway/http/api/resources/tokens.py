"""Tokens, and who the caller is."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from gateway.access.people import Role
from gateway.access.tokens import LONGEST_DAYS, LONGEST_LABEL, holder_named
from gateway.http.api.call import Call
from gateway.http.api.operation import Json, Operations
from gateway.http.api.reading import Input, Paging
from gateway.http.api.replies import Page
from gateway.shapes import Reply
from storage.transactions import Reader, Transaction

api = Operations("tokens", needs="members")


class NewToken(Input):
    holder: str
    """An account such as `slack:U012AB3CD`, or a name for a program, such as `nightly`."""
    label: str = Field("", max_length=LONGEST_LABEL)
    days: int | None = Field(None, ge=1, le=LONGEST_DAYS)
    """Until it expires. Unset: it does not."""
    admin: bool = False
    """For a program. A person's token has whatever role they have."""


class Token(Reply):
    id: str
    holder: str
    role: Role
    """The holder's, now."""
    label: str
    issued_by: str
    created_at: datetime
    expires_at: datetime | None


class IssuedToken(Token):
    secret: str
    """Shown this once."""


class Caller(Reply):
    account: str
    name: str
    role: Literal["admin", "member"]
    accounts: list[str]
    """With those that are linked to it."""


@api("GET", "/me", Caller)
async def who_am_i(call: Call) -> Json:
    """Say whom the token stands for."""
    me = call.person
    return {"account": str(me.account), "name": me.name, "role": me.role, "accounts": sorted(me.accounts)}


@api("GET", "/tokens", Page[Token])
async def list_tokens(call: Call, query: Paging) -> Json:
    """List the caller's tokens, or for an admin everyone's."""
    tokens = call.bearer.tokens

    def listed(reader: Reader) -> Json:
        page = query.page(tokens.visible_to(reader, call.person))
        return page | {"items": [tokens.as_json(reader, each) for each in page["items"]]}

    return await call.database.read(listed)


# A member who could issue one could outlast their own token's expiry. A key would have the secret stored.
@api("POST", "/tokens", IssuedToken, status=201, needs="admins", example={"holder": "nightly"})
async def issue_token(call: Call, body: NewToken) -> Json:
    """Issue a token."""
    tokens, holder = call.bearer.tokens, holder_named(body.holder)

    def issue(tx: Transaction) -> Json:
        token, secret = tokens.issue(tx, holder, call.person, **body.model_dump(exclude={"holder"}))
        return tokens.as_json(tx, token) | {"secret": secret}

    return await call.database.write(issue)


@api("DELETE", "/tokens/{id}")
async def revoke_token(call: Call, id: str) -> None:
    """Revoke a token, which ends its streams and its sign-ins too."""
    await call.database.write(call.bearer.tokens.revoke, id, call.person)
