"""Random ids that are easy to read aloud and to type on a phone."""

import secrets
from typing import NewType

RunId = NewType("RunId", str)
DestinationId = NewType("DestinationId", str)
DeliveryId = NewType("DeliveryId", str)

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"  # Crockford's: no i, l, o or u


def random_code(length: int) -> str:
    return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in secrets.token_bytes(length))


def new_id(prefix: str, length: int = 12) -> str:
    return f"{prefix}_{random_code(length)}"
