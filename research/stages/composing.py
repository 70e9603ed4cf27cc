"""The writing and checking of one run: by its writer model, or else in the sources' own words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from config.phrases import say
from research.authoring.author import Author, Written
from research.bench.offload import Offload
from research.bench.steps import both
from research.brief import Brief
from research.crew.contradictions import contradictions_in
from research.crew.counsel import Counsel
from research.crew.examiner import Finding
from research.evidence.pool import Pool
from research.evidence.quotes import Quote, candidates, in_turn, quotes_of
from research.models import ModelFailed
from research.report import Contradiction
from research.stages.checking import Checked, check
from research.stages.planning import Plan
from research.writing.draft import Draft
from research.writing.extractive import write_by_rules
from research.writing.papers import with_related_work
from research.writing.summary import most_typical

Disputes = tuple[Contradiction, ...] | None
"""None when no model looked for them."""

_QUOTES_FOR_A_SECTION = 8


@dataclass(frozen=True)
class Composer:
    brief: Brief
    plan: Plan
    pool: Pool
    counsel: Counsel
    offload: Offload

    async def author(self, findings: Sequence[Finding], home: Path | None) -> Author:
        quotes = tuple(dict.fromkeys(in_turn(finding.quotes for finding in findings)))
        if not findings and (self.counsel.has("writer") or self.brief.spec.mode == "arxiv"):
            quotes = await self.counsel.steps.once(
                "quotes", tuple[Quote, ...], lambda: self.offload(self._best)
            )
        sources = [page.document for page in self.pool.pages]
        return Author(self.brief, self.counsel, quotes, sources, self.plan.outline, home)

    async def compose(self, author: Author, *, was_examined: bool, disputes: Disputes = None) -> Checked:
        steps = self.counsel.steps
        await steps.begin("writing")
        written, disputes = await both(self._by_the_model(author), self._disputes(author, disputes))
        # A model read the best passages and found no answer, which outranks a match of words.
        declines = (was_examined and not author.quotes) or bool(written and written.manuscript.declines)
        if declines or not written:
            written = None
            await self._by_rules()
        steps.end()

        await steps.begin("checking")
        if written:
            checked = await self._checked(author, written, disputes)
        else:
            checked = await self._quoted(author, disputes, declines=declines)
        steps.end(say("research.verdict_checked", kept_out=len(checked.flagged)))
        return checked

    async def _disputes(self, author: Author, known: Disputes) -> Disputes:
        if known is not None:
            return known
        return await contradictions_in("contradictions", author.quotes, self.counsel)

    async def _by_the_model(self, author: Author) -> Written | None:
        if not (author.quotes and self.counsel.has("writer")):
            return None
        written = await author.write("writer")
        if isinstance(written, ModelFailed):
            self.counsel.do_without(written.detail, say("crew.written_by_rules"))
            return None
        return written

    async def _by_rules(self) -> Draft:
        return await self.counsel.steps.once(
            "draft", Draft, lambda: self.offload(write_by_rules, self.brief, self.plan, self.pool)
        )

    async def _quoted(self, author: Author, disputes: Disputes, *, declines: bool = False) -> Checked:
        """The report in the sources' own words."""
        plain = await self._by_rules()
        if declines:
            plain = Draft(False, plain.answer, limitations=plain.limitations)
        elif disputes is not None:
            plain = replace(plain, contradictions=disputes)
        if self.brief.spec.mode == "arxiv":
            plain = with_related_work(plain, author.quotes)
        return await self.counsel.steps.once(
            "check", Checked, lambda: self.offload(check, plain, author.sources)
        )

    async def _checked(self, author: Author, written: Written, disputes: Disputes) -> Checked:
        checked = await author.check("writer", written)
        if checked.draft.answered:
            if disputes is None:
                disputes = (await self._by_rules()).contradictions
            disputed = check(Draft(False, contradictions=disputes), author.sources).draft
            return replace(checked, draft=replace(checked.draft, contradictions=disputed.contradictions))
        quoted = await self._quoted(author, disputes)
        self.counsel.do_without(say("crew.answer_kept_out"), say("crew.written_by_rules"))
        authorship = checked.authorship and checked.authorship.model_copy(
            update={"is_set_aside": True, "rewritten": 0}
        )
        return Checked(quoted.draft, (*checked.flagged, *quoted.flagged), authorship)

    def _best(self) -> tuple[Quote, ...]:
        """The evidence, when no model has chosen it."""
        if self.brief.is_summary:
            typical = in_turn(map(most_typical, self.pool.pages))
            return quotes_of(self.pool, typical, _QUOTES_FOR_A_SECTION * self.brief.limits.sections)
        count = self.brief.limits.quotes_for_each(len(self.plan.facets))
        found = (candidates(self.pool, self.plan.wordings_of(each), (), count) for each in self.plan.facets)
        return tuple(dict.fromkeys(in_turn(found)))
