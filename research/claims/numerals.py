"""Finds the figures in a text, however they are written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

import regex

from research.claims.surroundings import Surroundings
from research.claims.vocabulary import Unit, Vocabulary, fold, units, vocabulary
from research.claims.wording import Text

_HAN_DIGITS = dict(zip("零〇一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_HAN = "".join([*_HAN_DIGITS, *_HAN_SCALES])
_TOKEN = regex.compile(
    rf"""(?P<digits>\d{{1,3}}(?:[ ']\d{{3}})+(?![\d-])(?:[.,]\d+)?
           | \d+(?:[.,]\d+)*(?:\^\d{{1,2}}\b)? | (?<![\w.])\.\d+)
       | (?P<han>(?!百分之)[{_HAN}]+(?:点[{_HAN}]+)?) | 百分之 | [^\W\d\p{{Han}}]+""",
    regex.VERBOSE,
)
_FRACTION = regex.compile(r"(\d{0,9}?)(\d)⁄([1-9])")  # as ½ is once it is tidied
_SUFFIX = regex.compile(r"(?:[kKMB]|(?<=\p{Sc}[\d.,]+)[mb]|m(?= \p{L}+s\b))\b")
_SUFFIXES = {"k": 3, "m": 6, "b": 9}
_JOINT = regex.compile(r"(?i)[ -]?|\s(?:and|et|y)\s")
_AFTER = regex.compile(r"\+?[ -]?([%٪\p{Sc}]|\p{L}+)(?: (\p{L}+))?")
_MINUS = regex.compile(r"(?:^|[\s(])-\p{Sc}?$|\b(?:minus|negative) $")
_RANGE = regex.compile(r"\s?(?:[-–—/]|to|and|or|bis)\s?\p{Sc}?")
_ARABIC_PARTICLES = regex.compile(r"^[وبل]?(?:ال)?")
_LOOK_BACK = 24
_LONGEST = 60


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    text: str
    values: tuple[Decimal, ...]
    """More than one where the writing is ambiguous, as 1.000 is. Empty for a version, such as 3.35.0."""
    unit: Unit | None = None
    hedge: str | None = None
    noun: str = ""
    """The word after it."""
    surroundings: Surroundings = field(default_factory=Surroundings)
    is_loose: bool = False
    """Its word, like "one" or "second", often counts nothing."""

    @property
    def is_year(self) -> bool:
        return len(self.text) == 4 and self.text.isdigit() and "1000" <= self.text < "2200" and not self.unit

    @property
    def kind(self) -> str:
        return self.unit.kind if self.unit else "year" if self.is_year else ""


def figures(text: Text) -> list[Figure]:
    known = vocabulary(text.language)
    tokens = list(_TOKEN.finditer(text.text))
    found: list[Figure] = []
    for n, token in enumerate(tokens):
        if found and token.start() < found[-1].end:
            continue
        if figure := _figure(tokens, n, text.language):
            found.append(_in_its_place(figure, text.text, known))
    return list(_ranges_completed(found, text.text))


def _figure(tokens: Sequence[regex.Match[str]], n: int, code: str) -> Figure | None:
    token, known = tokens[n], vocabulary(code)
    word = _number_word(token[0], known)
    if fraction := _FRACTION.match(token.string, token.start()):
        return Figure(
            *fraction.span(),
            fraction[0],
            (Decimal(fraction[1] or 0) + Decimal(fraction[2]) / Decimal(fraction[3]),),
        )
    if token["digits"]:
        return _scaled(token, tokens[n + 1 : n + 3], code)
    if token["han"]:
        return _chinese(token)
    if (value := known.ordinals.get(word) or known.amounts.get(word)) is not None:
        is_loose = value <= 2 or word in known.amounts
        return Figure(*token.span(), token[0], (Decimal(value),), is_loose=is_loose)
    return _spelled(tokens[n : n + 12], known) if word else None


def _number_word(word: str, known: Vocabulary) -> str:
    plain = fold(word)
    forms = (plain,) if plain.isascii() else (plain, plain[1:] * plain.startswith("و"), _bare(plain))
    tables = (known.cardinals, known.ordinals, known.amounts, known.scales)
    return next((form for form in forms if any(form in table for table in tables)), "")


def _bare(word: str) -> str:
    return _ARABIC_PARTICLES.sub("", word)


def _scaled(token: regex.Match[str], following: Sequence[regex.Match[str]], code: str) -> Figure:
    text, end, scale = token.string, token.end(), 1
    values = _readings(token[0], code)
    if suffix := _SUFFIX.match(text, end):
        scaled = tuple(value.scaleb(_SUFFIXES[suffix[0].lower()]) for value in values)
        values = scaled + values if suffix[0] == "m" else scaled  # or metres
        return Figure(token.start(), suffix.end(), token[0] + suffix[0], values)
    for word in following:
        factor = vocabulary(code).scales.get(fold(word[0])) or _han_scale(word[0])
        if not factor or text[end : word.start()] not in ("", " ", "-"):
            break
        scale, end = scale * factor, word.end()
    scaled = tuple(value.scaleb(len(str(scale)) - 1) for value in values)
    return Figure(token.start(), end, text[token.start() : end], scaled)


def _han_scale(word: str) -> int | None:
    if len(word) not in (1, 2) or not all(each in _HAN_SCALES for each in word):
        return None
    return _HAN_SCALES[word[0]] * _HAN_SCALES.get(word[1:], 1)


def _readings(digits: str, code: str) -> tuple[Decimal, ...]:
    """What the digits may mean, with the reading that is usual in the language first."""
    digits = regex.sub("[ ']", "", digits)
    if len(digits) > _LONGEST:
        return ()
    if "^" in digits:
        base, _, power = digits.partition("^")
        return tuple(value ** int(power) for value in _readings(base, code) if value)
    found = []
    for group, point in (",.", ".,") if code in ("en", "ar", "zh", "ja") else (".,", ",."):
        if regex.fullmatch(
            rf"(?:\d*|[1-9]\d{{0,2}}(?:\{group}\d{{2,3}})*\{group}\d{{3}})(?:\{point}\d+)?", digits
        ):
            found.append(Decimal(digits.replace(group, "").replace(point, ".")))
    is_plain_english = code == "en" and ("," in digits or not digits.endswith("00"))
    return tuple(dict.fromkeys(found))[: 1 if is_plain_english else 2]


def _spelled(tokens: Sequence[regex.Match[str]], known: Vocabulary) -> Figure:
    text, start = tokens[0].string, tokens[0].start()
    total, group, end = 0, 0, start
    for token in tokens:
        word = _number_word(token[0], known)
        if not word and token[0] in ("and", "et", "y") and (total or group >= 100):
            continue
        if not _JOINT.fullmatch(text, end, token.start()):
            break
        if scale := known.scales.get(word):
            total, group = (
                (total, (group or 1) * scale) if scale == 100 else (total + (group or 1) * scale, 0)
            )
        elif (value := known.cardinals.get(word, known.ordinals.get(word))) is not None and _adds(
            group, value, word
        ):
            group += value
        else:
            break
        end = token.end()
    return Figure(start, end, text[start:end], (Decimal(total + group),), is_loose=total + group <= 1)


def _adds(group: int, value: int, word: str) -> bool:
    """Twenty five is one number, and five twenty is two, except in Arabic."""
    rest = group % 100
    return not rest or (rest % 10 == 0 and rest > 10 > value) or (rest < 10 <= value and not word.isascii())


def _chinese(token: regex.Match[str]) -> Figure:
    whole, _, fraction = token[0][:_LONGEST].partition("点")
    total = section = digits = 0
    for character in whole:
        if character in _HAN_DIGITS:
            digits = digits * 10 + _HAN_DIGITS[character]
        elif (scale := _HAN_SCALES[character]) < 10**4:
            section, digits = section + (digits or 1) * scale, 0
        else:
            below = total if total < scale else 0
            total, section, digits = total - below + ((below + section + digits) or 1) * scale, 0, 0
    decimals = "".join(str(_HAN_DIGITS[each]) for each in fraction if each in _HAN_DIGITS)
    value = Decimal(f"{total + section + digits}.{decimals}") * (_han_scale(fraction[len(decimals) :]) or 1)
    is_loose = token[0] in ("一", "零", "十", "百", "千", "万", "万一", "千万", "一一")
    return Figure(*token.span(), token[0], (value,), is_loose=is_loose)


def _in_its_place(figure: Figure, text: str, known: Vocabulary) -> Figure:
    before = text[max(0, figure.start - _LOOK_BACK) : figure.start]
    after = _AFTER.match(text, figure.end)
    noun, phrase = (fold(after[1]), fold(f"{after[1]} {after[2]}")) if after else ("", "")
    sign = "%" if before.endswith("百分之") else regex.sub(r"\P{Sc}", "", before[-1:])
    hedge = known.hedge.search(before)
    return replace(
        figure,
        values=tuple(-value for value in figure.values) if _MINUS.search(before) else figure.values,
        unit=units().get(sign) or units().get(phrase) or units().get(noun),
        hedge=hedge.lastgroup if hedge else None,
        surroundings=Surroundings.of(text, figure.start, figure.end),
        noun=noun[:1] if regex.match(r"\p{Han}", noun) else noun,
    )


def _ranges_completed(found: Sequence[Figure], text: str) -> Iterator[Figure]:
    """The ends of a range lend each other what they leave out: 1992–93, 3 to 5 million."""
    for n, figure in enumerate(found):
        before, after = found[n - 1] if n else None, found[n + 1] if n + 1 < len(found) else None
        if (
            before
            and before.is_year
            and regex.fullmatch(r"[-–—/]\d\d", text, pos=before.end, endpos=figure.end)
        ):
            figure = replace(figure, values=(Decimal(before.text[:2] + figure.text),))
        elif after and after.values and _RANGE.fullmatch(text, figure.end, after.start):
            written = regex.match(r"[\d.]+(?=\s?\p{L})", after.text)
            if written and written[0].count(".") <= 1 and Decimal(written[0]):
                scale = (after.values[0] / Decimal(written[0])).normalize()
                figure = replace(figure, values=(*figure.values, *(each * scale for each in figure.values)))
        yield figure
