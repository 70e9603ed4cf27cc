"""The platforms' published specifications. Where they are absent, the fakes still hold their limits."""

import json
from functools import cache

from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for

from tests.support.shared_data import SHARED

SLACK_METHODS = "slack-methods.json"
SLACK_MANIFEST = "slack-manifest.schema.json"
TELEGRAM = "telegram-bot-api.json"
DISCORD = "discord-openapi.json"


@cache
def spec(name):
    """The parsed file, or None."""
    path = SHARED / "specs" / name
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def schema_breaches(value, schema):
    validator = validator_for(schema, default=Draft202012Validator)(schema)
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def name_breaches(given, *, known, required):
    """For specifications that list a method's arguments and are no JSON Schema."""
    unknown = [f"unknown argument {name}" for name in given if name not in known]
    return unknown + [f"missing argument {name}" for name in required if name not in given]
