"""Tells what a message that is no command asks for: research, a summary, help, or nothing at all."""

import re

from config.spelling import without_arabic_marks
from gateway.inquiry.links import without_links

_THOROUGHLY = r"thoroughly|in[ -]depth|deeply|بعمق|بتعمق|بالتفصيل"
_ASKS_FOR_RESEARCH = re.compile(
    rf"""
    (?:(?:please|can\ you|could\ you|من\ فضلك)[,،]?\ )*
    (?:(?P<before>{_THOROUGHLY})\ )?
    (?: (?:do\ (?:some\ |a\ )?)?(?:(?P<kind>deep|thorough|in-depth)\ )?research\ (?:on|about|into)
      | research(?!\ (?:shows|says|suggests)\b) | investigate | [اأإ]بحث(?:\ لي)?(?:\ عن|\ في)?
    )
    (?:\ (?P<after>{_THOROUGHLY})(?:\ عن|\ في)?)?
    [:,]?\ (?P<question>.+)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Inside the question the same word is the question's own: "why was the wreck so deeply buried".
_ENDS_THOROUGHLY = re.compile(rf"[,،]? (?:{_THOROUGHLY})(?:,? please)?(?=\W*$|\W? \w+:\S)", re.IGNORECASE)
_ASKS_FOR_A_SUMMARY = re.compile(
    r"(?:\W|please|can you|summari[sz]e|summary|of|tl;?dr|read|this|these|it|the|for me|and"
    r"|pages?|links?|files?|لخّ?ص|ملخص|هذ[اه]|الرابط|الملف|الصفحة)*+",
    re.IGNORECASE,
)
_ASKS_FOR_HELP = re.compile(
    r"(?:hi|hello|hey)(?: there)?|good (?:morning|afternoon|evening)|help(?: me)?(?: please)?"
    r"|what can you do|who are you|how do i use (?:you|this)"
    r"|مرحبا|[اأ]هلا(?: وسهلا)?|السلام عليكم(?: ورحمة الله)?(?: وبركاته)?|(?:صباح|مساء) الخير|ساعدني|مساعدة"
)
_COURTESY = re.compile(
    r"(?:(?:thanks?|thx|you|so|very|much|a lot|many|cheers|okay|ok|got it|great|perfect|nice|cool"
    r"|that s|that was|helpful|شكرا|جزيلا|لك|تمام|حسنا|ممتاز|رائع|جزاك الله خيرا)(?: |$))*+"
)
_WITHOUT_ITS_SLASH = re.compile(
    r"(?:footnotes )?(set (?:language|timezone|project|model) \S+)|footnotes (\w+)", re.I
)
_ADDRESS_ALONE = re.compile(r"www\.\S+|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}/\S*")


def research_asked_in(text: str) -> str | None:
    """The text of the `/research` command that says the same."""
    if not (asked := _ASKS_FOR_RESEARCH.fullmatch(" ".join(text.split()))):
        return None
    question, at_the_end = _ENDS_THOROUGHLY.subn("", asked["question"])
    is_thorough = at_the_end or any(asked.group("before", "kind", "after"))
    return f"{'deep' if is_thorough else 'balanced'} {question}"


def asks_for_a_summary(text: str) -> bool:
    return bool(_ASKS_FOR_A_SUMMARY.fullmatch(without_links(text)))


def asks_for_help(text: str) -> bool:
    return bool(_ASKS_FOR_HELP.fullmatch(_words_of(text)))


def is_courtesy(text: str) -> bool:
    """Thanks, "ok" or an emoji: nothing to search for, or to pay for."""
    return bool(_COURTESY.fullmatch(_words_of(text)))


def command_meant_by(text: str) -> str | None:
    meant = _WITHOUT_ITS_SLASH.fullmatch(text)
    return f"/footnotes {meant[1] or meant[2]}" if meant else None


def with_scheme(text: str) -> str:
    """A phone's browser shows, and sometimes copies, an address without its scheme."""
    return f"https://{text}" if _ADDRESS_ALONE.fullmatch(text) else text


def _words_of(text: str) -> str:
    without_emoji = re.sub(r":[\w+-]+:", "", text)  # Slack and Discord send some as `:pray:`
    return " ".join(re.findall(r"\w+", without_arabic_marks(without_emoji).lower()))
