"""The shapes that only the API has."""

from typing import Generic, TypeVar

from pydantic import ConfigDict, Field

from gateway.shapes import Reply

T = TypeVar("T")


class Page(Reply, Generic[T]):
    # For each `Page[...]`, pydantic would search every loaded module for docstrings.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[T]
    next: str | None = Field(description="The `cursor` of the following page, if there is one.")


class Problem(Reply):
    """RFC 9457."""

    type: str
    title: str
    status: int
    code: str
    """For programs, such as `queue_full`."""
    detail: str
    """The cause and the mend, for people."""
