"""The first layer of the check. It needs no model, and no model can overrule it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from config.phrases import Phrase, say
from research.claims.caseless import caseless_names
from research.claims.dates import stray_date, take_dates
from research.claims.mentions import Mentions
from research.claims.names import capitalised_names
from research.claims.numerals import Figure, figures
from research.claims.polarity import negation, reversed_comparison
from research.claims.quantities import stray_figure
from research.claims.vocabulary import fold
from research.claims.wording import Text, Wording, tidy

Code = Literal[
    "link_absent",
    "quotation_absent",
    "date_differs",
    "number_differs",
    "name_absent",
    "name_differs",
    "negated",
    "comparison_reversed",
]

_QUOTATION = regex.compile(
    r"""["“„]([^"“”„]+)["”“]|[«»]([^«»]+)[»«]|[「『]([^「」『』]+)[」』]"""
    r"""|(?<!\w)['‘](\w[^'’]+ [^'’]+)['’](?!\w)"""
)
_OMISSION = regex.compile(r"\.\.\.|\[[^\]]*\]")
_LINK = regex.compile(r"""(?i)\b(?:[a-z][a-z+]{1,9}://|www\.|mailto:|doi:\s?|10\.\d{4,9}/)[^\s<>"“”`\]]+""")
_HOST = regex.compile(
    r"(?i)(?<![\w.])(?:[\w.+-]{1,64}@)?(?:[a-z\d-]{1,63}\.){1,5}(?:com|org|net|edu|gov|io|dev|info)\b(?:/[^\s)\]]*)?"
)
# A host under any other ending, which chat programs make a link of. A file or a function may look the same.
_DOTTED = regex.compile(
    r"(?a)(?<![\w.-])(?:(?:[\w-]{2,63}\.){1,5}[a-z]{2,24}\b|\w\.[a-z]{2,24}(?=/))(?:/[\w/-]+)?"
)
_NAME_BEFORE = regex.compile(r"(?r)\b\p{Lu}(?:\p{L}{3,} |\p{Lu}+ |\p{L}*-?)$")
_LINK_PREFIX = regex.compile(r"^(?:https?://)?(?:www\.)?(?:doi\.org/|doi:\s?)?")
_AFTER_A_LINK = ".,;:!?)'،。"


@dataclass(frozen=True)
class Disagreement:
    code: Code
    words: str
    """Where the fault lies. A link is given as it was written, so show it as code."""

    @property
    def phrase(self) -> Phrase:
        return say(f"claims.{self.code}", words=self.words)


def disagreement(
    claim: str, passages: Sequence[str], *, context: Sequence[str] = (), calculated: Sequence[str] = ()
) -> Disagreement | None:
    """The first thing in the claim that its passages do not bear out.

    `context`, such as the sources' titles and addresses, may supply names and links, and never a figure.
    `calculated` holds the results that `calculate` gave.
    """
    wording = Wording(claim, passages)
    return next(_stray_facts(wording, context, calculated), None) or next(_reversals(wording), None)


def unknown_facts(text: str, allowed: Sequence[str]) -> Disagreement | None:
    """For a title, heading or limitation: the first number, name or link that `allowed` does not hold."""
    return next(_stray_facts(Wording(text, allowed), (), (), is_heading=True), None)


def links_in(text: str) -> list[str]:
    """All that a reader could take for an address."""
    return [link for pattern in (_LINK, _HOST, _DOTTED) for link in pattern.findall(tidy(text))]


def unquoted(text: str, passages: Sequence[str]) -> str:
    """Without the quotation marks round words that the passages do not hold."""
    letters = _letters(tidy("\n".join(passages)))
    return _QUOTATION.sub(
        lambda match: match[0] if _is_quoted(words := "".join(match.groups("")), letters) else words, text
    )


def _stray_facts(
    wording: Wording, context: Sequence[str], calculated: Sequence[str], *, is_heading: bool = False
) -> Iterator[Disagreement]:
    source = wording.source
    setting = Text("\n".join([source.text, *map(tidy, context)]), source.language)
    yield from _stray_links(wording.claim.text, setting.text)
    claim = Text(_HOST.sub(" ; ", _LINK.sub(" ; ", wording.claim.text)), wording.claim.language)
    if not wording.is_translated:
        yield from _stray_quotations(claim.text, setting.text)
    yield from _stray_numbers(claim, source, "\n".join(context), calculated)
    undated = take_dates(claim)[1]
    mentions = Mentions(setting, claim.language)
    for name in (*capitalised_names(undated, is_heading=is_heading), *caseless_names(undated)):
        if not mentions.holds(name) and (name.is_certain or mentions.has_one_in_place_of(name)):
            yield Disagreement("name_absent", name.text)
        elif name.is_certain and not is_heading and mentions.displaces(name):
            yield Disagreement("name_differs", name.text)
    yield from (Disagreement("name_absent", name.text) for name in mentions.stand_ins(undated))


def _stray_links(claim: str, source: str) -> Iterator[Disagreement]:
    """A link may be cut back to its page or its site."""
    claimed = (*_LINK.findall(claim), *_HOST.findall(_LINK.sub(" ", claim)))
    given = [_bare(link) for pattern in (_LINK, _HOST) if claimed for link in pattern.findall(source)]
    known = {form for link in given for form in (link, link.partition("#")[0], link.partition("/")[0])}
    for link in claimed:
        if _bare(link) not in known:
            yield Disagreement("link_absent", link.rstrip(_AFTER_A_LINK))
    for name in _DOTTED.findall(_HOST.sub(" ", _LINK.sub(" ", claim))):
        if not regex.search(rf"(?ai)(?<![\w-]){regex.escape(name.rstrip('/'))}(?!\w)", source):
            yield Disagreement("link_absent", name)


def _bare(link: str) -> str:
    return _LINK_PREFIX.sub("", link.lower()).rstrip(f"/{_AFTER_A_LINK}")


def _stray_quotations(claim: str, source: str) -> Iterator[Disagreement]:
    quotations = ["".join(match.groups("")) for match in _QUOTATION.finditer(claim)]
    letters = _letters(source) if quotations else ""
    for quoted in quotations:
        if not _is_quoted(quoted, letters):
            yield Disagreement("quotation_absent", quoted)


def _is_quoted(quoted: str, letters: str) -> bool:
    return all(_letters(part) in letters for part in _OMISSION.split(tidy(quoted)))


def _letters(text: str) -> str:
    return regex.sub(r"[\W_]+", "", fold(text))


def _stray_numbers(
    claim: Text, source: Text, context: str, calculated: Sequence[str]
) -> Iterator[Disagreement]:
    claimed_dates, undated = take_dates(claim)
    claimed = [each for each in figures(undated) if not _is_in_a_title(each, undated.text, context)]
    if not (claimed_dates or claimed):  # as for most claims, which saves reading the source
        return
    dates, rest = take_dates(source)
    years = {day.year for date in dates for day in date.readings if day.year}
    given = figures(rest)
    years |= {int(each.text) for each in given if each.is_year}
    if date := stray_date(claimed_dates, dates, years):
        yield Disagreement("date_differs", date.text)
    given += figures(Text(" ; ".join([*map(str, sorted(years)), *calculated]), "en"))
    if claim.language != source.language:  # many languages say "two" by a word's form
        claimed = [each for each in claimed if not (2 in each.values and each.text.isalpha())]
    if figure := stray_figure(claimed, given, claim):
        yield Disagreement("date_differs" if figure.is_year else "number_differs", figure.text)


def _is_in_a_title(figure: Figure, claim: str, context: str) -> bool:
    """It is part of a name that the context supplies, such as Apollo 11."""
    name = _NAME_BEFORE.search(claim, endpos=figure.start)
    return bool(name and regex.search(rf"\b{regex.escape(name[0] + figure.text)}(?![.,]?\d)", context))


def _reversals(wording: Wording) -> Iterator[Disagreement]:
    if wording.is_translated:
        return
    for part in wording.by_sentence():
        if words := negation(part):
            yield Disagreement("negated", words)
        if words := reversed_comparison(part):
            yield Disagreement("comparison_reversed", words)
