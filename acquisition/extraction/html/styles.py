"""As much of CSS as it takes to tell whether a page's own rules hide an element."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lxml.etree import _Element as Element

_HIDING = {("display", "none"), ("visibility", "hidden"), ("visibility", "collapse")}
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_BRACE = re.compile(r"([{}])")
_DECLARATION = re.compile(r"(?<![\w-])(display|visibility)\s*:\s*([\w-]+)\s*(!\s*important)?", re.I)
_NO_SIZE = re.compile(r"(?<![\w-])font-size\s*:\s*0*\.?0+(?:[a-z]+|%)?\s*(?:;|!|$)", re.I)
# We read as a wide screen does: rules for print or for phones do not apply.
_APPLIES = re.compile(r"@layer\b.*|@media(?:[\s,]|only|screen|all|and|\(\s*min-width[^)]*\))*+", re.I)
_STEP = re.compile(r"(\*|[a-zA-Z][\w-]*+)?((?:[.#][\w-]++)*+)")
_NAME = re.compile(r"[.#][\w-]+")
_INLINE_SPECIFICITY = 1_000_000


@dataclass(frozen=True)
class _Rule:
    steps: tuple[frozenset[str], ...]
    """A selector's parts, outermost first, each as names such as `p`, `.note` and `#top`; or `>`."""
    specificity: int
    position: int
    body: str


class Styles:
    """Understands selectors made of tags, classes and ids, alone or nested. Others are passed over."""

    def __init__(self, css: str) -> None:
        self._rules: defaultdict[str, list[_Rule]] = defaultdict(list)
        self._suspects: set[str] = set()
        for position, (selectors, body) in enumerate(_blocks(css)):
            if declared := _declarations(body):
                hides = any((name, value) in _HIDING for name, value, _ in declared)
                for selector in selectors.split(","):
                    self._add(selector, position, body, hides)

    def hides(self, element: Element) -> bool:
        inline = _COMMENT.sub("", style) if (style := element.get("style")) else ""
        if inline and not len(element) and _NO_SIZE.search(inline):
            return True
        if not inline and not self._suspects:
            return False
        names = _names(element)
        if not _DECLARATION.search(inline) and self._suspects.isdisjoint(names):
            return False
        rules = [
            rule for name in names for rule in self._rules.get(name, ()) if _matches(rule.steps, element)
        ]
        cascade = sorted(
            (important, rule.specificity, rule.position, order, name, value)
            for rule in [*rules, _Rule((), _INLINE_SPECIFICITY, 0, inline)]
            for order, (name, value, important) in enumerate(_declarations(rule.body))
        )
        return not _HIDING.isdisjoint({name: value for *_, name, value in cascade}.items())

    def _add(self, selector: str, position: int, body: str, hides: bool) -> None:
        steps = []
        for part in selector.replace(">", " > ").split():
            if part == ">":
                steps.append(frozenset(part))
            elif step := _STEP.fullmatch(part):
                steps.append(frozenset([(step[1] or "*").lower(), *_NAME.findall(step[2])]) - {"*"})
            else:
                return
        if not steps or not steps[-1]:
            return
        specificity = sum({"#": 10_000, ".": 100, ">": 0}.get(name[0], 1) for step in steps for name in step)
        key = min(steps[-1])  # an id sorts before a class, and a class before a tag
        self._rules[key].append(_Rule(tuple(steps), specificity, position, body))
        if hides:
            self._suspects.add(key)


def _blocks(css: str) -> Iterator[tuple[str, str]]:
    """The selectors and the body of each rule that applies."""
    parts = _BRACE.split(_COMMENT.sub("", css))
    enclosing: list[tuple[str, bool]] = []
    for text, brace in zip(parts[::2], parts[1::2], strict=False):
        if brace == "{":
            applies = not enclosing or (enclosing[-1][1] and bool(_APPLIES.fullmatch(enclosing[-1][0])))
            enclosing.append((text.rpartition(";")[2].strip(), applies))
        elif enclosing:
            selectors, applies = enclosing.pop()
            if applies:
                yield selectors, text


def _declarations(body: str) -> list[tuple[str, str, bool]]:
    return [(name.lower(), value.lower(), bool(mark)) for name, value, mark in _DECLARATION.findall(body)]


def _names(element: Element) -> set[str]:
    return {
        element.tag,
        f"#{element.get('id', '')}",
        *(f".{name}" for name in element.get("class", "").split()),
    }


def _matches(steps: tuple[frozenset[str], ...], element: Element) -> bool:
    """Takes the nearest ancestor that fits each step and never goes back, so it cannot be made slow."""
    lineage = map(_names, (element, *element.iterancestors()))
    adjacent = True
    for step in reversed(steps):
        if ">" in step:
            adjacent = True
            continue
        if not (step <= next(lineage, set()) if adjacent else any(step <= names for names in lineage)):
            return False
        adjacent = False
    return True
