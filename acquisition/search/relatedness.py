"""Whether results have to do with the query. An engine that suspects a bot may answer another one."""

import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import unquote

from acquisition.outcomes import Hit

_STEM_LENGTH = 5
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_ARABIC_ARTICLE = re.compile(r"\A[وفبك]?ال(?=..)")
_FUNCTION_WORDS = frozenset(
    """a about an and are as at be by can could did do does for from has have how i if in is it its me my
    of on or should that the their there this to was we were what when where which who whom whose why
    will with would you your""".split()  # noqa: SIM905
)


def key_words(query: str) -> list[str]:
    words = (word.strip("?!.,:;\"'()“”‘’؟،？。").lstrip("-") for word in query.split())
    return [word for word in words if word and word.casefold() not in _FUNCTION_WORDS]


class Relatedness:
    def __init__(self, query: str) -> None:
        self._stems = list(dict.fromkeys(stem for word in key_words(query) for stem in _stems(word)))

    def of(self, hit: Hit) -> bool:
        return not self._stems or _mentions(hit, self._stems)

    def beyond_the_first_word(self, hits: Sequence[Hit]) -> bool:
        return len(self._stems) < 2 or any(_mentions(hit, self._stems[1:]) for hit in hits)


def _mentions(hit: Hit, stems: Sequence[str]) -> bool:
    text = _folded(f"{hit.title} {hit.snippet} {unquote(hit.url).partition('://')[2]}")
    # Two Latin letters are inside too many words to count, unless they stand alone.
    return any(
        stem in (re.findall(r"[^\W_]+", text) if len(stem) < 3 and stem.isascii() else text)
        for stem in stems
        if stem in text
    )


def _stems(word: str) -> list[str]:
    """Crude on purpose: it must work in any language, and doubt should count as related."""
    word = _folded(word)
    pairs = [run[at : at + 2] for run in _UNSPACED.findall(word) for at in range(max(len(run) - 1, 1))]
    parts = (_ARABIC_ARTICLE.sub("", part) for part in re.findall(r"[^\W_]+", _UNSPACED.sub(" ", word)))
    return [re.sub(r"(?<=...)(ing|e[sd]?|s)\Z", "", part)[:_STEM_LENGTH] for part in parts] + pairs


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    unmarked = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return unicodedata.normalize("NFC", "".join(unmarked)).casefold()
