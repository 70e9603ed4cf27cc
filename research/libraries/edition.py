"""One version of a library, ready to be searched. It holds no text, so a search loads only what it shows."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from acquisition.documents import Document
from config.abridging import abridged
from research.evidence import asking
from research.evidence.asking import Question
from research.evidence.weighing import Scales
from research.libraries.chunks import placed
from research.libraries.index import IndexBuilder, LibraryIndex
from research.libraries.model import File, Hit
from research.text.index import Vocabulary
from research.text.languages import detect
from research.text.sentences import sentence_spans
from research.text.tokens import Tokeniser, tokeniser_for

_FILES_WEIGHED = 60
# What adds to the score of a file's best chunk: a title that is the query, and other chunks that match well.
_TITLE, _RECURRENCE = 0.5, 0.5
# What takes from it: a file so long that some chunk matches any query, and a list of changes not asked for.
_LENGTH, _LONG_FILE, _CHANGE_LOG = 0.1, 200, 0.3
_STAND_IN = 0.35  # of its BM25 weight, or a rare synonym would outweigh the word itself
_LONGEST_EXCERPT = 280


@dataclass(frozen=True)
class Place:
    """The stretch of a file that fits a query best."""

    file: File
    start: int
    end: int
    score: float
    scales: Scales
    tokeniser: Tokeniser

    def as_hit(self, document: Document) -> Hit:
        heading, anchor, passages = "", None, []
        for offset, block in placed(document):
            if offset >= self.end:
                break
            if block.kind == "heading":
                heading, anchor = block.text, block.anchor
            elif offset + len(block.text) > self.start:
                text = block.text[max(self.start - offset, 0) : self.end - offset]
                passages += [(each, block.anchor or anchor) for each in _passages(text)]
        excerpt, anchor = max(passages or [(heading, anchor)], key=lambda each: self._share(each[0]))
        excerpt = abridged(excerpt, _LONGEST_EXCERPT)
        name, score = self.file.name, round(self.score, 3)
        title = self.file.title or name
        return Hit(name=name, title=title, heading=heading, anchor=anchor, excerpt=excerpt, score=score)

    def _share(self, text: str) -> float:
        return self.scales.share(self.scales.found_in(self.tokeniser.terms(text)))


class Edition:
    """Its methods are slow enough to be called off the event loop."""

    def __init__(self, files: Sequence[File], index: LibraryIndex) -> None:
        terms = index.terms
        self.files = files
        self._index = index
        self._numbers = {term: number for number, term in enumerate(terms)}
        frequency = Counter(dict(zip(terms, np.diff(index.bounds).tolist(), strict=True)))
        self._vocabulary = Vocabulary(frequency, len(index.chunks))
        self._file_of = index.chunks[:, 0]
        self._size_of = np.bincount(self._file_of)
        codes = np.unique(index.languages).tolist()
        self._titles: dict[int, list[str]] = {}
        self._written_in = {code: (index.languages == code)[self._file_of] for code in codes}

    @classmethod
    def of(cls, documents: Mapping[str, Document]) -> "Edition":
        names, builder, never = sorted(documents), IndexBuilder(), datetime.min.replace(tzinfo=UTC)
        builder.add(documents[name] for name in names)
        files = [File(name, documents[name].title, "", documents[name].content_hash, never) for name in names]
        return cls(files, builder.finish())

    def search(self, query: str, limit: int, among: Collection[str] | None = None) -> list[Place]:
        """The best place in each of the best files. Files with the same text count once."""
        asked_in = tokeniser_for(language := detect(query))
        keywords = " ".join(asking.keywords(query, asked_in))
        wanted = np.array([file.name in among for file in self.files], bool)[self._file_of] if among else True
        readings: dict[str, tuple[Scales, Tokeniser]] = {}
        relevance, coverage = np.zeros((2, len(self._file_of)), np.float32)
        # Each file was stemmed by the rules of its own language, and so the query is read by each.
        for code, written_so in self._written_in.items():
            tokeniser, text = tokeniser_for(code), query if code == language else keywords
            scales = Scales(asking.read(Question(text), tokeniser), self._vocabulary, tokeniser)
            readings[code] = (scales, tokeniser)
            self._weigh(scales, written_so & wanted, relevance, coverage)
        if not relevance.any():
            return []
        places = self._best_places(
            relevance / relevance.max() + coverage, max(limit, _FILES_WEIGHED), readings
        )
        return sorted(places, key=lambda place: -place.score)[:limit]

    def _weigh(
        self,
        scales: Scales,
        eligible: NDArray[np.bool_],
        relevance: NDArray[np.float32],
        coverage: NDArray[np.float32],
    ) -> None:
        """Add each chunk's BM25 score, and the share of the query that it holds."""
        forms: dict[str, list[tuple[float, int]]] = {term: [] for term in scales.weights}
        for form in filter(self._numbers.__contains__, dict.fromkeys(scales.search_terms)):
            for term, credit in scales.found_in([form]).items():
                forms[term].append((credit, self._numbers[form]))
        for term, found in forms.items():
            best, held = np.zeros((2, len(eligible)), np.float32)
            for credit, number in sorted(found):
                chunks, weights = self._index.holding(number)
                worth = 1 if credit == 1 else _STAND_IN
                best[chunks] = np.maximum(best[chunks], worth * weights)
                held[chunks] = credit
            relevance += scales.stress(term) * best * eligible
            coverage += scales.weights[term] * held * eligible

    def _best_places(
        self, scores: NDArray[np.float32], most: int, readings: dict[str, tuple[Scales, Tokeniser]]
    ) -> list[Place]:
        matching = np.flatnonzero(scores)
        ranked = matching[np.argsort(-scores[matching], kind="stable")]
        _, firsts = np.unique(self._file_of[ranked], return_index=True)
        strength = np.bincount(self._file_of[ranked], (scores[ranked] / scores.max()) ** 3)
        places: dict[str, Place] = {}
        for chunk in ranked[np.sort(firsts)]:
            number, start, end = self._index.chunks[chunk].tolist()
            file, (scales, tokeniser) = self.files[number], readings[self._index.languages[number]]
            if number not in self._titles:
                self._titles[number] = tokeniser.terms(file.title)
            score = float(scores[chunk]) + _TITLE * scales.is_about(self._titles[number])
            score += _RECURRENCE * float(strength[number] / (strength[number] + self._size_of[number] ** 0.5))
            score -= _LENGTH * math.log1p(self._size_of[number] / _LONG_FILE)
            score -= _CHANGE_LOG * scales.passes_over(file.title)
            places.setdefault(file.content_hash, Place(file, start, end, score, scales, tokeniser))
            if len(places) == most:
                break
        return list(places.values())


def _passages(text: str) -> list[str]:
    return [line[start:end] for line in text.splitlines() for start, end in sentence_spans(line)]
