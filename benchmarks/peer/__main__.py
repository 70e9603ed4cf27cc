"""Footnotes beside gpt-researcher, on the same fakes. docs/performance.md has the method.

python -m benchmarks.peer PYTHON_OF_THE_PEER
"""

import argparse
import asyncio
import os
import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.peer.measuring import Cost, measure
from benchmarks.peer.model import INVENTED_FIGURES, INVENTED_SOURCES, Script
from benchmarks.peer.stage import Stage
from benchmarks.peer.subjects import DEEP_QUESTION, TOPICS
from benchmarks.peer.tools import Footnotes, Peer

DEEP_REPORTS = 3
STANDARD_REPORTS = len(TOPICS) - 1  # the first topic warms the tools
# The label, the figure, its format, and the most that Footnotes may take of the peer's.
ROWS = (
    ("Pages read", "pages", ".1f", None),
    ("Kilobytes of those", "page_kilobytes", ",.0f", None),
    ("Model calls", "model_calls", ".1f", None),
    ("Words of the report", "words", ",.0f", None),
    ("Wall time, s", "seconds", ".2f", 0.5),
    ("Critical path, s", "critical_seconds", ".2f", None),
    ("CPU time, s", "cpu_seconds", ".2f", 0.5),
    ("Prompt characters", "prompt_characters", ",.0f", 0.5),
    ("Characters for checking", "checking_characters", ",.0f", None),
    ("Peak memory, MiB", "mebibytes", ".0f", None),
)
MOST_OF_THE_CRITICAL_PATH = 1.5


async def main(python: Path, folder: Path, most: int) -> bool:
    print(f"Load average before the start: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    async with (
        Stage().open() as stage,
        Peer.running(python, folder, stage) as peer,
        Footnotes.running(folder, stage) as footnotes,
    ):

        async def both(question: str, *, lies: bool = False) -> tuple[Cost, Cost]:
            """The peer goes first, and Footnotes is asked to read as many pages as it did."""
            script = partial(Script, question, lies=lies)
            theirs = await measure(stage, script(), peer.process, partial(peer.report, question))
            report = partial(footnotes.report, question, theirs.pages)
            return theirs, await measure(stage, script(), footnotes.process, report)

        first, *others = TOPICS
        await both(first)
        print(f"gpt-researcher {peer.version} and Footnotes are warm")
        met = compare("Standard", [await both(question) for question in others[:most]])
        met += compare("Deep", [await both(DEEP_QUESTION) for _ in range(min(DEEP_REPORTS, most))])
        theirs, ours = await both(first, lies=True)
    told = len(INVENTED_FIGURES) + len(INVENTED_SOURCES)
    print(f"\nOf {told} inventions, the body has {theirs.inventions} in the peer's report,", end=" ")
    print(f"and {ours.inventions} in that of Footnotes (target 0)")
    return all(met) and not ours.inventions


def compare(title: str, pairs: Sequence[tuple[Cost, Cost]]) -> list[bool]:
    """Prints the means, and gives whether each target was met."""
    print(f"\n{f'{title}, mean of {len(pairs)}':26}{'peer':>10}{'Footnotes':>11}{'ratio':>7}")
    peers, own = zip(*pairs, strict=True)
    met = []
    for label, figure, form, most in ROWS:
        theirs, ours = (mean(getattr(cost, figure) for cost in costs) for costs in (peers, own))
        ratio = f"{ours / theirs:7.2f}" if theirs else ""
        print(f"{label:26}{theirs:>10{form}}{ours:>11{form}}{ratio}", f"  (target {most})" if most else "")
        met.append(not most or ours <= most * theirs)
    theirs, ours = (mean(cost.seconds / cost.critical_seconds for cost in costs) for costs in (peers, own))
    target = f"(target {MOST_OF_THE_CRITICAL_PATH})"
    print(f"{'Wall time / critical path':26}{theirs:10.2f}{ours:11.2f}{'':10}{target}")
    by_job = Counter()
    for call in (call for cost in own for call in cost.prompts):
        by_job[call.kind] += call.size // len(own)
    print("The prompts of Footnotes:", ", ".join(f"{job} {size:,}" for job, size in by_job.items()))
    return [*met, ours <= MOST_OF_THE_CRITICAL_PATH]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="the interpreter of an environment with gpt-researcher")
    parser.add_argument("--most", type=int, default=STANDARD_REPORTS, help="reports of each kind, at most")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sys.exit(not asyncio.run(main(arguments.python.absolute(), Path(scratch), max(arguments.most, 1))))
