from adapters.inbound import Sender
from config.addresses import TERMINAL, Account
from config.phrases import say
from gateway.cli.operator import operator
from gateway.cli.running import Exit, Shell, action
from gateway.panel import sessions
from gateway.panel.sharing import address_of


@action()
async def invite(shell: Shell, *, as_json: bool) -> Exit:
    name = operator().name
    async with shell.app() as app:
        path = await app.database.write(sessions.invite, Sender(Account(TERMINAL, name), name))
    url = address_of(shell.configuration.settings.server) + path
    if as_json:
        shell.console.json({"url": url})
    else:
        shell.console.text(url)
        shell.console.remark(say("panel.printed_link"))
    return Exit.DONE
