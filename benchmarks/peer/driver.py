"""gpt-researcher as a server that stays warm: a request on each line of input, a reply on each of output.

This file alone runs in the peer's own environment.
"""

import asyncio
import json
import os
import sys
from importlib.metadata import version

from tests.support.loopback import foreign_host

refused: list[str] = []


def stay_on_loopback(event: str, arguments: tuple) -> None:
    """The peer swallows most errors, so each refusal is also reported with the reply."""
    if host := foreign_host(event, arguments):
        refused.append(host)
        raise PermissionError(f"{host} is not on loopback")


async def main() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the peer prints as it works
    from gpt_researcher import GPTResearcher

    while line := await asyncio.to_thread(sys.stdin.readline):
        researcher = GPTResearcher(**json.loads(line), verbose=False)
        await researcher.conduct_research()
        report = await researcher.write_report()
        reply = {"report": report, "refused": refused, "version": version("gpt-researcher")}
        print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    asyncio.run(main())
