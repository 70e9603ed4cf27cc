"""Runs an MCP server, and ends it with all that it started when its owner is gone.

`python keeper.py OWNER_PID PROGRAM...`, as the leader of a process group. A server need not stop
when its input closes, and a launcher such as `npx` leaves the real server a process further down.
"""

import os
import signal
import subprocess
import sys
import time

_LOOK_SECONDS = 0.2


def main(owner: int, command: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: _end_the_group())
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(str(error))
    # With the server alone holding the pipes, its death is seen at once.
    os.close(sys.stdin.fileno())
    os.close(sys.stdout.fileno())
    while server.poll() is None and os.getppid() == owner:
        time.sleep(_LOOK_SECONDS)
    _end_the_group()


def _end_the_group() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
