"""Model servers on loopback, whose replies a test scripts."""

from tests.fakes.models.anthropic import FakeAnthropic
from tests.fakes.models.openai import FakeOpenAI
from tests.fakes.models.script import Asked, Error, Reply, in_turn

__all__ = ["Asked", "Error", "FakeAnthropic", "FakeOpenAI", "Reply", "in_turn"]
