import pytest

from adapters.inbound import Ack, Command, Place, Press, Said
from adapters.message import Button, File
from adapters.outbound import Target
from config.addresses import Address
from tests.adapters.rig import words
from tests.fakes.telegram import FakeTelegram
from tests.fakes.telegram.chats import BOT
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("listening")

GROUP, DIRECT = FakeTelegram.private, FakeTelegram.member.direct
PAPER = File("paper.pdf", "application/pdf", b"%PDF-1.7")
FORWARDED = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "stranger"}}


@pytest.fixture
def heard(fake, recorder):
    """What the gateway is given for a message, or None. As an admin, the bot is sent all of them."""
    fake.chat(GROUP).status = "administrator"

    async def heard(text, chat=GROUP, **details):
        before = len(recorder.stored)
        await (await fake.write(text, chat=chat, **details)).acknowledgement()
        return recorder.stored[-1] if len(recorder.stored) > before else None

    return heard


@pytest.fixture
def ours(fake, listening):
    async def ours(chat, *buttons, thread=None):
        await listening.send(listening.render(words("A report", *buttons))[0], Target(chat, thread), "key")
        return fake.messages()[-1]

    return ours


async def test_commands_are_read_as_people_type_them(heard):
    typed = {
        "/Research@FOOTNOTESBOT deep why": Command("research", "deep why"),
        "/research\nwhy is <b> & </b>\nkept? ": Command("research", "why is <b> & </b>\nkept?"),
        "\u200f/research ما هذا؟": Command("research", "ما هذا؟"),
        "@footnotesbot /research why": Command("research", "why"),
        "/reserch@FootnotesBot why": Command("reserch", "why"),
        "/help@FootnotesBot": Command("help"),
    }
    assert {text: (await heard(text)).content for text in typed} == typed


async def test_what_a_group_says_to_others_is_ignored(heard):
    for text in (
        "/research@OtherBot why",
        "/research@FootnotesBot2 why",
        "/weather today",
        "/help",
        "lunch?",
        "ask @FootnotesBotFan",
        "mail me@footnotesbot.example",
        "see https://social.example/@FootnotesBot",
    ):
        assert await heard(text) is None, text


async def test_everything_in_a_direct_chat_is_for_the_bot(heard):
    typed = {
        "/start abc": Command("start", "abc"),
        "/help": Command("help"),
        "/weather": Command("weather"),
        "what is WAL?": Said("what is WAL?"),
        "/etc/hosts is what?": Said("/etc/hosts is what?"),
    }
    assert {text: (await heard(text, DIRECT)).content for text in typed} == typed


async def test_a_mention_is_left_out_of_the_words(heard):
    assert (await heard("@FootnotesBot, what is WAL?")).content == Said("what is WAL?")
    assert (await heard("so @footnotesbot what is it?")).content == Said("so what is it?")
    by_name = {"entities": [{"type": "text_mention", "offset": 0, "length": 9, "user": BOT}]}
    assert (await heard("Footnotes what is it?", extra=by_name)).content == Said("what is it?")


async def test_hidden_addresses_are_written_out_also_after_emoji(heard):
    links = {"this 📄": "https://a.example/x", "b.example": "https://b.example/", "you": "tg://user?id=5"}
    inbound = await heard("/research 😀😀 this 📄 and b.example, you see", links=links)
    assert inbound.content.text == "😀😀 this 📄 (https://a.example/x) and https://b.example/, you see"


async def test_a_place_says_who_can_read_there_and_what_to_answer(fake, recorder, heard):
    event = await fake.command("/research why")
    assert (await recorder.inbound()).place == Place(fake.public, "public", event.message_id)
    assert recorder.stored[0].reply == "none"
    assert (await heard("/research why")).place.audience == "private"
    direct = (await heard("/research why", DIRECT)).place
    assert (direct.address, direct.audience) == (Address("telegram", fake.member.user), "direct")


async def test_a_reply_to_our_message_names_it_and_the_root_of_its_chain(fake, heard, ours):
    asking = await fake.write("/research why", chat=GROUP)
    await asking.acknowledgement()
    report = await ours(GROUP, thread=asking.message_id)
    inbound = await heard("and then?", replying_to=report)
    assert inbound.content == Said("and then?", (report.id, asking.message_id))
    assert inbound.place.address == GROUP, "the thread of a chain of replies is no topic"
    assert await heard("good question", replying_to=asking) is None


async def test_writing_in_a_topic_is_no_reply_to_its_first_message(fake, heard, ours):
    assert await heard("lunch?", fake.topic) is None
    mention = await heard("@FootnotesBot why?", fake.topic)
    assert (mention.content, mention.place.address) == (Said("why?"), fake.topic)
    report = await ours(fake.topic)
    assert (await heard("more", fake.topic, replying_to=report)).content == Said("more", (report.id,))


async def test_a_caption_can_hold_the_command(listening, heard):
    inbound = await heard("/research what is in it", files=[PAPER])
    [file] = inbound.attachments
    assert inbound.content == Command("research", "what is in it")
    assert (file.name, file.media_type, file.size) == ("paper.pdf", "application/pdf", 8)
    assert await listening.download(file, 100) == PAPER.content


async def test_a_command_takes_the_document_that_it_replies_to_unless_that_is_ours(fake, listening, heard):
    shared = await fake.write("", chat=GROUP, files=[PAPER])
    assert [file.name for file in (await heard("/research this", replying_to=shared)).attachments] == [
        PAPER.name
    ]
    await listening.upload(File("report.html", "text/html", b"<p>"), Target(GROUP), "key")
    assert (await heard("/research more", replying_to=fake.messages()[-1])).attachments == ()


async def test_a_photo_is_passed_on_so_that_it_is_not_overlooked_in_silence(heard):
    sizes = [
        {"file_id": name, "file_unique_id": name, "width": 1, "height": 1} for name in ("small", "large")
    ]
    [photo] = (await heard("", DIRECT, extra={"photo": sizes})).attachments
    assert (photo.media_type, photo.handle) == ("image/jpeg", "large")


async def test_anonymous_admins_and_channel_posts_name_no_person(fake, heard):
    admin = (await heard("/research why", anonymous=True)).sender
    channel = (await heard("/footnotes whoami", fake.channel)).sender
    assert (admin.anonymous, admin.account.user) == (True, GROUP.chat)
    assert (channel.anonymous, channel.account.user) == (True, fake.channel.chat)
    assert not (await heard("/research why")).sender.anonymous


async def test_bots_edits_stickers_and_copied_posts_are_ignored(fake, recorder, heard):
    assert await heard("/research why", extra={"from": BOT | {"id": 5}}) is None
    assert await heard("/research why", anonymous=True, extra={"is_automatic_forward": True}) is None
    assert await heard("", DIRECT, extra={"dice": {"emoji": "🎲", "value": 4}}) is None
    fake.updates.allowed.add("edited_message")
    edited = {"message_id": 1, "chat": {"id": 1002, "type": "private"}, "from": {"id": 1002}, "text": "/help"}
    await (await fake.send_update(edited_message=edited)).acknowledgement()
    assert recorder.offered == []


async def test_forwarded_words_are_never_obeyed(heard):
    assert await heard("/footnotes@FootnotesBot access allow 5", extra=FORWARDED) is None
    assert (await heard("/research why", DIRECT, extra=FORWARDED)).content == Said("/research why")


async def test_an_update_needs_only_the_fields_that_are_used(fake, recorder):
    bare = {"message_id": 1, "chat": {"id": -5}, "from": {"id": 9}, "text": "/research why", "poll": "new"}
    await fake.send_update(message=bare)
    assert (await recorder.inbound()).content == Command("research", "why")


async def test_a_press_is_answered_with_a_short_plain_notice(fake, recorder, ours):
    message = await ours(fake.topic, Button("Cancel", "b1"))
    recorder.ack = Ack(words("Only the asker <may> do that. " * 20))
    answer = await (await fake.press("Cancel", message, user=fake.stranger)).acknowledgement()
    [inbound] = recorder.stored
    assert (inbound.content, inbound.reply, inbound.sender.account) == (Press("b1"), "notice", fake.stranger)
    assert inbound.place == Place(fake.topic, "private", message.id)
    assert answer.text.startswith("Only the asker <may> do that.")
    assert answer.native["show_alert"]


async def test_a_press_that_means_nothing_is_still_answered(fake, recorder):
    fake.presses["9"] = press = await fake.send_update(callback_query={"id": 9, "from": {"id": 1002}})
    assert (await press.acknowledgement()).text == ""
    assert recorder.offered == []


async def test_a_press_that_is_too_old_to_answer_is_handled_all_the_same(fake, listening, recorder, ours):
    await fake.press("Cancel", await ours(GROUP, Button("Cancel", "b1")))
    fake.presses.clear()
    await eventually(lambda: fake.calls["answerCallbackQuery"] and not fake.updates.waiting)
    assert len(recorder.offered) == 1
    assert listening.health().inbound.state == "up"


@pytest.mark.parametrize("field", ["migrate_to_chat_id", "migrate_from_chat_id"])
async def test_either_service_message_tells_of_a_migration(fake, recorder, field):
    new = await fake.migrate(announce=[field])
    assert await eventually(lambda: recorder.moves) == [(fake.basic_group, new)]
    assert recorder.offered == []
