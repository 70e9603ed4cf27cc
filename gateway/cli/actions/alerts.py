import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress

from adapters.terminal import TerminalAdapter
from config.addresses import TERMINAL
from config.ids import DeliveryId
from config.phrases import say, sentences
from config.settings.alerts import Route
from config.validation import validated
from gateway import platforms
from gateway.alerts import as_json as views
from gateway.alerts.building import open_hooks
from gateway.alerts.lines import route_line, silence_line, verdict_lines
from gateway.alerts.receipts_json import receipt_json, receipts_json
from gateway.alerts.requests import SilenceRequest
from gateway.app import App
from gateway.cli.operator import operator
from gateway.cli.running import Exit, Shell, action
from gateway.home import as_the_gateway
from notifications import receipts
from notifications.model import State
from notifications.outbox import Outbox
from notifications.routes import silences
from storage.runs import queries
from storage.wakeups import POLL_SECONDS

PATIENCE_SECONDS = 45


@action()
async def list_routes(shell: Shell, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        alerting = app.services.alerting
        if as_json:
            shell.console.json(await app.database.read(views.routes_json, alerting))
        elif found := await app.database.read(alerting.routes.all):
            for route in found:
                await _show_route(shell, app, route, as_json=False)
        else:
            shell.console.remark(say("routing.no_routes"))
    return Exit.DONE


@action()
async def add_route(shell: Shell, fields: Mapping[str, object], *, as_json: bool) -> Exit:
    route = validated(Route, fields)
    async with shell.app() as app:
        await app.database.write(app.services.alerting.add_route, route, operator())
        await _show_route(shell, app, route, as_json=as_json)
    return Exit.DONE


@action()
async def remove_route(shell: Shell, name: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        route = await app.database.write(app.services.alerting.remove_route, name, operator())
    shell.console.remark(say("routing.removed", name=route.name))
    if as_json:
        shell.console.json({"name": route.name, "removed": True})
    return Exit.DONE


@action()
async def test_route(shell: Shell, name: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        delivery = await app.database.write(app.services.alerting.test_route, name, operator())
        await _see_off(app, delivery)
        return await _show_receipt(shell, app, delivery, as_json=as_json)


@action()
async def explain(shell: Shell, event: str, run_id: str | None, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        database, alerting = app.database, app.services.alerting
        if as_json:
            shell.console.json(await database.read(views.explanation_json, alerting, event, run_id))
        else:
            run = await database.read(queries.get, run_id) if run_id else None
            for line in verdict_lines(await database.read(alerting.explain, event, run)):
                shell.console.say(line)
    return Exit.DONE


@action()
async def silence(shell: Shell, fields: Mapping[str, object], *, as_json: bool) -> Exit:
    request = validated(SilenceRequest, fields)
    async with shell.app() as app:
        begun = await app.database.write(app.services.alerting.silence, request, operator())
    if as_json:
        shell.console.json(views.silence_json(begun))
    else:
        shell.console.say(silence_line(begun, shell.configuration.settings.chat.timezone))
    return Exit.DONE


@action()
async def list_silences(shell: Shell, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        if as_json:
            shell.console.json(await app.database.read(views.silences_json))
        elif active := await app.database.read(silences.active):
            for each in active:
                shell.console.say(silence_line(each, shell.configuration.settings.chat.timezone))
        else:
            shell.console.remark(say("routing.no_silences"))
    return Exit.DONE


@action()
async def end_silence(shell: Shell, silence_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        await app.database.write(app.services.alerting.end_silence, silence_id, operator())
    shell.console.remark(say("routing.silence_ended", ids=silence_id))
    if as_json:
        shell.console.json({"id": silence_id, "ended": True})
    return Exit.DONE


@action()
async def list_receipts(
    shell: Shell, run: str | None, route: str | None, state: str | None, limit: int, *, as_json: bool
) -> Exit:
    async with shell.app() as app:
        page = await app.database.read(
            receipts_json, run=run, route=route, state=state, cursor=None, limit=limit
        )
    rows = [
        [
            *(each[key] or "-" for key in ("id", "run", "event", "route", "to", "state")),
            each["detail"] or " ".join(each["message_ids"]),
        ]
        for each in page["items"]
    ]
    if as_json:
        shell.console.json(page)
    elif rows:
        shell.console.table(say("routing.receipts_header"), rows)
    else:
        shell.console.remark(say("routing.no_receipts"))
    return Exit.DONE


@action()
async def resend(shell: Shell, delivery_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        copy = await app.database.write(app.services.alerting.resend, delivery_id, operator())
        await _see_off(app, copy)
        return await _show_receipt(shell, app, copy, as_json=as_json)


@action()
async def mark_delivered(shell: Shell, delivery_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        await app.database.write(app.services.alerting.mark_delivered, delivery_id, operator())
        return await _show_receipt(shell, app, delivery_id, as_json=as_json)


@action()
async def dismiss(shell: Shell, delivery_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        await app.database.write(app.services.alerting.dismiss, delivery_id, operator())
        return await _show_receipt(shell, app, delivery_id, as_json=as_json)


async def _show_route(shell: Shell, app: App, route: Route, *, as_json: bool) -> None:
    alerting, zone = app.services.alerting, shell.configuration.settings.chat.timezone
    if as_json:
        shell.console.json(await app.database.read(views.route_json, alerting, route))
    else:
        shell.console.say(await app.database.read(route_line, alerting, route, zone))


async def _show_receipt(shell: Shell, app: App, delivery_id: str, *, as_json: bool) -> Exit:
    receipt = await app.database.read(receipts.get, delivery_id)
    if as_json:
        shell.console.json(await app.database.read(receipt_json, delivery_id))
    else:
        state = say(f"receipt.state_{receipt.state}")
        line = say("routing.delivery_is", delivery=receipt.id, to=str(receipt.to), state=state)
        shell.console.say(sentences(line, receipt.detail) if receipt.detail else line)
    return Exit.DONE if receipt.state is State.DELIVERED else Exit.FAILED


async def _see_off(app: App, delivery: DeliveryId) -> None:
    """A running gateway sends it. Without one, this process does, and leaves all other messages alone."""
    if not await app.database.read(app.member.leader):
        await _send_from_here(app, delivery)
        return
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while (receipt := await app.database.read(receipts.get, delivery)).state is State.REQUESTED:
                if receipt.detail:  # it was put off, and says why
                    return
                await asyncio.sleep(POLL_SECONDS)


async def _send_from_here(app: App, delivery: DeliveryId) -> None:
    async with AsyncExitStack() as stack:
        stack.enter_context(as_the_gateway(app.configuration.home))
        adapters = platforms.switched_on(app.configuration, app.clock) | {
            TERMINAL: TerminalAdapter(reads_input=False)
        }
        for adapter in adapters.values():
            stack.push_async_callback(adapter.stop)
        hooks = await stack.enter_async_context(
            open_hooks(app.configuration, app.database, app.clock, app.alerts)
        )
        await Outbox(app.database, {**adapters, **hooks}, app.clock, app.alerts).try_once(delivery)
