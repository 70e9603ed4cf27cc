import asyncio
import sys
from pathlib import Path

import psutil
import pytest

from acquisition.workers.pool import WorkerPool
from acquisition.workers.worker import Job, JobFailed
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[3]


def job(name, seconds=60):
    return Job(f"tests.acquisition.workers.jobs:{name}", seconds, memory_bytes=256 * 1024 * 1024)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def pid_in(path):
    await eventually(lambda: path.exists() and path.read_text())
    return int(path.read_text())


@pytest.fixture
async def pool():
    async with WorkerPool(size=1) as pool:
        yield pool


async def test_each_caller_gets_its_own_reply_from_a_bounded_set_of_workers():
    async with WorkerPool(size=2) as pool:
        pool.warm([])
        pool.warm([])
        replies = await asyncio.gather(*(pool.run(job("echo"), b"x" * 100_000, n=n) for n in range(20)))
    assert [(reply["n"], len(reply["text"])) for reply in replies] == [(n, 100_000) for n in range(20)]
    pids = {reply["pid"] for reply in replies}
    assert len(pids) == 2
    assert all(map(has_ended, pids))


@pytest.mark.parametrize(("name", "reason"), [("crash", "crash"), ("fail", "error"), ("hoard", "memory")])
async def test_a_failed_job_costs_one_outcome(pool, name, reason):
    if name == "hoard" and sys.platform != "linux":
        pytest.skip("only Linux caps a process's memory")
    failure, reply = await asyncio.gather(
        pool.run(job(name), b""), pool.run(job("echo"), b"next"), return_exceptions=True
    )
    assert failure.reason == reason
    assert reply["text"] == "next"


async def test_a_hung_worker_is_killed_and_replaced(pool, tmp_path):
    first = (await pool.run(job("echo"), b""))["pid"]
    with pytest.raises(JobFailed, match="deadline"):
        await pool.run(job("hang", seconds=0.2), bytes(tmp_path / "pid"))
    assert (await pool.run(job("echo"), b""))["pid"] != first
    await eventually(lambda: has_ended(first))


async def test_a_cancelled_call_leaves_nothing_behind_for_the_next(pool, tmp_path):
    call = asyncio.create_task(pool.run(job("hang"), bytes(tmp_path / "pid")))
    pid = await pid_in(tmp_path / "pid")
    call.cancel()
    assert (await pool.run(job("echo"), b"next"))["text"] == "next"
    await eventually(lambda: has_ended(pid))


async def test_a_worker_that_died_while_idle_costs_nothing(pool):
    worker = psutil.Process((await pool.run(job("echo"), b""))["pid"])
    worker.kill()
    await eventually(lambda: has_ended(worker.pid))
    for _ in range(10):  # the loop sees the pipe close within a few turns
        await asyncio.sleep(0)
    assert (await pool.run(job("echo"), b"next"))["text"] == "next"


async def test_an_idle_pool_shrinks_to_nothing_and_grows_again():
    async with WorkerPool(size=1, idle_seconds=0.05) as pool:
        pid = (await pool.run(job("echo"), b""))["pid"]
        await eventually(lambda: has_ended(pid))
        assert (await pool.run(job("echo"), b"again"))["text"] == "again"


async def test_closing_the_pool_ends_the_job_in_hand(tmp_path):
    async with WorkerPool() as pool:
        call = asyncio.create_task(pool.run(job("hang"), bytes(tmp_path / "pid")))
        pid = await pid_in(tmp_path / "pid")
    assert has_ended(pid)
    with pytest.raises(JobFailed):
        await call


async def test_a_closed_pool_starts_no_worker():
    async with WorkerPool() as pool:
        pool.warm([])
    with pytest.raises(JobFailed):
        await pool.run(job("echo"), b"")


async def test_a_worker_inherits_no_secret(pool, monkeypatch):
    monkeypatch.setenv("ANY_SERVICE_TOKEN", "made-up-value")
    assert "made-up-value" not in (await pool.run(job("environment"), b"")).values()


async def test_a_worker_loads_only_what_its_job_needs(pool):
    await pool.run(
        Job("acquisition.extraction.reading:answer", 60, 2**30), b"a,b", content_type="", name="a.csv"
    )
    loaded = await pool.run(job("modules"), b"")
    assert not {"asyncio", "structlog", "pydantic", "lxml", "trafilatura", "pypdfium2"} & set(loaded)


async def test_the_working_folder_cannot_shadow_our_packages(pool, tmp_path, monkeypatch):
    for name in ("config", "acquisition", "json"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert (await pool.run(job("echo"), b"fine"))["text"] == "fine"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a busy worker lives until its deadline")
async def test_a_busy_worker_dies_with_its_killed_parent(tmp_path):
    script = (
        "import asyncio, sys\n"
        "from acquisition.workers.pool import WorkerPool, Job\n"
        f"asyncio.run(WorkerPool().run({job('hang', seconds=600)!r}, sys.argv[1].encode()))"
    )
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", script, tmp_path / "pid", cwd=ROOT)
    pid = await pid_in(tmp_path / "pid")
    parent.kill()
    await parent.wait()
    await eventually(lambda: has_ended(pid))
