"""Every chat command once, as one sitting. Each has its own tests for the details."""

import re

import pytest

from gateway.chat.declarations import COMMANDS
from storage.runs import queries
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import article
from tests.gateway.talking import ANSWER, QUESTION, interrupt, next_result, run_id
from tests.gateway.watching import QUICKLY, Bot, watch_id
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough


class Sitting:
    """The admin, in their direct chat."""

    def __init__(self, chat, bot):
        self.chat, self.bot = chat, bot
        self.who = {"user": chat.admin, "chat": chat.admin.direct}
        self.typed = []

    async def shown(self, text, awaited):
        """Type a command, and return the first acknowledgement or new message that holds `awaited`."""
        self.typed.append(text)
        before, event = len(self.chat.posted), await self.chat.command(text, **self.who)

        def found():
            return [
                each for each in (*event.acknowledgements, *self.chat.posted[before:]) if awaited in each.text
            ]

        return (await eventually(found))[0]

    def untried(self):
        """Of the forms that the platforms are told of."""
        forms = [
            f"/{command.name} {each}"
            for command in COMMANDS
            for each in [sub.name for sub in command.subcommands] or [""]
        ]
        return [form for form in forms if not any(text.startswith(form) for text in self.typed)]


async def research_of_every_kind(sitting, site):
    for depth in ("brief", "balanced", "deep"):
        answer = await sitting.shown(f"/research {depth} {QUESTION} thin:on", "Report r_")
        run = await sitting.bot.read(queries.get, run_id(answer))
        assert (run.snapshot["research"]["depth"], ANSWER in answer.text) == (depth, True)
    assert ANSWER in (await sitting.shown(f"/swarm research {QUESTION} workers:2", "Report r_")).text
    table = await sitting.shown("/swarm compare Tarn lighthouse, Holm lighthouse on height", "Report r_")
    assert ("41" in table.text, "29" in table.text) == (True, True)
    crawl = await sitting.shown(f"/crawl {site.url('/holm')} pages:5 depth:0 into:coast", "Report r_")
    assert "Read 1 page." in crawl.text
    await sitting.shown("/footnotes library list", "coast")
    await sitting.shown("/footnotes runs", f"{run.id} · completed")
    assert ANSWER in (await sitting.shown(f"/footnotes show {run.id}", f"Report {run.id}")).text


async def steering(sitting, site):
    chat, app = sitting.chat, sitting.bot.gateway.app
    gate = await sitting.shown(f"/research brief {QUESTION} plan:on", "waits for your decision")
    await sitting.shown(f"/footnotes approve {run_id(gate)}", f"Report {run_id(gate)}")

    site.hold("/held")
    held = run_id(await sitting.shown(f"/research brief {QUESTION} {site.url('/held')} web:off", "r_"))
    await eventually(lambda: "/held" in site.paths)
    await interrupt(app, held)
    await chat.command(f"/watch run {held}", user=chat.admin)
    sitting.typed.append("/watch run")
    await chat.message_with(held, chat.public)
    await sitting.shown("/footnotes resume", f"Resuming {held}")
    await sitting.shown("/footnotes cancel", f"Run {held} was cancelled")


async def watching(sitting, site):
    watched = [f"site {site.url('/holm')} every 6h", f"research {QUESTION} every week", "crawls"]
    ids = [watch_id(await sitting.shown(f"/watch {each}", "/watch stop w_")) for each in watched]
    await sitting.bot.settled()
    await sitting.shown(f"/watch stop {ids[0]}", ids[0])
    assert set(re.findall(r"w_\w{6}", (await sitting.shown("/watch list", "next check")).text)) == set(
        ids[1:]
    )
    await sitting.shown(f"/watch resume {ids[1]}", ids[1])


async def looking_after(sitting):
    chat = sitting.chat
    await sitting.bot.settled()
    for text, expected in {
        "help": "/footnotes doctor",
        "status": "Runs at work: 0 of 4",
        "whoami": f"{chat.admin}: an admin",
        "link": "from your other account",
        "notify me": "your own runs",
        "token list": "/footnotes token new",
        "panel": "/panel/enter/",
        "project": "default",
        "route add failures": "Added: failures",
        "silence 2h": "silences every alert",
        "receipts": "run.completed",
        "pair": "Nobody is waiting",
        f"access allow {chat.stranger}": f"{chat.stranger} is now allowed",
        "set timezone Asia/Riyadh": "time zone Asia/Riyadh",
        "audit": "added route failures",
    }.items():
        await sitting.shown(f"/footnotes {text}", expected)
    await sitting.shown("/footnotes doctor", "A trial query gave 2 results")


async def test_every_command_does_its_job(stack, start, clock, fake, site):
    chat = await fake("discord")  # whose forms let nothing through that is not declared
    site.serve("/holm", article("Holm", "The Holm lighthouse is 29 metres tall.", '<a href="/tarn">Tarn</a>'))
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = lambda query: [result(site.url(page), query) for page in ("/tarn", "/holm")]
    gateway = await start(chat, searxng=searxng, FOOTNOTES_SERVER__PUBLIC_URL=site.url(), **QUICKLY)
    sitting = Sitting(chat, Bot(gateway, clock))

    await research_of_every_kind(sitting, site)
    await steering(sitting, site)
    await watching(sitting, site)
    await looking_after(sitting)

    assert sitting.untried() == []


async def test_the_short_forms_that_discord_has_no_room_for(start, slack, site):
    database = (await start(slack, **QUICKLY)).app.database
    for word, depth in {"": "balanced", "fast": "brief", "quick": "brief", "comprehensive": "deep"}.items():
        command = slack.command(f"/research {word} {QUESTION} {site.url('/tarn')} web:off thin:on")
        run = await database.read(queries.get, run_id(await next_result(slack, command)))
        assert run.snapshot["research"]["depth"] == depth
