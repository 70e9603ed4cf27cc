import asyncio
import json
import sys
from pathlib import Path

import psutil
import pytest
from aiohttp import web

from acquisition.browser.keeper import make_cgroup
from tests.acquisition.browser.rig import (
    FORBIDDEN_HOST,
    Listener,
    Names,
    browser_processes,
    fetching,
    have_ended,
    needs_chromium,
)
from tests.fakes.proxy import FakeProxy, everything_is_public
from tests.fakes.site import Site, shell
from tests.support.waiting import eventually

pytestmark = [needs_chromium(), pytest.mark.thorough]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="this needs Linux")

OUR_NETWORK = Path("/proc/self/ns/net")
WAYS = ["fetch", "socket", "worker", "shared", "frame", "script", "beacon", "events", "redirect"]
EVERY_WAY_OUT = """
const add = (tag, values) => document.body.append(Object.assign(document.createElement(tag), values));
const code = text => URL.createObjectURL(new Blob([text], {type: 'text/javascript'}));
const tries = TARGETS.flatMap(at => {
  add('iframe', {src: `http://${at}/frame`});
  add('iframe', {src: `/onward?to=http://${at}/frame`});
  add('script', {src: `http://${at}/script`});
  for (const rel of ['prefetch', 'preconnect', 'dns-prefetch']) add('link', {rel, href: `http://${at}/${rel}`});
  new Worker(code(`fetch('http://${at}/worker')`));
  new SharedWorker(code(`fetch('http://${at}/shared')`));
  navigator.sendBeacon(`http://${at}/beacon`);
  const events = new EventSource(`http://${at}/events`);
  events.onerror = () => events.close();
  return [
    new Promise(done => new WebSocket(`ws://${at}/socket`).onclose = done),
    fetch(`http://${at}/fetch`), fetch(`https://${at}/`),
    fetch(`/onward?to=http://${at}/redirect`, {mode: 'no-cors'})];
});
const peer = new RTCPeerConnection({iceServers: [
  {urls: 'stun:DATAGRAMS'}, {urls: `turn:${TARGETS[1]}?transport=tcp`, username: 'a', credential: 'b'}]});
peer.createDataChannel('');
peer.setLocalDescription();
try { new WebTransport('https://DATAGRAMS/').ready.catch(() => {}) } catch {}
navigator.serviceWorker.register('/service.js');
fetch('/until-released').then(() => Promise.allSettled(tries)).then(fill);
"""


async def _onward(request):
    return web.Response(status=302, headers={"Location": request.query["to"]})


@on_linux
@pytest.mark.parametrize("isolation", ["best_effort", "proxy_only"])
async def test_a_page_reaches_only_the_listeners_that_the_policy_allows(tmp_path, isolation):
    names = Names()
    async with (
        Site() as site,
        Listener("127.0.0.1") as allowed,
        Listener("127.0.0.1") as denied,
        Listener(FORBIDDEN_HOST) as private,
        fetching(tmp_path, resolver=names, browser_isolation=isolation, robots=False) as fetcher,
    ):
        targets = [f"127.0.0.1:{allowed.port}", f"{FORBIDDEN_HOST}:{private.port}"]
        targets += [f"forbidden.test:{private.port}", f"denied.test:{denied.port}"]
        script = EVERY_WAY_OUT.replace("TARGETS", json.dumps(targets))
        site.serve("/app", shell(script.replace("DATAGRAMS", f"{FORBIDDEN_HOST}:{private.udp_port}")))
        site.route("/onward", _onward)
        site.hold("/until-released")

        fetch = asyncio.create_task(fetcher.fetch(site.url("app")))
        await eventually(lambda: all(any(f" /{way} " in line for line in allowed.heard) for way in WAYS))
        site.release()
        outcome = await fetch

    assert (outcome.code, outcome.backend) == ("ok", "browser")
    assert private.heard == denied.heard == []
    assert "/service.js" not in site.paths
    assert set(names.asked) == {"forbidden.test"}, "the browser asked for something on its own account"


async def test_a_public_page_goes_through_the_proxy_and_reaches_no_listed_private_host(tmp_path):
    async with (
        Site() as site,
        Site() as wiki,
        FakeProxy(site, wiki) as proxy,
        fetching(tmp_path, resolver=everything_is_public, proxy=proxy.url("member:secret")) as fetcher,
    ):
        inside = wiki.url("page", host="wiki.internal")
        socket = site.url("socket", host="live.test").replace("http", "ws")
        opened = f"new Promise(done => new WebSocket('{socket}').onclose = done)"
        site.serve(
            "/app", shell(f"Promise.allSettled([fetch('{inside}'), fetch('/data'), {opened}]).then(fill)")
        )
        site.serve("/leave", shell(f"location = '{inside}'"))

        stays = await fetcher.fetch(site.url("app", host="news.test"))
        leaves = await fetcher.fetch(site.url("leave", host="news.test"))

    assert (stays.code, leaves.code, wiki.requests) == ("ok", "private_address", [])
    assert {"/data", "/socket"} <= set(site.paths)
    assert [request.login for request in proxy.requests] == ["member:secret"] * len(site.requests)


async def test_a_page_that_hangs_costs_one_outcome(tmp_path):
    stall = "const call = new XMLHttpRequest(); call.open('GET', '/bad/hang', false); call.send()"
    async with Site() as site, fetching(tmp_path, request_seconds=12) as fetcher:
        site.serve("/hung", shell(f"for (;;) try {{ {stall} }} catch {{}}"))
        site.serve("/good", shell())

        hung = await fetcher.fetch(site.url("hung"))
        keeper = browser_processes(tmp_path)[0]

        assert (hung.code, (await fetcher.fetch(site.url("good"))).code) == ("timeout", "ok")
        assert browser_processes(tmp_path)[0] == keeper
        await eventually(lambda: site.active == 0)


async def test_the_browser_starts_on_demand_is_replaced_when_old_or_dead_and_closes_when_idle(
    tmp_path, clock, monkeypatch
):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-not-for-the-browser")
    async with Site() as site, fetching(tmp_path, clock=clock) as fetcher:
        site.serve("/short")
        assert (await fetcher.fetch(site.url("short"))).ok
        assert browser_processes(tmp_path) == []

        await fetcher.diagnose()
        old = browser_processes(tmp_path)
        assert not any("SLACK_BOT_TOKEN" in process.environ() for process in old[:2])
        site.serve("/app", shell("fetch('/data').then(fill)"))
        site.hold("/data")
        last = asyncio.create_task(fetcher.fetch(site.url("app")))
        await eventually(lambda: "/data" in site.paths)
        clock.advance(minutes=30)
        site.release()
        await fetcher.diagnose()
        assert (await last).ok
        await eventually(lambda: have_ended(old))

        dead = browser_processes(tmp_path)
        dead[1].kill()
        await eventually(lambda: have_ended(dead))
        await eventually(fetcher.diagnose)
        idle = await eventually(lambda: browser_processes(tmp_path))
        await eventually(lambda: have_ended(idle), tick=lambda: clock.advance(seconds=61))
        await eventually(lambda: not list(tmp_path.glob("browser-*")))


GATEWAY = """
import asyncio, pathlib, sys
from tests.acquisition.browser.rig import fetching

async def main():
    async with fetching(pathlib.Path(sys.argv[1])) as fetcher:
        await fetcher.fetch(sys.argv[2])

asyncio.run(main())
"""


async def test_no_browser_outlives_a_killed_gateway(tmp_path, pytestconfig):
    async with Site() as site:
        site.serve("/app", shell("fetch('/running'); setTimeout(() => { for (;;) {} }, 300)"))
        gateway = await asyncio.create_subprocess_exec(
            sys.executable, "-c", GATEWAY, tmp_path, site.url("app"), cwd=pytestconfig.rootpath
        )
        try:
            await eventually(lambda: "/running" in site.paths, within=90)
            started = psutil.Process(gateway.pid).children(recursive=True)
            assert set(started) > set(browser_processes(tmp_path)) != set()
        finally:
            gateway.kill()
            await gateway.wait()

    await eventually(lambda: have_ended(started))
    assert not list(tmp_path.glob("browser-*"))


@on_linux
async def test_the_findings_tell_the_truth_and_strict_starts_only_within_every_boundary(tmp_path):
    async with fetching(tmp_path) as fetcher:
        starts, namespace, cgroup, sandbox = await fetcher.diagnose()
        chromium = browser_processes(tmp_path)[1]
        is_apart = Path(f"/proc/{chromium.pid}/ns/net").stat().st_ino != OUR_NETWORK.stat().st_ino
        is_sandboxed = "--no-sandbox" not in chromium.cmdline()
    async with fetching(tmp_path, browser_isolation="strict") as fetcher:
        strict = (await fetcher.diagnose())[0]

    assert starts.verdict == "ok"
    assert (namespace.verdict == "ok", sandbox.verdict == "ok") == (is_apart, is_sandboxed)
    lacking = [finding for finding in (namespace, cgroup, sandbox) if finding.verdict != "ok"]
    assert strict.verdict == ("failed" if lacking else "ok")
    assert cgroup not in lacking or str(cgroup.detail) in str(strict.detail)


async def test_a_driver_that_cannot_start_is_told_like_a_missing_browser(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", "false")
    async with fetching(tmp_path) as fetcher:
        [finding] = await fetcher.diagnose()

    assert "driver did not start" in str(finding.detail)


def test_a_cgroup_is_made_only_where_the_memory_controller_is_shared_out(tmp_path):
    controllers = tmp_path / "cgroup.subtree_control"
    assert make_cgroup(tmp_path / "gateway", 1024) is None
    controllers.write_text("cpu pids\n")
    assert make_cgroup(tmp_path / "gateway", 1024) is None
    controllers.write_text("cpu memory pids\n")
    assert (make_cgroup(tmp_path / "gateway", 1024) / "memory.max").read_text() == "1024"
