"""The browser's limits, and which of the walls around it this system has granted."""

from collections.abc import Collection
from dataclasses import dataclass

from config.findings import Finding
from config.phrases import Phrase, say

AT_ONCE = 2
MOST_WAITING = 8
IDLE_SECONDS = 60
LIFETIME_SECONDS = 30 * 60
REQUIRED = {"sandboxed": ("namespace", "sandbox"), "strict": ("namespace", "cgroup", "sandbox")}
"""The boundaries without which the browser does not start, by `browser_isolation`."""


@dataclass(frozen=True)
class Boundaries:
    namespace: bool
    cgroup: bool
    sandbox: bool

    @property
    def findings(self) -> list[Finding]:
        return [
            _finding(self.namespace, say("browser.namespace"), say("browser.no_namespace")),
            _finding(self.cgroup, say("browser.cgroup"), say("browser.no_cgroup")),
            _finding(self.sandbox, say("browser.sandbox"), say("browser.no_sandbox")),
        ]

    def lacking(self, required: Collection[str]) -> list[Phrase]:
        named = zip(vars(self), self.findings, strict=True)
        return [finding.detail for name, finding in named if name in required and finding.verdict != "ok"]


def _finding(holds: bool, if_so: Phrase, if_not: Phrase) -> Finding:
    return Finding("browser", "ok", if_so) if holds else Finding("browser", "warning", if_not)
