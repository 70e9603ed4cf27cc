"""A file of golden tasks, as people write it."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from config.errors import Invalid
from config.phrases import say
from config.spelling import suggestion
from config.typed_files import parse_toml, read_typed_file
from config.validation import validated
from research.question import checked_question
from research.reporting.runlog import TARGET_AGE_DAYS, TARGETS

M = TypeVar("M", bound=BaseModel)

SHIPPED = {path.stem: path for path in Path(__file__).parent.glob("*.toml")}
MOST_TASKS = 1000

_AS_A_KEYBOARD_HAS_THEM = str.maketrans("“”„‘’\xa0", '"""\'\' ', "\u200b\ufeff\x1a")


def _one_or_several(value: object) -> object:
    """A lone value is a list of one, and a whole number is its digits."""
    values = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(each, float) for each in values):  # 3.10 would be read as 3.1
        raise Invalid(say("tasks.quote_the_number"))
    return [str(each) if type(each) is int else each for each in values]


def _says_something(text: str) -> str:
    if not regex.search(r"[^\s\p{C}]", text):
        raise Invalid(say("validation.empty"))
    return text


_Texts = Annotated[
    tuple[Annotated[str, AfterValidator(_says_something)], ...], BeforeValidator(_one_or_several)
]
_Share = Annotated[float, Field(ge=0, le=1)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)


class Task(_Table):
    question: Annotated[str, AfterValidator(checked_question)]
    answer: _Texts = ()
    """Its wordings, of which one is enough."""
    parts: Annotated[
        tuple[Annotated[_Texts, Field(min_length=1)], ...], BeforeValidator(_one_or_several)
    ] = ()
    """In place of `answer`: several answers that must all be there."""
    sources: _Texts = ()
    """Addresses or file names, or their ends. One of them should be cited."""
    answerable: bool = True
    tags: _Texts = ()

    @property
    def expected(self) -> tuple[tuple[str, ...], ...]:
        return (self.answer,) if self.answer else self.parts

    @model_validator(mode="after")
    def _expects_one_thing(self) -> Self:
        if [bool(self.answer), bool(self.parts), not self.answerable].count(True) != 1:
            raise Invalid(say("tasks.needs_one_expectation"))
        if self.sources and not self.answerable:
            raise Invalid(say("tasks.sources_without_answer"))
        return self


class Targets(_Table):
    answer_found: _Share = 0.8
    source_cited: _Share = 0.8
    rightly_declined: _Share = 0.8
    wrongly_declined: _Share = 0.05
    citation_precision: _Share = TARGETS["citation_precision"]
    coverage: _Share = TARGETS["coverage"]
    pages_sanitised: _Share = TARGETS["pages_sanitised"]
    median_age_days: int = Field(TARGET_AGE_DAYS, ge=0)


class _File(_Table):
    task: tuple[dict[str, Any], ...] = Field((), max_length=MOST_TASKS)
    targets: Targets = Targets()


def read_tasks(file: str, tag: str | None = None) -> tuple[list[Task], Targets]:
    """`file` may name a shipped set. Raises `Invalid`, naming the task."""
    path = Path(file).expanduser()
    values = _values(path if path.is_file() else SHIPPED.get(file, path))
    if isinstance(values.get("task"), dict):
        raise Invalid(say("tasks.needs_double_brackets", file=file))
    whole = _validated(_File, values, file)
    tasks = [_validated(Task, each, file, number) for number, each in enumerate(whole.task, 1)]
    if not tasks:
        raise Invalid(say("tasks.empty_file", file=file))
    return (tasks if tag is None else _tagged(tasks, tag, file)), whole.targets


def _values(path: Path) -> dict[str, Any]:
    """Curly quotes stay where they are part of a text, and are straightened where they enclose one."""
    text = read_typed_file(path)
    try:
        return parse_toml(text, path)
    except Invalid:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text.translate(_AS_A_KEYBOARD_HAS_THEM))
        raise


def _validated(model: type[M], values: dict[str, Any], file: str, number: int | None = None) -> M:
    try:
        return validated(model, values)
    except Invalid as error:
        why = error.phrase
        if number is None:
            raise Invalid(say("tasks.in_file", file=file, why=why)) from None
        raise Invalid(say("tasks.in_task", file=file, number=number, why=why)) from None


def _tagged(tasks: list[Task], tag: str, file: str) -> list[Task]:
    if chosen := [task for task in tasks if tag.strip().casefold() in map(str.casefold, task.tags)]:
        return chosen
    known = sorted({each for task in tasks for each in task.tags})
    raise Invalid(say("tasks.unknown_tag", file=file, tag=tag, mend=suggestion(tag, known)))
