import errno
import json
import os
import shutil

import pytest
import yaml

from config.settings.storage import StorageSettings
from gateway.access.tokens import ADMIN
from gateway.operating import history
from gateway.vault import folder, ledger
from gateway.vault.keeping import catch_up
from tests.gateway.talking import ANSWER, QUESTION, report, run_id
from tests.support.gateway import environment, footnotes, in_process
from tests.support.waiting import eventually

RUN = "r_7k2m9q4x8d"
NOTE = f'---\nfootnotes_run: "{RUN}"\n---\n\n# A report\n'


@pytest.fixture
def vault(tmp_path):
    return tmp_path / "my vault"


@pytest.fixture
def with_vault(vault):
    return {"FOOTNOTES_STORAGE__VAULT": str(vault)}


def listed(vault):
    return sorted(path.name for path in vault.glob("research/*"))


async def note_of(vault, answer):
    path = vault / "research" / f"{run_id(answer)}.md"
    await eventually(path.exists)
    _, front_matter, body = path.read_text().split("---\n", 2)
    return yaml.safe_load(front_matter), body


async def test_a_report_is_written_and_goes_with_its_run(
    start, slack, site, vault, with_vault, clock, on_either_database
):
    app = (await start(slack, **with_vault, **on_either_database)).app
    first, second = await report(slack, site), await report(slack, site)
    properties, body = await note_of(vault, first)
    await note_of(vault, second)
    assert (properties["footnotes_run"], properties["sources"]) == (run_id(first), 1)
    assert (properties["question"].startswith(QUESTION), ANSWER in body) == (True, True)

    await history.delete(app.database, run_id(first), ADMIN)
    assert listed(vault) == [f"{run_id(second)}.md"]
    clock.advance(days=2)
    await history.apply_retention(app.database, StorageSettings(keep_days=1))
    assert listed(vault) == []


@pytest.mark.parametrize("in_full", [False, True])
async def test_a_private_run_is_the_bare_fact_unless_told_otherwise(
    start, telegram, site, vault, with_vault, in_full
):
    await start(telegram, **with_vault, FOOTNOTES_STORAGE__VAULT_INCLUDE_PRIVATE=str(in_full))
    properties, body = await note_of(vault, await report(telegram, site, chat=telegram.member.direct))
    assert (properties["status"], "Tarn" in f"{properties}{body}") == ("completed", in_full)


@pytest.mark.thorough
async def test_a_note_that_was_owed_when_the_process_ended_is_written_at_the_next_start(
    tmp_path, clock, slack, site, vault, with_vault, monkeypatch
):
    async def never_gets_to_it(app):
        pass

    with monkeypatch.context() as patched:
        patched.setattr("gateway.vault.keeping.catch_up", never_gets_to_it)
        async with in_process(tmp_path, clock, slack, **with_vault):
            answer = await report(slack, site)
    assert listed(vault) == []
    async with in_process(tmp_path, clock, **with_vault):
        assert ANSWER in (await note_of(vault, answer))[1]


async def test_a_vault_that_cannot_be_written_is_told_once_and_catches_up(
    start, slack, site, vault, with_vault
):
    vault.write_text("a file where the folder should be")
    app = (await start(slack, **with_vault)).app
    answers = [await report(slack, site), await report(slack, site)]

    def warnings():
        return [m for m in slack.messages(slack.admin.direct) if "vault" in m.text]

    assert str(vault) in (await eventually(warnings))[0].text
    vault.unlink()
    assert await catch_up(app) is None
    assert (listed(vault), len(warnings())) == (sorted(f"{run_id(each)}.md" for each in answers), 1)


@pytest.mark.thorough
async def test_a_note_on_a_drive_that_is_away_is_named_and_removed_when_it_is_back(
    start, slack, site, vault, with_vault
):
    app = (await start(slack, **with_vault)).app
    answer = await report(slack, site)
    await catch_up(app)
    away = vault.rename(vault.with_name("away"))
    assert "could not be removed" in (await history.delete(app.database, run_id(answer), ADMIN)).render()
    away.rename(vault)
    await catch_up(app)
    assert (listed(vault), await app.database.read(ledger.orphaned)) == ([], [])


@pytest.mark.thorough
async def test_the_command_line_writes_its_own_notes_and_says_when_it_cannot(tmp_path, site, vault):
    def run(*arguments):
        variables = environment(tmp_path, FOOTNOTES_STORAGE__VAULT="~/my vault", HOME=str(tmp_path))
        return footnotes(tmp_path, variables, *arguments)

    asking = ("research", QUESTION, site.url("/tarn"), "web:off", "--json")
    made = json.loads((await run(*asking)).out)
    assert listed(vault) == [f"{made['id']}.md"]
    shutil.rmtree(vault)
    vault.touch()
    ran = await run(*asking)
    assert (ran.status, "cannot be written to the vault" in ran.err) == (0, True)


@pytest.fixture(params=["with hard links", "without hard links"])
def any_drive(request, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if request.param == "without hard links":
        monkeypatch.setattr(os, "link", refuse)


@pytest.mark.usefixtures("any_drive")
def test_another_file_is_neither_written_over_nor_removed(vault):
    theirs = vault / "research" / f"{RUN}.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text(f"My own notes on\nfootnotes_run: {RUN}\n")

    folder.write_note(vault, RUN, NOTE)
    folder.write_note(vault, RUN, NOTE)  # as after a crash before it was recorded
    assert listed(vault) == [f"{RUN}-2.md", f"{RUN}.md"]
    assert (vault / "research" / f"{RUN}-2.md").read_text() == NOTE
    folder.remove_note(vault, RUN)
    assert (listed(vault), theirs.read_text().startswith("My own")) == ([f"{RUN}.md"], True)


def test_an_edited_note_is_kept_as_it_is_until_its_run_is_deleted(vault):
    folder.write_note(vault, RUN, NOTE)
    path, edited = (
        vault / "research" / f"{RUN}.md",
        f"\ufeff---\r\ntags: [a]\r\nfootnotes_run: {RUN}\r\n---\r\n",
    )
    path.write_bytes(edited.encode())
    (path.parent / f".{RUN}.0a1b2c3d.part").write_text("what a crash left")

    folder.write_note(vault, RUN, NOTE)
    assert path.read_bytes() == edited.encode()
    folder.remove_note(vault, RUN)
    assert listed(vault) == []


def test_a_full_disk_leaves_no_half_of_a_note(vault, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        folder.write_note(vault, RUN, NOTE)
    assert listed(vault) == []
