"""Watches of topics, on a whole gateway."""

import pytest
import tomlkit

from gateway.watches.findings import new_among
from research.report import Claim, Evidence
from storage.runs import queries
from storage.runs.tables import runs
from storage.spending import ledger
from tests.fakes.models import FakeOpenAI
from tests.fakes.models.sensible import sensible
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import article
from tests.gateway.talking import ANSWER, QUESTION, next_result, pressed, told
from tests.gateway.watching import opener, text_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough


@pytest.fixture
def open_bot(start, clock):
    return opener(start, clock)


@pytest.fixture
async def searxng(stack, site):
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = [result(site.url("/tarn"), "The Tarn lighthouse", "How tall it is")]
    return searxng


async def test_a_topic_is_approved_once_and_then_posts_only_new_findings(slack, open_bot, site, searxng):
    bot = await open_bot(slack, searxng=searxng, FOOTNOTES_RUNS__PLAN_GATE="always")
    made = await told(slack, f"/watch research brief {QUESTION} every 2h lang:en")
    assert f"“{QUESTION}”, every 2 hours" in made.text
    plan = await slack.message_with("waits for your decision")
    assert (await bot.posts_after(slack, hours=2), searxng.queries) == ([], [])
    assert ANSWER in (await next_result(slack, pressed(slack, "Start", plan))).text

    assert await bot.posts_after(slack, hours=2) == []
    raised = "The Tarn lighthouse is 44 metres tall with the new lantern that it was given this spring."
    site.serve("/news", article("Tarn lighthouse news", raised, "The harbour stays open during the works."))
    searxng.results.append(result(site.url("/news"), "Tarn lighthouse news", "It is tall"))
    news, _file = await bot.posts_after(slack, hours=2)

    assert (raised in news.text, ANSWER in news.text, news.buttons) == (True, False, ())
    assert news.links[0].url.startswith(site.url("/news"))
    assert await bot.posts_after(slack, hours=2) == []
    await bot.tick(seconds=0)
    assert await bot.read(queries.count, runs.c.kind == "research") == 2


async def test_checks_keep_an_edited_plan_and_spend_their_creators_allowance(slack, open_bot, searxng, stack):
    model = await stack.enter_async_context(FakeOpenAI(sensible))
    bot = await open_bot(slack, searxng=searxng, file=tomlkit.dumps(model.settings(price=(1, 2))))
    await told(slack, f"/watch research brief {QUESTION} hourly plan:on")
    form = await slack.press("Edit", await slack.message_with("waits for your decision"))
    await slack.answer(form, "Only its height, please.")
    [edited] = await eventually(lambda: [m for m in slack.posted if "waits for your" in m.text][1:])
    await next_result(slack, pressed(slack, "Start", edited))
    spent = await bot.read(ledger.totals, ledger.calls.c.person == str(slack.member))

    assert await bot.posts_after(slack, hours=1) == []

    [check] = await bot.read(queries.matching, runs.c.origin == "schedule")
    assert (check.status, bool(check.snapshot["research"]["topic_seeds"])) == ("completed", True)
    await bot.tick(seconds=0)
    assert (await bot.read(ledger.totals, ledger.calls.c.person == str(slack.member))).usd > spent.usd


async def test_an_edit_to_a_cached_page_is_heard_at_the_next_check(slack, open_bot, site, searxng):
    bot = await open_bot(slack, searxng=searxng)
    await next_result(slack, told(slack, f"/watch research brief {QUESTION} hourly"))
    raised = "The Tarn lighthouse is 44 metres tall with the new lantern that it was given this spring."
    site.serve("/tarn", article("The Tarn lighthouse", raised, "The harbour stays open during the works."))

    assert raised in text_of(await bot.posts_after(slack, hours=1))


async def test_a_topic_whose_plan_is_turned_down_is_not_watched(slack, open_bot, searxng):
    bot = await open_bot(slack, searxng=searxng)
    await told(slack, f"/watch research {QUESTION} plan:on")
    await pressed(slack, "Cancel", await slack.message_with("waits for your decision"))
    await slack.message_with("Its plan was not approved.")
    assert await bot.watches() == []


async def test_a_check_that_needs_a_review_asks_for_it_and_posts_its_report_once(slack, open_bot, searxng):
    bot = await open_bot(slack, searxng=searxng)
    await told(slack, f"/watch research brief {QUESTION} hourly review:on")
    await pressed(slack, "Reject", await slack.message_with("waits for your decision"))

    [gate] = [each for each in await bot.posts_after(slack, hours=1) if each.buttons]
    await next_result(slack, pressed(slack, "Approve", gate))

    await bot.settled()
    assert "new finding" not in text_of(slack.messages(slack.public))


@pytest.mark.parametrize(
    ("text", "quote", "is_new"),
    [
        ("the tower is 41 metres tall", "Its height is 41 metres.", False),
        ("Its height is 41 metres.", "The tower is 41 metres tall.", False),
        ("The tower is 44 metres tall.", "The tower is 44 metres tall.", True),
        ("The lamp is lit in winter.", "The lamp is lit in winter.", True),
    ],
)
def test_a_finding_is_new_unless_it_or_its_quote_was_told(text, quote, is_new):
    claim = Claim(text=text, evidence=(Evidence(source=1, quote=quote, content_hash="", start=0, end=1),))
    told_before = ["The tower is 41 metres tall.", "The lamp is not lit in winter."]
    assert bool(new_among([claim], told_before)) == is_new
