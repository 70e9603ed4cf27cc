"""A secret in a reply that has to go through the outbox: it is stored sealed, and opened as it leaves."""

import json
import re
from contextlib import suppress

from adapters.outbound import Part
from config.installation_key import CannotOpen, InstallationKey

WITH_A_SECRET = "reply.secret"
"""The event of such a reply. No other is opened, or typing a sealed secret would get it read out."""

# Only letters and digits, which no platform escapes. What replaces it is shorter, so the message still fits.
_SEALED = re.compile(r"sealed((?:[0-9a-f]{2})+)")


def sealed(key: InstallationKey, secret: str) -> str:
    return f"sealed{key.seal(secret, WITH_A_SECRET).encode().hex()}"


def opened(key: InstallationKey, part: Part, event: str) -> Part:
    def secret_in(found: re.Match[str]) -> str:
        return key.open(bytes.fromhex(found[1]).decode(), WITH_A_SECRET)

    if event == WITH_A_SECRET:
        with suppress(CannotOpen):  # the key was changed meanwhile, and they have to ask again
            return Part(json.loads(_SEALED.sub(secret_in, json.dumps(part.body))))
    return part
