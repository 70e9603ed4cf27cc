"""A year of history, made of copies of one real run's rows."""

import random
from datetime import timedelta

from sqlalchemy import select

from config.addresses import Account
from notifications.tables import alerts, deliveries, parts
from storage.runs import questions, tables
from storage.runs.tables import runs
from storage.spending.ledger import calls

MEMBER = Account("slack", "U0MEMBER")  # who asked one run in 20
RARE_WORD = "lighthouse"
_BATCH = 2000
_YEAR, _ALERTS_KEPT = timedelta(days=365), timedelta(days=29)
_WORDS = [f"{first}{last}" for first in ("sq", "ver", "con", "al", "tri") for last in ("ite", "tex", "ment")]


def multiply(tx, count):
    """Each run has a paid call, and those of the last month an alert and its receipt."""
    real = {table: tx.first(select(table))._asdict() for table in (runs, alerts, deliveries, parts)}
    chance = random.Random(1)
    for start in range(0, count, _BATCH):
        rows = {table: [] for table in (runs, tables.questions, calls, alerts, deliveries, parts)}
        for n in range(start, min(count, start + _BATCH)):
            at = tx.now - _YEAR * (1 - n / count) - timedelta(hours=2)
            for table, row in _rows(n, at, tx.now - at < _ALERTS_KEPT, chance):
                rows[table].append({k: v for k, v in real.get(table, {}).items() if k != "serial"} | row)
        for table, values in rows.items():
            if values:
                tx._connection.execute(table.insert(), values)


def _rows(n, at, is_recent, chance):
    run, alert, delivery = (f"{prefix}_{n:010}" for prefix in "rad")
    words = [*chance.choices(_WORDS, k=9), *([RARE_WORD] if n % 10_000 == 0 else [])]
    question = f"How does the {' '.join(words)} work?"
    moments = dict.fromkeys(("created_at", "started_at", "progress_at", "finished_at"), at)
    asker = str(MEMBER) if n % 20 == 0 else f"slack:U{n % 200:07}"
    status = "failed" if n % 50 == 1 else "completed"
    own = {"id": run, "budget_scope": run, "question": question, "asker": asker, "status": status}
    yield runs, own | moments | {"archived": n % 5000 == 7, "size": 10_000, "cost_usd": 0.02}
    yield (
        tables.questions,
        {"serial": n + 2, "words": questions.folded(question)},
    )  # the real run is the first
    call = {"kind": "model", "provider": "hosted", "what": "writer", "is_paid": True, "state": "done"}
    spent = {"usd": 0.02, "tokens": 9000, "input_tokens": 8000, "output_tokens": 1000}
    yield (
        calls,
        call
        | spent
        | {"run_id": run, "budget_scope": run, "person": asker, "started_at": at, "finished_at": at},
    )
    if is_recent:
        yield alerts, {"id": alert, "run_id": run, "raised_at": at}
        yield deliveries, {"id": delivery, "run_id": run, "alert_id": alert, "created_at": at}
        yield parts, {"delivery_id": delivery}
