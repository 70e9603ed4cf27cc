"""A second opinion, from a call that wrote none of the draft. It can ask for changes, and save nothing."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from research.brief import Brief
from research.crew.counsel import Counsel
from research.models import Answer, ModelFailed, Passage
from research.writing.draft import Draft

_TASK = (
    "Does the report pass? If not, say in notes what to change. Only the answer's quotes are shown; the "
    "rest were checked. personal_advice is the field in which the question or report advises on someone's "
    "own case. Factual questions in those fields are none."
)
_lowered = BeforeValidator(lambda word: str(word).strip().lower())


class Opinion(BaseModel):
    verdict: Annotated[Literal["pass", "revise"], _lowered]
    notes: str = ""
    personal_advice: Annotated[Literal["none", "medical", "legal", "financial"], _lowered] = "none"


async def opinion_on(key: str, draft: Draft, brief: Brief, counsel: Counsel) -> Answer[Opinion] | ModelFailed:
    """Every claim was checked against its quotes, so only the answer's are shown again, and those last."""
    parts = [("Answer", draft.answer), *((str(each.heading), each.claims) for each in draft.sections)]
    passages = [
        Passage(f"report, part {number}", heading, " ".join(claim.text for claim in claims))
        for number, (heading, claims) in enumerate(parts, 1)
    ]
    passages += [
        Passage("report, contradiction", "", f"{pair.first.quote}\n{pair.second.quote}")
        for pair in draft.contradictions
    ]
    quotes = dict.fromkeys(each.quote for claim in draft.answer for each in claim.evidence)
    passages += [Passage("quote", "", quote) for quote in quotes]
    return await counsel.consult(key, "reviewer", f"{brief.as_asked}\n{_TASK}", passages, Opinion)
