"""`/footnotes library`."""

import re
from collections.abc import Callable

from config.addresses import TERMINAL, Address
from config.clock import local_time
from config.errors import Invalid
from config.phrases import Phrase, say, sentences
from config.spelling import not_a_choice
from gateway.chat.grammar import first_word
from gateway.chat.starting import start
from gateway.chat.turn import Reply, Turn
from gateway.inquiry import attachments
from gateway.inquiry.links import links_in, without_links
from gateway.libraries import access, managing, orders
from research.libraries import queries
from research.libraries.model import Chat, Library

_PAGES = re.compile(r"(?<!\S)pages: ?(\d{1,9})(?!\S)", re.IGNORECASE)
_MOST_ORIGINS_SHOWN = 20


def library(turn: Turn, words: str) -> Reply:
    action, rest = first_word(words)
    name, rest = first_word(rest)
    if action in ("", "list"):
        return _describe(turn, name) if name else _list(turn)
    if action not in _ACTIONS:
        raise Invalid(not_a_choice(action, ["list", *_ACTIONS]))
    if not name:
        raise Invalid(say(f"library.usage_{action}"))
    return _ACTIONS[action](turn, name, rest)


def _list(turn: Turn) -> Reply:
    lines = [_line(turn, each) for each in access.visible(turn.tx, turn.readers_of_the_reply)]
    return turn.reply([*lines, say("library.line_manual")], say("library.how_to_ask"))


def _describe(turn: Turn, name: str) -> Reply:
    found = access.readable(turn.tx, name, turn.readers_of_the_reply)
    origins = queries.origins_of(turn.tx, found.name)
    lines = [say("library.line_origin", origin=each.label) for each in origins[:_MOST_ORIGINS_SHOWN]]
    more = len(origins) - len(lines)
    return turn.reply(_line(turn, found), [*lines, say("library.more", count=more)] if more else lines)


def _search(turn: Turn, name: str, query: str) -> Reply:
    if not query:
        raise Invalid(say("library.usage_search"))
    return start(turn, orders.search(turn.tx, name, query, turn.readers_of_a_post))


def _add(turn: Turn, name: str, words: str) -> Reply:
    """No path can be named here: a chat has no business with this machine's files."""
    uploads, urls, pages = turn.inbound.attachments, links_in(words), _PAGES.search(words)
    if not (uploads or urls) or re.search(r"\w", without_links(_PAGES.sub("", words))):
        raise Invalid(say("library.usage_add"))
    attachments.check(uploads)
    private = turn.inbound.place.audience != "public" and turn.person.account.platform != TERMINAL
    target = access.target(
        turn.tx, name, turn.person, turn.readers_of_a_post, private=private, project=turn.channel.project
    )
    additions = orders.Additions(urls=urls, uploads=uploads, max_pages=int(pages[1]) if pages else None)
    return start(turn, orders.add(turn.tx, target, additions, turn.services.settings))


def _refresh(turn: Turn, name: str, _words: str) -> Reply:
    found = access.changeable(turn.tx, name, turn.person, turn.readers_of_a_post)
    return start(turn, orders.refresh(turn.tx, found, turn.services.settings))


def _remove(turn: Turn, name: str, origin: str) -> Reply:
    found = access.changeable(turn.tx, name, turn.person, turn.readers_of_the_reply)
    if origin:
        return turn.reply(managing.remove_origin(turn.tx, found, [origin.strip("`\"'")], turn.person))
    return turn.reply(managing.remove(turn.tx, found, turn.person))


def _limit(turn: Turn, name: str, words: str) -> Reply:
    found = access.changeable(turn.tx, name, turn.person, turn.sender_as_reader)
    typed = words.replace(",", " ").split()
    if [each.lower() for each in typed] in (["everyone"], ["off"]):
        managing.set_terms(turn.tx, found.name, turn.person, channels=())
        return turn.reply(say("library.open", name=found.name))
    named = [_chat(turn, each) for each in typed if each.lower() != "also"]
    if not named:
        raise Invalid(say("library.usage_limit"))
    channels = {*(found.channels if len(named) < len(typed) else ()), *named}
    managing.set_terms(turn.tx, found.name, turn.person, channels=sorted(channels, key=str))
    return turn.reply(say("library.limited", name=found.name, count=len(channels)))


def _chat(turn: Turn, typed: str) -> Chat:
    if typed.lower() == "here":
        return access.here(turn.readers_of_a_post)
    platform = turn.inbound.place.address.platform
    address = Address.parse(typed if ":" in typed else f"{platform}:{typed.strip('<#>')}")
    return managing.chat_at(turn.tx, address)


def _line(turn: Turn, found: Library) -> Phrase:
    when = local_time(found.changed_at, turn.channel.timezone)
    line = say("library.line", name=found.name, count=found.file_count, version=found.version, when=when)
    notes = {"library.is_limited": found.channels, "library.is_local_only": found.local_only}
    return sentences(line, *(say(key) for key, holds in notes.items() if holds))


_ACTIONS: dict[str, Callable[[Turn, str, str], Reply]] = {
    "search": _search,
    "add": _add,
    "refresh": _refresh,
    "remove": _remove,
    "limit": _limit,
}
