"""The strict settings of docs/security.md, all at once."""

import re
from pathlib import Path

import pytest

from storage.runs import queries
from tests.fakes.searxng import Searxng, result
from tests.gateway.talking import ANSWER, QUESTION, next_result, told
from tests.gateway.watching import Bot

PAGE = Path(__file__).parents[2] / "docs" / "security.md"


@pytest.fixture
async def searxng(stack, site):
    searxng = await stack.enter_async_context(Searxng(site))
    hosts = ("localhost", "127.0.0.1")
    searxng.results = [
        result(site.url("/tarn", host=host), "The Tarn lighthouse", "How tall") for host in hosts
    ]
    return searxng


@pytest.fixture
async def bot(start, slack, searxng, clock):
    file = re.search(r"```toml\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]
    ours = {"FOOTNOTES_ACQUISITION__ALLOWED_DOMAINS": "127.0.0.1", "FOOTNOTES_CHAT__ACTIVE_RUNS": "9"}
    cleared = {"FOOTNOTES_ACQUISITION__PRIVATE_HOSTS_CHANNELS": str(slack.public)}
    return Bot(await start(slack, file=file, searxng=searxng, **ours | cleared), clock)


async def test_no_research_begins_before_its_plan_is_approved_however_it_is_asked(bot, slack, site, searxng):
    await told(slack, f"/research brief {QUESTION} plan:off model:none")
    await told(slack, f"/swarm research {QUESTION} plan:off")
    await told(slack, f"/watch research brief {QUESTION} every day")
    for words in (site.url("/tarn"), QUESTION):
        await (await slack.say(words, mention=True)).acknowledgement()
    await bot.settled()

    runs = await bot.read(queries.oldest)
    assert [run.status for run in runs] == ["waiting"] * 5
    assert (searxng.queries, site.requests) == ([], [])

    answer = await next_result(slack, slack.command(f"/footnotes approve {runs[0].id}"))
    assert ANSWER in answer.text
    assert {seen.headers["Host"].partition(":")[0] for seen in site.requests} == {"127.0.0.1"}
