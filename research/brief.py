"""A run's spec as the stages need it: the question in its context, its language, and its limits."""

from dataclasses import dataclass

import regex

from research.evidence.asking import Question, keywords, refers_back
from research.report import Report
from research.spec import Depth, ResearchSpec
from research.text.languages import detect
from research.text.tokens import Tokeniser, tokeniser_for

_FEWEST_QUOTES, _MOST_QUOTES = 4, 6  # for one task at one try
_MOST_ROUNDS = 20
_RECENT = regex.compile(
    r"\b(?:latest|newest|recent(?:ly)?|current(?:ly)?|today|news|this (?:week|month|year))\b"
    r"|aktuell|neueste|أحدث|أخبار|حالي|最新|最近|目前",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class Limits:
    tasks: int
    pages_per_task: int
    sources: int
    extra_rounds: int
    sections: int
    quotes: int
    """About how many a model's first try chooses for all the tasks together."""

    def quotes_for_each(self, tasks: int) -> int:
        return min(max(self.quotes // max(tasks, 1), _FEWEST_QUOTES), _MOST_QUOTES)


LIMITS: dict[Depth, Limits] = {
    "brief": Limits(tasks=2, pages_per_task=3, sources=6, extra_rounds=0, sections=2, quotes=12),
    "balanced": Limits(tasks=4, pages_per_task=5, sources=12, extra_rounds=1, sections=4, quotes=16),
    "deep": Limits(tasks=8, pages_per_task=8, sources=32, extra_rounds=_MOST_ROUNDS, sections=8, quotes=96),
}


@dataclass(frozen=True)
class Brief:
    spec: ResearchSpec
    question: Question
    language: str
    """Of the question. The report's may differ."""
    tokeniser: Tokeniser
    already_said: frozenset[str]
    """The answer that a follow-up should not merely repeat."""

    @classmethod
    def of(cls, spec: ResearchSpec, earlier: Report | None) -> "Brief":
        question = Question(spec.question, earlier.log.subject if earlier else "")
        language = detect(spec.question)
        said = earlier.answer if earlier and earlier.answered and spec.is_follow_up else ()
        return cls(spec, question, language, tokeniser_for(language), frozenset(claim.text for claim in said))

    @property
    def limits(self) -> Limits:
        return LIMITS[self.spec.depth]

    @property
    def source_limit(self) -> int:
        return self.spec.max_sources or self.limits.sources

    @property
    def extra_rounds(self) -> int:
        return (self.spec.depth == "deep" and self.spec.max_rounds) or self.limits.extra_rounds

    @property
    def report_language(self) -> str:
        return self.spec.language or self.language

    @property
    def as_asked(self) -> str:
        """For a prompt. It holds the asker's words alone."""
        earlier = f"\n(It follows a question about: {self.question.background})"
        return f"Question: {self.spec.question}{earlier if self.question.background else ''}"

    @property
    def askers_words(self) -> tuple[str, ...]:
        return (self.spec.question, self.question.background, *self.spec.topic_seeds, *self.spec.outline)

    @property
    def is_summary(self) -> bool:
        return self.spec.goal == "summary"

    @property
    def age_matters(self) -> bool:
        return bool(_RECENT.search(self.spec.question))

    def subject_of(self, question: Question) -> str:
        """Its keywords, with those of its background when it leans on that."""
        background = question.background if refers_back(question, self.tokeniser) else ""
        return " ".join(keywords(f"{question.text} {background}", self.tokeniser))
