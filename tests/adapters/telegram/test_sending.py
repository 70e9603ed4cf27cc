from dataclasses import replace

import pytest
from aiohttp import web

from adapters.inbound import Attachment
from adapters.message import Button, File
from adapters.outbound import Delivered, Moved, Part, Refused, RetryLater, Target, Uncertain
from adapters.port import DownloadFailed
from config.addresses import Address
from tests.adapters.rig import words
from tests.fakes.telegram.protocol import ApiError

REPORT = File("تقرير 1.html", "text/html", b"<p>Report")


@pytest.fixture
def send(sender):
    async def send(address, thread=None, message=None):
        return await sender.send(sender.render(message or words("Hello"))[0], Target(address, thread), "key")

    return send


async def test_an_answer_replies_to_the_question_and_arrives_without_it_too(fake, send):
    asking = await fake.command("/research why", chat=fake.topic)
    await send(fake.topic, asking.message_id)
    fake.delete(asking)
    await send(fake.topic, asking.message_id)
    assert [(m.chat, m.thread) for m in fake.messages()] == [
        (fake.topic, asking.message_id),
        (fake.topic, None),
    ]


async def test_the_general_topic_is_reached_by_the_id_in_its_link(fake, send):
    assert isinstance(await send(replace(fake.topic, topic="1")), Delivered)
    assert fake.messages()[0].chat == fake.topic.whole_chat


async def test_a_migration_in_mid_job_names_the_new_chat_for_every_kind_of_request(fake, sender, send):
    progress = await send(fake.basic_group)
    new = await fake.migrate(announce=[])
    assert await send(fake.basic_group) == Moved(new)
    assert await sender.edit(progress, sender.render(words("Done"))[0]) == Moved(new)
    assert await sender.upload(REPORT, Target(fake.basic_group), "key") == Moved(new)
    assert isinstance(await sender.upload(REPORT, Target(new), "key"), Delivered)
    assert fake.messages(new)[0].files == (REPORT,)


async def test_each_closed_destination_has_its_own_mend(fake, sender, send):
    fake.chat(fake.topic).topics.clear()
    fake.chat(fake.direct).status = "kicked"
    fake.chat(fake.private).status = "restricted"
    mends = {
        fake.topic: "closed or deleted",
        fake.direct: "blocked by the user",
        fake.private: "lacks a right",
        Address("telegram", "@77"): "press Start",
    }
    for address, mend in mends.items():
        refusal = await send(address)
        assert (refusal.cause, mend in str(refusal.why)) == ("destination", True)
    assert (fake.messages(), sender.health().outbound.state) == ([], "up")


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (ApiError(429, "Too Many Requests").response, RetryLater),
        (lambda: web.Response(status=429, text="<html>Slow down"), RetryLater),
        (lambda: web.Response(status=413, text="<html>nginx"), Refused),
        (ApiError(500, "Internal Server Error: restart").response, Uncertain),
        (lambda: web.Response(status=403, text="<html>Blocked by a proxy"), Uncertain),
        (lambda: web.json_response({"ok": False}), Uncertain),
        (lambda: web.json_response({"ok": True, "result": True}), Uncertain),
    ],
)
async def test_odd_answers_are_never_taken_for_delivery(fake, send, answer, outcome):
    fake.fail("create", answer)
    assert isinstance(await send(fake.public), outcome)


async def test_an_edit_that_changes_nothing_has_succeeded(fake, sender, send):
    sent = await send(fake.public)
    assert await sender.edit(sent, sender.render(words("Hello"))[0]) == sent
    assert (fake.attempts["edit"], fake.messages()[0].edits) == (1, [])


async def test_a_button_s_payload_is_limited_in_bytes(fake, send):
    assert isinstance(await send(fake.public, message=words("Run", Button("Go", "é" * 32))), Delivered)
    assert (await send(fake.public, message=words("Run", Button("Go", "é" * 32 + "x")))).cause == "content"
    assert "BUTTON_DATA_INVALID" in fake.violations.pop()


@pytest.mark.parametrize("html", ["<b>open", "a < b", "x" * 4097, "😀" * 2049, "<b>x</b> " * 101])
async def test_an_edit_with_bad_markup_or_past_a_limit_is_refused_for_its_content(fake, sender, send, html):
    refusal = await sender.edit(await send(fake.public), Part({"html": html, "keyboard": []}))
    assert (refusal.cause, fake.messages()[0].text) == ("content", "Hello")
    assert fake.violations.pop()


async def test_files_past_telegram_s_limits_are_refused_without_a_request(fake, sender):
    huge = File("report.html", "text/html", bytes(50_000_001))
    assert "50 MB" in str((await sender.upload(huge, Target(fake.public), "key")).why)
    with pytest.raises(DownloadFailed, match="20,971,520 bytes"):
        await sender.download(Attachment("big.pdf", None, 21 * 2**20, "file"), 10**9)
    assert not fake.calls


async def test_a_download_stops_at_the_limit_when_no_size_was_told(fake, sender):
    handle = fake.document(REPORT)["file_id"]
    with pytest.raises(DownloadFailed, match="limit of 5 bytes"):
        await sender.download(Attachment("report", None, None, handle), 5)
    with pytest.raises(DownloadFailed, match="file_id"):
        await sender.download(Attachment("report", None, None, "forgotten"), 5)
