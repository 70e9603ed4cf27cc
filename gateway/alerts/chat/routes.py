"""`/footnotes route` and `/footnotes notify`."""

import re
from itertools import count

from config.durations import whole_seconds_in
from config.errors import Invalid
from config.phrases import Phrase, say
from config.settings.alerts import EVENTS, Matcher, Route
from config.spelling import suggestion
from config.validation import validated
from gateway.alerts.chat.words import Reading, is_a_slip, read_words, refuse_urls
from gateway.alerts.lines import route_line, verdict_lines
from gateway.chat.buttons import Action
from gateway.chat.grammar import first_word
from gateway.chat.turn import Handler, Reply, Turn
from notifications.routes import subscriptions
from notifications.routes.matching import described, mismatch
from notifications.routes.router import is_same_place

_OTHER_VERBS = {"": "list", "ls": "list", "show": "list", "new": "add", "create": "add", "why": "explain"}
_OTHER_VERBS |= dict.fromkeys(("delete", "rm", "stop", "off"), "remove")


def route(turn: Turn, words: str) -> Reply:
    refuse_urls(words)
    verb, rest = first_word(words)
    verb = _OTHER_VERBS.get(verb, verb)
    if verb in _VERBS:
        return _VERBS[verb](turn, rest)
    if verb == "help":
        return turn.reply(say("routing.route_usage"))
    if read_words(verb).known:  # as in `route failures here`
        return _add(turn, words)
    raise Invalid(say("routing.unknown_verb", typed=verb[:40], mend=suggestion(verb, _VERBS)))


def test(turn: Turn, name: str) -> Reply:
    tested = _named_or_here(turn, name)
    delivery = turn.services.alerting.test_route(turn.tx, tested.name, turn.person)
    if leads_here(turn, tested):
        return Reply(turn.message(say("routing.test_sent_here")), only_acknowledges=True)
    return turn.reply(say("routing.test_sent", to=str(tested.to), delivery=delivery))


def notify(turn: Turn, words: str) -> Reply:
    alerting, person = turn.services.alerting, turn.person
    if re.fullmatch("(?:me )?(?:off|stop|never|no)", words, re.IGNORECASE):
        alerting.notify(turn.tx, person, None)
        return turn.reply(say("routing.notify_off"))
    wishes = [*subscriptions.among(turn.tx, person.accounts).values()]
    if words:
        reading = read_words(words)
        reading.refuse_the_others(["me", "off"])
        wish = validated(Matcher, {"events": "run.*"} | reading.fields)
        # "Failures" also names a provider's, of which a member is not told.
        of_runs = tuple(each for each in wish.events if each.startswith(("run.", "watch.")))
        wishes = [wish.model_copy(update={"events": of_runs or wish.events})]
        alerting.notify(turn.tx, person, wishes[0])
    return turn.reply(
        say("routing.notify_on", what=described(wishes[0])) if wishes else say("routing.notify_off")
    )


def leads_here(turn: Turn, route: Route) -> bool:
    return is_same_place(turn.tx, route.to, turn.inbound.place.address)


def routes_here(turn: Turn) -> list[Route]:
    return [each for each in turn.services.alerting.routes.all(turn.tx) if leads_here(turn, each)]


def _line(turn: Turn, route: Route) -> Phrase:
    zone, is_here = turn.channel.timezone, leads_here(turn, route)
    return route_line(turn.tx, turn.services.alerting, route, zone, leads_here=is_here)


def _list(turn: Turn, _words: str) -> Reply:
    lines = [_line(turn, each) for each in turn.services.alerting.routes.all(turn.tx)]
    return turn.reply(lines or say("routing.no_routes"), say("routing.route_usage"))


def _add(turn: Turn, words: str) -> Reply:
    alerting, reading = turn.services.alerting, read_words(words)
    fields = {"name": _name_for(turn, reading), "to": str(turn.inbound.place.address)} | reading.fields
    if "quiet_hours" in fields:
        fields.setdefault("timezone", turn.channel.timezone)
    if "group_seconds" in fields:
        fields["group_seconds"] = whole_seconds_in(str(fields["group_seconds"]))
    new = validated(Route, fields)
    twins = (
        each for each in alerting.routes.all(turn.tx) if each.model_copy(update={"name": new.name}) == new
    )
    if twin := next(twins, None):
        return turn.reply(say("routing.exists_already", name=twin.name))
    alerting.add_route(turn.tx, new, turn.person)
    return turn.reply(
        say("routing.added", line=_line(turn, new)),
        say("routing.next_steps", name=new.name),
        buttons=(turn.button(Action.TEST_ROUTE, new.name),),
    )


def _name_for(turn: Turn, reading: Reading) -> str:
    """One word that means nothing else is the name. Otherwise the route is named after what it takes."""
    if len(reading.others) == 1 and "name" not in reading.fields and not is_a_slip(reading.others[0]):
        return reading.others[0]
    reading.refuse_the_others()
    stem = next((word for word in reading.known if word.isalpha()), "alerts")
    taken = {each.name.lower() for each in turn.services.alerting.routes.all(turn.tx)}
    return next(name for n in count(1) if (name := f"{stem}-{n}" if n > 1 else stem) not in taken)


def _remove(turn: Turn, name: str) -> Reply:
    removed = turn.services.alerting.remove_route(turn.tx, _named_or_here(turn, name).name, turn.person)
    return turn.reply(say("routing.removed", name=removed.name))


def _explain(turn: Turn, words: str) -> Reply:
    named = re.search(r"\br_\w+", words, re.IGNORECASE)
    run = turn.readers_of_the_reply.run(turn.tx, named[0].lower()) if named else None
    reading = read_words(words.replace(named[0], "") if named else words)
    reading.refuse_the_others()
    if reading.fields:
        matcher = validated(Matcher, reading.fields)
        event = next((each for each in EVENTS if not mismatch(matcher, each, run)), "run.failed")
    else:
        event = f"run.{run.status}" if run and f"run.{run.status}" in EVENTS else "run.failed"
    verdicts = turn.services.alerting.explain(turn.tx, event, run)
    return turn.reply(say("routing.explaining", event=event), verdict_lines(verdicts))


def _named_or_here(turn: Turn, typed: str) -> Route:
    name = typed.strip("`'\"")
    if name.lower() not in ("", "here", "it") or turn.services.alerting.routes.find(turn.tx, name):
        return turn.services.alerting.routes.get(turn.tx, name)
    match routes_here(turn):
        case [only]:
            return only
        case []:
            raise Invalid(say("routing.none_here"))
        case several:
            raise Invalid(say("routing.several_here", names=", ".join(each.name for each in several)))


_VERBS: dict[str, Handler] = {
    "add": _add,
    "list": _list,
    "test": test,
    "explain": _explain,
    "remove": _remove,
}
