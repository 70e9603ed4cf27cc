"""The overview as people read it, in sections of rows, and as programs do."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from pydantic_core import to_jsonable_python

from adapters.port import Condition
from adapters.text import shortened
from config.durations import duration
from config.phrases import Phrase, say
from config.sizes import MEBIBYTE
from gateway.app import App
from gateway.chat.root_message import Standing, dotted, state_of
from gateway.cluster.roster import Entry
from gateway.operating.overview import Call, Overview, Spending, overview
from gateway.runs.reports import summary_json
from notifications.monitor.credit import FRESH_FOR, amount_of
from storage.providers import ProviderState
from storage.runs.model import Run, Status

Row = Sequence[Phrase | str]
LONGEST_QUESTION = 60


@dataclass(frozen=True)
class Section:
    title: Phrase
    rows: Sequence[Row]
    is_trouble: bool = False


@dataclass(frozen=True)
class StatusView:
    stored: Overview
    gateway: str | None
    """Who holds this data folder's lock, or the lease."""
    processes: Sequence[Entry] | None = None
    """On PostgreSQL, the gateways and workers that are alive."""

    @classmethod
    async def of(cls, app: App, job: str | None = None) -> "StatusView":
        read = app.database.read
        stored = await read(overview, app.services.settings, job)
        return cls(stored, await read(app.member.leader), await read(app.member.everyone))

    def sections(self) -> list[Section]:
        """Without those that have nothing to show."""
        stored, activity, counts = self.stored, self.stored.activity, self.stored.activity.counts
        warnings = [(self._ago(each.raised_at), each.notice.headline) for each in stored.warnings]
        failures = [(run.id, self._ago(run.finished_at), run.detail or "") for run in activity.failures]
        unsettled = [
            (each.id, say(f"receipt.state_{each.state}"), each.event, str(each.to), each.detail or "")
            for each in activity.unsettled_deliveries
        ]
        usage = say("operating.title_usage_of_run" if stored.job else "operating.title_usage_today")
        sections = [
            Section(say("operating.title_run"), [*self._job(stored.job)] if stored.job else []),
            Section(say("operating.title_overview"), [*self._gateway(), *self._queues()]),
            Section(say("cluster.processes"), [*self._processes()]),
            Section(say("operating.title_warnings"), warnings, is_trouble=True),
            _counted("unfinished", [self._run(run) for run in activity.unfinished], counts.unfinished),
            _counted("failures", failures, counts.failures, is_trouble=True),
            _counted(
                "uncertain_calls",
                self._calls(activity.uncertain_calls),
                counts.uncertain_calls,
                is_trouble=True,
            ),
            _counted("unsettled", unsettled, counts.unsettled_deliveries, is_trouble=True),
            _counted("reservations", self._calls(activity.reservations), counts.reservations),
            Section(usage, [self._spending(each) for each in activity.usage]),
            Section(say("operating.title_providers"), [self._provider(each) for each in stored.providers]),
            Section(say("operating.title_origins"), [*self._pauses()]),
        ]
        return [each for each in sections if each.rows]

    def json(self) -> dict[str, Any]:
        stored, activity, beat = self.stored, self.stored.activity, self.stored.beat
        receipts = [
            {
                "id": r.id,
                "run": r.run,
                "event": r.event,
                "to": str(r.to),
                "state": r.state,
                "detail": _words(r.detail),
            }
            for r in activity.unsettled_deliveries
        ]
        platforms = {
            name: {
                side: {"state": each.state, "why": _words(each.why)} for side, each in vars(health).items()
            }
            for name, health in (beat.platforms if beat else {}).items()
        }
        shown = {
            "at": stored.at,
            "job": stored.job and summary_json(stored.job),
            "gateway": {"holder": self.gateway, "checked_at": beat and beat.at, "platforms": platforms},
            "processes": self.processes or [],
            "runs": stored.runs,
            "outbox": {"waiting": activity.waiting_deliveries, "oldest_at": activity.oldest_waiting_at},
            "warnings": [
                {
                    "event": each.notice.event,
                    "text": _words(each.notice.headline),
                    "raised_at": each.raised_at,
                }
                for each in stored.warnings
            ],
            "counts": activity.counts,
            "unfinished": [summary_json(run) for run in activity.unfinished],
            "failures": [summary_json(run) for run in activity.failures],
            "uncertain_calls": activity.uncertain_calls,
            "unsettled_deliveries": receipts,
            "reservations": activity.reservations,
            "usage": activity.usage,
            "providers": [asdict(each) | {"why": _words(each.why)} for each in stored.providers],
            "paused_origins": stored.paused_origins,
            "storage": stored.storage,
        }
        return dict(to_jsonable_python(shown))

    def _job(self, run: Run) -> Iterator[Row]:
        yield self._run(run)
        if run.detail:
            yield "", run.detail

    def _gateway(self) -> Iterator[Row]:
        beat = self.stored.beat
        state = (
            say("operating.running", holder=self.gateway) if self.gateway else say("operating.not_running")
        )
        checked = say("operating.last_check", ago=self._ago(beat.at)) if beat else say("operating.no_check")
        yield say("operating.gateway"), dotted(state, checked)
        for name, health in beat.platforms.items() if beat and self.gateway else ():
            yield (
                name,
                say(
                    "operating.platform",
                    inbound=_condition(health.inbound),
                    outbound=_condition(health.outbound),
                ),
            )

    def _processes(self) -> Iterator[Row]:
        if self.processes is None:
            return
        for each in self.processes:
            role = say("cluster.role_leader" if each.is_leading else f"cluster.role_{each.role}")
            load = say("cluster.slots_in_use", used=each.working, slots=each.slots) if each.slots else ""
            yield role, say("cluster.process", pid=str(each.pid), host=each.host), load
        if not any(each.slots for each in self.processes):
            yield say("cluster.role_worker"), say("cluster.nobody_works")

    def _queues(self) -> Iterator[Row]:
        stored, activity = self.stored, self.stored.activity
        counts = [
            say("operating.so_many", what=say(f"status.{status}"), number=number)
            for status, number in stored.runs.items()
            if number or status in (Status.QUEUED, Status.RUNNING)
        ]
        yield say("operating.runs"), dotted(*counts)
        waiting = [say("operating.waiting_to_be_sent", number=activity.waiting_deliveries)]
        if activity.oldest_waiting_at:
            waiting.append(say("operating.oldest", ago=self._ago(activity.oldest_waiting_at)))
        yield say("operating.outbox"), dotted(*waiting)
        for each in stored.storage:
            name = each.name.partition(" ")[2]
            label = say("operating.library", name=name) if name else say("operating.reports")
            yield label, say("operating.room", used=each.used / MEBIBYTE, allowed=each.allowed / MEBIBYTE)

    def _run(self, run: Run) -> Row:
        state = (
            say("status.queued") if run.status is Status.QUEUED else state_of(run, Standing(self.stored.at))
        )
        return run.id, state, shortened(run.question, LONGEST_QUESTION)

    def _calls(self, calls: Sequence[Call]) -> list[Row]:
        return [
            (call.run_id or "-", self._ago(call.started_at), _cost(call.usd), call.what) for call in calls
        ]

    def _spending(self, used: Spending) -> Row:
        facts = [say("operating.calls", count=used.calls), _cost(used.usd)]
        if used.input_tokens is not None and used.output_tokens is not None:
            facts.append(say("operating.tokens", input=used.input_tokens, output=used.output_tokens))
        elif used.output_tokens is not None:
            facts.append(say("operating.tokens_out", count=used.output_tokens))
        if used.credits is not None:
            facts.append(amount_of(used.credits, "credits"))
        if used.unreported:
            facts.append(say("operating.unreported", number=used.unreported))
        return used.provider, dotted(*facts, say("operating.latest", ago=self._ago(used.latest_at)))

    def _provider(self, provider: ProviderState) -> Row:
        facts = [say("operating.balance_unknown")]
        if provider.balance is not None and provider.balance_at:
            amount = amount_of(provider.balance, provider.unit)
            facts = [say("operating.balance", amount=amount, ago=self._ago(provider.balance_at))]
            facts += [say("operating.stale")] if self.stored.at - provider.balance_at > FRESH_FOR else []
        if provider.trouble:
            trouble = say(f"operating.trouble_{provider.trouble}")
            facts += [trouble, self._ago(provider.observed_at), *filter(None, [provider.why])]
        return provider.name, dotted(*facts)

    def _pauses(self) -> Iterator[Row]:
        for origin, until in self.stored.paused_origins.items():
            yield origin, say("operating.paused_for", time=duration((until - self.stored.at).total_seconds()))

    def _ago(self, moment: datetime | None) -> Phrase:
        assert moment
        return say("operating.ago", time=duration(max(0, (self.stored.at - moment).total_seconds())))


def _counted(name: str, rows: Sequence[Row], total: int, *, is_trouble: bool = False) -> Section:
    wording = "operating.title_some" if total > len(rows) else "operating.title_all"
    return Section(
        say(wording, title=say(f"operating.title_{name}"), shown=len(rows), total=total), rows, is_trouble
    )


def _condition(condition: Condition) -> Phrase:
    state = say(f"operating.condition_{condition.state}")
    return say("operating.because", state=state, why=condition.why) if condition.why else state


def _cost(usd: float | None) -> Phrase:
    return say("operating.cost_unknown") if usd is None else say("spending.amount_usd", amount=usd)


def _words(phrase: Phrase | None) -> str | None:
    return phrase.render() if phrase else None
