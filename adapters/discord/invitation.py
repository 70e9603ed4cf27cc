"""The link that adds the bot to a server."""

import base64
from urllib.parse import urlencode

from adapters.discord.permissions import NEEDED


def invitation_url(token: str) -> str | None:
    """None when `token` is no bot token. Nothing is contacted."""
    if not (application := application_id(token)):
        return None
    permissions = sum(each.value for each in NEEDED.values())
    query = {"client_id": application, "scope": "bot applications.commands", "permissions": permissions}
    return f"https://discord.com/oauth2/authorize?{urlencode(query)}"


def application_id(token: str) -> str | None:
    """A token has three parts, and the first is the id of the bot and its application in base 64."""
    first, *others = token.strip().split(".")
    try:
        decoded = base64.b64decode(first + "=" * (-len(first) % 4), validate=True)
    except ValueError:
        return None
    return decoded.decode() if len(others) == 2 and all(others) and decoded.isdigit() else None
