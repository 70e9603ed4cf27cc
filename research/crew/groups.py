"""Several tasks in one call, so that the instructions and the quotes that they share are sent once."""

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, create_model

from research.evidence.asking import Question

Shape = TypeVar("Shape", bound=BaseModel)

_FIELD = "task"


def listed(questions: Iterable[Question]) -> str:
    return "\n".join(f"Task {number}: {each.text}" for number, each in enumerate(questions, 1))


@cache
def with_tasks(shape: type[Shape], of_a_task: Any, count: int) -> type[Shape]:
    """Each task gets a field of its own, ahead of the shape's, so that the schema lets none be skipped."""
    fields: dict[str, Any] = {f"{_FIELD}{number}": (of_a_task, ...) for number in range(1, count + 1)}
    return create_model(shape.__name__, __base__=(shape, create_model("Tasks", **fields)))


def for_each_task(reply: BaseModel) -> list[Any]:
    return [value for name, value in reply if name.startswith(_FIELD)]
