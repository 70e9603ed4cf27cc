"""`/metrics`, for Prometheus. Each scrape reads what is stored, so a restart resets nothing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from adapters.port import Adapter
from gateway.app import App
from gateway.cluster.member import Member
from gateway.cluster.roster import Role
from gateway.http.health import readiness
from gateway.operating.overview import Overview, overview
from notifications.monitor import Monitor
from storage.providers import Trouble
from storage.transactions import Reader

Sample = tuple[*tuple[str, ...], float | None]
"""The values of the labels, and then the measure."""


@dataclass(frozen=True)
class Metrics:
    app: App
    monitor: Monitor

    async def scrape(self, _request: web.Request) -> web.Response:
        stored = await self.app.database.read(overview, self.app.configuration.settings)
        registry = CollectorRegistry(auto_describe=False)
        checks, adapters = readiness(self.app, self.monitor), self.app.services.adapters
        registry.register(
            _Scrape(stored, checks, adapters, await self.app.database.read(_processes, self.app.member))
        )
        ProcessCollector(registry=registry)
        return web.Response(body=generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_LATEST})


@dataclass(frozen=True, eq=False)
class _Scrape:
    stored: Overview
    checks: Mapping[str, bool]
    adapters: Mapping[str, Adapter]
    processes: Sequence[Metric]

    def collect(self) -> Iterator[Metric]:
        yield _gauge("ready", "Whether a check of /readyz passes.", "check", self.checks.items())
        links = (
            (name, direction, condition.state == "up")
            for name, adapter in self.adapters.items()
            for direction, condition in vars(adapter.health()).items()
            if condition.state in ("up", "down")
        )
        yield _gauge("platform_up", "Whether a platform works.", "platform direction", links)
        yield from self.processes
        yield from _work(self.stored)
        yield from _providers(self.stored)


def _processes(reader: Reader, member: Member) -> list[Metric]:
    everyone = member.everyone(reader)
    roles = ["gateway"] if everyone is None else [each.role for each in everyone]
    counts = ((role, roles.count(role)) for role in get_args(Role))
    return [
        _gauge("leader", "Whether this gateway is the one that leads.", "", [(member.is_leading,)]),
        _gauge("processes", "Gateways and workers that are alive.", "role", counts),
        _gauge("run_slots", "Runs that they can work at once, together.", "", [(member.slots(reader),)]),
    ]


def _work(stored: Overview) -> Iterator[Metric]:
    activity, counts = stored.activity, stored.activity.counts
    waited = (stored.at - (activity.oldest_waiting_at or stored.at)).total_seconds()
    yield _gauge("runs", "Stored runs, workers included.", "status", stored.runs.items())
    for name, meaning, value in (
        ("deliveries_waiting", "Messages that wait to be sent.", activity.waiting_deliveries),
        ("delivery_wait_seconds", "How long the oldest of them has waited.", max(0, waited)),
        (
            "deliveries_unsettled",
            "Uncertain or refused messages that need a person.",
            counts.unsettled_deliveries,
        ),
        ("calls_under_way", "Paid calls that are reserved and not yet answered.", counts.reservations),
        ("calls_uncertain", "Paid calls of the last 7 days that got no answer.", counts.uncertain_calls),
        ("origins_paused", "Sites that have asked for a pause.", len(stored.paused_origins)),
    ):
        yield _gauge(name, meaning, "", [(value,)])
    yield _gauge("storage_used_bytes", "Room taken.", "store", ((s.name, s.used) for s in stored.storage))
    yield _gauge(
        "storage_allowed_bytes", "Room allowed.", "store", ((s.name, s.allowed) for s in stored.storage)
    )


def _providers(stored: Overview) -> Iterator[Metric]:
    usage, known = stored.activity.usage, stored.providers
    tokens = [(u.provider, "input", u.input_tokens) for u in usage] + [
        (u.provider, "output", u.output_tokens) for u in usage
    ]
    troubles = ((p.name, kind, p.trouble == kind) for p in known for kind in get_args(Trouble))
    balances = ((p.name, p.unit, p.balance) for p in known if p.unit)
    ages = ((p.name, (stored.at - p.balance_at).total_seconds()) for p in known if p.balance_at)
    yield _gauge("calls_today", "Calls in this UTC day.", "provider", ((u.provider, u.calls) for u in usage))
    yield _gauge("tokens_today", "Tokens reported in this UTC day.", "provider direction", tokens)
    yield _gauge(
        "spent_today_usd", "Dollars spent in this UTC day.", "provider", ((u.provider, u.usd) for u in usage)
    )
    yield _gauge(
        "provider_trouble", "Whether the latest call met this trouble.", "provider trouble", troubles
    )
    yield _gauge("provider_balance", "The balance that was last reported.", "provider unit", balances)
    yield _gauge("provider_balance_age_seconds", "The age of that report.", "provider", ages)


def _gauge(name: str, meaning: str, labels: str, samples: Iterable[Sample]) -> Metric:
    """A measure that is unknown has no sample."""
    gauge = GaugeMetricFamily(f"footnotes_{name}", meaning, labels=labels.split())
    for *values, measure in samples:
        if measure is not None:
            gauge.add_metric(values, float(measure))
    return gauge
