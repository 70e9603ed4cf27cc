"""A gateway with a run in every state that the panel can show. Each is a real run, on loopback."""

from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from adapters.inbound import Sender
from gateway.access.people import Person
from gateway.runs.starting import Starter, read_request
from storage.runs import queries
from storage.runs.model import ACTIVE
from tests.fakes.models import FakeOpenAI
from tests.fakes.models.sensible import draft, numbered, sensible, sensible_except
from tests.fakes.searxng import Searxng, ranked, result
from tests.fakes.site import Site, article
from tests.research.swarm import lighthouses
from tests.support.gateway import in_process
from tests.support.waiting import eventually

ASKER = Person.operator("terminal", "operator")
QUESTION = "How tall is the Tarn lighthouse, and when was it first lit?"
ARABIC_QUESTION = "كم يبلغ ارتفاع منارة الرأس ومتى أضيئت أول مرة؟"
PAGES = lighthouses.PAGES | {
    "survey": (
        "A survey of the northern towers",
        "The survey went north along the coast in the spring, and measured each tower from its rock.",
        "The Tarn lighthouse is 38 metres tall, by the measurement of the survey.",
        "Its keepers were said to be the loneliest on the coast, and the boat often could not land.",
    ),
    "ras": (
        "منارة الرأس",
        "تقوم منارة الرأس على صخرة عند مدخل الخليج، ويراها البحارة من مسافة بعيدة في الليالي الصافية.",
        "يبلغ ارتفاع منارة الرأس 52 مترًا، وقد أضيئت أول مرة سنة 1869.",
        "سكن المنارة ثلاثة حراس، وكان قارب يحمل إليهم المؤن مرة كل أسبوعين.",
        "ظل مصباح منارة الرأس يعمل بالزيت حتى سنة 1948، ثم صار يعمل بالكهرباء.",
    ),
    "slow": (
        "The Fog lighthouse",
        "The Fog lighthouse is 12 metres tall, and its horn is heard far out at sea.",
    ),
}


def with_an_invention(asked):
    return (
        f"{draft(asked)}\n\nThe Tarn lighthouse was rebuilt in 1990 after a storm. [{numbered(asked)[0].id}]"
    )


def heights_that_differ(asked):
    found = [next((p.id for p in numbered(asked) if height in p.text), None) for height in ("41 m", "38 m")]
    pairs = [{"first": int(found[0]), "second": int(found[1])}] if all(found) else []
    return sensible(asked) | {"contradictions": pairs}


@dataclass
class Coast:
    """The gateway, and the site and the search that it reads."""

    gateway: object
    site: Site
    searxng: Searxng
    runs: dict = field(default_factory=dict)
    """The path of each run that was given a name."""

    async def begin(self, by=ASKER, **fields):
        app = self.gateway.app
        if not isinstance(by, Person):
            by = await app.database.read(app.services.people.identify, Sender(by, by.user))
        fields = fields if "url" in fields else {"question": QUESTION, "model": "none"} | fields
        return await app.database.write(Starter(app.services, by, "panel").start, read_request(fields))

    async def at_rest(self, run_id):
        async def rests():
            return (await self.gateway.app.database.read(queries.get, run_id)).status not in ACTIVE

        await eventually(rests, within=100)
        return f"/panel/runs/{run_id}"

    async def run(self, by=ASKER, **fields):
        """Its path, once it has ended or waits for a person."""
        return await self.at_rest((await self.begin(by, **fields)).id)

    async def fill(self):
        self.site.hold("/slow")
        home = (
            '<title>Lighthouses</title><p>Every tower on this coast has a page.</p><a href="/gone">Gone</a>'
        )
        self.site.serve(
            "/towers", home + "".join(f'<a href="/{name}">{name}</a>' for name in lighthouses.PAGES)
        )
        for name, fields in {
            "failed": {"question": "Who painted the harbour wall blue?"},
            "crawl": {"kind": "crawl", "url": self.site.url("/towers"), "delay_ms": 0},
            "plan": {"depth": "deep", "model": "fake/model", "topic_seeds": ["The keepers", "The lamp"]},
            "review": {"review_gate": True},
            "swarm": {"kind": "swarm", "question": lighthouses.COMPARISON},
            "arabic": {"question": ARABIC_QUESTION},
            "written": {"model": "fake/model"},
        }.items():
            self.runs[name] = await self.run(**fields)
        self.runs["running"] = (
            f"/panel/runs/{(await self.begin(question='How tall is the Fog lighthouse?')).id}"
        )
        await eventually(lambda: "/slow" in self.site.paths)


@asynccontextmanager
async def coast(folder, clock, *fakes, manual=None, **variables):
    """With `manual`, the folder of SQLite's documentation, a question that names SQLite is searched there."""
    async with AsyncExitStack() as stack:
        site = await stack.enter_async_context(Site(manual))
        searxng = await stack.enter_async_context(Searxng(site))
        script = sensible_except(draft=with_an_invention, Grades=heights_that_differ)
        model = await stack.enter_async_context(FakeOpenAI(script))
        for name, page in PAGES.items():
            site.serve(f"/{name}", article(*page))
        words = {name: name for name in lighthouses.PAGES} | {"survey": "tall", "ras": "منارة", "slow": "fog"}

        def search(query):
            if manual and "sqlite" in query.lower():
                return [
                    result(site.url(path), title, snippet) for path, title, snippet in ranked(manual, query)
                ]
            return [
                result(site.url(f"/{name}"), query) for name, word in words.items() if word in query.lower()
            ]

        searxng.results = search
        file = f"""
            research.allow_thin = true
            search = {{ provider_seconds = 300, total_seconds = 900 }}
            acquisition = {{ request_seconds = 600, total_seconds = 1800 }}
            endpoints.fake = {{ base_url = "{model.endpoint()["base_url"]}", context_window = 32000 }}
            prices."fake/model" = {{ input = 1, output = 2 }}
        """
        gateway = await stack.enter_async_context(
            in_process(folder, clock, *fakes, file=file, searxng=searxng, **variables)
        )
        stack.callback(site.release)
        yield Coast(gateway, site, searxng)
