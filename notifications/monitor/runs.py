"""Runs whose alert was missed, and runs that have stalled."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from config.settings.monitor import MonitorSettings
from notifications.alerts import Alerts, ledger, wording
from notifications.alerts.raising import PAUSED, pause_episode, raises_alerts
from notifications.monitor.lookouts import Change
from storage.runs import queries
from storage.runs.model import Run, Status
from storage.transactions import Reader


def is_stalled(run: Run, now: datetime, settings: MonitorSettings) -> bool:
    """A parent that waits for its children has no owner, and no work of its own that could stall."""
    is_at_work = run.status is Status.RUNNING and run.owner is not None
    return is_at_work and _idle_seconds(run, now) >= settings.stall_seconds


def missed(reader: Reader, alerts: Alerts) -> Iterator[Change]:
    paused = {
        pause_episode(reader, run): run for run in queries.with_status(reader, PAUSED) if raises_alerts(run)
    }
    told = ledger.open_episodes(reader, "paused")
    if gone_on := told - paused.keys():
        yield partial(alerts.end_episodes, episodes=gone_on)
    for run in (
        *queries.awaiting_alert(reader),
        *(run for episode, run in paused.items() if episode not in told),
    ):
        yield partial(alerts.run_changed, run=run)


def stalls(settings: MonitorSettings, reader: Reader, alerts: Alerts) -> Iterator[Change]:
    """A swarm has stalled, as one, for as long as any of its workers has."""
    running, warned = queries.with_status(reader, [Status.RUNNING]), ledger.open_episodes(reader, "stalled")
    for run in filter(raises_alerts, running):
        episode = f"stalled:{run.id}"
        workers = [each for each in running if each.owner and run.id in (each.id, each.parent_id)]
        idle = [_idle_seconds(each, reader.now) for each in workers if is_stalled(each, reader.now, settings)]
        if idle and episode not in warned:
            yield partial(
                alerts.raise_event, notice=wording.stalled(run, max(idle)), run=run, episode=episode
            )
        elif workers and not idle and episode in warned:
            yield partial(alerts.end_episodes, episodes=[episode], recovery=wording.recovered(run), run=run)


def _idle_seconds(run: Run, now: datetime) -> float:
    return (now - (run.progress_at or now)).total_seconds()
