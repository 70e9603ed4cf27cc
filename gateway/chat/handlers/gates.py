"""Approving, editing, rejecting and resuming, by button, by command or by a reply."""

from config.phrases import say
from gateway.chat.grammar import first_word
from gateway.chat.handlers.research import answer_to_prompt, prompt
from gateway.chat.handlers.runs import named_or_latest, steerable_run
from gateway.chat.turn import Reply, Turn
from storage.runs.gates import Verdict
from storage.runs.model import Run, Status

_YES = ("yes", "ok", "okay", "go", "go ahead", "start", "approve", "approved", "lgtm", "نعم", "ابدأ", "موافق")
_NO = ("no", "cancel", "reject", "stop", "لا", "إلغاء")


def approve(turn: Turn, words: str) -> Reply:
    run_id, note = first_word(words)
    return _decide(turn, named_or_latest(turn, run_id, [Status.WAITING]), "approve", note)


def resume(turn: Turn, words: str) -> Reply:
    run = named_or_latest(turn, words, [Status.INTERRUPTED])
    turn.services.decisions.resume(turn.tx, run.id, turn.person)
    return turn.reply(say("gate.resumed", run=run.id))


def press_approve(turn: Turn, subject: str) -> Reply:
    return _pressed(turn, subject, "approve")


def press_reject(turn: Turn, subject: str) -> Reply:
    return _pressed(turn, subject, "reject")


def press_revise(turn: Turn, subject: str) -> Reply:
    if (note := answer_to_prompt(turn)) is not None:
        return _pressed(turn, subject, "revise", note)
    steerable_run(turn, subject.partition(" ")[0], turn.sender_as_reader)
    return prompt(turn, say("chat.button_revise"), say("gate.note_label"), say("gate.note_by_reply"))


def reply_to_a_gate(turn: Turn, run: Run, text: str) -> Reply:
    word = text.lower().strip("!. ")
    if word in (*_YES, *_NO):
        return _decide(turn, run, "approve" if word in _YES else "reject")
    return _decide(turn, run, "revise", text)


def _pressed(turn: Turn, subject: str, verdict: Verdict, note: str | None = None) -> Reply:
    run_id, _, gate = subject.partition(" ")
    return _decide(turn, turn.sender_as_reader.run(turn.tx, run_id), verdict, note, gate)


def _decide(
    turn: Turn, run: Run, verdict: Verdict, note: str | None = None, gate: str | None = None
) -> Reply:
    turn.services.decisions.decide(turn.tx, run.id, turn.person, verdict, note, gate)
    return turn.reply(say(f"gate.told_{verdict}", run=run.id))
