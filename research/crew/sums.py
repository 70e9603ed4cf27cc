"""Arithmetic on the evidence. A figure that goes into it must come from somewhere, like any other."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Context
from itertools import permutations

import regex

from config.errors import Invalid
from research.claims.vocabulary import fold, units
from research.crew.calculator import calculate
from research.crew.words import one_line
from research.evidence.quotes import Quote

_NUMBER = regex.compile(r"(?<![\d.]|log)\d+(?:[,٬]\d{3}(?!\d))*(?:[.٫]\d+)?")
_FACTOR = regex.compile(r"(?<!\*)[*/×÷]\s*(\d+)(?![\d.,])")
_FACTOR_100 = regex.compile(r"[*/×÷]\s*100(?![\d.,])")
_DIVIDES = regex.compile("[/÷]")
_WORD = regex.compile(r"\p{L}+|[%٪]")
_MOST_FACTORS = _MOST_USES_OF_A_FIGURE = 2  # with more, any result at all could be reached
_ROUNDED = Context(prec=10)


def worked_out(expression: str, quotes: Sequence[Quote], question: str) -> Quote | None:
    """None unless its figures are in the quotes or the question, or are factors between their units."""
    expression = one_line(expression).partition("=")[0].strip()
    factors = _factors_called_for(expression, " ".join([question, *(quote.text for quote in quotes)]))
    figures = _FACTOR.sub(lambda factor: "" if factor[1] in factors else factor[0], expression)
    if _is_contrived(expression, figures):
        return None
    operands = _numbers(figures)
    needed = operands - _numbers(question)
    used = []
    for quote in quotes:
        if held := operands & _numbers(quote.text):
            used.append(quote)
            operands, needed = operands - held, needed - held
    if needed or not used:
        return None
    try:
        result = _ROUNDED.normalize(calculate(expression))
    except Invalid:
        return None
    return Quote(
        evidence=tuple(each for quote in used for each in quote.evidence),
        context=tuple(dict.fromkeys(each for quote in used for each in quote.context)),
        url=used[0].url,
        private=any(quote.private for quote in used),
        calculated=f"{expression} = {result:f}",
    )


def _factors_called_for(expression: str, text: str) -> set[str]:
    """Those between two units that the text names, and 100 where there is a share."""
    named = {units()[word] for word in _WORD.findall(fold(text)) if word in units()}
    ratios = (large.size / small.size for large, small in permutations(named, 2) if large.kind == small.kind)
    factors = {str(round(ratio)) for ratio in ratios if ratio > 2}
    is_a_share = any(unit.kind == "share" for unit in named) or _DIVIDES.search(
        _FACTOR_100.sub("", expression)
    )
    return factors | {"100"} if is_a_share else factors


def _is_contrived(expression: str, figures: str) -> bool:
    """`figures` is the expression without its factors. One figure alone can be made into many others."""
    uses = Counter(_NUMBER.findall(figures))
    factors = len(_NUMBER.findall(expression)) - uses.total()
    is_too_free = factors > _MOST_FACTORS or max(uses.values(), default=0) > _MOST_USES_OF_A_FIGURE
    return is_too_free or (len(uses) < 2 and not factors)


def _numbers(text: str) -> set[str]:
    return {
        "".join(str(unicodedata.decimal(sign, ".")) for sign in number if sign not in ",٬")
        for number in _NUMBER.findall(text)
    }
