"""A short question in chat: a model looks things up with a few tools. See docs/quick-answers.md."""

from research.talk.job import Talk

__all__ = ["Talk"]
