"""Finding runs by words of their question.

The words are kept in a narrow table of their own, so a search reads a few megabytes for 100,000 runs.
It matches inside words too, which a language without spaces needs, and is the same on both databases.
"""

import unicodedata

from sqlalchemy import ColumnElement

from storage.runs.model import Run
from storage.runs.tables import questions
from storage.transactions import Transaction

MOST_WORDS = 12
_QUOTES_AND_STOPS = "\"'“”‘’«»?!,.;:؟،"
_SAME_LETTERS = str.maketrans("ةى’", "هي'", "\u0640")


def folded(text: str) -> str:
    """Without case, accents, vowel marks and unseen characters, which people type or leave out at will."""
    if text.isascii() and text.isprintable():
        return text.lower()
    letters = unicodedata.normalize("NFKD", " ".join(text.split())).casefold().translate(_SAME_LETTERS)
    return "".join(each for each in letters if each.isprintable() and not unicodedata.combining(each))


def index(tx: Transaction, run: Run) -> None:
    tx.insert(questions, serial=run.serial, words=folded(run.question))


def holding(typed: str) -> list[ColumnElement[bool]]:
    """Conditions on `questions`, one for each word."""
    words = dict.fromkeys(word.strip(_QUOTES_AND_STOPS) or word for word in folded(typed).split())
    rarest_first = sorted(words, key=len, reverse=True)  # as a rule
    return [questions.c.words.contains(word, autoescape=True) for word in rarest_first[:MOST_WORDS]]
