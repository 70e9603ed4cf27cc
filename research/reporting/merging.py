"""The sources and claims of several runs under one numbering, for a report that draws on them all."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from acquisition.documents import Document
from config.ids import RunId
from config.phrases import say
from research.evidence.quotes import Quote
from research.report import Claim, Contradiction, Evidence, Report
from research.reporting.assembly import renumbered
from research.reporting.runlog import Query, Reading
from research.sources.kept import KeptSources


@dataclass(frozen=True)
class Contribution:
    """One run's findings, with their evidence numbered as in the merger."""

    answer: tuple[Claim, ...]
    findings: tuple[Claim, ...]
    contradictions: tuple[Contradiction, ...]
    quotes: tuple[Quote, ...]
    """The evidence of all its claims, for an `Author`."""


@dataclass
class Merger:
    """It copies each source into its own run, where a follow-up will look for it."""

    kept: KeptSources
    queries: list[Query] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    sources: list[Document] = field(default_factory=list)

    async def take(self, report: Report) -> Contribution:
        self.queries += report.log.queries
        for reading in report.log.readings:
            await self._admit(reading, RunId(report.log.run_id))
        read = [reading for reading in self.readings if reading.ok]
        numbers = {each.content_hash: number for number, each in enumerate(read, 1)}

        def moved(evidence: Evidence) -> Evidence:
            return evidence.model_copy(update={"source": numbers.get(evidence.content_hash, 0)})

        claims = renumbered(report.claims, moved)
        return Contribution(
            answer=claims[: len(report.answer)],
            findings=claims[len(report.answer) :],
            contradictions=tuple(
                Contradiction(first=moved(p.first), second=moved(p.second)) for p in report.contradictions
            ),
            quotes=_quotes(claims, read),
        )

    async def _admit(self, reading: Reading, owner: RunId) -> None:
        same_text = (each for each in self.readings if each.ok and each.content_hash == reading.content_hash)
        if reading.ok and (original := next(same_text, None)):
            if original.url == reading.url:
                return
            reading = replace(reading, code="mirror", detail=say("research.mirror", url=original.url))
        elif reading.ok:
            if not (document := await self.kept.load(reading, of=owner)):
                return  # a claim that cites it now names source 0, and fails the check
            await self.kept.keep(reading, document)
            self.sources.append(document)
        if reading.ok or all((each.url, each.code) != (reading.url, reading.code) for each in self.readings):
            self.readings.append(reading)


def _quotes(claims: Iterable[Claim], read: list[Reading]) -> tuple[Quote, ...]:
    groups = dict.fromkeys(
        tuple(each for each in claim.evidence if each.source == number)
        for claim in claims
        for number in filter(None, claim.source_numbers)
    )
    sources = ((group, read[group[0].source - 1]) for group in groups)
    return tuple(Quote(group, (source.title,), source.url, source.private) for group, source in sources)
