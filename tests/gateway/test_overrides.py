import pytest

from config.errors import ConfigError, Invalid
from config.loading import load
from config.phrases import entries
from gateway.access.people import Person
from gateway.app import open_app
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.resolver import Asking
from gateway.overrides import changes, editable, showing
from gateway.runs.starting import Starter, read_request
from storage import audit
from storage.runs import queries
from storage.runs.model import ENDED
from tests.fakes.models import FakeOpenAI
from tests.fakes.models.sensible import sensible_except
from tests.fakes.paid import KEY, Brave
from tests.fakes.searxng import result
from tests.gateway.talking import QUESTION
from tests.support.database import migrated
from tests.support.gateway import environment
from tests.support.waiting import eventually

ADMIN = Person.operator("cli", "admin")
LOCAL = {"base_url": "http://127.0.0.1:9/v1"}


@pytest.fixture
def opened(tmp_path, clock, stack):
    """Each call is one more process on the same database."""

    async def open_one(file="", **variables):
        (tmp_path / "footnotes.toml").write_text(file)
        configuration = load(environment(tmp_path, **variables), tmp_path)
        migrated(configuration.home / "footnotes.db")
        return await stack.enter_async_context(open_app(configuration, clock))

    return open_one


async def store(app, **values):
    by_key = {name.replace("__", "."): value for name, value in values.items()}
    await app.database.write(changes.set_settings, app.current, by_key, ADMIN)


async def resolved(app, **fields):
    request = ResearchRequest.read({"question": QUESTION, **fields})
    return (await app.database.read(app.services.resolver.resolve, request, Asking(ADMIN))).research


async def test_the_next_run_of_another_process_has_what_was_stored(opened, database_location):
    shared = {"FOOTNOTES_DATABASE_URL": database_location} if isinstance(database_location, str) else {}
    panel, other = [await opened("research.max_rounds = 3", **shared) for _ in range(2)]
    await store(panel, endpoints__local=LOCAL, models__default="local/small", research__max_rounds="5")
    await panel.database.write(changes.set_role, "writer", "Write for sailors.", ADMIN)
    await panel.database.write(changes.set_playbook, "Tides", "About  tides", "Mind the moon.", ADMIN)

    spec = await resolved(other, playbook="TIDES")
    assert (spec.max_rounds, spec.models.candidates("writer")[0].name) == (5, "local/small")
    assert spec.instructions.of("writer") == "Write for sailors.\n\nMind the moon."
    assert (await resolved(other, max_rounds=1)).max_rounds == 1

    await store(panel, research__max_rounds=None)
    assert (await resolved(other)).max_rounds == 3
    trail = [str(each.what) for each in await other.database.read(audit.latest, 10)]
    assert trail[0] == "gave `research.max_rounds` back to the file"
    assert "set `research.max_rounds` to `5`" in trail


async def test_what_needs_a_restart_waits_for_one_and_says_so(opened):
    running = await opened("runs.at_once = 2")
    await store(running, runs__at_once="6", runs__plan_gate="never")
    await running.current.keep_up()
    assert (running.services.settings.runs.at_once, running.services.settings.runs.plan_gate) == (2, "never")
    assert showing.awaiting_restart(running.current) == ["runs.at_once"]

    restarted = await opened("runs.at_once = 2")
    assert (restarted.configuration.settings.runs.at_once, showing.awaiting_restart(restarted.current)) == (
        6,
        [],
    )


async def test_a_wrong_value_gets_the_words_that_it_would_in_the_file_and_stores_nothing(opened):
    app = await opened()
    for key, typed in {
        "budgets.run_usd": "-1",
        "runs.plan_gate": "nevr",
        "models.writer": "no/model",
    }.items():
        with pytest.raises(Invalid) as in_panel:
            await store(app, crawl__max_pages="9", **{key: typed})
        with pytest.raises(ConfigError) as in_file:
            await opened(f'{key} = "{typed}"')
        assert str(in_panel.value.phrase.values["why"]) in str(in_file.value.phrase)
        assert key in str(in_panel.value.phrase)
    assert await app.database.read(audit.latest, 1) == []


async def test_the_environment_and_the_file_keep_what_is_theirs(opened):
    file = 'endpoints.paid = { base_url = "http://127.0.0.1:8/v1", key_variable = "PAID_KEY" }'
    app = await opened(file, FOOTNOTES_BUDGETS__RUN_USD="3")
    for key, value, why in (
        ("budgets.run_usd", "9", "FOOTNOTES_BUDGETS__RUN_USD"),
        ("acquisition.browser_path", "/bin/true", "only in `footnotes.toml`"),
        ("telegram.api_url", "http://127.0.0.1:9", "only in `footnotes.toml`"),
        ("endpoints.paid", LOCAL, "only in `footnotes.toml`"),
        ("search.searxng_url", "http://me:password@127.0.0.1:9", "not encrypted"),
    ):
        with pytest.raises(Invalid, match=why):
            await store(app, **{key: value})
    borrowing = LOCAL | {"key_variable": "PAID_KEY"}
    await app.database.write(changes.set_endpoint, app.current, "mine", borrowing, "", ADMIN)
    await app.current.keep_up()
    assert app.current.settings.endpoints["mine"].key_name is None


async def test_a_stored_setting_that_no_longer_fits_is_set_aside_and_the_others_hold(opened):
    before = await opened('endpoints.local.base_url = "http://127.0.0.1:9/v1"')
    await store(before, models__default="local/small", budgets__run_usd="5", budgets__day_usd="9")

    app = await opened(FOOTNOTES_BUDGETS__DAY_USD="70")

    settings = app.services.settings
    assert (settings.models.default, settings.budgets.run_usd, settings.budgets.day_usd) == (None, 5, 70)
    assert [each.values["key"] for each in app.configuration.warnings] == [
        "budgets.day_usd",
        "models.default",
    ]
    await store(app, crawl__max_pages="9", models__default=None)


async def test_an_endpoint_a_provider_and_their_keys_work_without_a_restart(start, stack, site, opened):
    model = await stack.enter_async_context(FakeOpenAI(sensible_except(), key="key-of-the-model"))
    brave = await stack.enter_async_context(Brave([result(site.url("/tarn"), QUESTION)]))
    variables = {"FOOTNOTES_SEARCH__BRAVE_URL": brave.url(), "FOOTNOTES_SEARCH__PROVIDERS": "brave"}
    worker = (await start(**variables, FOOTNOTES_SEARCH__BRAVE_PER_SECOND="100")).app
    panel = await opened(**variables)
    await panel.database.write(
        changes.set_endpoint, panel.current, "Ours", model.endpoint(), "key-of-the-model", ADMIN
    )
    await panel.database.write(changes.set_secret, panel.current, "BRAVE_API_KEY", KEY, ADMIN)
    await store(panel, models__default="ours/model")

    request = read_request({"question": QUESTION, "depth": "brief"})
    run = await panel.database.write(Starter(panel.services, ADMIN, "panel").start, request)

    async def ended():
        now = await worker.database.read(queries.get, run.id)
        return now.status in ENDED and now

    assert (await eventually(ended)).status == "completed"
    assert brave.orders
    assert {each.headers["authorization"] for each in model.requests} == {"Bearer key-of-the-model"}

    with pytest.raises(Invalid, match=r"models\.default"):
        await panel.database.write(changes.remove_endpoint, panel.current, "ours", ADMIN)
    await panel.database.write(changes.set_endpoint, panel.current, "ours", LOCAL, "", ADMIN)
    assert await panel.database.read(panel.current.safe.labels) == ["secret:BRAVE_API_KEY"]


async def test_stored_instructions_outrank_the_files_which_come_back_when_they_go(opened):
    app = await opened()
    home = app.configuration.home
    (home / "instructions").mkdir()
    (home / "instructions/writer.md").write_text("From the file.")
    for text, expected in (("Stored.", "Stored."), ("", "From the file.")):
        await app.database.write(changes.set_role, "writer", text, ADMIN)
        await app.current.keep_up()
        assert app.current.instructions.snapshot().of("writer") == expected
    for name, text, why in (
        ("../x", "a", "cannot name"),
        ("x", "", "needs"),
        ("x", "a" * 20_001, "too long"),
    ):
        with pytest.raises(Invalid, match=why):
            await app.database.write(changes.set_playbook, name, "About it", text, ADMIN)


def test_every_setting_of_the_panel_has_its_label():
    keys = (key.replace(".", "_") for section in editable.SECTIONS for key in editable.keys_of(section))
    assert {*editable.SECTIONS, *keys} == entries("en", "setting").keys()
