"""Every option of research has its effect, both as `name:value` in a chat and as a flag of the command."""

import json
from dataclasses import dataclass

import pytest

from adapters.message import File
from gateway.chat.options import OPTIONS
from gateway.runs.reports import run_json
from storage.runs import queries
from storage.runs.model import ACTIVE
from tests.fakes.arxiv import Arxiv, paper
from tests.fakes.models import FakeOpenAI
from tests.fakes.models.sensible import job_of, sensible
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import Site, article
from tests.gateway.talking import ANSWER, QUESTION, next_result
from tests.support.gateway import environment, footnotes
from tests.support.waiting import eventually

HEIGHT = f"The Tarn lighthouse is {ANSWER}."
PLAYBOOK = "Always name the keepers."


@dataclass
class World:
    site: Site
    searxng: Searxng
    arxiv: Arxiv
    model: FakeOpenAI

    def told_the_model(self, words):
        return any(words in asked.system + asked.user for asked in self.model.requests)


@pytest.fixture
async def world(stack, tmp_path, site):
    """Two pages to find, a paper, a free and a paid model that no run uses unasked, and a playbook."""
    site.serve("/holm", article("Holm", "The Holm lighthouse is 29 metres tall, and stands west of Tarn."))
    pages = [result(site.url(path), f"The {path[1:]} lighthouse", QUESTION) for path in ("/tarn", "/holm")]
    searxng = await stack.enter_async_context(Searxng())
    searxng.results = lambda query: [each | {"content": query} for each in pages]
    study = paper("The Tarn lighthouse", HEIGHT, url=site.url("/abs/2601.00001v2"))
    for form in ("abs", "html", "pdf"):
        site.serve(f"/{form}/2601.00001v2", article("The Tarn lighthouse", HEIGHT))
    arxiv = await stack.enter_async_context(Arxiv([study]))
    model = await stack.enter_async_context(FakeOpenAI(sensible))
    (tmp_path / "footnotes.toml").write_text(
        f"""
        search = {{ searxng_url = "{searxng.url()}", arxiv_url = "{arxiv.url()}" }}
        endpoints.fake = {{ base_url = "{model.endpoint()["base_url"]}", context_window = 32000 }}
        prices."fake/paid" = {{ input = 1, output = 2 }}
        """
    )
    (playbook := tmp_path / "data" / "playbooks" / "lights").mkdir(parents=True)
    (playbook / "SKILL.md").write_text(f"---\ndescription: Lighthouses\n---\n{PLAYBOOK}")
    (tmp_path / "notes").mkdir()
    for name in ("a.txt", "b.txt"):
        (tmp_path / "notes" / name).write_text(f"{HEIGHT} So says the note {name[0] * 5}.")
    return World(site, searxng, arxiv, model)


@pytest.fixture
async def in_chat(tmp_path, start, slack, world):
    async def ask(command, depth, options):
        if "in" in options:
            await footnotes(tmp_path, environment(tmp_path), "library", "add", "notes", "notes")
        database = (await start(slack)).app.database
        typed = " ".join(f"{name}:{value}" for name, value in options.items())
        told = await (await slack.command(f"/{command} {depth} {QUESTION} {typed}")).acknowledgement()
        assert QUESTION in told.text

        async def at_rest():
            asked = [run for run in await database.read(queries.oldest) if run.question == QUESTION]
            return asked[0].status not in ACTIVE and await database.read(run_json, asked[0].id)

        return await eventually(at_rest)

    return ask


@pytest.fixture
def as_flags(tmp_path, world):
    def flag(name, value):
        return {"on": [f"--{name}"], "off": [f"--no-{name}"]}.get(value, [f"--{name}", value])

    async def ask(command, depth, options):
        if "in" in options:
            await footnotes(tmp_path, environment(tmp_path), "library", "add", "notes", "notes")
        flags = [word for option in options.items() for word in flag(*option)]
        ran = await footnotes(
            tmp_path, environment(tmp_path), command, QUESTION, "--depth", depth, *flags, "--json"
        )
        run = json.loads(ran.out)
        assert ran.status == {"waiting": 3, "failed": 1}.get(run.get("status"), 0), ran.err
        return run

    return ask


def is_answered(run):
    return any(ANSWER in claim["text"] for claim in run["claims"])


EFFECTS = {
    "research fast sources:1": lambda run, w: (run["depth"], len(w.site.pages)) == ("brief", 1),
    "research quick site:127.0.0.1": lambda run, w: (
        is_answered(run) and all("site:127.0.0.1" in query for query in w.searxng.queries)
    ),
    "research brief provider:arxiv": lambda run, w: w.arxiv.queries and not w.searxng.queries,
    "research brief lang:ar": lambda run, w: "المراجع" in run["report"],
    "research brief in:notes files:b.txt offline:on": lambda run, w: (
        [source["url"] for source in run["sources"]] == ["notes/b.txt"] and not w.searxng.queries
    ),
    "research brief mode:arxiv": lambda run, w: is_answered(run) and not w.searxng.queries,
    "research brief mode:arxiv category:cs.DB": lambda run, w: run["reason"] == "no_results",
    "research brief model:fake/free playbook:lights": lambda run, w: (
        {asked.model for asked in w.model.requests} == {"free"} and w.told_the_model(PLAYBOOK)
    ),
    "research brief model:fake/free mode:novel story:fiction": lambda run, w: (
        "story" in map(job_of, w.model.requests) and "fiction" in run["report"].lower()
    ),
    "research brief model:fake/paid budget:0.000001": lambda run, w: (
        "budget" in run["reason"] and not w.model.requests
    ),
    "research brief plan:on": lambda run, w: run["gate"]["kind"] == "plan" and not w.searxng.queries,
    "research brief review:on": lambda run, w: run["gate"]["kind"] == "review" and not run["report"],
    "research comprehensive model:fake/free plan:off": lambda run, w: (
        (run["depth"], run["gate"]) == ("deep", None) and run["status"] != "completed"
    ),
    "research deep thin:on rounds:1": lambda run, w: run["status"] == "completed",
    "swarm brief workers:2": lambda run, w: is_answered(run) and run["report"].count("Worker ") == 2,
}


def options_of(typed):
    return dict(word.split(":") for word in typed.split()[2:])


async def has_its_effect(ask, world, typed):
    run = await ask(*typed.split()[:2], options_of(typed))
    assert EFFECTS[typed](run, world), run


@pytest.mark.thorough
@pytest.mark.parametrize("typed", EFFECTS)
async def test_in_a_chat(in_chat, world, typed):
    await has_its_effect(in_chat, world, typed)


@pytest.mark.thorough
@pytest.mark.parametrize("typed", EFFECTS)
async def test_on_the_command_line(as_flags, world, typed):
    await has_its_effect(as_flags, world, typed)


@pytest.mark.thorough
async def test_time_ends_a_run_whose_page_does_not_come(as_flags, world):
    world.site.hold("/holm")
    run = await as_flags("research", "brief", {"time": "2s"})
    assert "time" in run["reason"]


async def test_web_adds_the_web_to_attachments_whose_words_stay_out_of_it(start, telegram, world):
    await start(telegram)
    notes = File("notes.txt", "text/plain", b"The keeper of the Tarn lighthouse is called Quillwort.")

    answer = await next_result(
        telegram,
        telegram.say(f"{QUESTION} What is its keeper called? web:on", chat=telegram.direct, files=[notes]),
    )

    assert (ANSWER in answer.text, "Quillwort" in answer.text) == (True, True)
    assert not any("quillwort" in query.lower() for query in world.searxng.queries)


async def test_web_is_refused_beside_a_folder_and_not_passed_over(tmp_path, world):
    ran = await footnotes(tmp_path, environment(tmp_path), "research", QUESTION, "--corpus", "notes", "--web")
    assert (ran.status, "that folder alone" in ran.err) == (2, True)


def test_no_option_goes_untried():
    """`format` is tried with the exports, and `time` and `web` above."""
    tried = {name for typed in EFFECTS for name in options_of(typed)}
    assert OPTIONS.keys() - tried == {"time", "format", "web"}
