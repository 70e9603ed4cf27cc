"""Every statement against the quotes that it cites: both layers of the check, and one rewrite."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import regex
from pydantic import BaseModel

from config.abridging import abridged
from config.phrases import say
from research.authoring.lexicon import Lexicon
from research.authoring.manuscript import Statement, paragraphs_of, unmarked
from research.bench.steps import together
from research.claims import Checker, Judgement, Pair, WordChecker, check_claims, unquoted
from research.claims.model_checker import ModelChecker
from research.crew.counsel import Counsel
from research.crew.words import addresses_in, visible
from research.evidence.quotes import Quote, as_passages
from research.models import ModelFailed, Passage
from research.report import Evidence, Flagged

_MOST_CHECKED = 400
_CHECKED_TOGETHER = 8
_MOST_REWRITTEN = 20
_LONGEST_STATEMENT = 2000
_LONGEST_FLAGGED = 500
_LEAD_IN = regex.compile(r"^[^:.]{1,60}(?=: | [–—-] )")
_REWRITE = (
    "Each claim failed its check. Rewrite it in the same language so that it says only what the numbered "
    "passages say, ending with their ids, like [2]. Leave out a claim that cannot be saved."
)


class Rewrite(BaseModel):
    claim: int
    text: str


class Rewrites(BaseModel):
    rewrites: list[Rewrite]


@dataclass
class Rulings:
    kept: dict[Statement, Statement] = field(default_factory=dict)
    """Each statement that may be published, with its final wording."""
    flagged: list[Flagged] = field(default_factory=list)
    rewritten: int = 0
    checkers: set[str] = field(default_factory=set)


class Proof:
    def __init__(self, counsel: Counsel, quotes: Sequence[Quote], sources: Sequence[str] = ()) -> None:
        """`quotes` are those that the writer was shown, in the order of their numbers."""
        self._evidence = "\n".join(text for quote in quotes for text in (quote.text, *quote.context))
        self.lexicon = Lexicon(sources, self._evidence)
        self._counsel = counsel
        self._quotes = quotes
        self._checker: Checker = WordChecker()
        if counsel.has("verifier"):
            self._checker = ModelChecker(counsel, self._checker, counsel.instructions.of("verifier"))

    async def rule_on(self, key: str, statements: Sequence[Statement]) -> Rulings:
        rulings, statements = Rulings(), statements[:_MOST_CHECKED]
        faults = await self._faults(f"{key}/check", statements, rulings)
        rewrites = await self._rewrites(f"{key}/rewrite", faults)
        still_wrong = await self._faults(f"{key}/recheck", [*rewrites.values()], rulings)
        said = {each.text for each in statements if each not in faults}
        for statement in statements:
            rewrite = rewrites.get(statement)
            if statement not in faults:
                rulings.kept[statement] = statement
            elif (
                rewrite
                and rewrite not in still_wrong
                and (rewrite.kind == "cell" or rewrite.text not in said)
            ):
                rulings.kept[statement] = rewrite
                rulings.rewritten += 1
                said.add(rewrite.text)
            else:
                rulings.flagged.append(faults[statement])
        return rulings

    def cited_by(self, statement: Statement) -> list[Quote]:
        """A marker that names no quote is dropped, and the statement must stand on the others."""
        return [self._quotes[n - 1] for n in statement.cites if 1 <= n <= len(self._quotes)]

    def evidence_of(self, statement: Statement) -> tuple[Evidence, ...]:
        return tuple(dict.fromkeys(each for quote in self.cited_by(statement) for each in quote.evidence))

    def words_of(self, statement: Statement) -> str:
        """As it is published. A quotation that was translated is no longer one."""
        if statement.kind == "code":
            return statement.text
        return unquoted(statement.text, [t for q in self.cited_by(statement) for t in (q.text, *q.context)])

    async def _faults(
        self, key: str, statements: Sequence[Statement], rulings: Rulings
    ) -> dict[Statement, Flagged]:
        faults = {each: fault for each in statements if (fault := self._plain_fault(each))}
        open_ones = [each for each in statements if each not in faults and each.kind != "code"]
        pairs = await asyncio.to_thread(lambda: [self._pair(each) for each in open_ones])
        turn = asyncio.Lock()
        batches = await together(
            check_claims(self._checker, f"{key}/{start}", pairs[start : start + _CHECKED_TOGETHER], turn)
            for start in range(0, len(pairs), _CHECKED_TOGETHER)
        )
        for statement, judgement in zip(
            open_ones, (each for batch in batches for each in batch), strict=True
        ):
            self._record(judgement, rulings)
            if not judgement.supported:
                faults[statement] = Flagged(
                    text=_as_flagged(statement), why=judgement.code, detail=judgement.why
                )
        return {each: faults[each] for each in statements if each in faults}

    def _record(self, judgement: Judgement, rulings: Rulings) -> None:
        if judgement.checker != "rules":
            rulings.checkers.add(judgement.checker)
        if judgement.fell_back:
            self._counsel.do_without(judgement.fell_back, say("crew.checked_by_words"))

    def _plain_fault(self, statement: Statement) -> Flagged | None:
        """What needs no judge. Code is copied or it is wrong, and so is a sentence around an address."""
        quotes = self.cited_by(statement)
        is_copied = partial(_is_copied, statement.text, " ".join(quote.text for quote in quotes))
        if not quotes:
            why = "source_not_read" if statement.cites else "no_citation"
        elif len(statement.text) > _LONGEST_STATEMENT:
            why = "too_long"
        elif statement.kind == "code" and not is_copied():
            why = "quote_not_in_source"
        elif set(addresses_in(statement.text)) - {quote.url for quote in quotes} and not is_copied():
            why = "link_not_read"
        else:
            return None
        return Flagged(text=_as_flagged(statement), why=why)

    def _pair(self, statement: Statement) -> Pair:
        quotes = self.cited_by(statement)
        passages = [*dict.fromkeys(quote.text for quote in quotes)]
        context = [*dict.fromkeys(each for quote in quotes for each in (*quote.context, quote.url))]
        claim = _LEAD_IN.sub(lambda label: self.lexicon.uncapitalised(label[0]), statement.text)
        if statement.labels:  # a capital letter would pass for a name
            row, column = map(self.lexicon.uncapitalised, statement.labels)
            cell = claim if " " in claim else self.lexicon.uncapitalised(claim)
            claim = f"{row}, {column if column in self._evidence else column.lower()}: {cell}"
        return Pair(claim, passages, context, [quote.calculated for quote in quotes if quote.calculated])

    async def _rewrites(self, key: str, faults: Mapping[Statement, Flagged]) -> dict[Statement, Statement]:
        failed = [each for each in faults if each.kind != "code"][:_MOST_REWRITTEN]
        if not (failed and self._counsel.has("writer")):
            return {}
        claims = [
            Passage(f"claim {number}", _complaint(each, faults[each]), each.text[:_LONGEST_FLAGGED])
            for number, each in enumerate(failed, 1)
        ]
        cited = {str(number) for each in failed for number in each.cites}
        needs_all = not all(map(self.cited_by, failed))
        quotes = [each for each in as_passages(self._quotes) if needs_all or each.id in cited]
        answer = await self._counsel.consult(key, "writer", _REWRITE, [*claims, *quotes], Rewrites)
        if isinstance(answer, ModelFailed):
            self._counsel.do_without(answer.detail, say("crew.not_rewritten"))
            return {}
        written = {each.claim: visible(each.text) for each in answer.value.rewrites}
        rewrites = {each: _reworded(each, written.get(number, "")) for number, each in enumerate(failed, 1)}
        # The same words on the same evidence get no second hearing.
        return {
            old: new
            for old, new in rewrites.items()
            if new.text and (new.text, new.cites) != (old.text, old.cites)
        }


def _reworded(statement: Statement, markdown: str) -> Statement:
    cites = unmarked(markdown).cites or statement.cites
    return replace(statement, text=" ".join(paragraphs_of(markdown)), cites=cites)


def _complaint(statement: Statement, fault: Flagged) -> str:
    place = f"A table's cell for {', '.join(statement.labels)}. " if statement.labels else ""
    return f"{place}Cites {list(statement.cites)}. {fault.detail or fault.why}"


def _as_flagged(statement: Statement) -> str:
    text = ": ".join(filter(None, [", ".join(statement.labels), statement.text]))
    return abridged(text, _LONGEST_FLAGGED)


def _is_copied(text: str, source: str) -> bool:
    """In whole words: neither "1 metres" nor "rm -r /" is copied from "41 metres" or "rm -r /tmp/x"."""
    words = r"\s+".join(map(regex.escape, text.split()))
    return bool(regex.search(rf"""(?<![^\s`"“(]){words}(?![^\s`"”).,;:]|[.,:]\w)""", source))
