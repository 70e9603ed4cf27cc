"""The command line, as a real process."""

import json
import re
import signal
from pathlib import Path

import pytest

from tests.fakes.searxng import Searxng, result
from tests.gateway.talking import ANSWER, QUESTION
from tests.support.gateway import environment, footnotes, spawn
from tests.support.waiting import eventually

README = Path(__file__).parents[2] / "README.md"


@pytest.fixture
async def searxng(stack, site):
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = [result(site.url("/tarn"), "The Tarn lighthouse", "How tall it is")]
    return searxng


@pytest.fixture
def run(tmp_path, searxng):
    return lambda *arguments, typed="", installed=False, **variables: footnotes(
        tmp_path,
        environment(tmp_path, searxng=searxng) | variables,
        *arguments,
        typed=typed,
        installed=installed,
    )


async def test_the_readmes_first_command_prints_a_right_and_cited_answer_from_any_folder(tmp_path, run):
    (tmp_path / "config.py").write_text("raise SystemExit('the folder’s own config')")
    (tmp_path / "storage").mkdir()
    (tmp_path / "storage" / "__init__.py").write_text("raise SystemExit('the folder’s own storage')")

    ran = await run("chat", typed=re.search(r"echo '(.+)' \| \./run", README.read_text())[1], installed=True)

    assert ran.status == 0
    assert re.search(r"## Answer\s+[^\n]*never sent again blindly[^\n]*\[1\]", ran.out)
    assert re.search(r"## References\s+- \[1\] .*manual/alerts.md", ran.out)


async def test_a_run_is_printed_listed_exported_and_alerted(tmp_path, run):
    (tmp_path / "footnotes.toml").write_text('[[routes]]\nname = "ops"\nto = "terminal"')
    ran = await run("research", QUESTION, "--depth", "brief", "--json", "-o", "report.html")
    made = json.loads(ran.out)
    assert (ran.status, made["status"], made["answered"]) == (0, "completed", True)
    assert ANSWER in (tmp_path / "report.html").read_text()
    assert "go out when a gateway runs" in ran.err

    assert made["id"] in (await run("runs", "list")).out
    assert (await run("runs", "show", made["id"])).out.strip() == made["report"].strip()
    assert QUESTION in (await run("chat")).out
    [receipt] = json.loads((await run("receipts", "--run", made["id"], "--json")).out)["items"]
    assert (receipt["route"], receipt["state"]) == ("ops", "delivered")


async def test_a_failure_is_told_in_short_and_its_log_is_kept(run):
    ran = await run("research", QUESTION, FOOTNOTES_SEARCH__SEARXNG_URL="")
    kept = await run("runs", "show", re.search(r"r_\w+", ran.err)[0])
    assert (ran.status, "Run log" in ran.out, "Run log" in kept.out) == (1, False, True)


async def test_a_piped_question_waits_for_the_crawl_that_fills_its_library(run, site):
    ran = await run("chat", typed=f"/crawl {site.url('/tarn')} into:coast\n/research {QUESTION} in:coast\n")
    assert ran.status == 0
    assert ANSWER in ran.out.partition("## Answer")[2]


async def test_a_piped_line_waits_for_room_in_the_queue_and_for_the_gate_that_it_approves(run):
    script = f"/research brief {QUESTION}\n/research brief {QUESTION} plan:on\n/footnotes approve\n"
    ran = await run("chat", typed=script, FOOTNOTES_RUNS__AT_ONCE="1", FOOTNOTES_RUNS__WAITING="0")
    assert (ran.status, ran.out.count("## Answer")) == (0, 2)


async def test_a_folder_is_the_only_source(tmp_path, run, searxng):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "harbour.md").write_text(
        "# Harbour\n\nThe harbour at Tarn has twelve berths for boats."
    )
    ran = await run("research", "How many berths has the harbour?", "--corpus", "notes")
    assert (ran.status, searxng.queries) == (0, [])
    assert "twelve berths for boats. [1]" in ran.out


@pytest.mark.thorough
async def test_ctrl_c_cancels_and_a_killed_run_can_be_resumed(tmp_path, run, site, searxng):
    site.hold("/tarn")
    for number, how in enumerate((signal.SIGINT, signal.SIGKILL), start=1):
        process = await spawn(tmp_path, environment(tmp_path, searxng=searxng), "research", QUESTION)
        await eventually(lambda number=number: site.paths.count("/tarn") == number)
        process.send_signal(how)
        await process.communicate()
    site.release()
    killed, interrupted = json.loads((await run("runs", "list", "--json")).out)["items"]

    resumed = await run("runs", "resume", killed["id"])

    assert (interrupted["status"], resumed.status) == ("cancelled", 0)
    assert ANSWER in resumed.out


@pytest.mark.parametrize(
    ("results", "variables", "reason", "expected"),
    [
        (None, {"FOOTNOTES_SEARCH__SEARXNG_URL": ""}, "no_search", "Set `search.searxng_url`"),
        ([], {}, "no_results", "found nothing"),
        (None, {"FOOTNOTES_ACQUISITION__PRIVATE_HOSTS": ""}, "nothing_readable", "private_hosts"),
    ],
)
async def test_a_run_with_nothing_to_read_fails_with_the_cause_and_the_mend(
    run, searxng, results, variables, reason, expected
):
    searxng.results = searxng.results if results is None else results
    ran = await run("research", QUESTION, "--json", **variables)
    failed = json.loads(ran.out)
    assert (ran.status, failed["status"], failed["reason"], failed["claims"]) == (1, "failed", reason, [])
    assert expected in ran.err


@pytest.mark.parametrize(
    ("arguments", "variables", "expected"),
    [
        (("research", "Why?"), {}, "at least 10 characters"),
        (("research", QUESTION, "-o", "absent/report.md"), {}, "a folder that exists"),
        (("config", "check"), {"FOOTNOTES_MONITOR__STALL_SECOND": "60"}, "Did you mean `stall_seconds`?"),
    ],
)
async def test_a_wrong_call_or_configuration_exits_2_with_a_short_message(
    run, arguments, variables, expected
):
    ran = await run(*arguments, **variables)
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert expected in ran.err


@pytest.mark.thorough
async def test_a_wrong_token_is_told_with_its_mend_and_without_the_token(tmp_path, telegram):
    variables = environment(tmp_path, telegram, TELEGRAM_BOT_TOKEN=telegram.wrong_token)
    process = await spawn(tmp_path, variables, "serve")
    while b"TELEGRAM_BOT_TOKEN" not in (line := await process.stderr.readline()):
        assert line
        assert b"Traceback" not in line
    process.terminate()
    _, rest = await process.communicate()
    assert telegram.wrong_token.encode() not in line + rest
    assert (process.returncode, b"Traceback" in rest) == (0, False)
