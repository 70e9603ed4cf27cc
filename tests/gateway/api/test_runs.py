import io
import zipfile

import pytest

from gateway.http.negotiation import accepted
from gateway.runs.presenter import MEDIA_TYPES
from tests.gateway.api.client import asking
from tests.gateway.talking import ANSWER, QUESTION, interrupt
from tests.support.waiting import eventually


async def test_a_run_is_started_read_exported_archived_and_deleted(api, site):
    started = await api.ask("POST", "runs", asking(site))
    run = await api.until(started.said, "completed")
    path = f"runs/{run['id']}"

    assert (started.status, started.headers["Location"]) == (202, f"/api/v1/{path}")
    assert (run["kind"], run["reason"], run["answered"], run["flagged"]) == ("research", None, True, [])
    assert ANSWER in run["claims"][0]["evidence"][0]["quote"]
    assert (run["sources"][0]["n"], run["sources"][0]["url"]) == (1, site.url("/tarn"))
    assert run["usage"] == {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cost_usd": None}
    assert await (await api.ask("GET", f"{path}/report")).text() == run["report"]
    for form, media_type in MEDIA_TYPES.items():
        for options in ({"headers": {"Accept": f"{media_type},*/*;q=0.8"}}, {"params": {"format": form}}):
            report = await api.ask("GET", f"{path}/report", **options)
            assert (report.content_type, report.charset) == (media_type, None if form == "docx" else "utf-8")
            assert report.content_disposition.filename == f"footnotes-{run['id']}.{form}"
    word = await api.ask("GET", f"{path}/report?format=word")
    assert ANSWER.encode() in zipfile.ZipFile(io.BytesIO(word.content_bytes)).read("word/document.xml")

    await api.post(f"{path}/archive")
    assert (await api.listed("runs"), await api.listed("runs", archived="true")) == ([], [run["id"]])
    assert (await api.ok("DELETE", path))["deleted"]
    assert await api.status("GET", path) == 404


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("*/*", "md"),
        ("text/html;q=0.5, application/json", "json"),
        ("Text/HTML; level=1, text/markdown", "html"),
        ("text/html;q=0", "md"),
        ("application/x-bibtex", "md"),
    ],
)
def test_accept_chooses_among_the_formats_that_a_run_has(header, expected):
    assert accepted(header, ("md", "html", "json")) == expected


async def test_a_plan_is_approved_and_a_crawl_is_read(api, site):
    waiting = await api.until(
        await api.post("runs", asking(site, plan_gate=True, project="Coast")), "waiting"
    )
    assert await api.status("POST", f"runs/{waiting['id']}/approve", {"gate": "plan/9"}) == 409
    assert (await api.completed(f"runs/{waiting['id']}/approve"))["project"] == "coast"

    crawl = await api.completed("runs", {"kind": "crawl", "url": site.url("/tarn")})
    assert [page["title"] for page in crawl["pages"]] == ["The Tarn lighthouse"]
    assert await api.listed("runs", kind="crawl") == [crawl["id"]]
    assert await api.listed("runs", project="coast") == [waiting["id"]]


async def test_an_idempotency_key_starts_one_run_and_guards_its_request(api, site):
    key = {"Idempotency-Key": "once"}
    first, again = [await api.post("runs", asking(site), headers=key) for _ in range(2)]
    assert first["id"] == again["id"]
    assert await api.status("POST", "runs", asking(site, depth="deep"), headers=key) == 409


async def test_runs_are_paged_filtered_and_searched(open_api, on_either_database):
    api = await open_api(**on_either_database)
    questions = [
        "Is the CAFÉ 100% open today?",
        "ما ارتفاع المَنارة القديمة؟",
        "灯台の高さはどれくらいですか",
        QUESTION,
    ]
    runs = [await api.post("runs", {"question": each}) for each in questions]
    cafe, arabic, japanese, tarn = ids = [(await api.until(run, "failed"))["id"] for run in runs]

    first = await api.get("runs", limit=3)
    second = await api.get("runs", limit=3, cursor=first["next"])
    assert ([run["id"] for run in first["items"] + second["items"]], second["next"]) == (ids[::-1], None)
    for words, expected in {
        "open “cafe”": [cafe],
        "%": [cafe],
        "_": [],
        "منارة": [arabic],
        "高さ": [japanese],
        "THE": [tarn, cafe],
        "tarn cafe": [],
    }.items():
        assert await api.listed("runs", q=words) == expected, words
    assert await api.listed("runs?status=completed&status=failed", q="tarn") == [tarn]
    assert await api.listed("runs", status="completed,running") == []


async def test_a_full_queue_is_503_and_cancelling_makes_room(open_api, site):
    api = await open_api(FOOTNOTES_RUNS__AT_ONCE="1", FOOTNOTES_RUNS__WAITING="0")
    site.hold("/tarn")
    run = await api.until(await api.post("runs", asking(site)), "running")

    refusal = await api.ask("POST", "runs", asking(site))
    assert (refusal.status, refusal.headers["Retry-After"]) == (503, "30")
    assert (await api.get("readiness"))["queue"] == {"active": 1, "room": 0}
    assert await api.status("GET", f"runs/{run['id']}/report") == 409

    assert await api.status("POST", f"runs/{run['id']}/cancel") == 202
    assert (await api.until(run, "cancelled"))["cancelled_by"] == "admin"
    assert await api.status("POST", "runs", asking(site)) == 202


async def test_an_interrupted_run_is_resumed_once(api, site):
    site.hold("/tarn")
    run = await api.post("runs", asking(site))
    await eventually(lambda: site.pages)
    await interrupt(api.gateway.app, run["id"])
    await api.until(run, "interrupted")

    assert [await api.status("POST", f"runs/{run['id']}/resume") for _ in range(2)] == [202, 409]
    site.release()
    assert ANSWER in (await api.until(run, "completed"))["report"]
