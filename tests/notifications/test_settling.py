"""Resend, Mark delivered and Dismiss, and what is let go."""

import pytest
from sqlalchemy import select

from adapters.message import File
from adapters.port import Condition
from config.errors import Conflict, NotFound
from notifications import retention, settling
from notifications.alerts import ledger
from notifications.tables import alerts, deliveries, files, parts
from tests.notifications.office import NO_ENTRY, TIMED_OUT

OPS = {"name": "ops", "to": "telegram:-1", "events": "run.*"}
REPORT = File("report.html", "text/html", b"all of it")


@pytest.fixture
def db(either_db):
    return either_db


async def failed(office, *faults, **options):
    office.slack.faults["C1"] += faults
    delivery = await office.post("answer", **options)
    await office.drain()
    return delivery


async def resent(office, delivery):
    copy = await office.db.write(settling.resend, office.alerts, delivery, "admin")
    await office.drain()
    return await office.receipt(copy)


def everything_stored(reader):
    return str([reader.all(select(table)) for table in (alerts, deliveries, parts, files)])


@pytest.mark.parametrize(("fault", "is_marked"), [(TIMED_OUT, True), (NO_ENTRY, False)])
async def test_a_resend_goes_out_once_and_says_when_it_may_be_a_repeat(office, fault, is_marked):
    delivery = await failed(office, fault, thread="77")
    copy = await resent(office, delivery)
    [posted] = office.slack.posted
    assert (copy.state, posted.target.thread, "may be a repeat" in posted.text) == (
        "delivered",
        "77",
        is_marked,
    )
    first = await office.receipt(delivery)
    assert first.state != "delivered"
    assert copy.id in str(first.detail)
    with pytest.raises(Conflict, match="admin has already settled"):
        await resent(office, delivery)
    assert await office.db.read(ledger.page, ledger.IS_OPEN) == ([], None)


async def test_a_resend_leaves_out_what_arrived(office):
    await resent(office, await failed(office, None, TIMED_OUT, files=(REPORT,)))
    answer, marker, file = office.slack.texts()
    assert (answer, "repeat" in marker, file) == ("answer", True, "report.html: all of it")


async def test_grouped_alerts_are_resent_as_one_message(make_office):
    office = make_office(routes=[OPS | {"group_seconds": 60}])
    office.telegram.faults["-1"].append(TIMED_OUT)
    runs = [await office.end_run(), await office.end_run()]
    office.skip(minutes=1)
    await office.drain()
    await resent(office, (await office.receipts(run=runs[1].id))[0].id)
    [told] = office.telegram.texts()
    assert all(words in told for words in ("repeat", "2 alerts", runs[0].id, runs[1].id))


async def test_only_an_uncertain_delivery_can_be_marked_delivered(office, db):
    uncertain, refused, fine = [await failed(office, fault) for fault in (TIMED_OUT, NO_ENTRY, None)]
    await db.write(settling.mark_delivered, uncertain, "admin")
    receipt = await office.receipt(uncertain)
    assert (receipt.state, str(receipt.detail)) == ("delivered", "admin marked it delivered.")
    for delivery, error in ((refused, Conflict), (fine, Conflict), ("d_nothing", NotFound)):
        with pytest.raises(error):
            await db.write(settling.mark_delivered, delivery, "admin")
    assert (await office.receipt(refused)).needs_a_person


async def test_after_30_days_only_receipts_and_active_warnings_are_left(make_office):
    async def in_the_ledger():
        return [each.notice.event for each in (await office.db.read(ledger.page))[0]]

    office = make_office(routes=[OPS])
    refused = await failed(office, NO_ENTRY, files=(REPORT,))
    await office.end_run(question="Tides?")
    await office.drain()
    office.slack.condition = Condition("down")
    for days in (0, 0.01, 29):
        await office.events_after_check(days=days)
    assert "Tides?" in await office.db.read(everything_stored)

    await office.events_after_check(days=2)
    stored = await office.db.read(everything_stored)
    assert not any(words in stored for words in ("Tides?", "answer", "all of it"))
    assert await in_the_ledger() == ["adapter.down", "delivery.unsettled"]
    assert [each.state for each in await office.receipts()] == ["refused", "delivered"]
    with pytest.raises(Conflict, match="no longer kept"):
        await resent(office, refused)

    await office.db.write(settling.dismiss, refused, "admin")
    await office.events_after_check(days=1)
    assert await in_the_ledger() == ["adapter.down"]
    receipt = await office.receipt(refused)
    assert (receipt.state, receipt.needs_a_person) == ("refused", False)


@pytest.mark.parametrize("was_sent", [False, True])
@pytest.mark.parametrize("position", [0, 1])
async def test_a_forgotten_run_leaves_no_word_behind_even_in_a_grouped_message(
    make_office, was_sent, position
):
    office = make_office(routes=[OPS | {"group_seconds": 60}])
    runs = [await office.end_run(question="A secret?" if n == position else "Tides?") for n in range(3)]
    office.skip(minutes=1)
    if was_sent:
        await office.drain()
    await office.db.write(retention.forget_run, runs.pop(position).id)
    await office.drain()
    assert "secret" not in await office.db.read(everything_stored)
    [told] = office.telegram.texts()
    assert ("secret" in told) == was_sent
    receipts = [(each.run, each.state, each.message_ids) for each in await office.receipts()]
    assert receipts == [(run.id, "delivered", ("1",)) for run in runs]
