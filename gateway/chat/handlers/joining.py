"""Getting in: a stranger's request, the first admin's code, and joining one's accounts."""

from adapters.message import Button, Message, paragraph_of
from config.errors import Conflict
from config.phrases import Phrase, say
from gateway.access import codes, granting, linking, requests
from gateway.access.people import Role
from gateway.access.requests import AccessRequest
from gateway.chat.buttons import Action, button
from gateway.chat.grammar import bare_word
from gateway.chat.turn import Reply, Turn
from notifications.outbox import Letter, post

MOST_LISTED = 5


def turn_away(turn: Turn) -> Reply:
    tx, person = turn.tx, turn.person
    if turn.inbound.sender.anonymous:
        return turn.reply(say("access.anonymous"))
    earlier = requests.of(tx, person.account)
    if person.role is Role.REVOKED or (earlier and earlier.denied):
        return turn.reply(say("access.revoked"))
    admins = turn.services.people.admins(tx)
    if not admins:
        return turn.reply(say("access.no_admin_yet", account=str(person.account)))
    if earlier:
        return turn.reply(say("access.still_waiting"))
    request = requests.make(tx, person, turn.inbound.place.address)
    for admin in admins:
        language = turn.services.channels.language_of(tx, admin.direct)
        message = Message((paragraph_of(_described(request), language),), _decisions(turn, request, language))
        post(tx, Letter(admin.direct, message, "access.requested", route="admins"))
    return turn.reply(say("access.requested", account=str(person.account)))


def pair(turn: Turn, code: str) -> Reply:
    if not code:
        waiting = requests.pending(turn.tx)[:MOST_LISTED]
        if not waiting:
            return turn.reply(say("access.nobody_waiting"))
        language = turn.channel.language
        buttons = tuple(
            b for each in waiting for b in _decisions(turn, each, language, naming=each.account.user)
        )
        return Reply(
            turn.message([_described(each) for each in waiting], buttons=buttons), for_sender_only=True
        )
    if turn.services.people.admins(turn.tx):
        raise Conflict(say("access.paired_already"))
    codes.redeem(turn.tx, "pair", code)
    turn.services.people.grant(turn.tx, str(turn.person.account), Role.ADMIN, turn.person.account)
    return turn.reply(say("access.paired"))


def approve(turn: Turn, request_id: str) -> Reply:
    return turn.reply(granting.approve(turn.tx, turn.services, request_id, turn.person))


def deny(turn: Turn, request_id: str) -> Reply:
    return turn.reply(granting.deny(turn.tx, turn.services, request_id, turn.person))


def link(turn: Turn, words: str) -> Reply:
    tx, person = turn.tx, turn.person
    if not words:
        code = turn.carried(codes.issue(tx, "link", str(person.account)))
        return Reply(
            turn.message(say("access.link_code", code=code)), for_sender_only=True, has_a_secret=True
        )
    if bare_word(words) == "off":
        linking.unlink(tx, person.account)
        return turn.reply(say("access.unlinked"))
    try:
        other = linking.link(tx, turn.services.people, person, words)
    except Conflict:
        if turn.is_answered_alone:
            raise
        # Others have read the code. Raising would undo its use, and leave it to any of them.
        return turn.reply(say("access.link_code_seen"))
    notice = turn.message(say("access.linked", account=str(person.account)))
    post(tx, Letter(other.direct, notice, "access.linked"))
    linked = say("access.linked", account=str(other))
    if person.is_allowed or turn.services.people.identify(tx, turn.inbound.sender).is_allowed:
        return turn.reply(linked)
    return turn.reply(linked, say("access.linked_without_access"))


def _described(request: AccessRequest) -> Phrase:
    return say("access.request", name=request.name, account=str(request.account), chat=str(request.asked_in))


def _decisions(
    turn: Turn, request: AccessRequest, language: str, naming: str | None = None
) -> tuple[Button, ...]:
    actions = (Action.APPROVE_ACCESS, Action.DENY_ACCESS)
    return tuple(button(turn.tx, action, request.id, language, naming=naming) for action in actions)
