import json
import re
from collections import Counter

import pytest

from config.errors import Invalid
from gateway.inquiry.comparing import comparison_in
from tests.fakes.searxng import Searxng
from tests.gateway.talking import next_result, results
from tests.research.swarm.lighthouses import COMPARISON, THINGS, publish
from tests.support.gateway import environment, footnotes, in_process
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough

CELLS = {"41 metres tall": "tarn", "1874": "tarn", "paraffin until 1952": "tarn", "29 metres tall": "holm"}
CELLS |= {"1901": "holm", "been electric": "holm", "1838": "skerry"}


@pytest.fixture
async def searxng(stack, site):
    searxng = await stack.enter_async_context(Searxng(site))
    publish(site, searxng)
    return searxng


@pytest.mark.parametrize(
    ("typed", "things", "points"),
    [
        ("compare A, B, C on X, Y", "A|B|C", "X|Y"),
        ("Compare A,B, and C on x, y and z.", "A|B|C", "x|y|z"),
        ("please compare between A and B & C by x & y?", "A|B|C", "x|y"),
        ("compare A vs. B versus C in terms of x; y", "A|B|C", "x|y"),
        ("compare A to B based on their speed and their price", "A|B", "speed|price"),
        ("compare A with B and C with respect to x", "A|B|C", "x"),
        ("compare A / B: x / y", "A|B", "x|y"),
        ("compare TCP/IP, C++ and Node.js on I/O", "TCP/IP|C++|Node.js", "I/O"),
        ("compare Django and Ruby on Rails on ORM, Speed", "Django|Ruby on Rails", "ORM|Speed"),
        ("compare Ruby on Rails, Django on speed on Linux", "Ruby on Rails|Django", "speed on Linux"),
        ('compare "Marks and Spencer", Aldi on price', "Marks and Spencer|Aldi", "price"),
        (
            "compare A, B on backup and restore, cost per 1,000 calls",
            "A|B",
            "backup and restore|cost per 1,000 calls",
        ),
        ("compare a, A, B,\n on x, X,", "a|B", "x"),
        ("compare A, B on speed. Keep it short.", "A|B", "speed"),
        ("compare A, B on x https://example.org/a,b", "A|B", "x"),
        ("قارن بين القاهرة والرياض ودبي من حيث السكان والمساحة؟", "القاهرة|الرياض|دبي", "السكان|المساحة"),
        ("compare 甲、乙 on 价格，速度", "甲|乙", "价格|速度"),
    ],
)
def test_a_comparison_is_read_as_people_type_it(typed, things, points):
    assert comparison_in(typed) == (tuple(things.split("|")), tuple(points.split("|")))


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("compare A and B", "what to compare them on"),
        ("compare A on x", "at least two"),
        ("compare A, a on x", "at least two"),
        ("compare A, B, C, D, E, F, G, H, I on x", "at most 8"),
        (f"compare A, B on {'long ' * 30}", "too long"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused_with_the_mend(typed, said):
    with pytest.raises(Invalid, match=said):
        comparison_in(typed)


def test_a_question_about_comparing_is_no_comparison():
    assert comparison_in("Comparing files: how does diff work, on Linux?") == ((), ())


async def test_three_things_on_three_points_with_each_worker_in_view(start, chat, site, searxng):
    await start(chat, searxng=searxng)
    site.hold("/skerry")

    await chat.command(f"/swarm {COMPARISON}")
    root = await chat.message_with("Skerry: height")
    assert all(f"{thing}: height" in root.text for thing in THINGS)
    site.release()

    (answer,) = await eventually(lambda: results(chat))
    told = [each for each in chat.messages() if each is not root]
    text, links = (
        " ".join(each.text for each in told),
        {link.label: link.url for each in told for link in each.links},
    )
    for words, page in CELLS.items():
        marker = re.search(rf"{words}\. ?(\[\d\])", text)[1]
        assert links[marker].startswith(site.url(f"/{page}"))
    assert text.count("not found") == 1
    assert ("gas lamp" in text, "mainland" in text) == (False, False)

    reply = await next_result(
        chat, chat.say("What did the lamp at Tarn burn?", replying_to=answer, mention=True)
    )
    assert "paraffin" in reply.text
    assert max(Counter(site.pages).values()) == 1


async def test_a_restart_in_the_middle_loses_nothing_and_it_can_go_deeper(
    tmp_path, clock, slack, site, searxng
):
    site.hold("/skerry")
    async with in_process(tmp_path, clock, slack, searxng=searxng):
        await slack.command(f"/swarm brief {COMPARISON}")
        root = await slack.message_with("Skerry: height")
        await eventually(lambda: root.text.count("Done") == 2)
    await eventually(lambda: not slack.connected)
    site.release()

    async with in_process(tmp_path, clock, slack, searxng=searxng):
        (answer,) = await eventually(lambda: results(slack))
        deeper = await next_result(slack, slack.press("Go deeper", answer))

    assert all(words in each.text for words in CELLS for each in (answer, deeper))
    assert {page for page, count in Counter(site.pages).items() if count > 1} <= {"/skerry"}


async def test_on_the_command_line(tmp_path, searxng):
    ran = await footnotes(
        tmp_path, environment(tmp_path, searxng=searxng), "swarm", *COMPARISON.split(), "--json"
    )

    run = json.loads(ran.out)
    assert (ran.status, run["kind"], run["status"]) == (0, "swarm", "completed")
    assert re.search(
        r"\| Skerry \|[^|]*18 metres[^|]*\[3\] \|[^|]*1838[^|]*\[3\] \| not found \|", run["report"]
    )
