"""One-time codes: one makes the first admin, another joins two accounts of one person."""

import hashlib
import re
from datetime import timedelta
from typing import Literal

from config.errors import Invalid
from config.ids import random_code
from config.phrases import say
from gateway.access.tables import one_time_codes as codes
from storage.transactions import Transaction

Purpose = Literal["pair", "link"]
LIFETIMES: dict[Purpose, timedelta] = {"pair": timedelta(hours=24), "link": timedelta(minutes=10)}
_CODE = re.compile(r"[0-9a-z]{4}(?:[-\u2010-\u2014][0-9a-z]{4}){2}", re.IGNORECASE)
_LOOKALIKES = str.maketrans("oil", "011")


def issue(tx: Transaction, purpose: Purpose, issuer: str) -> str:
    """A new code, which replaces the issuer's last one."""
    replaced = (codes.c.purpose == purpose) & (codes.c.issuer == issuer)
    tx.execute(codes.delete().where(replaced | (codes.c.expires_at <= tx.now)))
    code = "-".join(random_code(4) for _ in range(3)).upper()
    tx.insert(
        codes, digest=_digest(code), purpose=purpose, issuer=issuer, expires_at=tx.now + LIFETIMES[purpose]
    )
    return code


def redeem(tx: Transaction, purpose: Purpose, typed: str) -> str:
    """Use the code up, and return its issuer."""
    among_words = _CODE.search(typed)
    digest = _digest(among_words[0] if among_words else typed)
    valid = (codes.c.digest == digest, codes.c.purpose == purpose, codes.c.expires_at > tx.now)
    issuer: str | None = tx.value(codes.delete().where(*valid).returning(codes.c.issuer))
    if issuer is None:
        raise Invalid(say(f"access.bad_{purpose}_code"))
    return issuer


def _digest(code: str) -> str:
    bare = re.sub(r"[\W_]", "", code.lower()).translate(_LOOKALIKES)
    return hashlib.sha256(bare.encode()).hexdigest()
