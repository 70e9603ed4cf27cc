from datetime import datetime
from typing import Any

from config.clock import local_time
from config.phrases import say
from gateway.access.tokens import Tokens, holder_named
from gateway.cli.operator import operator
from gateway.cli.running import Exit, Shell, action


@action()
async def issue(
    shell: Shell, holder: str, label: str, days: int | None, *, admin: bool, as_json: bool
) -> Exit:
    sender = holder_named(holder)
    async with shell.app() as app:
        tokens = Tokens(app.services.people)
        token, secret = await app.database.write(
            tokens.issue, sender, operator(), label=label, days=days, admin=admin
        )
        shown = await app.database.read(tokens.as_json, token)
    if as_json:
        shell.console.json(shown | {"secret": secret})
    else:
        role = say(f"access.role_{shown['role']}")
        shell.console.remark(say("tokens.issued", token=token.id, holder=token.account, role=role))
        shell.console.text(secret)
    return Exit.DONE


@action()
async def list_tokens(shell: Shell, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        tokens = Tokens(app.services.people)
        items = await app.database.read(
            lambda reader: [tokens.as_json(reader, each) for each in tokens.visible_to(reader, operator())]
        )
    if as_json:
        shell.console.json({"items": items, "next": None})
    elif items:
        zone = shell.configuration.settings.chat.timezone
        shell.console.table(say("tokens.header"), [_row(each, zone) for each in items])
    else:
        shell.console.remark(say("tokens.none_issued"))
    return Exit.DONE


@action()
async def revoke(shell: Shell, token_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        token = await app.database.write(Tokens(app.services.people).revoke, token_id, operator())
    shell.console.confirm(say("tokens.revoked", token=token.id), as_json=as_json)
    return Exit.DONE


def _row(token: dict[str, Any], zone: str) -> list[str]:
    issued, expires = (
        local_time(datetime.fromisoformat(token[name]), zone) if token[name] else "-"
        for name in ("created_at", "expires_at")
    )
    return [token["id"], token["holder"], token["role"], issued, expires, token["label"]]
