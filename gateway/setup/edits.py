"""Additions to the text of `.env` and `footnotes.toml` that leave all else as it was written."""

import io
import re
from collections.abc import Mapping

import tomlkit
from dotenv.parser import Binding, parse_stream
from tomlkit.items import Array

_BEFORE_A_ROUTE = re.compile(r"^(?=[ \t]*\[\[[ \t]*routes[ \t]*\]\])", re.MULTILINE)


def with_variable(text: str, name: str, value: str) -> str:
    bindings = list(parse_stream(io.StringIO(text)))
    ours = [each for each in bindings if (each.key or "").upper() == name]
    if not ours:
        return f"{text}{name}={value}\n"
    return "".join(_rebound(each, value) if each in ours else each.original.string for each in bindings)


def _rebound(binding: Binding, value: str) -> str:
    start, _, rest = binding.original.string.partition("=")
    if binding.value and binding.value in rest:
        return f"{start}={rest.replace(binding.value, value, 1)}"
    _, mark, comment = rest.rstrip().partition("#")
    return f"{start}={value} #{comment}\n" if mark else f"{start}={value}\n"


def with_allowed(text: str, entry: str) -> str:
    # Given the whole file, tomlkit would gather routes that stand apart.
    stretches = [tomlkit.parse(each) for each in _BEFORE_A_ROUTE.split(text)]
    access = next((each["access"] for each in stretches if "access" in each), None)
    if access is None:
        return _followed_by(text, {"access": {"allow": [entry]}})
    allowed = access.get("allow")
    if isinstance(allowed, Array):
        allowed.append(entry)
    else:  # unset, or one string with commas
        access["allow"] = f"{allowed}, {entry}" if allowed else [entry]
    return "".join(each.as_string() for each in stretches)


def with_route(text: str, route: Mapping[str, str]) -> str:
    document = tomlkit.parse(text)
    routes = document.get("routes")
    if not isinstance(routes, Array):
        return _followed_by(text, {"routes": [route]})
    inline = tomlkit.inline_table()
    inline.update(route)
    routes.append(inline)
    return document.as_string()


def _followed_by(text: str, table: Mapping[str, object]) -> str:
    return f"{text}\n{tomlkit.dumps(table)}" if text else tomlkit.dumps(table)
