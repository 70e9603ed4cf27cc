"""An installation with something on every admin page. `mark` is put into every text that people choose."""

import random
from dataclasses import replace
from datetime import timedelta

from adapters.inbound import Sender
from config.phrases import say, verbatim
from config.settings.alerts import Route
from gateway.access import requests
from gateway.access.people import Person, Role
from gateway.access.tokens import Tokens, holder_named
from gateway.alerts.requests import SilenceRequest
from gateway.libraries import ordering
from gateway.overrides import changes
from gateway.runs.starting import Starter
from gateway.watches import making, store
from notifications import receipts
from notifications.model import Notice
from storage import providers
from storage.runs import life, queries
from storage.runs.model import Failed, Finished, Shortfall
from storage.runs.tables import runs
from storage.spending.ledger import calls
from tests.support.runs import new_run
from tests.support.waiting import eventually

ADMIN = Person.operator("terminal", "operator")
_PATHS = """
    libraries watches projects alerts receipts receipts/all routes routes/explain routes/silences status spend
    access access/audit tokens settings settings/models settings/secrets settings/instructions
"""
PAGES = {path.replace("/", "-"): f"/panel/{path}" for path in _PATHS.split()}
QUESTIONS = (
    "How tall is the Tarn lighthouse, and when was it first lit?",
    "كم يبلغ ارتفاع منارة الرأس ومتى أضيئت أول مرة؟",
    "Which harbours on the northern coast stay free of ice through the winter?",
    "Who painted the harbour wall blue?",
)
HANDBOOK = "# The keeper's handbook {}\n\nThe lamp is lit at dusk, and the lens is cleaned each morning. {}"


async def fill(gateway, chat, site, mark=""):
    """Returns the paths of all pages, by name."""
    app = gateway.app
    for path, status in (("/hooks/ok", 200), ("/hooks/unclear", 500), ("/hooks/gone", 410)):
        site.serve(path, "", status=status)
    await app.database.write(_history)
    await app.database.write(_routes, app, chat, site, mark)
    await app.database.write(_people, app, chat, mark)
    await app.database.write(_settings, app, mark)
    await _libraries(app, site, mark)
    await app.database.write(_alerts, app, mark)
    await app.database.write(_watches, app, chat, site, mark)
    [uncertain, *_] = await eventually(lambda: app.database.read(_once_all_are_sent))
    return {
        **PAGES,
        "library": "/panel/libraries/handbook?q=lamp",
        "receipt": f"/panel/receipts/{uncertain.id}",
        "routes-tested": f"/panel/routes?test={uncertain.id}",
    }


def _once_all_are_sent(reader):
    return not receipts.page(reader, state="requested")[0] and receipts.page(reader, state="uncertain")[0]


def _history(tx):
    dice = random.Random(7)
    for ago in range(1, 30):
        then, busy = tx.now - timedelta(days=ago), ago % 7 not in (5, 6)
        for _ in range(dice.randint(2, 5) if busy else dice.randint(0, 1)):
            run = life.create(tx, new_run())
            status = dice.choice(["completed"] * 9 + ["partial", "failed", "cancelled"])
            tx.execute(runs.update().where(runs.c.id == run.id).values(status=status, finished_at=then))
            provider, usd = dice.choice([("openai", 0.9), ("anthropic", 1.4)] * 6 + [("tavily", None)])
            call = {"kind": "model", "provider": provider, "what": "writer", "is_paid": True, "tokens": 0}
            state = "uncertain" if status == "failed" else "done"
            tx.insert(calls, **call, state=state, usd=usd and usd * dice.random(), started_at=then)


def _routes(tx, app, chat, site, mark):
    alerting = app.services.alerting
    for fields in (
        {"name": f"team{mark}"[:64], "to": str(chat.public)},
        {"name": "pager", "to": f"webhook:{site.url('/hooks/unclear')}", "events": "run.failed"},
        {"name": "archive", "to": f"webhook:{site.url('/hooks/ok')}", "events": "run.*", "content": False},
        {"name": "billing", "to": f"webhook:{site.url('/hooks/gone')}", "events": "provider.*"},
        {"name": "night", "to": str(chat.private), "severity": "error", "quiet_hours": "22:00-07:00"},
    ):
        alerting.add_route(tx, Route.model_validate(fields), ADMIN)
    silence = {"duration": "2h", "routes": "night", "reason": f"The move to the new server {mark}"}
    alerting.silence(tx, SilenceRequest.model_validate(silence), ADMIN)


def _alerts(tx, app, mark):
    for question in QUESTIONS:
        run = app.services.runs.create(tx, new_run(question=question + mark, asker_name=f"member{mark}"))
        is_last = question == QUESTIONS[-1]
        ending = (
            Failed(Shortfall("no_results", verbatim(f"Nothing was found. {mark}")))
            if is_last
            else Finished(b"", "", 4)
        )
        app.services.runs.end(tx, life.claim(tx, run, "a-worker"), ending)
    providers.observe(tx, "tavily", "payment_required", verbatim(f"Out of credits {mark}"))
    notice = Notice("provider.low_credit", verbatim(f"Tavily has 40 credits left. {mark}"))
    app.alerts.raise_event(tx, notice, episode="test:tavily")


def _people(tx, app, chat, mark):
    people = app.services.people
    people.grant(tx, str(chat.public), Role.MEMBER, ADMIN.account)
    people.grant(tx, str(chat.person(7)), Role.REVOKED, ADMIN.account)
    requests.make(tx, people.identify(tx, Sender(chat.person(8), f"stranger{mark}")), chat.private)
    Tokens(people).issue(tx, holder_named("nightly"), ADMIN, label=f"The nightly digest {mark}", days=90)
    Tokens(people).issue(tx, holder_named(str(chat.member)), ADMIN)


def _settings(tx, app, mark):
    current = app.current
    changes.set_settings(tx, current, {"budgets.run_usd": "5", "runs.at_once": "6"}, ADMIN)
    changes.set_endpoint(tx, current, "local", {"base_url": "http://127.0.0.1:9/v1"}, "a-key-of-ours", ADMIN)
    changes.set_price(tx, current, "local/small", {"input": "0.2", "output": "0.8"}, ADMIN)
    changes.set_role(tx, "writer", f"You write for engineers. Give version numbers. {mark}", ADMIN)
    changes.set_playbook(tx, "vendors", f"Choosing between vendors {mark}", f"Cover price. {mark}", ADMIN)


async def _libraries(app, site, mark):
    starter = Starter(app.services, ADMIN, "panel")
    text = HANDBOOK.format(*[mark.replace("<", "\\<")] * 2)
    upload = await ordering.Upload.of(f"handbook{mark.replace('/', '')}.md", None, text.encode())
    other = await ordering.Upload.of("دليل.txt", None, "تضاء المنارة عند الغروب كل يوم.".encode())
    await app.database.write(ordering.add, starter, "handbook", uploads=[upload], urls=[site.url("/tarn")])
    await app.database.write(ordering.add, starter, "منارات", uploads=[other])
    await eventually(lambda: app.database.read(lambda reader: not queries.count_active(reader)))


def _watches(tx, app, chat, site, mark):
    starter = Starter(app.services, ADMIN, "panel")
    for path in ("/tarn", "/hooks/ok"):
        asked = making.SiteWatchRequest.read({"url": site.url(path), "every": "6h", "to": str(chat.public)})
        watch = making.make(tx, starter, asked)
    why = say("watch.kept_failing", count=5, why=f"The site did not answer. {mark}")
    paused = replace(watch, id="w_paused", due_at=None, run_id=None, last_error=why)
    store.add(tx, replace(paused, kind="topic", subject=QUESTIONS[2] + mark))
