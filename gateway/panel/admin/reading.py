"""What several pages read from a query or a form."""

from pydantic import BaseModel, Field

from config.errors import Invalid
from config.phrases import say
from gateway.panel.visit import Visit


class Paged(BaseModel):
    cursor: int | None = Field(None, ge=0, lt=2**63)


def whole_number(visit: Visit, name: str) -> int | None:
    typed = visit.text(name)
    if typed and not (typed.isdecimal() and len(typed) <= 9):
        raise Invalid(
            say("validation.problem", key=name, why=say("validation.want_whole_number", typed=typed[:40]))
        )
    return int(typed) if typed else None


def ticked(visit: Visit, name: str) -> list[str]:
    return [each for each in visit.form.getall(name, []) if isinstance(each, str)]
