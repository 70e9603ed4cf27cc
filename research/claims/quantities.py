"""Whether a claim's figure is the passage's: as it stands, rounded, converted or worked out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from research.claims.numerals import Figure
from research.claims.vocabulary import vocabulary
from research.claims.wording import Text

_ROUNDING = Decimal("0.05")  # how far a rounded figure may lie from the true one, as a share of it
_HEDGED = Decimal("0.2")  # and one that says "about" or "over"
_OPERANDS_APART = 3


def stray_figure(claimed: Sequence[Figure], given: Sequence[Figure], claim: Text) -> Figure | None:
    for figure in claimed:
        if any(_agrees(figure, other) for other in given):
            continue
        if figure.is_loose and not _is_counted_otherwise(figure, given):
            continue
        if not _is_worked_out(figure, given, claim):
            return figure
    return None


def _agrees(figure: Figure, other: Figure) -> bool:
    if not figure.values or not other.values:
        return f"{other.text}.".startswith(f"{figure.text}.") and "." in figure.text
    if figure.unit and other.unit and figure.unit != other.unit:
        if figure.unit.kind != other.unit.kind:
            return False
        factor = other.unit.size / figure.unit.size
        return any(_is_about(figure, value * factor, is_derived=True) for value in other.values)
    if not set(figure.values).isdisjoint(other.values):
        return {figure.hedge, other.hedge} != {"over", "under"}
    if figure.is_year or other.is_year:
        return other.is_year and _is_in_period(int(other.text), figure)
    is_same_kind = figure.unit == other.unit or "share" not in (_kind(figure), _kind(other))
    return is_same_kind and any(_is_about(figure, value) for value in other.values)


def _kind(figure: Figure) -> str:
    return figure.unit.kind if figure.unit else "year" if figure.is_year else ""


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
    step = _last_place(value.normalize() if may_drop_digits and value % 10 == 0 else value)
    if not is_derived and step <= _last_place(exact.normalize() if exact % 10 == 0 else exact):
        return False  # rounding makes a figure coarser
    if hedge in ("over", "under"):
        return (exact > value) == (hedge == "over") and error < step and error <= abs(exact) * _HEDGED * 2
    return error <= step / 2 and error <= abs(exact) * (_HEDGED if hedge else _ROUNDING)


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def _is_counted_otherwise(figure: Figure, given: Sequence[Figure]) -> bool:
    """ "One engine" counts where the passage has "four engines"."""
    stem = figure.noun.removesuffix("s")
    is_a_noun = len(stem) > 3 or not stem.isascii()
    return is_a_noun and any(other.noun.removesuffix("s") == stem for other in given)


def _is_worked_out(figure: Figure, given: Sequence[Figure], claim: Text) -> bool:
    """Only by a step that the claim's words announce: enough pairs of figures would give any result."""
    if figure.is_year:
        return False
    steps = {step for step, cue in vocabulary(claim.language).cues.items() if cue.search(claim.text)}
    operands = [each for each in given if each.values and each.values[0] and not each.is_loose]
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
            if first.is_year and second.is_year and "subtracts" in steps and _kind(figure) in ("time", ""):
                yield from [a - b] if figure.unit or "age" in figure.noun or abs(a - b) > 12 else []
            continue
        if _kind(figure) == "share" and _kind(first) == _kind(second) != "share":
            yield from (100 * min(a, b) / max(a, b), 100 * (b - a) / a, 100 * (a - b) / b)
            continue
        if "multiplies" in steps and first.unit != second.unit:
            yield a * b
        if "divides" in steps:
            yield max(a, b) / min(a, b)
        if first.unit == second.unit or not (first.unit and second.unit):
            total += b
            yield from (a + b, total) if "adds" in steps else ()
            yield from [a - b] if "subtracts" in steps else ()
