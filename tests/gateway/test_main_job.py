"""The main job on a real process: asked in Slack, answered from real pages, alerted in Telegram."""

import json

import aiohttp
import lxml.html
import pytest

from tests.fakes.searxng import Searxng
from tests.fakes.site import Site
from tests.gateway.talking import files, results, run_id
from tests.support.gateway import ADMIN_TOKEN, as_a_process, environment, footnotes
from tests.support.ports import free_port
from tests.support.shared_data import sqlite_doc
from tests.support.waiting import eventually

QUESTION = "What is the default maximum number of attached databases in SQLite?"


@pytest.fixture
async def docs(stack):
    return await stack.enter_async_context(Site(sqlite_doc()))


@pytest.fixture
async def variables(stack, tmp_path, docs, slack, telegram):
    route = f'[[routes]]\nname = "ops"\nto = "{telegram.public}"\nevents = ["run.*"]'
    (tmp_path / "footnotes.toml").write_text(route)
    searxng = await stack.enter_async_context(Searxng(docs))
    return environment(
        tmp_path, slack, telegram, searxng=searxng, FOOTNOTES_SERVER__LISTEN=f"127.0.0.1:{free_port()}"
    )


async def get(variables, path):
    url = f"http://{variables['FOOTNOTES_SERVER__LISTEN']}/api/v1{path}"
    async with aiohttp.request("GET", url, headers={"Authorization": f"Bearer {ADMIN_TOKEN}"}) as response:
        return await response.json()


async def settled_receipts(variables, run):
    receipts = (await get(variables, f"/receipts?run={run}"))["items"]
    return receipts if all(receipt["state"] != "requested" for receipt in receipts) else None


def letters_and_digits(text):
    return "".join(filter(str.isalnum, text))


async def assert_one_right_answer_and_one_alert(variables, docs, slack, telegram):
    [answer] = await eventually(lambda: results(slack), within=90)
    receipts = await eventually(lambda: settled_receipts(variables, run_id(answer)))

    root, shown, upload = slack.messages()
    assert (shown, answer.thread, upload.thread) == (answer, root.id, root.id)
    assert "10" in answer.text
    assert any(link.url.startswith(docs.url("/limits.html")) for link in answer.links)
    assert files(slack)[0].name.endswith(".html")

    [alert] = telegram.messages()
    assert QUESTION in alert.text
    [receipt] = [each for each in receipts if each["route"] == "ops"]
    assert (receipt["event"], receipt["state"], receipt["message_ids"]) == (
        "run.completed",
        "delivered",
        [alert.id],
    )

    [listed] = (await get(variables, "/runs"))["items"]
    run = await get(variables, f"/runs/{listed['id']}")
    pages = {
        source["n"]: docs.folder / source["url"].removeprefix(docs.url("/")) for source in run["sources"]
    }
    texts = {
        n: letters_and_digits(lxml.html.fromstring(page.read_text()).text_content())
        for n, page in pages.items()
    }
    quotes = [evidence for claim in run["claims"] for evidence in claim["evidence"]]
    assert len(quotes) >= 3
    assert [each for each in quotes if letters_and_digits(each["quote"]) not in texts[each["source"]]] == []


@pytest.mark.thorough
async def test_a_question_in_slack_is_answered_in_its_thread_and_alerted_in_telegram(
    tmp_path, variables, docs, slack, telegram
):
    async with as_a_process(tmp_path, variables) as gateway:
        await slack.until_connected()
        acknowledgement = await (await slack.command(f"/research deep {QUESTION}")).acknowledgement()
        assert f"Research, deep: “{QUESTION}”" in acknowledgement.text
        await assert_one_right_answer_and_one_alert(variables, docs, slack, telegram)

        second = await footnotes(tmp_path, variables, "serve")
        assert (second.status, f"process {gateway.pid}" in second.err) == (2, True)
        gateway.terminate()
        assert await gateway.wait() == 0

    log = (tmp_path / "serve.log").read_text()
    assert [secret for secret in (*slack.tokens, *telegram.tokens, "Traceback") if secret in log] == []


@pytest.mark.thorough
async def test_a_gateway_killed_in_mid_run_goes_on_and_repeats_nothing(
    tmp_path, variables, docs, slack, telegram
):
    docs.hold(after=6)
    async with as_a_process(tmp_path, variables):
        await slack.until_connected()
        command = await slack.command(f"/research deep {QUESTION}")
        root = await slack.message_with(QUESTION)
        await eventually(lambda: "source" in root.text)
    left = json.loads((await footnotes(tmp_path, variables, "runs", "list", "--json")).out)["items"]
    assert [run["status"] for run in left] == ["running"]
    docs.release()

    async with as_a_process(tmp_path, variables):
        await slack.until_connected()
        await command.redeliver()
        await assert_one_right_answer_and_one_alert(variables, docs, slack, telegram)
