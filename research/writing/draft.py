"""What a writer hands in. Its evidence numbers the sources by their place in the pool, from 1."""

from dataclasses import dataclass

from config.phrases import Phrase, say
from research.report import Claim, Contradiction, Evidence, Section

RELATED_WORK = say("report.related_work")


@dataclass(frozen=True)
class Draft:
    answered: bool
    answer: tuple[Claim, ...] = ()
    sections: tuple[Section, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    limitations: tuple[Phrase, ...] = ()
    title: str = ""
    """Empty: the question serves."""
    story: tuple[str, ...] = ()
    drawn_on: tuple[Evidence, ...] = ()
    """What the story's writer was shown. Its sources are listed, though no claim may cite them."""

    @property
    def claims(self) -> tuple[Claim, ...]:
        return (*self.answer, *(claim for section in self.sections for claim in section.claims))
