"""Fills in a command's form from one typed line, as a person would in Discord's client."""

import re

_NESTING, _INTEGER, _BOOLEAN, _ATTACHMENT = (1, 2), 4, 5, 11


class NotOffered(AssertionError):
    """Discord's client would not let anyone send this."""


def invocation(line, commands, attachments=(), focused=None):
    """The `data` of the interaction. `focused` names the option that is being completed."""
    name, rest = _next_word(line.removeprefix("/"))
    command = _pick(name, commands)
    data = {"id": command["id"], "name": command["name"], "type": 1}
    data["options"] = _options(command, rest, attachments, focused)
    if attachments:
        data["resolved"] = {"attachments": {each["id"]: each for each in attachments}}
    return data


def _options(node, text, attachments, focused):
    fields = node.get("options") or []
    if fields and fields[0]["type"] in _NESTING:
        name, rest = _next_word(text)
        chosen = _pick(name, fields)
        options = _options(chosen, rest, attachments, focused)
        return [{"name": chosen["name"], "type": chosen["type"], "options": options}]
    values = _values(fields, text)
    slots = [each["name"] for each in fields if each["type"] == _ATTACHMENT]
    if len(attachments) > len(slots):
        raise NotOffered(f"{node['name']} takes {len(slots)} files")
    values |= {slot: file["id"] for slot, file in zip(slots, attachments, strict=False)}
    if not focused and (
        missing := [f["name"] for f in fields if f.get("required") and f["name"] not in values]
    ):
        raise NotOffered(f"{node['name']} requires {missing}")
    if focused and not _pick(focused, fields).get("autocomplete"):
        raise NotOffered(f"{focused} offers no suggestions")
    return [_filled(_pick(name, fields), value, name == focused) for name, value in values.items()]


def _values(fields, text):
    """`name:value` fills that field. Other words go to the required fields, or else the first ones."""
    values = {}

    def take(match):
        if match[1].lower() not in {each["name"] for each in fields}:
            return match[0]
        values[match[1].lower()] = match[2].strip('"')
        return ""

    rest = re.sub(r'(?:^|\s+)([\w-]+):("[^"]*"|\S*)', take, text).strip()
    free = [each for each in fields if each["name"] not in values and each["type"] != _ATTACHMENT]
    takers = [each for each in free if each.get("required")] or free
    for field in takers:
        word, rest = (rest, "") if field is takers[-1] else _next_word(rest)
        if word:
            values[field["name"]] = word
    if rest:
        raise NotOffered(f"no field takes {rest!r}")
    return values


def _filled(field, typed, is_focused):
    filled = {"name": field["name"], "type": field["type"], "value": typed}
    if is_focused:
        return filled | {"focused": True}
    if field.get("choices"):
        return filled | {"value": _pick(typed, field["choices"])["value"]}
    try:
        if field["type"] == _INTEGER:
            return filled | {"value": int(typed)}
        if field["type"] == _BOOLEAN:
            return filled | {"value": {"on": True, "off": False}[typed.lower()]}
    except (KeyError, ValueError):
        raise NotOffered(f"{field['name']} does not take {typed!r}") from None
    return filled


def _pick(name, offered):
    for each in offered:
        if each["name"].lower() == name.lower():
            return each
    raise NotOffered(f"{name!r} is not among {[each['name'] for each in offered]}")


def _next_word(text):
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    return word, rest
