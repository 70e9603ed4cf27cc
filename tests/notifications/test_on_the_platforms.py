"""The outbox on the real SDKs, judged by what each fake platform holds."""

import pytest

from notifications.outbox import dispatch, run_behind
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
