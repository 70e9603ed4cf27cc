"""A writer model, held to its evidence."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from acquisition.documents import Document
from config.phrases import say
from research.authoring.commission import report_task, story_task
from research.authoring.manuscript import Manuscript, paragraphs_of
from research.authoring.proof import Proof
from research.authoring.setting import Setting
from research.bench.steps import together
from research.brief import Brief
from research.claims import accuracy_of, links_in
from research.crew.counsel import Counsel
from research.evidence.quotes import Quote, as_passages
from research.models import Answer, ModelFailed, Passage
from research.report import Authorship, CheckerUsed
from research.stages.checking import Checked, check
from research.text.sentences import split_sentences
from research.writing.papers import with_related_work

_SHARE_OF_THE_OLD_DRAFT = 0.4  # of the room for passages, so that the evidence still fits


@dataclass(frozen=True)
class Written:
    manuscript: Manuscript
    model: str
    quotes: Sequence[Quote]
    """Those that the writer was shown."""


@dataclass(frozen=True)
class Author:
    brief: Brief
    counsel: Counsel
    quotes: Sequence[Quote]
    """The evidence, best first."""
    sources: Sequence[Document]
    """In the order of the evidence's numbers."""
    outline: Sequence[str] = ()
    home: Path | None = None

    async def write(
        self, key: str, request: str = "", remarks: Sequence[Passage] = ()
    ) -> Written | ModelFailed:
        """`request` is added to the task, so it holds no text from a page. `remarks` may."""
        spec, passages = self.brief.spec, [*remarks, *as_passages(self.quotes)]
        tasks = {key: report_task(self.brief, self.outline)}
        if spec.mode == "novel" and spec.story == "fiction":
            tasks[f"{key}/story"] = story_task(self.brief)
        answer, *stories = await together(
            self.counsel.consult(name, "writer", f"{task}\n{request}".strip(), passages, str)
            for name, task in tasks.items()
        )
        if isinstance(answer, ModelFailed):
            return answer
        manuscript = await asyncio.to_thread(Manuscript.read, self._whole(answer))
        manuscript.story = tuple(paragraph for story in stories for paragraph in self._story(story))
        return Written(manuscript, answer.model, self.quotes[: max(len(answer.shown) - len(remarks), 0)])

    async def check(self, key: str, written: Written) -> Checked:
        """The draft is not `answered` if nothing of its answer passed."""
        manuscript = written.manuscript
        proof = Proof(self.counsel, written.quotes, [each.text for each in self.sources])
        rulings = await proof.rule_on(key, manuscript.statements)
        evidence = (each for quote in written.quotes for each in (quote.text, *quote.context))
        kept = (each.text for each in rulings.kept.values())
        setting = Setting(
            proof, rulings, [*self.brief.askers_words, *evidence, *kept], self.brief.report_language
        )
        draft = await asyncio.to_thread(setting.draft, manuscript)
        if self.brief.spec.mode == "arxiv":
            draft = with_related_work(draft, written.quotes)
        if draft.story:
            draft = replace(
                draft, drawn_on=tuple(each for quote in written.quotes for each in quote.evidence)
            )
        traced = check(draft, self.sources)
        checkers = tuple(
            [await asyncio.to_thread(self._described, name) for name in sorted(rulings.checkers)]
        )
        authorship = Authorship(model=written.model, checkers=checkers, rewritten=rulings.rewritten)
        return Checked(traced.draft, (*rulings.flagged, *traced.flagged), authorship, manuscript.text)

    async def revise(self, key: str, before: Checked, request: str, notes: str = "") -> Checked | None:
        """Write it again and check it again. None if that fails or leaves no answer."""
        if not (self.quotes and self.counsel.has("writer")):
            return None
        old = before.manuscript or " ".join(claim.text for claim in before.draft.claims)
        remarks = [Passage("notes", "", notes)] if notes else []
        remarks.append(
            Passage("draft", "", old[: int(self.counsel.room("writer") * _SHARE_OF_THE_OLD_DRAFT)])
        )
        written = await self.write(key, f"Give the whole draft again, revised. {request}", remarks)
        if isinstance(written, ModelFailed) or written.manuscript.declines:
            return None
        after = await self.check(key, written)
        draft = replace(after.draft, contradictions=before.draft.contradictions)
        return replace(after, draft=draft) if draft.answered else None

    def _whole(self, answer: Answer[str]) -> str:
        """Without the sentence in which it was cut off: half a sentence can say the opposite of the whole."""
        if not answer.cut_off:
            return answer.value
        self.counsel.do_without(say("crew.writer_cut_off"), say("crew.ends_early"))
        before, _, last_line = answer.value.rpartition("\n")
        finished = "" if last_line.startswith("|") else " ".join(split_sentences(last_line)[:-1])
        return f"{before}\n{finished}"

    def _story(self, answer: Answer[str] | ModelFailed) -> list[str]:
        if isinstance(answer, ModelFailed):
            self.counsel.do_without(answer.detail, say("crew.no_story"))
            return []
        return [each for each in paragraphs_of(self._whole(answer)) if not links_in(each)]

    def _described(self, checker: str) -> CheckerUsed:
        accuracy = accuracy_of(
            checker, self.home or Path(os.devnull)
        )  # with no data folder, the shipped figures
        return CheckerUsed(name=checker, accuracy=accuracy and accuracy.phrase)
