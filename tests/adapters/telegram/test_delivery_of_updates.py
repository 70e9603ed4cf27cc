"""Nothing is confirmed before it is stored, and nothing blocks the queue, in either mode."""

import pytest

from adapters.inbound import Command
from adapters.message import Button, File
from adapters.outbound import Target
from adapters.telegram.intake import MOST_TRIES
from config.errors import FootnotesError
from config.phrases import verbatim
from storage.database import StorageFailed
from tests.adapters.rig import Recorder, running, words
from tests.fakes.platform import Fault
from tests.support.waiting import eventually

pytestmark = pytest.mark.parametrize("mode", ["polling", "webhook"])

FILES = [File(f"{number}.txt", "text/plain", b"words") for number in range(3)]


class Picky(Recorder):
    """Raises `error`, while there is one, for all but `/research good`."""

    error = None

    async def accept(self, inbound):
        if self.error and inbound.content != Command("research", "good"):
            self.offered.append(inbound)
            raise self.error
        return await super().accept(inbound)


@pytest.fixture
def recorder():
    return Picky()


@pytest.fixture
def until(clock):
    """`eventually`, with the waits between tries skipped."""
    return lambda probe: eventually(probe, tick=lambda: clock.advance(seconds=20))


async def test_a_crash_before_the_commit_loses_nothing(fake, clock, recorder):
    recorder.may_commit.clear()
    async with running(fake, clock, recorder):
        event = await fake.command("/research why")
        await eventually(lambda: recorder.offered)
        await fake.stop()
    assert (recorder.stored, event.acknowledgements) == ([], [])
    recorder.may_commit.set()
    await fake.start()
    async with running(fake, clock, recorder):
        await event.acknowledgement()
    assert len(recorder.stored) == 1


async def test_a_crash_between_the_commit_and_the_confirmation_starts_nothing_twice(fake, clock, recorder):
    recorder.may_commit.clear()
    async with running(fake, clock, recorder):
        event = await fake.command("/research why")
        await eventually(lambda: recorder.offered)
        await fake.stop()
        recorder.may_commit.set()
        await recorder.inbound()
    assert event.acknowledgements == []
    await fake.start()
    async with running(fake, clock, recorder):
        await event.acknowledgement()
    assert (len(recorder.offered), len(recorder.stored)) == (2, 1)


async def test_what_came_while_we_were_down_is_accepted_together_and_then_confirmed(fake, clock, recorder):
    people = [fake.person(number) for number in range(5)]
    events = [await fake.command("/research why", user=each, chat=each.direct) for each in people]
    recorder.may_commit.clear()
    async with running(fake, clock, recorder):
        await eventually(lambda: len(recorder.offered) == 5)
        assert len(fake.updates.waiting) == 5
        recorder.may_commit.set()
        for event in events:
            await event.acknowledgement()


async def test_ids_that_jump_down_are_not_skipped(fake, listening, recorder):
    await (await fake.command("/research before")).acknowledgement()
    fake.updates.next_id = 12
    await (await fake.command("/research after a quiet week")).acknowledgement()
    assert [each.content.text for each in recorder.stored] == ["before", "after a quiet week"]


async def test_an_update_that_cannot_be_read_is_passed_over(fake, listening, recorder):
    await fake.send_update(message={"message_id": "?", "chat": None})
    await (await fake.command("/research good")).acknowledgement()
    assert (len(recorder.offered), fake.updates.waiting) == (1, [])


async def test_an_update_that_keeps_failing_is_given_up(fake, listening, recorder, until):
    recorder.error = KeyError("a fault of ours")
    await fake.command("/research bad")
    good = await fake.command("/research good")
    await until(lambda: good.acknowledgements)
    assert [each.content.text for each in recorder.offered].count("bad") == MOST_TRIES
    assert [each.content.text for each in recorder.stored] == ["good"]


async def test_a_press_that_is_given_up_says_so(fake, listening, recorder, until):
    await listening.send(listening.render(words("Run", Button("Cancel", "b")))[0], Target(fake.public), "key")
    recorder.error = KeyError("a fault of ours")
    press = await fake.press("Cancel", fake.messages()[0])
    [answer] = await until(lambda: press.acknowledgements)
    assert "nothing was started" in answer.text


async def test_broken_storage_is_waited_out_however_long(fake, listening, recorder, until):
    recorder.error = FootnotesError(verbatim("the disk is full"), code=StorageFailed.code)
    event = await fake.command("/research why")
    await until(lambda: len(recorder.offered) > MOST_TRIES + 1)
    assert event.acknowledgements == []
    assert "cannot be stored" in str(listening.health().inbound.why)
    recorder.error = None
    await until(lambda: event.acknowledgements and listening.health().inbound.state == "up")
    assert len(recorder.stored) == 1


async def test_an_album_is_one_request_and_holds_up_no_other(fake, listening, recorder, until):
    album = await fake.command("/research compare these", chat=fake.direct, files=FILES)
    await album.acknowledgement()
    await (await fake.command("/research good")).acknowledgement()
    await until(lambda: len(recorder.stored) == 2 and list(recorder.values.values()) == ["[]"])
    [inbound] = [each for each in recorder.offered if each.attachments]
    assert [file.name for file in inbound.attachments] == ["0.txt", "1.txt", "2.txt"]
    assert (inbound.content.text, inbound.place.thread) == ("compare these", album.message_id)
    await album.redeliver()
    await eventually(lambda: len(album.acknowledgements) == 2)
    await until(lambda: len(recorder.offered) == 3)
    assert len(recorder.stored) == 2


async def test_a_confirmed_album_outlives_a_crash(fake, clock, recorder, until):
    recorder.may_commit.clear()
    async with running(fake, clock, recorder):
        await (await fake.command("/research these", chat=fake.direct, files=FILES)).acknowledgement()
    recorder.may_commit.set()
    async with running(fake, clock, recorder):
        [inbound] = await until(lambda: recorder.stored)
    assert (inbound.content.text, len(inbound.attachments)) == ("these", 3)


async def test_an_album_s_caption_can_be_on_its_last_file(fake, listening, recorder, until):
    fake.chat(fake.private).status = "administrator"
    for file, caption in zip(FILES, ["", "", "/research these"], strict=True):
        last = await fake.write(caption, chat=fake.private, files=[file], extra={"media_group_id": "1"})
    await last.acknowledgement()
    [inbound] = await until(lambda: recorder.stored)
    assert (len(inbound.attachments), inbound.place.thread) == (3, last.message_id)


async def test_the_menu_is_set_in_each_language_and_its_failure_stops_nothing(fake, clock, recorder):
    fake.fail("setMyCommands", Fault.SERVER_ERROR)
    async with running(fake, clock, recorder):
        await (await fake.command("/research why")).acknowledgement()
        assert list(await eventually(lambda: fake.menus)) == ["ar"]
    async with running(fake, clock, recorder):
        menu = await eventually(lambda: fake.menus.get(""))
    assert menu == {"research": "Research a question", "footnotes": "Everything else"}
