"""Reads the text of a research command as people really type it."""

import re
from collections.abc import Collection, Mapping

from config.errors import Invalid
from config.phrases import say
from config.spelling import is_one_slip_from
from gateway.chat.options import OPTIONS
from gateway.inquiry.request import DEPTH_WORDS

LONGEST_TEXT = 8000

_AS_ON_A_KEYBOARD = str.maketrans({**dict.fromkeys("“”„‟", '"'), **dict.fromkeys("‘’‚‛", "'"), "\u00a0": " "})
_DIRECTION_MARKS = re.compile("[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_LINK_FROM_SLACK = re.compile(r"<(https?://[^\s<>|]+)(?:\|[^<>]*)?>")  # pasted, or in a script
_WORD = re.compile(
    r"""
      `[^`]*` | (?<!\d)"[^"]*" | «[^»]*»                  # quoted words belong to the question; 27" is inches
    | (?<!\S)(?P<name>[a-z]{2,12})[:：](?![:/])(?P<gap>\ ?)
      (?P<value>(?:"[^"]*"|«[^»]*»|(?<=[:,])'[^']*'|[^\s"])+)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_IN_ASCII = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹٫،", "01234567890123456789.,")
_PUNCTUATION = "?!.,;:؟،؛"
_AS_IN_A_SHELL = re.compile(r"(?<!\S)(?:(?:--|—)([a-z]+)[ =]|([a-z]+)=)(\S+)", re.IGNORECASE)
_NAMED_DEPTH = re.compile(
    rf"(?<!\S)(?:depth[:=] ?|(?:--|—)depth[ =])({'|'.join(DEPTH_WORDS)})[.,]?(?!\S)", re.I
)
_DEPTHS = DEPTH_WORDS | {"موجز": "brief", "متوازن": "balanced", "معمق": "deep", "معمّق": "deep"}
_OTHER_NAMES = {"library": "in", "lib": "in", "language": "lang"}
_OPENS_A_QUESTION = re.compile(r"[A-Z]|(what|why|how|when|where|who|which|does|is|can)\b")


def plainly(text: str) -> str:
    """The text as a desktop keyboard would have typed it."""
    if len(text) > LONGEST_TEXT:
        raise Invalid(say("chat.too_long", limit=LONGEST_TEXT))
    text = _LINK_FROM_SLACK.sub(lambda link: link[1].replace("&amp;", "&"), text)
    return _DIRECTION_MARKS.sub("", text).translate(_AS_ON_A_KEYBOARD).strip()


def first_word(text: str) -> tuple[str, str]:
    """The first word in lower case, without a full stop that a phone added, and the rest as it is."""
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    bare = word.rstrip(_PUNCTUATION)
    return (bare if bare.isalpha() else word).lower(), rest


def bare_word(text: str) -> str:
    """An id or a keyword in lower case, without the quotes and the punctuation around it."""
    return text.strip(f"`'\"«»* {_PUNCTUATION}").lower()


def read_research(text: str, collected: Mapping[str, str], libraries: Collection[str]) -> dict[str, object]:
    """The fields of a request. `collected` are options that came from a platform's own form."""
    words, options = split_options(plainly(text), libraries)
    for name, value in collected.items():
        _set_once(options, name, _with_ascii_digits(name, plainly(value)))
    _refuse_shell_options(words)
    depth, question = _split_depth(words)
    if len(quoted := question.split('"')) == 3 and not quoted[0] and not quoted[2]:
        question = quoted[1]
    return {"question": question, **({"depth": depth} if depth else {}), **options}


def split_options(text: str, libraries: Collection[str]) -> tuple[str, dict[str, str]]:
    def could_take(name: str, value: str) -> bool:
        return value.lower() in libraries if name == "in" else OPTIONS[name].could_take(value)

    options: dict[str, str] = {}
    kept, position = "", 0
    while match := _WORD.search(text, position):
        kept += text[position : match.start()]
        position = match.end()
        if not match["name"]:
            kept += match[0]
            continue
        name, (value, punctuation) = match["name"].lower(), _unwrapped(match["value"])
        value = _with_ascii_digits(name, value)
        if name in OPTIONS and value and (not match["gap"] or could_take(name, value)):
            _set_once(options, name, value)
            kept = kept.rstrip() + "?" if "?" in punctuation and "?" not in kept else kept
            continue
        if not match["gap"]:
            for meant in OPTIONS:
                if (_OTHER_NAMES.get(name) == meant or is_one_slip_from(name, meant)) and could_take(
                    meant, value
                ):
                    raise Invalid(say("chat.mistyped_option", typed=match[0], meant=f"{meant}:{value}"))
        # What follows a colon and a space may be an option itself.
        position = match.start("value") if match["gap"] else position
        kept += text[match.start() : position]
    return " ".join((kept + text[position:]).split()), options


def _unwrapped(typed: str) -> tuple[str, str]:
    """A value without its quotes, and the sentence's punctuation that followed it."""
    bare = typed.rstrip(_PUNCTUATION)
    return re.sub(r"""["«»]|(?:^|(?<=,))'|'(?=,|$)""", "", bare), typed[len(bare) :]


def _with_ascii_digits(name: str, value: str) -> str:
    """An Arabic keyboard has digits of its own. In the name of a library or a file they stay."""
    return value if name in ("in", "files", "playbook") else value.translate(_IN_ASCII)


def _refuse_shell_options(words: str) -> None:
    """`sources=5` and `--sources 5`. Only before or after the question: inside it they are its subject."""
    for match in _AS_IN_A_SHELL.finditer(words):
        name, value = (match[1] or match[2]).lower(), match[3]
        before = words[: match.start()].strip().lower()
        stands_apart = before in ("", *_DEPTHS) or before.endswith(("?", "؟"))
        if stands_apart and name in OPTIONS and OPTIONS[name].could_take(value):
            raise Invalid(say("chat.mistyped_option", typed=match[0], meant=f"{name}:{value}"))


def _set_once(options: dict[str, str], name: str, value: str) -> None:
    if options.setdefault(name, value).lower() != value.lower():
        raise Invalid(say("chat.option_twice", name=name))


def _split_depth(words: str) -> tuple[str | None, str]:
    word, rest = first_word(words)
    if (word := word.strip("*_")) in _DEPTHS:
        return _DEPTHS[word], rest
    if named := _NAMED_DEPTH.search(words):
        return _DEPTHS[named[1].lower()], " ".join(_NAMED_DEPTH.sub("", words).split())
    # "Deer population in Texas" is a question; in "depp What is WAL?" the first word stands apart.
    if words[:1].islower() and _OPENS_A_QUESTION.match(rest):
        for meant in ("brief", "balanced", "deep", "comprehensive"):
            if is_one_slip_from(word, meant):
                raise Invalid(say("chat.mistyped_depth", typed=word, meant=meant))
    return None, words
