"""The instructions of one run, fixed when it is admitted."""

from pydantic import BaseModel, ConfigDict

from config.phrases import Phrase
from config.settings.models import Role

# The form of a reply is asked for in each task, so no replacement of these can break it.
_DEFAULTS: dict[Role, str] = {
    "planner": (
        "You plan research. Use as few tasks as will answer the question, each about one thing that a source "
        "could state. Queries are short keywords, in the language of the best sources. Assume no answer."
    ),
    "executor": (
        "You pick evidence. Prefer passages that state the answer outright, primary sources, and every side "
        "of a disagreement. Leave out what is merely on the topic."
    ),
    "critic": "You grade research strictly, by the evidence shown and never by what you know yourself.",
    "writer": (
        "You write reports for busy readers, in plain, short sentences that each make sense alone. "
        "State only what the passages state, with their conditions. Give both sides of a dispute."
    ),
    "reviewer": (
        "You review someone else's report. Ask for a revision only if it misses the question, overstates its "
        "quotes, hides a disagreement or is hard to follow."
    ),
}
_FOLLOW_A_PLAYBOOK = ("planner", "critic", "writer")


class Playbook(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    text: str


class InstructionSet(BaseModel):
    model_config = ConfigDict(frozen=True)

    roles: dict[Role, str] = {}
    """A role that is left out has its default."""
    playbook: Playbook | None = None
    problems: tuple[Phrase, ...] = ()
    """Why something that was asked for does not apply."""

    def of(self, role: Role) -> str:
        text = self.roles.get(role) or default_for(role)
        return f"{text}\n\n{self.playbook.text}" if self.playbook and role in _FOLLOW_A_PLAYBOOK else text


def default_for(role: Role) -> str:
    if role != "verifier":
        return _DEFAULTS[role]
    from research.claims.model_checker import INSTRUCTIONS  # brings the whole check with it

    return INSTRUCTIONS
