"""What a model may do in a turn. It has no way to write an address."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

Tool = Literal["search", "read", "crawl", "chunks", "digest", "calculate", "conclude"]

TOOLS = """\
Choose one tool.
search: text is keywords.
read: id is a result or link, such as r1.
crawl: id is a source, such as s1. Reads the few pages of its site that best fit text.
chunks: id is a source. Lists its parts, or with a part's number as text, shows that part.
digest: id is a source. Shows what it says about text.
calculate: text is arithmetic on figures that you were shown.
conclude: the passages answer the question, or nothing more will. Read two sources first."""


def _lowered(word: object) -> str:
    return "" if word is None else str(word).strip().lower()


class Move(BaseModel):
    tool: Annotated[Tool, BeforeValidator(_lowered)]
    id: Annotated[str, BeforeValidator(_lowered)] = ""
    text: Annotated[str, BeforeValidator(lambda text: "" if text is None else str(text))] = ""
