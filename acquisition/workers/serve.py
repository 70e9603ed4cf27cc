"""A worker's own side: `python -P -m acquisition.workers.serve MODULE_TO_PRELOAD...`."""

import gc
import json
import os
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import Any

from acquisition.workers.frames import json_frame, read_frame

_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 5


def main(preload: list[str]) -> None:
    _die_with_parent()
    # Whatever a library prints must not land among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    for module in preload:
        import_module(module)
    gc.freeze()
    gc.set_threshold(50_000)  # a job makes many small objects, and next to no cycles
    with suppress(EOFError, BrokenPipeError):
        while True:
            request = json.loads(read_frame(sys.stdin.buffer))
            replies.write(_answer(request, read_frame(sys.stdin.buffer)))
            replies.flush()


def _answer(request: dict[str, Any], content: bytes) -> bytes:
    module, _, name = request["function"].partition(":")
    try:
        _limit(request["memory_bytes"], request["seconds"] + _GRACE_SECONDS)
        return json_frame({"result": getattr(import_module(module), name)(content, **request["arguments"])})
    except MemoryError:
        return json_frame({"failure": "memory", "trace": ""})
    except Exception:  # noqa: BLE001 - the pool raises it again, as JobFailed
        return json_frame({"failure": "error", "trace": traceback.format_exc(limit=-8)})
    finally:
        _limit(request["memory_bytes"], seconds=0)


def _limit(memory_bytes: int, seconds: float) -> None:
    """The pool keeps the deadline. The timer here only ends a hung job whose parent is gone."""
    if sys.platform == "win32":
        return
    import resource

    signal.setitimer(signal.ITIMER_REAL, seconds)
    with suppress(ValueError, OSError):  # macOS has no such cap, and the operator's own may be lower
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, resource.getrlimit(resource.RLIMIT_AS)[1]))


def _die_with_parent() -> None:
    """At once on Linux. Elsewhere a worker ends when its input does, or by its timer."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1:])
