"""Everything in chat that starts research."""

from adapters.inbound import Command, Press, Prompt
from adapters.text import shortened
from config.errors import Invalid
from config.phrases import Phrase, say
from gateway.chat import plain_words as talk
from gateway.chat.grammar import first_word, plainly, read_research, split_options
from gateway.chat.handlers.about import help_
from gateway.chat.handlers.runs import steerable_run
from gateway.chat.starting import start, start_once
from gateway.chat.turn import Reply, Turn
from gateway.inquiry import attachments, continuing
from gateway.inquiry.links import links_in
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.resolver import Asking
from gateway.inquiry.snapshot import Inquiry
from gateway.libraries import access as libraries
from research.question import checked_question
from storage.runs.model import Run


def research(turn: Turn, text: str) -> Reply:
    fields = _fields(turn, text)
    if str(fields["question"]).lower() in ("", "help") and not turn.inbound.attachments:
        raise Invalid(say("chat.research_usage"))
    return start(turn, inquiry_of(turn, fields))


def swarm(turn: Turn, text: str) -> Reply:
    word, rest = first_word(text)
    fields = _fields(turn, rest if word == "research" else text)
    if str(fields["question"]).lower() in ("", "help"):
        raise Invalid(say("chat.swarm_usage"))
    return start(turn, inquiry_of(turn, fields | {"kind": "swarm"}))


def plain_words(turn: Turn, text: str) -> Reply:
    """A request for research is a run like any other. The rest is conversation: brief, and with no alert."""
    if reply := _small_talk(turn, text):
        return reply
    if asked := talk.research_asked_in(text):
        return research(turn, asked)
    inquiry = inquiry_of(turn, _fields(turn, f"brief {talk.with_scheme(text)}"))
    spec = inquiry.research
    if spec.models and spec.goal == "answer" and spec.scope.web and not spec.scope.attachments:
        inquiry = inquiry.changed(goal="talk")
    return start(turn, inquiry.model_copy(update={"quiet": True}))


def follow_up(turn: Turn, run: Run, question: str) -> Reply:
    if turn.inbound.attachments:
        raise Invalid(say("chat.follow_up_with_files"))
    question = plainly(question)
    if reply := _small_talk(turn, question):
        return reply
    if options := split_options(question, libraries.names(turn.tx, turn.sender_as_reader))[1]:
        raise Invalid(say("chat.follow_up_with_options", name=next(iter(options))))
    return start(turn, _renewed(turn, continuing.follow_up(run, question)))


def go_deeper(turn: Turn, run_id: str) -> Reply:
    run = steerable_run(turn, run_id, turn.readers_of_a_post)
    return start_once(turn, _renewed(turn, continuing.deeper(run)), f"deeper:{run.id}")


def ask_more(turn: Turn, run_id: str) -> Reply:
    run = steerable_run(turn, run_id, turn.readers_of_a_post)
    if (question := answer_to_prompt(turn)) is None:
        return prompt(
            turn, say("chat.button_ask_more"), say("chat.ask_more_label"), say("chat.ask_more_by_reply")
        )
    return follow_up(turn, run, question)


def prompt(turn: Turn, title: Phrase, label: Phrase, without_forms: Phrase) -> Reply:
    """Ask for a line of text, which comes back as another press of the same button."""
    press, language = turn.inbound.content, turn.channel.language
    assert isinstance(press, Press)
    form = Prompt(press.button, title.render(language), label.render(language))
    return Reply(turn.message(without_forms), prompt=form)


def answer_to_prompt(turn: Turn) -> str | None:
    return turn.inbound.content.text if isinstance(turn.inbound.content, Press) else None


def inquiry_of(turn: Turn, fields: dict[str, object]) -> Inquiry:
    files, words = turn.inbound.attachments, str(fields["question"])
    subjects = [*(each.name for each in files), *links_in(words)]
    is_summary = bool(subjects and talk.asks_for_a_summary(words))
    if is_summary:
        title = say("chat.summary_of", subjects=shortened(", ".join(subjects), 1500))
        fields = {"web": False} | fields | {"question": title.render(turn.channel.language)}
    else:
        checked_question(words)  # in chat the question is no field, so its fault is told without that name
    inquiry = turn.services.resolver.resolve(turn.tx, ResearchRequest.read(fields), _asking(turn))
    models = inquiry.research.models
    attachments.check(files, sees_images=bool(models and models.sees_images))
    return inquiry.changed(goal="summary") if is_summary else inquiry


def _small_talk(turn: Turn, text: str) -> Reply | None:
    """The answer to words that are no question, and so must start no run."""
    if turn.inbound.attachments:
        return None
    if talk.asks_for_help(text):
        return help_(turn, "")
    if talk.is_courtesy(text):
        return turn.reply(say("chat.any_time"))
    if command := talk.command_meant_by(text):
        return turn.reply(say("common.did_you_mean", name=command))
    return None


def _fields(turn: Turn, text: str) -> dict[str, object]:
    """Raises at once if the queue is full: in a burst, resolving what must be refused delays every answer."""
    turn.services.runs.require_room(turn.tx)
    content = turn.inbound.content
    collected = content.options if isinstance(content, Command) else {}
    return read_research(text, collected, libraries.names(turn.tx, turn.sender_as_reader))


def _renewed(turn: Turn, inquiry: Inquiry) -> Inquiry:
    return turn.services.resolver.renewed(turn.tx, inquiry, _asking(turn))


def _asking(turn: Turn) -> Asking:
    return Asking(turn.person, turn.channel, turn.readers_of_a_post, attachments=turn.inbound.attachments)
