"""Whether a claim's figure is the passage's: as it stands, rounded, converted or worked out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from research.claims.numerals import Figure
from research.claims.vocabulary import fold, vocabulary
from research.claims.wording import Text
from research.text.languages import language
from research.text.tokens import words

_ROUNDING = Decimal("0.05")  # how far a rounded figure may lie from the true one, as a share of it
_HEDGED = Decimal("0.2")  # and one that says "about" or "over"
_OPERANDS_APART = 3
_AGES = frozenset({"age", "aged"})
_CUE_REACH = 25  # characters
_SAME_PLACE = 3  # words in common round two figures


def stray_figure(claimed: Sequence[Figure], given: Sequence[Figure], claim: Text) -> Figure | None:
    return next((each for each in claimed if not _is_borne_out(each, given, claim)), None)


def _is_borne_out(figure: Figure, given: Sequence[Figure], claim: Text) -> bool:
    agreeing = [other for other in given if _agrees(figure, other)]
    if rivals := _in_its_place(figure, agreeing, given):
        # "is 12 metres taller" does not take the place of "is 41 metres tall", if 12 can be worked out.
        is_a_difference = _compares(figure, claim) and not any(_compares(each, claim) for each in rivals)
        return is_a_difference and _is_worked_out(figure, given, claim)
    if _is_counted_otherwise(figure, given, claim.language):
        agreeing = [each for each in agreeing if not _counts_something_else(each, figure, claim.language)]
    elif figure.is_loose:
        return True
    return bool(agreeing) or _is_worked_out(figure, given, claim)


def _in_its_place(figure: Figure, agreeing: Sequence[Figure], given: Sequence[Figure]) -> list[Figure]:
    """The other figures round which the passage has the claim's very wording."""
    place = figure.surroundings
    least = max(_SAME_PLACE, 2 + max((place.likeness(each.surroundings) for each in agreeing), default=0))
    return [
        other
        for other in given
        if other.unit == figure.unit and not other.is_loose and place.is_same_place(other.surroundings, least)
    ]


def _compares(figure: Figure, claim: Text) -> bool:
    return any(map(vocabulary(claim.language).comparative.fullmatch, figure.surroundings.after[:2]))


def _agrees(figure: Figure, other: Figure) -> bool:
    if not figure.values or not other.values:
        is_same_series = "." in figure.text and other.text.startswith(f"{figure.text}.")
        return is_same_series or figure.text == other.text
    if figure.unit and other.unit and figure.unit != other.unit:
        if figure.unit.kind != other.unit.kind:
            return False
        factor = other.unit.size / figure.unit.size
        return any(_is_about(figure, value * factor, is_derived=True) for value in other.values)
    if not set(figure.values).isdisjoint(other.values):
        return {figure.hedge, other.hedge} != {"over", "under"}
    if figure.is_year or other.is_year:
        return other.is_year and _is_in_period(int(other.text), figure)
    is_same_kind = figure.unit == other.unit or "share" not in (figure.kind, other.kind)
    return is_same_kind and any(_is_about(figure, value) for value in other.values)


def _is_in_period(year: int, figure: Figure) -> bool:
    """The 1990s hold 1994."""
    return figure.noun == "s" and figure.values[0] in (
        year // 10 * 10,
        year // 100 * 100,
        year % 100 // 10 * 10,
    )


def _is_about(figure: Figure, exact: Decimal, *, is_derived: bool = False) -> bool:
    return any(_rounds_to(exact, value, figure.hedge, is_derived) for value in figure.values)


def _rounds_to(exact: Decimal, value: Decimal, hedge: str | None, is_derived: bool) -> bool:
    error = abs(exact - value)
    if not error or not exact or not value:
        return not error
    may_drop_digits = hedge or abs(value) >= 1000
    step = _precision(value) if may_drop_digits else _last_place(value)
    if not is_derived and step <= _precision(exact):
        return False  # rounding makes a figure coarser
    if hedge in ("over", "under"):
        return (exact > value) == (hedge == "over") and error < step and error <= abs(exact) * _HEDGED * 2
    if not (hedge or is_derived) and step == 10:
        return False  # nobody rounds 158,349 to 158,350 without saying so
    return error <= step / 2 and error <= abs(exact) * (_HEDGED if hedge else _ROUNDING)


def _precision(value: Decimal) -> Decimal:
    """That of 1,200 is 100, and that of 1.20 is 0.01."""
    without_zeros = _last_place(value.normalize())
    return without_zeros if without_zeros > 1 else _last_place(value)


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def _is_counted_otherwise(figure: Figure, given: Sequence[Figure], code: str) -> bool:
    """The passage has a count of the same thing, as "four engines" is of "one engine"."""
    thing = _thing(figure, code)
    return bool(thing) and any(_thing(other, code) == thing and not other.is_loose for other in given)


def _counts_something_else(other: Figure, figure: Figure, code: str) -> bool:
    if other.unit and figure.unit:
        return False
    thing = _thing(figure, code)
    is_named = any(word.removesuffix("s") == thing for word in other.surroundings.after)
    return bool(_thing(other, code) or other.is_loose) and not is_named


def _thing(figure: Figure, code: str) -> str:
    is_a_noun = len(figure.noun) > 2 and figure.noun not in language(code).stop_words
    return figure.noun.removesuffix("s") if is_a_noun and not figure.is_year else ""


def _is_worked_out(figure: Figure, given: Sequence[Figure], claim: Text) -> bool:
    """Only by a step that the claim's words announce: enough pairs of figures would give any result."""
    if figure.is_year or not figure.values:
        return False
    near = claim.text[max(0, figure.start - _CUE_REACH) : figure.end + _CUE_REACH]
    cues = vocabulary(claim.language).cues
    steps = {step for step, cue in cues.items() if cue.search(claim.text if step == "adds" else near)}
    steps |= {"subtracts"} if _compares(figure, claim) else set()
    operands = [each for each in given if each.values and each.values[0] and not each.is_loose]
    if len(operands) > _OPERANDS_APART + 1:
        topic = set(map(fold, set(words(claim.text.lower())) - language(claim.language).stop_words))
        operands = [each for each in operands if each.surroundings.holds_any(topic)]
    unsigned = replace(figure, values=tuple(map(abs, figure.values)))
    return any(
        _is_about(unsigned, abs(result), is_derived=True)
        for n in range(len(operands))
        for result in _results(figure, operands[n], operands[n + 1 : n + 1 + _OPERANDS_APART], steps)
    )


def _results(figure: Figure, first: Figure, others: Sequence[Figure], steps: set[str]) -> Iterator[Decimal]:
    a = total = first.values[0]
    for second in others:
        b = second.values[0]
        if first.is_year or second.is_year:
            is_a_span = figure.kind == "time" or not _AGES.isdisjoint(figure.surroundings.before)
            yield from [a - b] if first.kind == second.kind and is_a_span else ()
        elif figure.kind == "share" and "share" not in (first.kind, second.kind):
            yield from (100 * min(a, b) / max(a, b), 100 * (b - a) / a, 100 * (a - b) / b)
        else:
            yield from [a * b] if "multiplies" in steps and first.unit != second.unit else ()
            yield from [max(a, b) / min(a, b)] if "divides" in steps else ()
            if _count_the_same(figure, first, second):
                total += b
                yield from (a + b, total) if "adds" in steps else ()
                yield from [a - b] if "subtracts" in steps else ()


def _count_the_same(result: Figure, first: Figure, second: Figure) -> bool:
    """Small numbers add up to each other by chance, so theirs must be said to count the same thing."""
    if len({each.unit for each in (result, first, second)} - {None}) > 1:
        return False
    named = {first.noun, second.noun}.intersection(result.surroundings.after)
    return bool(named) or (bool(first.unit) and first.unit == second.unit) or abs(result.values[0]) > 12
