"""The outbox on the real SDKs, judged by what each fake platform holds."""

from contextlib import AsyncExitStack

import pytest
from sqlalchemy import select

from notifications.outbox import dispatch, run_behind
from notifications.tables import deliveries
from tests.fakes.discord import FakeDiscord
from tests.fakes.platform import Fault
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.support.runs import running_run
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("platform", "state"), [(FakeSlack, "delivered"), (FakeDiscord, "delivered"), (FakeTelegram, "uncertain")]
)
async def test_an_outbox_that_dies_between_send_and_commit_posts_nothing_twice(
    platform, state, make_office, db, clock, monkeypatch
):
    monkeypatch.setattr(dispatch, "GRACE_SECONDS", 0)
    run = await running_run(db)
    async with platform() as fake:
        adapter = fake.adapter(clock)
        before, after = make_office(adapter), make_office(adapter)
        try:
            fake.fail("create", Fault.STORE_THEN_HANG)
            cut_short = await before.post("The first answer.", fake.direct)
            await before.post("The second answer.", fake.direct, run_id=run.id)
            before.open()
            await eventually(fake.messages)
            await before.close()
            await after.drain(skipping=1)
        finally:
            await after.close()
            await adapter.stop()

    first, second = fake.messages()
    assert (first.text, second.text, fake.violations) == ("The first answer.", "The second answer.", [])
    receipt = await after.receipt(cut_short)
    assert (receipt.state, receipt.message_ids) == (state, (first.id,) if state == "delivered" else ())
    assert await db.read(run_behind, fake.direct, [second.id]) == run.id


# What befalls the first attempt, and the receipt where the platform can be asked and where it cannot.
ROWS = [
    (None, "delivered", "delivered"),
    (Fault.SHORT_RATE_LIMIT, "delivered", "delivered"),
    (Fault.NO_SUCH_CHAT, "refused", "refused"),
    (Fault.FORBIDDEN, "refused", "refused"),
    (Fault.DROP, "uncertain", "uncertain"),
    (Fault.SERVER_ERROR, "uncertain", "uncertain"),
    (Fault.STORE_THEN_DROP, "delivered", "uncertain"),
    (Fault.STORE_THEN_SERVER_ERROR, "delivered", "uncertain"),
    (Fault.STORE_THEN_HTML, "delivered", "uncertain"),
    (Fault.BAD_CONTENT, "refused", "refused"),
    (Fault.REVOKED_TOKEN, "refused", "refused"),
]


@pytest.mark.parametrize("platform", [FakeSlack, FakeDiscord, FakeTelegram])
async def test_each_way_that_a_create_can_fail_gives_a_receipt_that_is_true(platform, make_office, clock):
    clock.advance(days=-1)  # what is skipped must not put an attempt after the fake's own time
    async with platform() as fake, AsyncExitStack() as stack:
        office = make_office(adapter := fake.adapter(clock))
        stack.push_async_callback(adapter.stop)
        stack.push_async_callback(office.close)

        await fake.stop()
        unreached = await office.post("Nobody listens", fake.direct)
        await office.outbox.try_once(unreached)
        waiting = await office.receipt(unreached)
        assert (waiting.state, "could not" in str(waiting.detail).lower()) == ("requested", True)
        await fake.start()

        for fault, if_asked, if_not in ROWS:
            await office.drain(skipping=20)
            fake.fail("create", fault)
            delivery = await office.post(f"Row {fault}", fake.direct)
            await office.drain(skipping=20)
            while await office.db.read(_is_looked_for):
                office.skip(minutes=1)
                await office.drain(skipping=20)
            receipt = await office.receipt(delivery)
            held = [each.id for each in fake.messages() if each.text == f"Row {fault}"]
            assert (fault, receipt.state) == (fault, if_not if platform is FakeTelegram else if_asked)
            assert len(held) == (if_asked == "delivered"), fault
            assert list(receipt.message_ids) == (held if receipt.state == "delivered" else [])
            assert (receipt.detail is None) == (receipt.state == "delivered")
    assert [each.text for each in fake.messages()].count("Nobody listens") == 1


def _is_looked_for(reader):
    return reader.first(select(deliveries.c.id).where(deliveries.c.look_at.is_not(None)))
