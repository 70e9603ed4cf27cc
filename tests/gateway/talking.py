"""What people do in a chat, as short as a test wants to say it."""

import re

from config.phrases import verbatim
from storage.runs import queries
from storage.runs.model import Shortfall
from tests.support.waiting import eventually

QUESTION = "How tall is the Tarn lighthouse?"
ANSWER = "41 metres tall"


def run_id(seen):
    return re.search(r"r_\w{10}", seen.text)[0]


async def told(chat, text, /, **who):
    """Type a command, and return what its sender is shown, in the acknowledgement or in the chat."""
    before = len(chat.posted)
    event = await chat.command(text, **who)
    if (acknowledgement := await event.acknowledgement()).text:
        return acknowledgement
    where = (event.chat, event.chat.whole_chat)
    return (await eventually(lambda: [m for m in chat.posted[before:] if m.chat in where and m.text]))[0]


async def pressed(chat, label, message, **who):
    return await (await chat.press(label, message, **who)).acknowledgement()


def results(chat, place=None):
    return [m for m in chat.messages(place) if any(button.label == "Export" for button in m.buttons)]


async def next_result(chat, action):
    before = len(results(chat))
    await action
    return (await eventually(lambda: results(chat)[before:]))[0]


async def report(chat, site, depth="brief", /, **who):
    return await next_result(
        chat, chat.command(f"/research {depth} {QUESTION} {site.url('/tarn')} web:off", **who)
    )


async def held_run(chat, site, /, **who):
    """The root message of a run that cannot end, since its page does not come."""
    site.hold("/tarn")
    before = len(chat.posted)
    await chat.command(f"/research brief {QUESTION} {site.url('/tarn')} web:off", **who)
    return (await eventually(lambda: [m for m in chat.posted[before:] if m.buttons and QUESTION in m.text]))[
        0
    ]


async def interrupt(app, run):
    def cut_off(tx):
        app.services.runs.interrupt(tx, queries.get(tx, run), Shortfall("restart", verbatim("Cut off.")))

    await app.database.write(cut_off)


def files(chat, place=None):
    return [file for message in chat.messages(place) for file in message.files]
