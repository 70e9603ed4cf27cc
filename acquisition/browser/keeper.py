"""Stands between Playwright and Chromium: `python -I keeper.py PLAN CHROMIUM ARGUMENT...`.

It shuts Chromium into a network with nothing in it but a few listening sockets, which it hands to
the gateway. It then holds Chromium to its memory and its lifetime, and ends it when the gateway's
line goes dead. It runs with an empty environment, so it imports only the standard library.
"""

import ctypes
import fcntl
import json
import os
import select
import shutil
import signal
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_PLAYWRIGHT_PIPES = (3, 4)
_CHECK_SECONDS = 0.25
_NEW_USER_AND_NETWORK = 0x10000000 | 0x40000000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_NOBODY = 65534


@dataclass(frozen=True)
class Plan:
    line: str
    """The path of the gateway's socket."""
    scratch: str
    doors: int
    isolate: bool
    required: Sequence[str]
    """The boundaries without which Chromium is not started."""
    memory_bytes: int
    lifetime_seconds: float


def main(plan: Plan, command: list[str]) -> None:
    line = socket.socket(socket.AF_UNIX)
    line.connect(plan.line)
    cgroup = make_cgroup(_own_cgroup(), plan.memory_bytes) if plan.isolate else None
    try:
        has_namespace = plan.isolate and _try_namespace()
        doors = [socket.create_server(("127.0.0.1", 0)) for _ in range(plan.doors)]
        has_cgroup = cgroup is not None and _can_join(cgroup)
        granted = {"namespace": has_namespace, "cgroup": has_cgroup}
        socket.send_fds(line, [json.dumps(granted).encode()], [door.fileno() for door in doors])
        if any(name in plan.required and not holds for name, holds in granted.items()):
            return
        # Whatever Chromium sends on its own account goes to a port where nobody listens.
        with socket.socket() as nowhere:
            nowhere.bind(("127.0.0.1", 0))
            command.append(f"--proxy-server=127.0.0.1:{nowhere.getsockname()[1]}")
            _watch(_start(command, cgroup if has_cgroup else None), line, plan)
    finally:
        _clean_up(plan, cgroup)


def make_cgroup(own: Path | None, memory_bytes: int) -> Path | None:
    """Beside our own, since a cgroup that holds processes cannot share out memory among children."""
    with suppress(OSError):
        if own and "memory" in (own.parent / "cgroup.subtree_control").read_text().split():
            cgroup = own.with_name(f"footnotes-browser-{os.getpid()}")
            cgroup.mkdir()
            (cgroup / "memory.max").write_text(str(memory_bytes))
            return cgroup
    return None


def _own_cgroup() -> Path | None:
    with suppress(OSError):
        for entry in Path("/proc/self/cgroup").read_text().splitlines():
            if entry.startswith("0::/") and (path := entry.removeprefix("0::/")):
                return Path("/sys/fs/cgroup", path)
    return None


def _join(cgroup: Path | None) -> None:
    if cgroup:
        (cgroup / "cgroup.procs").write_text(str(os.getpid()))


def _can_join(cgroup: Path) -> bool:
    return _works_in_a_child(lambda: _join(cgroup))


def _try_namespace() -> bool:
    """Some systems let a process in and then deny it everything, and there is no way back out."""
    is_allowed = sys.platform == "linux" and _works_in_a_child(_enter_namespace)
    if is_allowed:
        _enter_namespace()
    return is_allowed


def _works_in_a_child(step: Callable[[], None]) -> bool:
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        step()
        os._exit(0)
    finally:
        os._exit(1)


def _enter_namespace() -> None:
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None).unshare(_NEW_USER_AND_NETWORK):
        raise PermissionError
    # Chromium's own sandbox refuses to run as root.
    Path("/proc/self/uid_map").write_text(f"{user or _NOBODY} {user} 1")
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/gid_map").write_text(f"{group or _NOBODY} {group} 1")
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def _with_one_list_of_features(command: list[str]) -> list[str]:
    """Chromium would read only the last list, and Playwright gives one too."""
    flag = "--disable-features="
    features = [each.removeprefix(flag) for each in command if each.startswith(flag)]
    return [*(each for each in command if not each.startswith(flag)), flag + ",".join(features)]


def _start(command: list[str], cgroup: Path | None) -> subprocess.Popen[bytes]:
    chromium = subprocess.Popen(command, pass_fds=_PLAYWRIGHT_PIPES, preexec_fn=lambda: _join(cgroup))
    for pipe in _PLAYWRIGHT_PIPES:
        os.close(pipe)
    return chromium


def _watch(chromium: subprocess.Popen[bytes], line: socket.socket, plan: Plan) -> None:
    end = time.monotonic() + plan.lifetime_seconds
    while chromium.poll() is None and time.monotonic() < end:
        if select.select([line], [], [], _CHECK_SECONDS)[0]:
            break
        used = _memory_by_process()
        if sum(used.values()) > plan.memory_bytes:
            _kill(max(used, key=used.__getitem__))  # as a rule one page's process, so the others go on
    chromium.kill()
    chromium.wait()


def _memory_by_process() -> dict[int, int]:
    """For the others in our process group, which Playwright made for us. Empty without `/proc`."""
    used = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process := int(folder.name)) != os.getpid() and os.getpgid(process) == os.getpid():
                lines = (folder / "status").read_text().splitlines()
                own = (line for line in lines if line.startswith(("RssAnon", "RssShmem", "VmSwap")))
                used[process] = 1024 * sum(int(line.split()[1]) for line in own)
    return used


def _kill(process: int) -> None:
    with suppress(OSError):
        os.kill(process, signal.SIGKILL)


def _clean_up(plan: Plan, cgroup: Path | None) -> None:
    for process in _memory_by_process():
        _kill(process)
    shutil.rmtree(plan.scratch, ignore_errors=True)
    if cgroup:
        time.sleep(_CHECK_SECONDS)  # it cannot be removed until the killed have left it
        with suppress(OSError):
            cgroup.rmdir()


if __name__ == "__main__":
    main(Plan(**json.loads(sys.argv[1])), _with_one_list_of_features(sys.argv[2:]))
