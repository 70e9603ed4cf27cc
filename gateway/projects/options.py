"""A project's settings. They are kept as they were typed, and read as a request's own options are."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from config.errors import Invalid
from config.phrases import say
from config.spelling import suggestion
from gateway.inquiry.request import ResearchRequest

NAMES = (
    "library",
    "depth",
    "lang",
    "sources",
    "rounds",
    "time",
    "thin",
    "format",
    "model",
    "review",
    "memory",
)
MEMORY_DAYS, LONGEST_MEMORY_DAYS = 30, 3650
_OTHER_NAMES = {"in": "library", "language": "lang", "max_sources": "sources", "max_rounds": "rounds"}
_MEMORY = re.compile(r"(?P<off>off)|(?P<days>[0-9]{1,4}) ?(?:d|days?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Options:
    typed: Mapping[str, str]

    @property
    def defaults(self) -> dict[str, object]:
        """By the names of a request's fields."""
        options = {name: value for name, value in self.typed.items() if name != "memory"}
        request = ResearchRequest.read({"question": "Any question at all", **options})
        return {name: getattr(request, name) for name in request.model_fields_set - {"question"}}

    @property
    def memory(self) -> timedelta:
        """How long a report is offered again."""
        typed = self.typed.get("memory", str(MEMORY_DAYS))
        match = _MEMORY.fullmatch(typed)
        if not match or int(match["days"] or 0) > LONGEST_MEMORY_DAYS:
            raise Invalid(say("project.bad_memory", typed=typed[:40], most=LONGEST_MEMORY_DAYS))
        return timedelta(days=int(match["days"] or 0))

    def changed(self, changes: Mapping[str, str]) -> "Options":
        """A value of `none` takes a setting away. Raises `Invalid` for one that no run could have."""
        typed = {**self.typed, **changes}
        options = Options({name: value for name, value in typed.items() if value.lower() not in ("", "none")})
        _ = options.defaults, options.memory
        return options

    def __str__(self) -> str:
        return " ".join(f"{name}:{value}" for name, value in sorted(self.typed.items()))


def read_changes(text: str) -> dict[str, str]:
    """`depth:deep`, `depth=deep` and `depth deep` all say the same."""
    words = [word.strip("\"'`,") for word in text.split()]
    changes: dict[str, str] = {}
    while words:
        typed, value = [*re.split("[:=]", words.pop(0), maxsplit=1), ""][:2]
        name = _OTHER_NAMES.get(typed.lower(), typed.lower())
        if name not in NAMES:
            raise Invalid(say("chat.no_such_setting", typed=typed[:40], mend=suggestion(typed, NAMES)))
        while not value and words:
            value = words.pop(0).lstrip(":=")
        if not (value and value.isprintable()):
            raise Invalid(say("project.needs_a_value", name=name))
        changes[name] = value
    return changes
