"""Providers in trouble, balances that run low, and daily caps that are nearly spent."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import get_args

from sqlalchemy import func, select

from config.phrases import Phrase, say
from config.settings import Settings
from config.settings.monitor import MonitorSettings
from notifications.alerts import Alerts, Notice, ledger
from notifications.monitor.lookouts import Change, while_it_lasts
from notifications.tables import alerts as alert_rows
from storage import providers
from storage.providers import ProviderState, Trouble
from storage.spending.ledger import calls, of_today
from storage.spending.model import Cap
from storage.transactions import Reader

FRESH_FOR = timedelta(minutes=5)
SETTLED_AFTER = timedelta(minutes=15)
NEARLY_SPENT = 0.8
LOW, RECOVERED = "provider.low_credit", "provider.recovered"


def daily_caps(settings: Settings) -> list[Cap]:
    budgets = settings.budgets
    money = [Cap("usd", "day", budgets.day_usd), Cap("usd", "person", budgets.person_usd)]
    return [*(money if budgets.money_caps else ()), Cap("calls", "day", settings.providers.requests_per_day)]


def troubles(reader: Reader, alerts: Alerts) -> Iterator[Change]:
    """Each kind is raised once until the provider works again, however the kinds take turns."""
    warned, refusals = ledger.open_episodes(reader, "provider"), providers.untold_refusals(reader)
    for refusal in refusals:
        yield _warning(alerts, refusal.name, refusal.trouble, refusal.why)
        yield partial(providers.mark_told, refusal=refusal)
    for provider in providers.all_known(reader):
        name, trouble = provider.name, provider.trouble
        episodes = warned & {_episode(name, each) for each in get_args(Trouble)}
        has_refused = any(each.name == name for each in refusals)  # though its latest call may have worked
        if trouble and _episode(name, trouble) not in warned:
            yield _warning(alerts, name, trouble, provider.why)
        elif episodes and not trouble and not has_refused:
            recovery = Notice(RECOVERED, say("alert.provider_recovered", provider=name))
            if not _is_wavering(reader, provider, recovery):
                yield partial(alerts.end_episodes, episodes=episodes, recovery=recovery)


def _is_wavering(reader: Reader, provider: ProviderState, recovery: Notice) -> bool:
    """One that failed again soon after it recovered has to work for a while before it is believed."""
    if provider.observed_at is None or reader.now - provider.observed_at >= SETTLED_AFTER:
        return False
    warned_at = select(func.min(alert_rows.c.raised_at)).where(
        alert_rows.c.episode.in_([_episode(provider.name, each) for each in get_args(Trouble)])
    )
    lately = alert_rows.c.raised_at > reader.value(warned_at) - SETTLED_AFTER
    return recovery in reader.values(
        select(alert_rows.c.notice).where(lately, alert_rows.c.event == RECOVERED)
    )


def _episode(name: str, trouble: Trouble) -> str:
    return f"provider:{trouble}:{name}"


def _warning(alerts: Alerts, name: str, trouble: Trouble, why: Phrase | None) -> Change:
    """`why` may name the address of a provider, which is not for every channel."""
    notice = Notice(
        f"provider.{trouble}",
        say(f"alert.provider_{trouble}", provider=name),
        (say(f"alert.mend_{trouble}"),),
        private_details=(why,) if why else (),
    )
    return partial(alerts.raise_event, notice=notice, episode=_episode(name, trouble))


def balances(settings: MonitorSettings, reader: Reader, alerts: Alerts) -> Iterator[Change]:
    """A balance that is stale or unknown proves nothing, either way."""
    for provider in providers.all_known(reader):
        name, balance, unit = provider.name, provider.balance, provider.unit
        if balance is None or provider.balance_at is None or reader.now - provider.balance_at > FRESH_FOR:
            continue
        threshold, left = settings.threshold_of(name, unit), amount_of(balance, unit)
        advice = say("alert.credit_advice", threshold=amount_of(threshold, unit))
        warning = Notice(LOW, say("alert.low_credit", provider=name, left=left), (advice,))
        recovery = Notice(RECOVERED, say("alert.credit_recovered", provider=name, left=left))
        yield from while_it_lasts(
            reader, alerts, f"credit:{name}", warning if balance <= threshold else None, recovery
        )


def amount_of(amount: float, unit: str | None) -> Phrase:
    is_one_credit = unit == "credits" and round(amount) == 1
    return say("alert.one_credit") if is_one_credit else say(f"alert.amount_{unit}", amount=amount)


def spending(caps: Callable[[], Sequence[Cap]], reader: Reader, alerts: Alerts) -> Iterator[Change]:
    """Once a day for each cap. The next UTC day ends the warning without a word."""
    today, warned = f"cap:{reader.now:%Y-%m-%d}:", ledger.open_episodes(reader, "cap")
    if over := [each for each in warned if not each.startswith(today)]:
        yield partial(alerts.end_episodes, episodes=over)
    for cap in caps():
        for person, spent in _spent(reader, cap).items():
            episode = f"{today}{cap.measure}:{cap.most}:{person}"
            if cap.most and spent >= NEARLY_SPENT * cap.most and episode not in warned:
                yield partial(
                    alerts.raise_event, notice=Notice(LOW, _nearly(cap, spent, person)), episode=episode
                )


def _spent(reader: Reader, cap: Cap) -> dict[str, float]:
    """By person, or under no name. A call under way is left out, since it may cost less than it reserved."""
    amount = func.sum(calls.c.usd) if cap.measure == "usd" else func.count().filter(calls.c.kind == "request")
    query = select(calls.c.person, amount.label("spent")).where(
        of_today(reader.now), calls.c.state != "started"
    )
    by_person = {row.person: row.spent or 0 for row in reader.all(query.group_by(calls.c.person))}
    if cap.per == "person":
        return {person: spent for person, spent in by_person.items() if person}
    return {"": sum(by_person.values())}


def _nearly(cap: Cap, spent: float, person: str) -> Phrase:
    return say(f"alert.nearly_spent_{cap.measure}_{cap.per}", spent=spent, most=cap.most, person=person)
