"""The BM25 index of one version. It is derived from the stored texts, and can always be made again."""

import tempfile
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import count
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import structlog
from numpy.typing import NDArray

from acquisition.documents import Document
from research.bench.offload import politely
from research.libraries.chunks import chunks_of
from research.text.index import K1, B
from research.text.languages import detect
from research.text.tokens import Tokeniser

_SAMPLE_PARAGRAPHS, _SAMPLE_LENGTH = 6, 200

log = structlog.get_logger()


@dataclass(frozen=True)
class LibraryIndex:
    vocabulary: NDArray[np.uint8]
    """The terms in the order of their numbers, as lines of UTF-8."""
    bounds: NDArray[Any]
    """Where each term's postings begin."""
    postings: NDArray[np.int32]
    weights: NDArray[np.float32]
    chunks: NDArray[np.int32]
    """A row each: the number of its file, its start and its end."""
    languages: NDArray[np.str_]
    """Of each file, whose words were stemmed by that language's rules."""

    @property
    def terms(self) -> list[str]:
        return self.vocabulary.tobytes().decode().split("\n") if self.vocabulary.size else []

    def holding(self, term_number: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The chunks that hold a term, and its BM25 weight in each."""
        span = slice(self.bounds[term_number], self.bounds[term_number + 1])
        return self.postings[span], self.weights[span]

    @classmethod
    def load(cls, path: Path, fingerprint: str) -> "LibraryIndex | None":
        """None for a file that is missing, fails its checksums, or was made from other texts."""
        try:
            with path.open("rb") as file, np.load(file) as stored:
                if stored["fingerprint"] == fingerprint:
                    return cls(*(stored[each.name] for each in fields(cls)))
        except FileNotFoundError:
            pass
        except Exception as fault:  # noqa: BLE001 - damage shows as any of zipfile's and numpy's errors
            log.warning("a library's index is damaged", file=path.name, why=type(fault).__name__)
        return None

    def save(self, path: Path, fingerprint: str) -> None:
        """Whole or not at all. Without its file, an index still serves this process."""
        try:
            path.parent.mkdir(exist_ok=True)
            # With this suffix, what a crash leaves behind is pruned like an old version's file.
            with tempfile.NamedTemporaryFile(dir=path.parent, suffix=path.suffix, delete=False) as scratch:
                np.savez(scratch, fingerprint=fingerprint, **vars(self))
            Path(scratch.name).replace(path)
        except OSError as error:
            log.warning("a library's index was not saved", file=path.name, why=error.strerror)


class IndexBuilder:
    """Takes a version's documents in the order of its files. Use it off the event loop."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._tokenisers: dict[str, Tokeniser] = {}
        self._terms: list[array[int]] = []
        self._chunks = array("i")
        self._languages: list[str] = []

    def add(self, documents: Iterable[Document]) -> None:
        for document in documents:
            language = _language_of(document)
            if language not in self._tokenisers:
                self._tokenisers[language] = Tokeniser(language)
            terms, text = self._tokenisers[language].terms, document.text
            title = terms(document.title)
            for chunk in politely(chunks_of(document)):
                found = terms(f"{text[chunk.start : chunk.end]} {chunk.heading}") + title
                self._terms.append(array("i", map(self._numbers.__getitem__, found)))
                self._chunks.extend((len(self._languages), chunk.start, chunk.end))
            self._languages.append(language)

    def finish(self) -> LibraryIndex:
        scores: dict[str, Any] = {
            "indptr": np.zeros(1, np.int64),
            "indices": np.zeros(0, np.int32),
            "data": np.zeros(0),
        }
        if self._numbers:
            numbers = list(self._numbers.values())
            scores = bm25s.BM25(k1=K1, b=B).build_index_from_ids(numbers, self._terms, show_progress=False)
        return LibraryIndex(
            vocabulary=np.frombuffer("\n".join(self._numbers).encode(), np.uint8),
            bounds=scores["indptr"],
            postings=np.asarray(scores["indices"], np.int32),
            weights=np.asarray(scores["data"], np.float32),
            chunks=np.asarray(self._chunks, np.int32).reshape(-1, 3),
            languages=np.asarray(self._languages, np.str_),
        )


def _language_of(document: Document) -> str:
    prose = [block for block in document.blocks if block.kind == "paragraph"] or document.blocks
    sample = prose[:: len(prose) // _SAMPLE_PARAGRAPHS + 1]
    return detect(" ".join(block.text[:_SAMPLE_LENGTH] for block in sample))
