"""What a tool is: a function of a call and its arguments. Its docstring is what the agent reads."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, get_type_hints

from pydantic import ConfigDict

from config.phrases import Phrase
from gateway.access.people import Person
from gateway.app import App
from gateway.mcp.workshop import Workshop
from gateway.runs.request import Request
from gateway.runs.starting import Starter

Json = dict[str, Any]


class Arguments(Request):
    """A field's docstring describes it to the agent."""

    model_config = ConfigDict(use_attribute_docstrings=True)


@dataclass(frozen=True)
class Call:
    workshop: Workshop
    person: Person
    report_progress: Callable[[Phrase], Awaitable[None]]

    @property
    def app(self) -> App:
        return self.workshop.app

    @property
    def starter(self) -> Starter:
        return Starter(self.app.services, self.person, "mcp")


@dataclass(frozen=True)
class Tool:
    use: Callable[[Call, Any], Awaitable[Json]]
    """A result whose `ok` is false is an error."""
    gives: Any
    """The shape of its result, or a union of shapes."""
    only_reads: bool = True
    reaches_out: bool = True

    @property
    def name(self) -> str:
        return self.use.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.use) or ""

    @property
    def arguments(self) -> type[Arguments]:
        shape: type[Arguments] = get_type_hints(self.use)["asked"]
        return shape
