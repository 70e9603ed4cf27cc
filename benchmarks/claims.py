"""Measures the claim check, and fits the word checker: `python -m benchmarks.claims [DATA_FOLDER]`.

The alterations know nothing of the check's rules. docs/checking.md has the results and the data's credit.
"""

import asyncio
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from research.claims import Pair, WordChecker
from research.claims.accuracy import Accuracy, accuracy_by_set, mean_accuracy
from research.claims.checker import first_layer
from research.claims.files import Labelled, read_labelled
from research.claims.polarity import denies_alone
from research.claims.word_checker import Features, features
from research.claims.wording import Wording
from research.text.sentences import split_sentences

DATA = Path(__file__).parents[2] / "shared/data/research"
FOLDS, SHUFFLES, DRAWS = 5, 10, 3
RIDGE = 1.0

Floats = NDArray[np.float64]
Alteration = Callable[[Pair, random.Random], str | None]

_COUNTS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_NUMBER = re.compile(rf"\d+|\b(?:{'|'.join(_COUNTS)})\b")
_CAPITALISED = re.compile(r"\b[A-Z][A-Za-z]+(?: [A-Z][A-Za-z]+)*\b")
_AUXILIARY = re.compile(r"\b(is|are|was|were|has|have|had|can|could|will|would|does|did)( not)?\b")
_PAIRS = "more/less higher/lower larger/smaller largest/smallest most/least before/after older/younger \
longer/shorter faster/slower better/worse best/worst increased/decreased earlier/later wider/narrower"
_OPPOSITE = {a: b for pair in _PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}


def fit(x: Floats, y: Floats, sets: Sequence[str], reaches: NDArray[np.bool_]) -> Floats:
    """Logistic regression on the pairs that the rules let through, with the threshold left at a half.

    A pair weighs what it does in the mean balanced accuracy of the whole check.
    """
    sizes = Counter(zip(sets, y, strict=True))
    weight = reaches * np.array([len(y) / len(sizes) / sizes[each] for each in zip(sets, y, strict=True)])
    ridge = np.diag([RIDGE] * (x.shape[1] - 1) + [0.0])
    beta = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ beta))
        curvature = (x.T * (weight * p * (1 - p))) @ x + ridge
        beta = beta + np.linalg.solve(curvature, x.T @ (weight * (y - p)) - ridge @ beta)
    return beta


def report_support(rows: Sequence[Labelled]) -> None:
    wordings = [Wording(row.pair.claim, row.pair.passages) for row in rows]
    both = list(zip(wordings, (row.pair for row in rows), strict=True))
    reaches = np.array([not (first_layer(pair) or w.is_translated or denies_alone(w)) for w, pair in both])
    x = np.array([[*features(wording, pair), 1] for wording, pair in both])
    y, sets = np.array([float(row.supported) for row in rows]), np.array([row.source for row in rows])
    claims = sorted({row.pair.claim for row in rows})
    results: dict[str, list[Accuracy]] = {}
    for seed in range(SHUFFLES):
        fold_of = {
            claim: n % FOLDS for n, claim in enumerate(random.Random(seed).sample(claims, len(claims)))
        }
        folds = np.array([fold_of[row.pair.claim] for row in rows])
        kept = np.zeros(len(rows), dtype=bool)
        for fold in range(FOLDS):
            train, test = folds != fold, reaches & (folds == fold)
            kept[test] = x[test] @ fit(x[train], y[train], list(sets[train]), reaches[train]) >= 0
        by_set = accuracy_by_set((r.source, r.supported, bool(k)) for r, k in zip(rows, kept, strict=True))
        for name, accuracy in (*by_set.items(), ("mean", mean_accuracy(list(by_set.values())))):
            results.setdefault(name, []).append(accuracy)
    print(f"Both layers, {FOLDS} folds grouped by claim, over {SHUFFLES} shuffles")
    for name, runs in results.items():
        mean, spread = mean_accuracy(runs), stdev(each.balanced_accuracy for each in runs)
        print(
            f"  {name:14} balanced accuracy {mean.balanced_accuracy:.1%} (deviation {spread:.1%}),"
            f" wrongly kept out {mean.wrongly_kept_out:.1%}, of {runs[0].pairs} pairs"
        )
    *weights, bias = fit(x, y, list(sets), reaches).round(2).tolist()
    print(f"  fitted on all: {Features(*weights)}, bias {bias}")


def _replace(text: str, match: re.Match[str], new: str) -> str:
    return text[: match.start()] + new + text[match.end() :]


def alter_number(pair: Pair, chance: random.Random) -> str | None:
    if not (found := list(_NUMBER.finditer(pair.claim))):
        return None
    match = chance.choice(found)
    old = match[0]
    if old in _COUNTS:
        return _replace(pair.claim, match, chance.choice([each for each in _COUNTS if each != old]))
    place, value = chance.randrange(len(old)), int(old)
    one_digit = int(old[:place] + str(chance.randrange(10)) + old[place + 1 :])
    options = [value + 1, value - 1, value + chance.randint(2, 9), value * 2, value * 10, one_digit]
    new = chance.choice([each for each in options if each != value and each > 0])
    return _replace(pair.claim, match, str(new).zfill(len(old)))


class Names:
    """A name is a run of capitalised words, one of which the corpus never writes in lower case."""

    def __init__(self, corpus: Sequence[Pair]) -> None:
        texts = [text for pair in corpus for text in (pair.claim, *pair.passages)]
        self._lower = {word for text in texts for word in re.findall(r"(?<![\w/.-])[a-z]+\b", text)}
        self._all = sorted({match[0] for pair in corpus for match in self._in(pair.claim)})

    def from_elsewhere(self, pair: Pair, chance: random.Random) -> str | None:
        return self._swap(pair, chance, [chance.choice(self._all) for _ in range(9)])

    def from_the_passage(self, pair: Pair, chance: random.Random) -> str | None:
        return self._swap(pair, chance, [match[0] for match in self._in(pair.passages[0])])

    def is_one(self, text: str) -> bool:
        return bool(_CAPITALISED.fullmatch(text) and self._rare(text))

    def _swap(self, pair: Pair, chance: random.Random, others: Sequence[str]) -> str | None:
        others = [name for name in others if not any(word in pair.claim for word in name.split())]
        if not (found := self._in(pair.claim)) or not others:
            return None
        match, other = chance.choice(found), chance.choice(others)
        if chance.random() < 0.5:  # one word of it only
            other = match[0].replace(chance.choice(self._rare(match[0])), chance.choice(self._rare(other)))
        return _replace(pair.claim, match, other)

    def _in(self, text: str) -> list[re.Match[str]]:
        return [match for match in _CAPITALISED.finditer(text) if self._rare(match[0])]

    def _rare(self, name: str) -> list[str]:
        return [word for word in name.split() if word.lower() not in self._lower]


class Answers:
    """The names that answer XQuAD's questions: capitalised in English, and so known in each language."""

    def __init__(self, data: Path, code: str) -> None:
        english = {each["id"]: each["answers"][0] for each in _lines(data / "xquad-en-questions.jsonl")}
        asked = _lines(data / f"xquad-{code}-questions.jsonl")
        texts = {each["id"]: each["text"] for each in _lines(data / f"xquad-{code}-docs.jsonl")}
        names = Names([Pair("", paragraphs(data, "en"))])
        found = {each["answers"][0] for each in asked if names.is_one(english.get(each["id"], ""))}
        self._all = sorted(name for name in found if code == "en" or not re.search("[A-Za-z]", name))
        self._texts = list(texts.values())
        self.questions = [Pair(each["question"], [texts[each["doc_ids"][0]]]) for each in asked]

    def without_capitals(self, pair: Pair, chance: random.Random) -> str | None:
        found = [name for name in self._all if name in pair.claim]
        own = next((text for text in self._texts if pair.claim in text), "")
        others = [name for name in self._all if name not in own]
        return pair.claim.replace(chance.choice(found), chance.choice(others).lower()) if found else None


def negate(pair: Pair, chance: random.Random) -> str | None:
    if not (found := list(_AUXILIARY.finditer(pair.claim))):
        return None
    match = chance.choice(found)
    return _replace(pair.claim, match, match[1] if match[2] else f"{match[1]} not")


def reverse_comparison(pair: Pair, chance: random.Random) -> str | None:
    found = [word for word in re.finditer(r"\w+", pair.claim) if word[0] in _OPPOSITE]
    return _replace(pair.claim, match := chance.choice(found), _OPPOSITE[match[0]]) if found else None


def report_rules(title: str, pairs: Sequence[Pair], alterations: dict[str, Alteration]) -> None:
    """Only claims that pass are altered, so a claim that was refused anyway is no catch."""
    passed = [pair for pair in pairs if not first_layer(pair)]
    print(f"First layer, {title}\n  {'unaltered':24} passed {len(passed) / len(pairs):.1%} of {len(pairs)}")
    for name, alter in alterations.items():
        chance = random.Random(name)
        altered = {(claim, *p.passages) for p in passed for _ in range(DRAWS) if (claim := alter(p, chance))}
        missed = [pair for claim, *text in altered if not first_layer(pair := Pair(claim, text))]
        kept = sum(each.supported for each in asyncio.run(WordChecker().judge(name, missed)))
        print(
            f"  {name:24} caught {1 - len(missed) / len(altered):.1%} of {len(altered)},"
            f" and {1 - kept / len(altered):.1%} with the word checker"
        )


def paragraphs(data: Path, code: str) -> list[str]:
    return [each["text"] for each in _lines(data / f"xquad-{code}-docs.jsonl")]


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def report_caseless(data: Path, code: str) -> None:
    """A question rewords its paragraph and invents nothing, so it shows what the rules for names cost."""
    answers, texts = Answers(data, code), paragraphs(data, code)
    copied = list(sentences_against(texts, texts))
    report_rules(f"names without capitals in {code}", copied, {"name": answers.without_capitals})
    faults = Counter(fault.code for pair in answers.questions if (fault := first_layer(pair)))
    print(f"  questions refused for a name: {faults['name_absent'] / len(answers.questions):.1%} of", end=" ")
    print(len(answers.questions))


def sentences_against(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Pair]:
    for paragraph, passage in zip(ours, theirs, strict=True):
        yield from (Pair(sentence, [passage]) for sentence in split_sentences(paragraph))


def main(data: Path) -> None:
    rows = read_labelled(str(data / "claims.jsonl"))
    report_support(rows)
    english = paragraphs(data, "en")
    copied = list(sentences_against(english, english))
    names = Names([*(row.pair for row in rows), *copied])
    facts: dict[str, Alteration] = {"number": alter_number, "name": names.from_elsewhere}
    every = facts | {
        "name from the passage": names.from_the_passage,
        "negation": negate,
        "reversed comparison": reverse_comparison,
    }
    report_rules("supported claims", [row.pair for row in rows if row.supported], every)
    report_rules("sentences copied from their paragraph", copied, every)
    for code in ("en", "ar", "zh"):
        report_caseless(data, code)
    for code in ("de", "ar", "zh"):
        other = paragraphs(data, code)
        report_rules(f"English against {code}", list(sentences_against(english, other)), facts)
        theirs: dict[str, Alteration] = {"number": alter_number}
        if code != "de":
            theirs["name"] = Answers(data, code).without_capitals
        report_rules(f"{code} against English", list(sentences_against(other, english)), theirs)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DATA)
