"""An admin's decisions about access, with all that follows from them."""

import re
from collections.abc import Collection

from adapters.message import Message, paragraph_of
from config.addresses import Account
from config.errors import Invalid
from config.phrases import Phrase, say
from gateway.access import requests
from gateway.access.people import People, Person, Role, accounts_of
from gateway.access.requests import AccessRequest
from gateway.access.tokens import Tokens
from gateway.chat.turn import Services
from gateway.panel import sessions
from notifications.outbox import Letter, post
from storage.runs import queries
from storage.runs.model import ENDED
from storage.runs.tables import runs
from storage.transactions import Transaction

_CROWD = re.compile(r"\w+:\*|slack:[CGDTE]|telegram:-")


def set_role(
    tx: Transaction, services: Services, entry: str, role: Role, by: Person, crowds: Collection[str] = ()
) -> Phrase:
    """`crowds` are known to be no one person. Discord's ids of people, servers and roles look alike."""
    if role is Role.ADMIN and (_CROWD.match(entry) or entry in crowds):
        raise Invalid(say("access.admin_is_a_person"))
    _end_what_has_lapsed(tx, services.people)  # they may have been taken out of the file
    services.people.grant(tx, entry, role, by.account)
    _end_what_has_lapsed(tx, services.people)
    if role is Role.REVOKED:
        services.watches.stop_revoked(tx, by)
        theirs = runs.c.asker.in_(accounts_of(tx, Account.stored(entry))) & runs.c.parent_id.is_(None)
        for run in queries.matching(tx, theirs, runs.c.status.not_in(ENDED)):
            services.runs.stop(tx, run, by.name)
    return say(f"access.now_{role}", entry=entry)


def approve(tx: Transaction, services: Services, request_id: str, by: Person) -> Phrase:
    request = requests.undecided(tx, request_id)
    done = set_role(tx, services, str(request.account), Role.MEMBER, by)
    _tell(tx, services, request, say("access.you_are_in"))
    return done


def deny(tx: Transaction, services: Services, request_id: str, by: Person) -> Phrase:
    request = requests.undecided(tx, request_id)
    requests.deny(tx, request, by.account)
    _tell(tx, services, request, say("access.you_were_denied"))
    return say("access.denied", entry=str(request.account))


def _end_what_has_lapsed(tx: Transaction, people: People) -> None:
    """Or access that is given again would bring old tokens and sign-ins back to life."""
    Tokens(people).revoke_lapsed(tx)
    sessions.end_lapsed(tx, people)


def _tell(tx: Transaction, services: Services, request: AccessRequest, news: Phrase) -> None:
    language = services.channels.language_of(tx, request.asked_in)
    post(tx, Letter(request.account.direct, Message((paragraph_of(news, language),)), "access.decided"))
