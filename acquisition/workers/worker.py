"""One worker process, as its parent sees it."""

import asyncio
import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Self

from acquisition.workers.frames import LENGTH, frame, json_frame

LARGEST_REPLY_BYTES = 128 * 1024 * 1024
# What an interpreter may need in order to start. Nothing else is inherited, so no secret is.
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "PYTHONUSERBASE", "SYSTEMROOT")


@dataclass(frozen=True)
class Job:
    function: str
    """`module:name` of a function that takes bytes and keyword arguments and returns JSON data."""
    seconds: float
    memory_bytes: int


class JobFailed(Exception):
    def __init__(self, reason: Literal["deadline", "memory", "crash", "error"], trace: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.trace = trace


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self._pipes = asyncio.Lock()

    @classmethod
    async def start(cls, preload: Sequence[str]) -> Self:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",  # a `config.py` in the working folder must not stand in for our package
            "-m",
            "acquisition.workers.serve",
            *preload,
            env=environment | {"PYTHONPATH": str(Path(__file__).parents[2])},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the parent, which then closes the pool
        )
        return cls(process)

    @property
    def alive(self) -> bool:
        return self._process.stdout is not None and not self._process.stdout.at_eof()

    async def run(self, job: Job, content: bytes, arguments: Mapping[str, object]) -> Any:
        try:
            async with self._pipes, asyncio.timeout(job.seconds):
                reply = await self._exchange(
                    json_frame(asdict(job) | {"arguments": arguments}) + frame(content)
                )
        except TimeoutError:
            raise JobFailed("deadline") from None
        except (EOFError, OSError, ValueError) as error:
            raise JobFailed("crash") from error
        if "result" not in reply:
            raise JobFailed(reply["failure"], reply["trace"])
        return reply["result"]

    async def _exchange(self, request: bytes) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        requests.write(request)
        await requests.drain()
        (length,) = LENGTH.unpack(await replies.readexactly(LENGTH.size))
        if length > LARGEST_REPLY_BYTES:
            raise JobFailed("memory")
        return json.loads(await replies.readexactly(length))

    async def stop(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        async with self._pipes:
            await self._process.communicate(b"")  # unlike wait(), it also empties and closes the pipes
