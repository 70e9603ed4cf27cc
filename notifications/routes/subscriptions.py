"""`notify me`: a member's route for their own runs, which leads to their direct chat."""

from collections.abc import Collection

from sqlalchemy import select

from config.addresses import Account
from config.settings.alerts import Matcher
from notifications.tables import subscriptions
from storage.transactions import Reader, Transaction


def among(reader: Reader, accounts: Collection[str]) -> dict[Account, Matcher]:
    rows = reader.all(select(subscriptions).where(subscriptions.c.account.in_(accounts)))
    return {Account.stored(row.account): row.matcher for row in rows}


def begin(tx: Transaction, account: Account, matcher: Matcher) -> None:
    tx.upsert(subscriptions, {"account": str(account)}, matcher=matcher)


def end(tx: Transaction, accounts: Collection[str]) -> None:
    tx.execute(subscriptions.delete().where(subscriptions.c.account.in_(accounts)))
