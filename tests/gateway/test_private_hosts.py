"""Private hosts that only named channels may read. The site, being on loopback, is one."""

from types import SimpleNamespace

import pytest

from acquisition.fetching.terms import in_force
from config.addresses import Account, Address
from gateway.runs.clearance import Clearance
from storage import destinations
from storage.runs import queries
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import article
from tests.gateway.talking import ANSWER, QUESTION, report, told
from tests.gateway.watching import QUICKLY, opener, text_of
from tests.support.database import migrated
from tests.support.gateway import environment, footnotes

REFUSAL = "private host that this chat may not read"


@pytest.fixture
def open_bot(start, clock, slack):
    def open_bot(cleared, **options):
        return opener(start, clock)(
            slack, FOOTNOTES_ACQUISITION__PRIVATE_HOSTS_CHANNELS=str(cleared), **options
        )

    return open_bot


async def test_no_command_of_another_chat_reaches_the_host_or_its_cached_page(slack, open_bot, site, stack):
    url = site.url("/tarn")
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = [result(url, "The Tarn lighthouse", "How tall it is")]
    bot = await open_bot(slack.private, searxng=searxng)
    assert ANSWER in (await report(slack, site, chat=slack.private)).text
    asked = list(site.paths)

    for command in (
        f"/research brief {QUESTION} {url} web:off",
        f"/research {url}",
        f"/crawl {url}",
        f"/footnotes library add coast {url}",
        f"/watch {url}",
    ):
        before = len(slack.messages(slack.public))
        await told(slack, command, user=slack.admin)
        await bot.settled()
        assert REFUSAL in text_of(slack.messages(slack.public)[before:]), command
    await told(slack, f"/swarm research {QUESTION} plan:off")
    await bot.settled()

    assert searxng.queries
    assert ANSWER not in text_of(slack.messages(slack.public))
    assert site.paths == asked


async def test_a_run_that_reads_the_host_is_only_a_bare_fact_elsewhere(slack, open_bot, site):
    route = f'[[routes]]\nname = "all"\nto = "{slack.private}"\nevents = ["run.*"]\n'
    bot = await open_bot(slack.public, file=route)
    await told(slack, "/watch crawls", chat=slack.private)

    assert ANSWER in (await report(slack, site)).text
    await told(slack, f"/crawl {site.url('/tarn')}")
    await bot.settled()
    await told(slack, "/research brief How do I start a crawl? in:manual")
    await bot.settled()

    private = {run.question: run.private for run in await bot.read(queries.matching)}
    assert sorted(private.values()) == [False, True, True]
    elsewhere = text_of(slack.messages(slack.private))
    assert ("How do I start a crawl?" in elsewhere, "tarn" in elsewhere.lower()) == (True, False)


async def test_a_change_on_the_host_reaches_a_route_without_its_address(slack, open_bot, site):
    route = f'[[routes]]\nname = "all"\nto = "{slack.private}"\nevents = ["watch.*"]\n'
    bot = await open_bot(slack.public, file=route)
    await told(slack, f"/watch {site.url('/tarn')} hourly")
    await bot.settled()
    site.serve("/tarn", article("The Tarn lighthouse", "The Tarn lighthouse has been closed for good."))

    assert "closed for good" in text_of(await bot.posts_after(slack, hours=1))
    [alert] = slack.messages(slack.private)
    assert ("tarn" in alert.text.lower(), "1 changed" in alert.text) == (False, False)


async def test_the_terminal_needs_no_leave_and_waits_for_a_watchs_baseline(tmp_path, site):
    variables = environment(tmp_path, FOOTNOTES_ACQUISITION__PRIVATE_HOSTS_CHANNELS="slack:C012") | QUICKLY
    migrated(tmp_path / "data" / "footnotes.db")
    ran = await footnotes(tmp_path, variables, "chat", typed=f"/watch {site.url('/tarn')} hourly\n")
    assert (ran.status, "Watching 1 of 1 page." in ran.out + ran.err) == (0, True)


@pytest.mark.parametrize(
    ("asker", "place", "may"),
    [
        ("telegram:1", "telegram:-100/7", True),
        ("telegram:1", "telegram:-100/8", False),
        ("telegram:1", "telegram:-100", False),
        ("discord:1", "discord:5/6", True),
        ("telegram:2", "telegram:@2", True),
        ("telegram:1", None, False),
        ("api:admin", None, True),
    ],
)
async def test_a_chat_includes_its_topics_and_a_topic_only_itself(db, asker, place, may):
    async def job(_journal):
        return in_force().may_read_private

    chat = place and Address.parse(place)
    run = SimpleNamespace(asker=Account.stored(asker), origin="", private=False, topic=chat and chat.topic)
    run.destination_id = chat and await db.write(destinations.ensure, chat)
    named = [Address.parse(each) for each in ("telegram:-100/7", "discord:5", "telegram:@2")]

    assert await Clearance(db, named).binding({"any": job})["any"](SimpleNamespace(run=run)) is may


async def test_a_library_does_not_carry_the_hosts_pages_to_other_chats(slack, open_bot, site):
    bot, url = await open_bot(slack.public), site.url("/tarn")
    await told(slack, f"/footnotes library add coast {url}")
    await slack.message_with("Only named channels may read it.")
    assert (
        "no library" in (await told(slack, f"/research {QUESTION} in:coast", chat=slack.private)).text.lower()
    )

    await told(slack, f"/footnotes library limit coast also {slack.private}")
    await told(slack, f"/crawl {url} into:coast")
    await bot.settled()

    assert "Nothing was added" in text_of(slack.messages(slack.public))
