"""What the bot says of itself and of the person who asks."""

from adapters.port import Condition
from config.phrases import Phrase, say
from gateway.chat.declarations import FOR_ADMINS, FOR_MEMBERS
from gateway.chat.turn import Reply, Turn
from storage.runs import queries
from storage.runs.model import Status


def help_(turn: Turn, _words: str) -> Reply:
    def lines(names: list[str]) -> list[Phrase]:
        return [say("chat.help_line", name=name, what=say(f"commands.sub_{name}")) for name in names]

    names = [*FOR_MEMBERS, *(FOR_ADMINS if turn.person.is_admin else ())]
    return turn.reply(
        say("chat.help_research"),
        say("chat.help_options"),
        say("chat.help_more"),
        say("chat.help_talk"),
        lines(names),
    )


def status(turn: Turn, _words: str) -> Reply:
    statuses = [each for _, each in queries.statuses_of_active(turn.tx)]
    waiting = statuses.count(Status.QUEUED)
    with_causes = turn.person.is_admin and turn.is_answered_alone

    def told(condition: Condition) -> Phrase:
        state = say(f"chat.link_{condition.state}")
        return (
            say("chat.link_because", state=state, why=condition.why)
            if condition.why and with_causes
            else state
        )

    platforms = [
        say(
            "chat.platform_health",
            platform=name,
            inbound=told(health.inbound),
            outbound=told(health.outbound),
        )
        for name, health in ((name, adapter.health()) for name, adapter in turn.services.adapters.items())
    ]
    slots = turn.services.runs.slots(turn.tx)
    return turn.reply(
        say("chat.queue", running=len(statuses) - waiting, slots=slots, waiting=waiting), platforms
    )


def whoami(turn: Turn, _words: str) -> Reply:
    person, inbound = turn.person, turn.inbound
    lines = [
        say("chat.you_are", account=str(person.account), role=say(f"access.role_{person.role}")),
        say("chat.this_chat", chat=str(inbound.place.address)),
    ]
    if inbound.sender.groups:
        lines.append(say("chat.your_groups", groups=", ".join(inbound.sender.groups[:20])))
    if (others := person.accounts - {str(person.account)}) and turn.is_answered_alone:
        lines.append(say("chat.your_other_accounts", accounts=", ".join(sorted(others))))
    return turn.reply(lines)
