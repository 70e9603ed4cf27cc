import aiohttp
import pytest

from tests.gateway.talking import ANSWER, QUESTION
from tests.support.gateway import ADMIN_TOKEN
from tests.support.waiting import eventually


@pytest.fixture
def open_api(start, stack):
    async def open_api(**options):
        gateway = await start(**options)
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        return await stack.enter_async_context(
            aiohttp.ClientSession(f"{gateway.url}/api/v1/", headers=headers)
        )

    return open_api


@pytest.fixture
async def api(open_api):
    return await open_api()


def asking(site):
    return {"question": f"{QUESTION} {site.url('/tarn')}", "web": False}


async def get(api, path):
    return await (await api.get(path)).json()


async def in_status(api, run, status):
    async def probe():
        now = await get(api, f"runs/{run['id']}")
        return now if now["status"] == status else None

    return await eventually(probe)


async def test_a_run_is_started_read_and_exported(api, site):
    started = await api.post("runs", json=asking(site))
    assert started.status == 202

    run = await in_status(api, await started.json(), "completed")

    assert started.headers["Location"] == f"/api/v1/runs/{run['id']}"
    assert (run["kind"], run["reason"], run["answered"], run["flagged"]) == ("research", None, True, [])
    assert ANSWER in run["claims"][0]["evidence"][0]["quote"]
    assert (run["sources"][0]["n"], run["sources"][0]["url"]) == (1, site.url("/tarn"))
    assert run["usage"] == {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cost_usd": None}
    assert await (await api.get(f"runs/{run['id']}/report")).text() == run["report"]
    for options in ({"headers": {"Accept": "text/html,*/*;q=0.8"}}, {"params": {"format": "html"}}):
        assert (await api.get(f"runs/{run['id']}/report", **options)).content_type == "text/html"


async def test_an_idempotency_key_starts_one_run_and_guards_its_request(api, site):
    key = {"Idempotency-Key": "once"}
    first, again = [await (await api.post("runs", json=asking(site), headers=key)).json() for _ in range(2)]
    other = await api.post("runs", json=asking(site) | {"depth": "deep"}, headers=key)
    assert (first["id"], other.status) == (again["id"], 409)


async def test_lists_come_newest_first_in_pages(api):
    ids = [(await (await api.post("runs", json={"question": QUESTION})).json())["id"] for _ in range(3)]
    first = await get(api, "runs?limit=2")
    second = await get(api, f"runs?limit=2&cursor={first['next']}")
    assert [run["id"] for run in first["items"] + second["items"]] == ids[::-1]
    assert second["next"] is None


async def test_a_full_queue_is_503_and_cancelling_makes_room(open_api, site):
    api = await open_api(FOOTNOTES_RUNS__AT_ONCE="1", FOOTNOTES_RUNS__WAITING="0")
    site.hold("/tarn")
    run = await in_status(api, await (await api.post("runs", json=asking(site))).json(), "running")

    refusal = await api.post("runs", json=asking(site))
    assert (refusal.status, refusal.headers["Retry-After"]) == (503, "30")
    assert (await api.get(f"runs/{run['id']}/report")).status == 409

    assert (await api.post(f"runs/{run['id']}/cancel")).status == 202
    assert (await in_status(api, run, "cancelled"))["cancelled_by"] == "admin"
    assert (await api.post("runs", json=asking(site))).status == 202


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "expected"),
    [
        ("POST", "runs", b'{"question": "Why?"}', 422, "at least 10 characters"),
        ("POST", "runs", b'{"questoin": "Why is the sky blue?"}', 422, "Did you mean `question`?"),
        ("POST", "runs", b'{"question": "Why is the sky blue?", "max_rounds": 21}', 422, "20 or less"),
        ("POST", "runs", b'{"question": "Why is the sky blue?", "library": "manul"}', 422, "`manual`"),
        ("POST", "runs", b'{"question": "Why is the sky blue?", "corpus": "/etc"}', 422, "no such name"),
        (
            "POST",
            "runs",
            b'{"question": "Why is the sky blue?", "outline": ["\\ud800"]}',
            422,
            "`outline[0]`",
        ),
        ("POST", "runs", b"question=why", 400, "not JSON"),
        ("POST", "runs", b"[]", 400, "not a JSON object"),
        ("POST", "runs", b" " * 2**20 + b"{}", 413, "larger than 1024 KiB"),
        ("GET", "runs/r_nothing%00", None, 404, "There is no run"),
        ("GET", "runs?status=done", None, 422, "`done` is not one of its values"),
        ("GET", "receipts?run=r_nothing", None, 404, "There is no run"),
        ("GET", "receipts?cursor=x", None, 422, "whole number"),
        ("PUT", "runs", None, 405, "GET, HEAD, POST"),
        ("GET", "nothing", None, 404, "no such route"),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_a_wrong_request_is_a_problem_document_and_starts_nothing(
    api, method, path, body, status, expected
):
    response = await api.request(method, path, data=body)
    problem = await response.json()
    assert (response.status, problem["status"], response.content_type) == (
        status,
        status,
        "application/problem+json",
    )
    assert expected in problem["detail"]
    assert (await get(api, "runs"))["items"] == []


@pytest.mark.parametrize("authorization", ["", "Bearer wrong", f"Basic {ADMIN_TOKEN}", "Bearer é"])
async def test_only_the_health_routes_are_open(api, authorization):
    headers = {"Authorization": authorization}
    assert [(await api.get(path, headers=headers)).status for path in ("runs", "receipts", "nothing")] == [
        401
    ] * 3
    assert (await api.get("../../healthz", headers=headers)).status == 200
    await eventually(lambda: is_ready(api))


async def is_ready(api):
    return (await api.get("../../readyz")).status == 200


async def test_with_no_token_set_the_api_is_closed(open_api):
    response = await (await open_api(FOOTNOTES_ADMIN_TOKEN="")).get(
        "runs", headers={"Authorization": "Bearer "}
    )
    assert response.status == 401
    assert "Set `FOOTNOTES_ADMIN_TOKEN`" in (await response.json())["detail"]
