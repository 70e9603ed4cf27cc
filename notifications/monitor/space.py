"""Storage that is near its allowance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from config.phrases import say
from config.sizes import MEBIBYTE
from notifications.alerts import Alerts, Notice, ledger
from notifications.monitor.lookouts import Change
from storage.transactions import Reader

# The gap keeps a store that hovers at the mark from being reported over and over.
NEARLY_FULL, ROOMY_AGAIN = 0.9, 0.85


@dataclass(frozen=True)
class Usage:
    name: str
    """Such as `reports`, or `library handbook`."""
    used: int
    allowed: int
    """In bytes, as `used` is."""
    is_private: bool = False
    """Only some chats may know its name."""


def shortages(usages: Sequence[Usage], reader: Reader, alerts: Alerts) -> Iterator[Change]:
    warned = ledger.open_episodes(reader, "storage")
    tight = {f"storage:{each.name}": each for each in usages if each.used > ROOMY_AGAIN * each.allowed}
    if over := warned - tight.keys():
        yield partial(alerts.end_episodes, episodes=over)
    for episode, usage in tight.items():
        if usage.used >= NEARLY_FULL * usage.allowed and episode not in warned:
            yield partial(alerts.raise_event, notice=_warning(usage), episode=episode)


def _warning(usage: Usage) -> Notice:
    sizes = {"used": usage.used / MEBIBYTE, "allowed": usage.allowed / MEBIBYTE}
    named, advice = say("alert.storage_low", name=usage.name, **sizes), (say("alert.storage_advice"),)
    if usage.is_private:
        return Notice("storage.low", say("alert.private_storage_low"), advice, private_details=(named,))
    return Notice("storage.low", named, advice)
