"""A crawl through each door: chat, the API and the command line."""

import json

import aiohttp
import pytest

from tests.fakes.site import article
from tests.gateway.talking import ANSWER, QUESTION, files, next_result, pressed, told
from tests.gateway.watching import QUICKLY
from tests.support.gateway import ADMIN_TOKEN, environment, footnotes
from tests.support.waiting import eventually


@pytest.fixture
def coast(site):
    links = " ".join(f'<a href="/{name}">More on {name}</a>' for name in ("tarn", "gone", "tides", "winds"))
    site.serve("/", article("The coast", "All that there is to know about the coast and its lights.", links))
    site.serve("/tides", article("Tides @everyone"))
    site.serve("/winds", article("Winds", "The wind blows from the west on most days of the year."))
    return site


async def digest(chat, number=0):
    def digests():
        return [m for m in chat.posted if any(b.label == "Ask about these pages" for b in m.buttons)]

    return (await eventually(lambda: digests()[number:]))[0]


async def test_a_crawl_is_one_edited_message_and_ends_with_a_digest_and_its_index(chat, start, coast):
    await start(chat, **QUICKLY)
    coast.hold("/tides")

    await chat.command(f"/crawl {coast.url('/')} pages:4")

    root = await chat.message_with("2 done, 1 queued, 1 failed")
    coast.release()
    result = await digest(chat)
    await eventually(lambda: "Done · 3 done, 0 queued, 1 failed" in root.text and files(chat))
    assert "Read 3 pages. 1 could not be read. 1 more was found and not tried." in result.text
    assert [link.url for link in result.links][-3:] == [coast.url(path) for path in ("/", "/tarn", "/tides")]
    assert [button.label for button in result.buttons] == ["Crawl more", "Ask about these pages"]
    assert (result.mentions, result.previews, root.buttons) == ((chat.member.user,), (), ())
    [index] = files(chat)
    assert f"| <{coast.url('/gone')}> |  | 1 | http_error |" in index.content.decode()


async def test_crawl_more_goes_on_once_and_a_question_is_answered_from_all_the_pages(slack, start, coast):
    await start(slack, **QUICKLY)
    await slack.command(f"/crawl {coast.url('/')} pages:3")
    first = await digest(slack)
    assert "Only" in (await pressed(slack, "Crawl more", first, user=slack.person(1))).text

    await pressed(slack, "Crawl more", first)

    second = await digest(slack, 1)
    assert "started already" in (await pressed(slack, "Crawl more", first)).text
    assert ("Read 2 pages." in second.text, len(second.buttons)) == (True, 1)
    form = await slack.press("Ask about these pages", second)
    assert ANSWER in (await next_result(slack, slack.answer(form, QUESTION))).text
    reply = await next_result(
        slack, slack.say("Where does the wind blow from?", replying_to=second, mention=True)
    )
    assert "from the west" in reply.text
    assert [coast.paths.count(path) for path in ("/", "/tarn", "/tides", "/winds")] == [1, 1, 1, 1]


async def test_a_library_begun_in_a_private_chat_answers_there_and_nowhere_else(slack, start, coast):
    await start(slack, **QUICKLY)
    await slack.command(f"/crawl {coast.url('/')} into:Coast pages:60", chat=slack.private)

    form = await slack.press("Ask about these pages", await digest(slack))

    assert ANSWER in (await next_result(slack, slack.answer(form, QUESTION))).text
    assert "no library" in (await told(slack, f"/research {QUESTION} in:coast")).text.lower()
    assert "Crawl," not in (await told(slack, f"/crawl {coast.url('/')} into:coast")).text


async def test_a_crawl_is_read_as_it_is_typed_and_a_wrong_one_starts_nothing(slack, start, coast):
    await start(slack, **QUICKLY, FOOTNOTES_CHAT__ACTIVE_RUNS="20")
    url = coast.url("/")
    refusals = {
        "": "Give one address",
        f"{url} {url}tarn": "Give one address",
        "help": "help",
        "file:///notes.txt": "file",
        f"{url} pages:51": "at most 50 pages and depth 5",
        f"{url} depth:6": "at most 50 pages and depth 5",
        f"{url} pages:5001 into:coast": "at most 5000 pages",
        f"{url} pages:0": "pages",
        f"{url} pages:many": "pages",
        f"{url} pgaes:3": "Did you mean pages",
        f"{url} pages:3 pages:4": "given twice",
        f"{url} delay_ms:0": "no option delay_ms",
        f"{url} into:manual": "manual",
        f"{url} into:../up": "../up",
    }
    for typed, refusal in refusals.items():
        shown = (await told(slack, f"/crawl {typed}")).text
        assert (refusal in shown, "Crawl, up to" in shown) == (True, False), (typed, shown)
    assert (coast.paths, slack.posted) == ([], [])

    coast.hold()
    for typed in (f"{url} pages:3 depth:1", f"Pages: 3, DEPTH:1 “{url}”", f"{url}. max_pages=3 depth:“1”"):
        assert f"up to 3 pages and depth 1: “{url}”" in (await told(slack, f"/crawl {typed}")).text
    assert "up to 8 pages and depth 2" in (await told(slack, f"/crawl localhost:{coast.port}")).text
    assert "up to 51 pages" in (await told(slack, f"/crawl {url} pages:51", user=slack.admin)).text


async def test_a_crawl_that_reads_nothing_fails_and_says_why(telegram, start, coast):
    await start(telegram, **QUICKLY)
    coast.robots("User-agent: *\nDisallow: /")
    await telegram.command(f"/crawl {coast.url('/')}")
    failure = await telegram.message_with("No page could be read.", telegram.public)
    assert ("robots.txt" in failure.text, failure.buttons, coast.pages) == (True, (), [])


async def test_the_api_starts_a_crawl_once_and_gives_its_pages_and_index(start, stack, coast):
    gateway, headers = await start(**QUICKLY), {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    api = await stack.enter_async_context(aiohttp.ClientSession(f"{gateway.url}/api/v1/", headers=headers))
    asked = {"kind": "crawl", "url": coast.url("/"), "max_pages": 60, "library": "coast"}

    async def post():
        return await (await api.post("runs", json=asked, headers={"Idempotency-Key": "once"})).json()

    async def completed():
        run = await post()
        return run if run["status"] == "completed" else None

    run = await eventually(completed)

    assert (run["kind"], run["library"], run["cut_short"]) == ("crawl", "coast", [])
    assert [(page["ok"], page["status"]) for page in run["pages"][1:3]] == [(True, 200), (False, 404)]
    assert {page["text"] for page in run["pages"]} == {None}
    assert await (await api.get(f"runs/{run['id']}/report")).text() == run["report"]
    for wrong in ({"url": "mailto:someone"}, {"max_pages": 0}, {"max_depth": "deep"}, {"pgaes": 3}):
        assert (await api.post("runs", json=asked | wrong)).status == 422
    assert len((await (await api.get("runs")).json())["items"]) == 1


async def test_the_command_prints_the_index_or_the_run_and_its_status_tells_failure(tmp_path, coast):
    def run(*arguments):
        return footnotes(tmp_path, environment(tmp_path) | QUICKLY, "crawl", *arguments)

    done = await run(coast.url("/"), "--max-pages", 2, "--max-depth", 1, "--delay-ms", 0)
    failed = await run(coast.url("/gone"), "--json")
    wrong = await run(coast.url("/"), "--max-pages", "none")

    assert (done.status, failed.status, wrong.status) == (0, 1, 2)
    assert (done.out.startswith("# Crawl index"), "page limit of 2" in done.out) == (True, True)
    printed = json.loads(failed.out)
    assert (printed["reason"], printed["pages"][0]["status"]) == ("nothing_readable", 404)
