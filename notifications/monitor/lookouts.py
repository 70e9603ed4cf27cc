"""A lookout compares what is so with the episodes that are open, and yields the writes that would bring
the two in line. It only reads, so a check that finds nothing new writes nothing."""

from collections.abc import Callable, Iterator
from functools import partial

from notifications.alerts import Alerts, Notice, ledger
from storage.transactions import Reader, Transaction

Change = Callable[[Transaction], None]
Lookout = Callable[[Reader, Alerts], Iterator[Change]]


def while_it_lasts(
    reader: Reader, alerts: Alerts, episode: str, warning: Notice | None, recovery: Notice | None = None
) -> Iterator[Change]:
    """For one trouble, which is over when there is no `warning`."""
    is_open = episode in ledger.open_episodes(reader, episode.partition(":")[0])
    if warning and not is_open:
        yield partial(alerts.raise_event, notice=warning, episode=episode)
    elif is_open and not warning:
        yield partial(alerts.end_episodes, episodes=[episode], recovery=recovery)
