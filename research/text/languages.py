"""What the rules know of each language, from `languages.toml`, and which language a question is in."""

import tomllib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import regex

Pattern = regex.Pattern[str]

_NEVER = "(?!)"
_LINK = regex.compile(r"\bhttps?://[!-~]+", regex.IGNORECASE)
_SCRIPTS = {
    "ja": r"[\p{Hiragana}\p{Katakana}]",
    "zh": r"\p{Han}",
    "ko": r"\p{Hangul}",
    "ar": r"\p{Arabic}",
    "he": r"\p{Hebrew}",
    "ru": r"\p{Cyrillic}",
    "el": r"\p{Greek}",
    "hi": r"\p{Devanagari}",
    "th": r"\p{Thai}",
}
_LATIN = ("en", "de", "fr", "es", "pt", "it", "nl")
_TELLING_WORD = 5  # letters
_SHARE_OF_A_SCRIPT = 0.15  # low, because names and identifiers are Latin in every language


@dataclass(frozen=True)
class Language:
    stemmer: str
    stop_words: frozenset[str]
    light_words: str
    leeway: float
    synonyms: tuple[str, ...]
    facets: tuple[str, ...]
    class_words: str
    rewrites: tuple[tuple[Pattern, str], ...]
    framing: Pattern
    next_part: Pattern
    refers_back: Pattern
    leans_back: Pattern
    turns: Pattern
    about_now: Pattern
    about_then: Pattern
    about_change: Pattern
    change_log: Pattern
    side_case: Pattern
    points_away: Pattern
    sides: Pattern
    setting: Pattern
    counted: Pattern
    christens: Pattern
    forms: dict[str, Pattern]
    asks: dict[str, Pattern]
    answers: dict[str, Pattern]

    def topic_of(self, question: str) -> str:
        """The question in the words that its answer would use."""
        question = without_links(question)
        for pattern, words in self.rewrites:
            question = pattern.sub(words, question)
        return self.framing.sub(" ", question)


@cache
def language(code: str) -> Language:
    from bm25s import stopwords  # brings numpy with it

    entry = _entries().get(code, {})
    listed = getattr(stopwords, entry["stop_list"]) if "stop_list" in entry else ()
    patterns = [each.name for each in fields(Language) if each.type == Pattern]
    return Language(
        stemmer=entry.get("stemmer", "english"),
        stop_words=frozenset([*listed, *entry.get("stop_words", "").split()]),
        light_words=entry.get("light_words", ""),
        leeway=entry.get("leeway", 0),
        synonyms=tuple(entry.get("synonyms", ())),
        facets=tuple(entry.get("facets", ())),
        class_words=entry.get("class_words", ""),
        rewrites=tuple((_compiled(pattern), words) for pattern, words in entry.get("rewrites", ())),
        forms={name: _compiled(pattern) for name, pattern in entry.get("forms", {}).items()},
        asks={kind: _compiled(pattern) for kind, pattern in entry.get("asks", {}).items()},
        answers={kind: _compiled(pattern) for kind, pattern in entry.get("answers", {}).items()},
        **{name: _compiled(entry.get(name, _NEVER)) for name in patterns},
    )


def detect(text: str) -> str:
    """By script, and among Latin languages by their little words. English wins a tie."""
    text = without_links(text)
    letters = sum(map(str.isalpha, text))
    for code, script in () if text.isascii() else _SCRIPTS.items():
        if len(regex.findall(script, text)) > _SHARE_OF_A_SCRIPT * letters:
            return code
    words = regex.findall(r"\w+", text.lower())
    votes = {code: sum(map(language(code).stop_words.__contains__, words)) for code in _LATIN}
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] > 1 or (votes[best] and _opens_in(words[0], best)) else "en"


def _opens_in(word: str, code: str) -> bool:
    """One little word is proof enough if it is as long as "Welche" or "Pourquoi"."""
    return len(word) >= _TELLING_WORD and word in language(code).stop_words


def without_links(question: str) -> str:
    """A link says where to look, and is not expected in the answer."""
    return _LINK.sub("", question).strip()


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _compiled(pattern: str) -> Pattern:
    return regex.compile(pattern, regex.IGNORECASE)
