import shutil
import sys
import textwrap
from collections.abc import Sequence

from adapters.text import one_line
from config.clock import SystemClock
from config.findings import Finding
from config.phrases import say
from gateway.cli.console import Console
from gateway.cli.running import Exit, Shell, action
from gateway.doctor import examine, summary, verdict_of


@action()
async def doctor(shell: Shell, *, live: bool, as_json: bool) -> Exit:
    console = shell.console
    findings = await examine(shell.configuration, SystemClock(), live=live)
    is_well = all(each.verdict != "failed" for each in findings)
    if as_json:
        listed = [vars(each) | {"detail": each.detail.render()} for each in findings]
        console.json({"ok": is_well, "live": live, "findings": listed})
    else:
        _print(console, findings)
        console.text("")
        console.say(summary(findings))
        if not live:
            console.say(say("doctor.not_live"))
    return Exit.DONE if is_well else Exit.FAILED


def _print(console: Console, findings: Sequence[Finding]) -> None:
    """In columns. Only a terminal's lines are wrapped, so that `grep` finds a finding whole."""
    verdicts = [verdict_of(each).render(console.language) for each in findings]
    first, second = max(map(len, verdicts)), max(len(each.subject) for each in findings)
    wrapper = textwrap.TextWrapper(
        shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize,
        subsequent_indent=" " * (first + second + 4),
        break_long_words=False,
        break_on_hyphens=False,
    )
    for verdict, finding in zip(verdicts, findings, strict=True):
        detail = one_line(finding.detail.render(console.language))
        console.text(wrapper.fill(f"{verdict:{first}}  {finding.subject:{second}}  {detail}"))
