"""Joins one person's accounts, so that they share runs, limits and role."""

from adapters.inbound import Sender
from config.addresses import Account
from config.errors import Conflict
from config.ids import new_id
from config.phrases import say
from gateway.access import codes
from gateway.access.people import People, Person, Role
from gateway.access.tables import access_requests, linked_accounts
from storage import audit
from storage.transactions import Transaction


def link(tx: Transaction, people: People, redeemer: Person, code: str) -> Account:
    """Join the redeemer to the account that the code was issued to, and return that account."""
    issuer = people.identify(tx, Sender(Account.stored(codes.redeem(tx, "link", code)), ""))
    if str(issuer.account) in redeemer.accounts:
        raise Conflict(say("access.link_same_account"))
    if issuer.role is Role.REVOKED:
        raise Conflict(say("access.revoked"))
    if redeemer.is_admin and not issuer.is_admin:
        # Otherwise a member could become an admin by talking one into pasting a code.
        raise Conflict(say("access.link_from_admin"))
    person, accounts = new_id("p"), issuer.accounts | redeemer.accounts
    for account in accounts:
        tx.upsert(linked_accounts, {"account": account}, person=person)
    if issuer.is_allowed:
        # Approving a request made before would turn an admin into a member.
        tx.execute(access_requests.delete().where(access_requests.c.account.in_(accounts)))
    audit.record(tx, redeemer.account, say("audit.linked", account=str(issuer.account)))
    return issuer.account


def unlink(tx: Transaction, account: Account) -> None:
    if tx.execute(linked_accounts.delete().where(linked_accounts.c.account == str(account))):
        audit.record(tx, account, say("audit.unlinked"))
