"""A person is one or more accounts, and has the role that the file and the stored grants give them."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import bindparam, select

from adapters.inbound import Sender
from config.addresses import PLATFORMS, TERMINAL, Account, Address
from config.errors import Conflict
from config.phrases import say
from config.settings.gateway import AccessSettings
from gateway.access.tables import access_requests, grants, linked_accounts, tokens
from storage import audit, destinations
from storage.runs.model import Run
from storage.transactions import Reader, Transaction

# In place of a platform: for the admin token, and for a token's holder who has no account in a chat.
API, PROGRAM = "api", "program"


class Role(StrEnum):
    ADMIN = "admin"
    MEMBER = "member"
    STRANGER = "stranger"
    REVOKED = "revoked"


@dataclass(frozen=True)
class Person:
    account: Account
    """The one that they are using now."""
    name: str
    accounts: frozenset[str]
    role: Role
    crowds: tuple[str, ...] = ()
    """The workspace, server, roles or chat through which they may be allowed."""

    @classmethod
    def operator(cls, door: str, name: str) -> "Person":
        """Whoever has the machine's shell or the admin token."""
        account = Account(door, name)
        return cls(account, name, frozenset({str(account)}), Role.ADMIN)

    @property
    def payer(self) -> str:
        """Linked accounts spend from one daily allowance."""
        return min(self.accounts)

    @property
    def is_allowed(self) -> bool:
        return self.role in (Role.ADMIN, Role.MEMBER)

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN

    @property
    def is_operator(self) -> bool:
        return is_operator(self.account)

    def may_steer(self, run: Run) -> bool:
        return self.is_admin or str(run.asker) in self.accounts


_PERSON = select(linked_accounts.c.person).where(linked_accounts.c.account == bindparam("account"))
_LINKED = select(linked_accounts.c.account).where(linked_accounts.c.person == _PERSON.scalar_subquery())
_GRANTS = select(grants).where(grants.c.entry.in_(bindparam("entries", expanding=True)))


def is_operator(account: Account) -> bool:
    """Whether it stands for the machine's shell or the admin token, and so for no one person."""
    return account.platform not in (*PLATFORMS, PROGRAM)


def accounts_of(reader: Reader, account: Account) -> frozenset[str]:
    return frozenset({str(account), *reader.values(_LINKED, account=str(account))})


def _role_of_program(reader: Reader, account: Account) -> Role:
    """Between its requests, as for a watch that it made, a program is allowed while it has a token."""
    unexpired = tokens.c.expires_at.is_(None) | (tokens.c.expires_at > reader.now)
    roles = reader.values(select(tokens.c.role).where(tokens.c.account == str(account), unexpired))
    return next((role for role in (Role.MEMBER, Role.ADMIN) if role in roles), Role.STRANGER)


def _other_names(reader: Reader, entry: str) -> set[str]:
    """A Telegram group keeps its access under the id that it had before it became a supergroup."""
    chat = destinations.find(reader, Address.stored(entry))
    return destinations.names_of(reader, chat) if chat else set()


class People:
    def __init__(self, settings: AccessSettings) -> None:
        self._from_file = dict.fromkeys(settings.allow, Role.MEMBER)
        self._from_file |= dict.fromkeys(map(str, settings.admins), Role.ADMIN)

    def identify(self, reader: Reader, sender: Sender, chat_names: Collection[str] = ()) -> Person:
        """`chat_names` are the addresses of the chat in which they wrote: access may be the chat's."""
        account = sender.account
        if account.platform in (TERMINAL, API):
            return Person.operator(account.platform, account.user)
        if account.platform == PROGRAM:
            return Person(account, sender.name, frozenset({str(account)}), _role_of_program(reader, account))
        if sender.anonymous:
            return Person(account, sender.name, frozenset(), Role.STRANGER)
        accounts = accounts_of(reader, account)
        crowds = (*sender.groups, *chat_names)
        role = self._role(reader, accounts, {f"{account.platform}:*", *crowds})
        return Person(account, sender.name, accounts, role, crowds)

    def admins(self, reader: Reader) -> list[Account]:
        stored = reader.values(select(grants.c.entry).where(grants.c.role == Role.ADMIN))
        in_file = [entry for entry, role in self._from_file.items() if role is Role.ADMIN]
        return [Account.stored(entry) for entry in dict.fromkeys([*in_file, *stored])]

    def entries(self, reader: Reader) -> list[tuple[str, Role, bool]]:
        """Each entry with its role, and whether it comes from the file."""
        stored = [(row.entry, Role(row.role), False) for row in reader.all(select(grants).order_by("entry"))]
        return [*((entry, role, True) for entry, role in self._from_file.items()), *stored]

    def grant(self, tx: Transaction, entry: str, role: Role, by: Account) -> None:
        """Set an entry's stored role, on all of a person's accounts. `STRANGER` forgets the entry."""
        accounts = accounts_of(tx, Account.stored(entry))
        in_file = {self._from_file.get(account) for account in accounts}
        if (Role.ADMIN in in_file and role is not Role.ADMIN) or (
            role is Role.STRANGER and self._only_in_file(tx, entry)
        ):
            raise Conflict(say("access.in_file", entry=entry))
        had_admins = bool(self.admins(tx))
        tx.execute(grants.delete().where(grants.c.entry.in_(accounts | _other_names(tx, entry))))
        tx.execute(access_requests.delete().where(access_requests.c.account.in_(accounts)))
        if role is not Role.STRANGER:
            # Unlinking must not lift a revocation, so each account carries its own.
            for each in accounts if role is Role.REVOKED else [entry]:
                tx.insert(grants, entry=each, role=role)
        if role is Role.REVOKED:
            tx.execute(tokens.delete().where(tokens.c.account.in_(accounts)))
        if role is not Role.ADMIN:  # they saw the secrets of those that they issued
            issued_to_others = tokens.c.issued_by.in_(accounts) & tokens.c.account.not_in(accounts)
            tx.execute(tokens.delete().where(issued_to_others))
        if had_admins and not self.admins(tx):
            raise Conflict(say("access.last_admin"))
        audit.record(tx, by, say(f"audit.made_{role}", entry=entry))

    def _only_in_file(self, reader: Reader, entry: str) -> bool:
        return entry in self._from_file and not reader.first(select(grants).where(grants.c.entry == entry))

    def _role(self, reader: Reader, accounts: frozenset[str], crowds: set[str]) -> Role:
        stored = {row.entry: Role(row.role) for row in reader.all(_GRANTS, entries=[*accounts, *crowds])}
        roles = self._from_file | stored
        if any(self._from_file.get(account) is Role.ADMIN for account in accounts):
            return Role.ADMIN
        # What is said of the person outranks what is said of a crowd that they are in.
        own = {roles.get(account) for account in accounts}
        for role in (Role.REVOKED, Role.ADMIN, Role.MEMBER):
            if role in own:
                return role
        shared = {roles.get(crowd) for crowd in crowds}
        if Role.REVOKED in shared:
            return Role.REVOKED
        return Role.MEMBER if Role.MEMBER in shared else Role.STRANGER
