"""The last word on a draft: a claim stays only if each of its quotes is in a source that was read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from acquisition.documents import Document
from research.report import Authorship, Claim, Evidence, Flagged, Section
from research.writing.draft import Draft


@dataclass(frozen=True)
class Checked:
    draft: Draft
    flagged: tuple[Flagged, ...]
    authorship: Authorship | None = None
    manuscript: str = ""
    """As its writer gave it, for a revision. It is never shown."""


def check(draft: Draft, sources: Sequence[Document]) -> Checked:
    flagged: list[Flagged] = []

    def holds(text: str, evidence: Sequence[Evidence]) -> bool:
        if not evidence or not all(1 <= each.source <= len(sources) for each in evidence):
            flagged.append(Flagged(text=text, why="source_not_read"))
        elif not all(_is_in(sources[each.source - 1], each) for each in evidence):
            flagged.append(Flagged(text=text, why="quote_not_in_source"))
        else:
            return True
        return False

    def sound(claims: Sequence[Claim]) -> tuple[Claim, ...]:
        # A table in which nothing was found states nothing.
        return tuple(c for c in claims if (c.cells and not c.evidence) or holds(c.text, c.evidence))

    answer = sound(draft.answer)
    sections = [Section(heading=each.heading, claims=sound(each.claims)) for each in draft.sections]
    pairs = [pair for pair in draft.contradictions if holds(pair.first.quote, [pair.first, pair.second])]
    kept = replace(
        draft,
        answered=draft.answered and bool(answer),
        answer=answer,
        sections=tuple(section for section in sections if section.claims),
        contradictions=tuple(pairs),
    )
    return Checked(kept, tuple(flagged))


def _is_in(source: Document, evidence: Evidence) -> bool:
    same_text = source.content_hash == evidence.content_hash
    return same_text and source.text[evidence.start : evidence.end] == evidence.quote
