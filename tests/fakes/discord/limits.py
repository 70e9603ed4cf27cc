"""Holds a request against Discord's OpenAPI description, and against the limits that it leaves out."""

import json
import re
from functools import lru_cache

from adapters.text import utf16_length
from tests.fakes.discord.markup import buttons_of
from tests.fakes.specs import DISCORD, schema_breaches, spec

MAX_FILE = 10 * 2**20
_NESTING = (1, 2)


def spec_breaches(method, path, body):
    return list(_spec_breaches(method.lower(), path, json.dumps(body))) if spec(DISCORD) else []


@lru_cache(maxsize=64)
def _spec_breaches(method, path, body):
    document = spec(DISCORD)
    if not (operation := document["paths"].get(path, {}).get(method)):
        return (f"{method} {path} is not in the specification",)
    if "requestBody" not in operation:
        return ()
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    return tuple(schema_breaches(json.loads(body), schema | {"components": document["components"]}))


def message_breaches(body, *, has_files=False):
    content, rows, buttons = body.get("content") or "", body.get("components") or [], buttons_of(body)
    allowed = body.get("allowed_mentions") or {}
    return _broken(
        {
            "an empty message": not (content.strip() or rows or has_files),
            "content over 2,000": utf16_length(content) > 2000,
            "more than 5 rows": len(rows) > 5,
            "a row without 1 to 5 buttons": any(not 0 < len(row["components"]) <= 5 for row in rows),
            "a label without 1 to 80 characters": any(
                not 0 < utf16_length(b["label"]) <= 80 for b in buttons
            ),
            "a custom_id over 100": any(len(each["custom_id"]) > 100 for each in buttons),
            "one custom_id twice": len({each["custom_id"] for each in buttons}) < len(buttons),
            "a nonce over 25": len(str(body.get("nonce", ""))) > 25,
            "more than 100 mentions": len(allowed.get("users") or ()) > 100,
        }
    )


def command_breaches(commands):
    too_long = [f"/{each['name']} is over 8,000 characters" for each in commands if _size(each) > 8000]
    return too_long + [breach for each in commands for breach in _node_breaches(each)]


def _node_breaches(node):
    options = node.get("options") or []
    required = [bool(each.get("required")) for each in options]
    descriptions = [node["description"], *(node.get("description_localizations") or {}).values()]
    broken = _broken(
        {
            "a bad name": not re.fullmatch(r"[-\w]{1,32}", node["name"])
            or node["name"] != node["name"].lower(),
            "a description without 1 to 100 characters": any(not 0 < len(d) <= 100 for d in descriptions),
            "more than 25 options or choices": max(len(options), len(node.get("choices") or ())) > 25,
            "one name twice": len({each["name"] for each in options}) < len(options),
            "a required option after an optional one": required != sorted(required, reverse=True),
            "subcommands beside options": len({each["type"] in _NESTING for each in options}) > 1,
            "choices with completion": node.get("choices") and node.get("autocomplete"),
        }
    )
    return [f"{node['name']}: {each}" for each in broken] + [b for o in options for b in _node_breaches(o)]


def _size(node):
    """Of a field's translations, only the longest counts."""
    descriptions = [node.get("description", ""), *(node.get("description_localizations") or {}).values()]
    own = len(node["name"]) + max(map(len, descriptions)) + len(str(node.get("value", "")))
    return own + sum(map(_size, [*(node.get("options") or ()), *(node.get("choices") or ())]))


def _broken(rules):
    return [rule for rule, is_broken in rules.items() if is_broken]
