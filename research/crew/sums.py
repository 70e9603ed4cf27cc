"""Arithmetic on the evidence. A figure that goes into it must come from somewhere, like any other."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Context

import regex

from config.errors import Invalid
from research.calculator import calculate
from research.crew.words import one_line
from research.evidence.quotes import Quote

_NUMBER = regex.compile(r"(?<![\d.]|log)\d+(?:[,٬]\d{3}(?!\d))*(?:[.٫]\d+)?")
_UNIT_FACTOR = regex.compile(r"(?<!\*)[*/×÷]\s*(?:100|1000|1024|60|3600|24|7|12|365)(?![\d.,])")
_MOST_FACTORS = _MOST_USES_OF_A_FIGURE = 2  # with more, any result at all could be reached
_ROUNDED = Context(prec=10)


def worked_out(expression: str, quotes: Sequence[Quote], question: str) -> Quote | None:
    """None unless its figures are in the quotes or the question, or are factors between units."""
    expression = one_line(expression).partition("=")[0].strip()
    if _is_contrived(expression):
        return None
    operands = _numbers(expression)
    needed = _numbers(_UNIT_FACTOR.sub("", expression)) - _numbers(question)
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


def _is_contrived(expression: str) -> bool:
    figures, factors = _UNIT_FACTOR.subn("", expression)
    uses = Counter(_NUMBER.findall(figures)).values()
    return factors > _MOST_FACTORS or max(uses, default=0) > _MOST_USES_OF_A_FIGURE


def _numbers(text: str) -> set[str]:
    return {
        "".join(str(unicodedata.decimal(sign, ".")) for sign in number if sign not in ",٬")
        for number in _NUMBER.findall(text)
    }
