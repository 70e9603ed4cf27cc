"""What the replies' models share. They describe JSON that the command line prints too, and build none."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

T = TypeVar("T")


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class Page(Reply, Generic[T]):
    items: list[T]
    next: str | None
    """The `cursor` of the following page, if there is one."""


class Problem(Reply):
    """RFC 9457."""

    type: str
    title: str
    status: int
    code: str
    """For programs, such as `queue_full`."""
    detail: str
    """The cause and the mend, for people."""


class Done(Reply):
    detail: str
    """What was done, and what remains."""
