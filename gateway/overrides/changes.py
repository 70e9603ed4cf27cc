"""What an admin can change. Each change is checked and audited, in the caller's transaction."""

import json
import re
from collections.abc import Mapping

from config.errors import Conflict, Invalid, NotFound
from config.phrases import say
from config.redaction import redact
from config.secrets import cleaned
from config.settings.models import ROLES, USUAL_ENDPOINTS, usual_provider
from config.spelling import not_a_choice
from gateway.access.people import Person
from gateway.overrides import editable, layers, store
from gateway.overrides.current import SECRET, Current
from research.instructions.files import LONGEST_TEXT
from storage import audit
from storage.transactions import Transaction

LONGEST_VALUE = 4000
LONGEST_DESCRIPTION = 300
MOST_OF_A_KIND = 200
_PLAYBOOK_NAME = re.compile(r"\w[\w-]{0,39}")


def set_settings(tx: Transaction, current: Current, changes: Mapping[str, object], by: Person) -> None:
    """All of them or none. None gives a setting back to the file."""
    loaded, stored = current.loaded, store.every(tx, "setting")
    changes = {key: value for key, value in changes.items() if value != stored.get(key)}
    for key, value in changes.items():
        if value is not None:
            layers.require_editable(loaded, key)
            _require_fit_to_store(key, value)
    wanted = {**layers.layered(loaded, stored).applied, **changes}
    layers.validated(loaded, {key: value for key, value in wanted.items() if value is not None})
    for key, value in changes.items():
        _put(tx, "setting", key, value)
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        change = say("overrides.audit_set", key=key, value=shown)
        audit.record(tx, by.account, say("overrides.audit_reset", key=key) if value is None else change)


def set_endpoint(
    tx: Transaction, current: Current, name: str, fields: Mapping[str, str], key: str, by: Person
) -> None:
    """Its key is given anew each time, so that no other address can come by the one that it had."""
    name = name.lower()
    table = {field: value for field, value in fields.items() if field != "key_variable"}
    setting, variable = f"endpoints.{name}", _key_variable(name)
    layers.require_editable(current.loaded, setting)
    base_url = layers.validated(current.loaded, {setting: table}).endpoints[name].base_url
    current.safe.drop(tx, SECRET + variable)
    if provider := usual_provider(base_url):
        variable = f"{provider.upper()}_API_KEY"
    elif key:
        table["key_variable"] = variable
    set_settings(tx, current, {setting: table}, by)
    if key:
        set_secret(tx, current, variable, key, by)
    store.touch(tx)


def remove_endpoint(tx: Transaction, current: Current, name: str, by: Person) -> None:
    stored = store.every(tx, "setting")
    if f"endpoints.{name}" not in stored:
        raise NotFound(say("overrides.not_stored", name=name[:80]))
    prices = [] if name in USUAL_ENDPOINTS else [key for key in stored if key.startswith(f"prices.{name}/")]
    set_settings(tx, current, dict.fromkeys([f"endpoints.{name}", *prices]), by)
    current.safe.drop(tx, SECRET + _key_variable(name))


def set_price(tx: Transaction, current: Current, model: str, fields: Mapping[str, str], by: Person) -> None:
    endpoint, slash, rest = model.partition("/")
    set_settings(tx, current, {f"prices.{endpoint.lower()}{slash}{rest}": dict(fields)}, by)


def set_secret(tx: Transaction, current: Current, name: str, typed: str, by: Person) -> None:
    known = editable.secret_names(layers.layered(current.loaded, store.every(tx, "setting")).settings)
    if name not in known:
        # What was typed is not repeated, since it may be the secret itself.
        raise Invalid(say("secrets.unknown", names=", ".join(known)))
    if current.loaded.secrets.named(name):
        raise Conflict(say("secrets.in_environment", name=name), code="read_only")
    if not 0 < len(secret := cleaned(name, typed)) <= LONGEST_VALUE:
        raise Invalid(say("secrets.bad_length", most=LONGEST_VALUE))
    current.safe.put(tx, SECRET + name, secret)
    store.touch(tx)
    audit.record(tx, by.account, say("secrets.audit_set", name=name))


def remove_secret(tx: Transaction, current: Current, name: str, by: Person) -> None:
    if SECRET + name not in current.safe.labels(tx):
        raise NotFound(say("overrides.not_stored", name=name[:80]))
    current.safe.drop(tx, SECRET + name)
    store.touch(tx)
    audit.record(tx, by.account, say("secrets.audit_removed", name=name))


def adopt_key(tx: Transaction, current: Current, by: Person) -> None:
    """For when the key that the database goes with is lost, or is to be replaced."""
    current.safe.adopt_key(tx)
    audit.record(tx, by.account, say("secrets.audit_adopted", fingerprint=current.safe.key.fingerprint))


def set_role(tx: Transaction, role: str, text: str, by: Person) -> None:
    """Without a text, the role goes back to its file or its default."""
    if role not in ROLES:
        raise NotFound(not_a_choice(role, ROLES))
    _put(tx, "role", role, _checked_text(text) or None)
    change = say("overrides.audit_role", role=role) if text else say("overrides.audit_role_reset", role=role)
    audit.record(tx, by.account, change)


def set_playbook(tx: Transaction, name: str, description: str, text: str, by: Person) -> None:
    name, description = name.casefold(), " ".join(description.split())
    if not _PLAYBOOK_NAME.fullmatch(name):
        raise Invalid(say("overrides.bad_playbook_name", typed=name[:40]))
    if not (text and 0 < len(description) <= LONGEST_DESCRIPTION):
        raise Invalid(say("overrides.playbook_incomplete", most=LONGEST_DESCRIPTION))
    _put(tx, "playbook", name, {"description": description, "text": _checked_text(text)})
    audit.record(tx, by.account, say("overrides.audit_playbook", name=name))


def remove_playbook(tx: Transaction, name: str, by: Person) -> None:
    if name not in store.every(tx, "playbook"):
        raise NotFound(say("overrides.not_stored", name=name[:80]))
    store.put(tx, "playbook", name, None)
    audit.record(tx, by.account, say("overrides.audit_playbook_removed", name=name))


def _put(tx: Transaction, kind: store.Kind, name: str, value: object) -> None:
    store.put(tx, kind, name, value)
    if len(store.every(tx, kind)) > MOST_OF_A_KIND:
        raise Conflict(say("overrides.too_many", most=MOST_OF_A_KIND))


def _require_fit_to_store(key: str, value: object) -> None:
    written = json.dumps(value, ensure_ascii=False)
    if len(key + written) > LONGEST_VALUE or not key.isprintable():
        raise Invalid(say("overrides.too_long", most=LONGEST_VALUE))
    if redact(written) != written:
        raise Invalid(say("overrides.holds_a_secret", key=key))


def _checked_text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise Invalid(say("overrides.too_long", most=LONGEST_TEXT))
    return text


def _key_variable(endpoint: str) -> str:
    """`a-b` and `a_b` are two endpoints, and must not share a key."""
    return f"ENDPOINT_{endpoint.upper().replace('_', '_U').replace('-', '_D')}_KEY"
