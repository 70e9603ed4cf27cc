import pytest
from aiohttp import web

from adapters.connection import Backoff
from adapters.download import download
from adapters.inbound import Attachment
from adapters.port import DownloadFailed
from tests.fakes import specs
from tests.support.shared_data import shared

OF_UNKNOWN_SIZE = Attachment("notes.txt", None, None, "")


def test_a_back_off_doubles_up_to_its_longest_wait_and_starts_over():
    backoff = Backoff(first=1, longest=60)
    waits = [backoff.next_wait() for _ in range(2000)]
    assert all(0.8 * 2**n <= wait <= 2**n for n, wait in enumerate(waits[:6]))
    assert all(48 <= wait <= 60 for wait in waits[6:])
    backoff.reset()
    assert backoff.next_wait() <= 1


@pytest.fixture
async def files(aiohttp_server):
    async def serve(request):
        if request.match_info["how"] == "moved":
            raise web.HTTPFound("/secret/endless")
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(b"begun")
        while request.match_info["how"] == "endless":
            await response.write(b"x" * 4096)
        request.transport.abort()
        return response

    app = web.Application()
    app.router.add_get("/secret/{how}", serve)
    return await aiohttp_server(app)


@pytest.mark.parametrize(
    ("how", "cause"), [("endless", "limit of 100,000 bytes"), ("moved", "HTTP 302"), ("cut", "broke off")]
)
async def test_a_failed_download_names_its_cause_and_not_its_url(files, how, cause):
    with pytest.raises(DownloadFailed, match=cause) as failure:
        await download(str(files.make_url(f"/secret/{how}")), OF_UNKNOWN_SIZE, 100_000)
    assert "secret" not in str(failure.value)


async def test_a_netrc_file_does_not_get_in_the_way_of_the_token(aiohttp_server, tmp_path, monkeypatch):
    async def echo(request):
        return web.Response(text=request.headers["Authorization"])

    (tmp_path / "netrc").write_text("default login member password example\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    app = web.Application()
    app.router.add_get("/", echo)
    url = str((await aiohttp_server(app)).make_url("/"))
    assert await download(url, OF_UNKNOWN_SIZE, 100, {"Authorization": "Bearer ours"}) == b"Bearer ours"


@pytest.mark.parametrize("name", [specs.SLACK_METHODS, specs.SLACK_MANIFEST, specs.TELEGRAM, specs.DISCORD])
def test_the_fakes_have_the_published_specifications_to_check_against(name):
    shared(f"specs/{name}")
    assert specs.spec(name)
