"""A manuscript and the rulings on it, set as a draft. Headings, labels and remarks are checked here."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from config.phrases import Phrase, say, verbatim
from research.authoring.lexicon import asserts, is_a_label
from research.authoring.manuscript import CAVEATS, Grid, Manuscript, Piece, Statement
from research.authoring.proof import Proof, Rulings
from research.claims import unknown_facts, unquoted
from research.claims.names import is_ordinary
from research.crew.words import LONGEST_LINE, addresses_in
from research.report import Cell, Claim, Flagged, Section
from research.text.languages import language
from research.text.tokens import tokeniser_for
from research.text.tokens import words as words_in
from research.writing.draft import RELATED_WORK, Draft

_MOST_REMARKS = 5
_LONGEST_REMARK = 400
_OWN_WORDS_OF_A_HEADING = 3


class Setting:
    def __init__(self, proof: Proof, rulings: Rulings, allowed: Sequence[str], code: str) -> None:
        """`allowed` is all that text outside a claim may draw on. `code` names the report's language."""
        self._proof = proof
        self._rulings = rulings
        self._allowed = allowed
        self._language = code
        self._terms = tokeniser_for(code, single_characters=False).terms
        self._verdicts: dict[str, bool] = {}
        self._calculations: dict[str, None] = {}

    def draft(self, manuscript: Manuscript) -> Draft:
        answer = tuple(self._claims(manuscript.answer))
        bodies = [(heading, tuple(self._claims(pieces))) for heading, pieces in manuscript.sections]
        has_a_title = self._passes(manuscript.title) and not self._own_words(manuscript.title)
        return Draft(
            answered=bool(answer),
            title=manuscript.title if has_a_title else "",
            answer=answer,
            sections=tuple(
                Section(heading=self._heading(words), claims=each) for words, each in bodies if each
            ),
            limitations=(
                *(say("crew.writer_remarks", text=each) for each in self._remarks(manuscript)),
                *(say("crew.calculated", sum=each) for each in self._calculations),
            ),
            story=manuscript.story,
        )

    def _heading(self, words: str) -> Phrase:
        if words.casefold() == RELATED_WORK.render().casefold():
            return RELATED_WORK
        if words == CAVEATS:
            return say("crew.caveats")
        most = 0 if asserts(words) else _OWN_WORDS_OF_A_HEADING
        is_fit = words and self._passes(words) and max(map(self._own_words, words.split(": ", 1))) <= most
        return verbatim(words) if is_fit else say("report.findings")

    def _own_words(self, heading: str) -> int:
        """No footnote vouches for a heading, so it may not say in words of its own what no claim does."""
        telling = (
            word
            for word in map(str.lower, words_in(heading))
            if not (is_a_label(word) or is_ordinary(word.removesuffix("s"), self._language))
        )
        return sum(not self._known_terms.issuperset(self._terms(word)) for word in telling)

    @cached_property
    def _known_terms(self) -> set[str]:
        return set(self._terms(" ".join(self._allowed)))

    def _remarks(self, manuscript: Manuscript) -> Iterator[str]:
        for remark in manuscript.remarks[:_MOST_REMARKS]:
            if self._passes(remark.text, _LONGEST_REMARK):
                yield unquoted(remark.text, self._allowed)

    def _claims(self, pieces: Sequence[Piece]) -> Iterator[Claim]:
        paragraph = broken_paragraph = None
        for piece in pieces:
            if isinstance(piece, Grid):
                yield from self._table(piece)
            elif piece.paragraph == broken_paragraph and self._leans_back(piece):
                self._keep_out(piece)
            elif not (kept := self._kept(piece)):
                broken_paragraph = piece.paragraph
            else:
                yield Claim(
                    kind="code" if kept.kind == "code" else "sentence",
                    text=self._proof.words_of(kept),
                    evidence=self._proof.evidence_of(kept),
                    continues=kept.paragraph == paragraph,
                    listed=kept.listed,
                )
                paragraph, broken_paragraph = kept.paragraph, None

    def _leans_back(self, statement: Statement) -> bool:
        """With the sentence before it gone, its pronoun would point at something else."""
        kept = self._rulings.kept.get(statement)
        return bool(kept and language(self._language).leans_back.search(kept.text))

    def _keep_out(self, statement: Statement) -> None:
        kept = self._rulings.kept.pop(statement)
        self._rulings.rewritten -= kept is not statement
        self._rulings.flagged.append(Flagged(text=kept.text, why="leans_on_flagged"))

    def _table(self, grid: Grid) -> Iterator[Claim]:
        """A label that fails takes its row or column with it."""
        corner, *heads = grid.header
        columns = [place for place, head in enumerate(heads) if self._passes(head)]
        header = [Cell(text=corner if corner and self._passes(corner) else "—")]
        header += [Cell(text=heads[place] or "—") for place in columns]
        rows = [
            [Cell(text=label or "—"), *(self._cell(cells[place]) for place in columns)]
            for label, cells in grid.rows
            if self._passes(label)
        ]
        if (table := Claim.table_of([header, *rows], self._language)).evidence:
            yield table

    def _cell(self, statement: Statement | None) -> Cell:
        kept = self._kept(statement) if statement else None
        return (
            Cell(text=self._proof.words_of(kept), evidence=self._proof.evidence_of(kept)) if kept else Cell()
        )

    def _kept(self, statement: Statement) -> Statement | None:
        if kept := self._rulings.kept.get(statement):
            self._calculations |= {
                each.calculated: None for each in self._proof.cited_by(kept) if each.calculated
            }
        return kept

    def _passes(self, words: str, longest: int = LONGEST_LINE) -> bool:
        if words not in self._verdicts:
            fault = self._fault(words, longest) if words else None
            self._rulings.flagged += [fault] if fault else []
            self._verdicts[words] = not fault
        return self._verdicts[words]

    def _fault(self, words: str, longest: int) -> Flagged | None:
        if len(words) > longest:
            return Flagged(text=f"{words[:longest]}…", why="too_long")
        if addresses_in(words):
            return Flagged(text=words, why="link_not_read")
        stray = unknown_facts(self._proof.lexicon.uncapitalised(words), self._allowed)
        return Flagged(text=words, why=stray.code, detail=stray.phrase) if stray else None
