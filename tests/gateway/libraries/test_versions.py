"""What is added stays, on both databases, and a run reads what was there when it began."""

import shutil

import pytest
from sqlalchemy import func, select

from config.errors import Conflict, FootnotesError, Invalid
from gateway.inquiry.snapshot import Inquiry
from gateway.libraries import access, managing, orders
from research.libraries import LibrarySources, bytes_used, tables
from research.spec import ResearchSpec, Scope
from storage.runs import life
from storage.runs.journal import Journal
from tests.gateway.libraries.conftest import OPERATOR, SETTINGS

TALL = "# The lighthouse\n\nThe Tarn lighthouse is {} metres tall."
FERRY = "# The ferry\n\nThe ferry to Tarn leaves at nine."


@pytest.fixture
def database(either_db):
    return either_db


async def texts_stored(stacks):
    return await stacks.db.read(lambda reader: reader.value(select(func.count()).select_from(tables.texts)))


async def test_a_refresh_reads_only_what_changed_and_makes_a_version_only_if_something_did(stacks):
    stacks.write(light=TALL.format(41), ferry=FERRY, old="The old pier burned down.")
    assert (await stacks.add()).added == 3
    stacks.librarian.extractor.read.clear()

    assert (await stacks.refresh()).version == 1
    assert stacks.librarian.extractor.read == []

    stacks.write(light=TALL.format(412), ferry=f"{FERRY}\n", new="The new pier opened in May.")
    (stacks.folder / "old.md").unlink()
    change = await stacks.refresh()
    assert (change.version, change.added, change.changed, change.removed) == (2, 1, 1, 1)
    assert await stacks.names() == ["handbook/ferry.md", "handbook/light.md", "handbook/new.md"]
    assert (await stacks.search("lighthouse"))[0].excerpt == "The Tarn lighthouse is 412 metres tall."

    stacks.librarian.extractor.read.clear()
    await stacks.refresh()
    assert stacks.librarian.extractor.read == []


async def test_a_run_reads_its_version_after_a_refresh_a_removal_and_a_restart(stacks):
    stacks.write(light=TALL.format(41))
    await stacks.add()
    pinned = await stacks.db.read(access.pin, "docs", (), None)
    scope = Scope(web=False, library="docs", library_version=pinned.version)
    journal = await stacks.journal(Inquiry(research=ResearchSpec(question="How tall is it?", scope=scope)))

    stacks.write(light=TALL.format(412))
    await stacks.refresh()
    await stacks.db.write(managing.remove, await stacks.library(), OPERATOR)
    await stacks.add()
    stacks.restart()

    sources = LibrarySources(stacks.librarian.libraries, scope, journal.still_working)
    [lead] = (await sources.search("lighthouse", 5)).leads
    read = await sources.read(lead)
    assert "41 metres" in read.document.text
    assert (read.reading.url, read.reading.private) == ("handbook/light.md", True)

    await stacks.db.write(life.end, journal.run, None)
    await stacks.librarian.libraries.prune()
    assert [path.name for path in (stacks.home / "indexes").iterdir()] == ["docs.4.npz"]
    assert await texts_stored(stacks) == 1


async def test_a_text_is_stored_once_and_goes_with_the_last_library_that_holds_it(stacks):
    stacks.write(light=TALL.format(41))
    await stacks.add()
    await stacks.add(name="copy")
    assert await texts_stored(stacks) == 1
    for name, left in (("docs", 1), ("copy", 0)):
        await stacks.db.write(managing.remove, await stacks.library(name), OPERATOR)
        assert await texts_stored(stacks) == left


async def test_a_folder_that_is_missing_or_a_file_that_went_bad_loses_nothing(stacks, tmp_path):
    stacks.write(light=TALL.format(41))
    (single := tmp_path / "ferry.md").write_text(FERRY)
    await stacks.add(stacks.folder, single)
    shutil.rmtree(stacks.folder)
    change = await stacks.refresh()
    assert (change.version, change.file_count) == (1, 2)
    assert "`handbook` is missing" in str(change.shortfalls[0])

    single.write_bytes(b"")
    with pytest.raises(FootnotesError, match="Nothing was taken from `ferry") as failure:
        await stacks.refresh()
    assert str(tmp_path) not in str(failure.value)
    assert await stacks.names() == ["ferry.md", "handbook/light.md"]


async def test_two_folders_of_one_name_stay_apart_and_either_can_be_taken_out(stacks, tmp_path):
    stacks.write(index=TALL.format(41))
    (other := tmp_path / "other" / "handbook").mkdir(parents=True)
    (other / "index.md").write_text(FERRY)
    (other / "photo.png").write_bytes(b"\x89PNG")
    await stacks.add()
    change = await stacks.add(other)
    assert [(each.name, each.code) for each in change.skipped] == [
        ("handbook (2)/photo.png", "unsupported_type")
    ]
    assert await stacks.names() == ["handbook (2)/index.md", "handbook/index.md"]

    await stacks.db.write(managing.remove_origin, await stacks.library(), ["handbook"], OPERATOR)
    await stacks.refresh()
    assert await stacks.names() == ["handbook (2)/index.md"]

    await stacks.db.write(managing.remove_origin, await stacks.library(), [str(other)], OPERATOR)
    with pytest.raises(Invalid, match="has no files"):
        await stacks.db.read(access.pin, "docs", (), None)


async def test_an_addition_past_the_allowance_changes_nothing(stacks, tmp_path):
    stacks.write(light=TALL.format(41))
    await stacks.add()
    used = await stacks.db.read(bytes_used)
    stacks.restart(allowance=used["docs"] + 20)
    (single := tmp_path / "ferry.md").write_text(FERRY)
    with pytest.raises(Conflict, match="allowance"):
        await stacks.add(single)
    assert await stacks.db.read(bytes_used) == used
    assert await stacks.names() == ["handbook/light.md"]


async def test_a_worker_that_was_replaced_writes_nothing_and_its_successor_writes_once(stacks):
    stacks.write(light=TALL.format(41))
    stale = await stacks.journal(await stacks.order())
    run = await stacks.db.write(
        lambda tx: life.claim(tx, life.release(tx, stale.run, orderly=False), "another")
    )
    with pytest.raises(life.Superseded):
        await stacks.librarian(stale)
    assert await stacks.library() is None

    first = await stacks.librarian(await Journal.open(stacks.db, run))
    stacks.write(light=TALL.format(412))
    assert await stacks.librarian(await Journal.open(stacks.db, run)) == first
    assert (await stacks.library()).version == 1


async def test_work_that_outlives_its_library_does_not_bring_it_back_or_enter_its_successor(stacks):
    stacks.write(light=TALL.format(41))
    await stacks.add()
    late = await stacks.order()
    await stacks.db.write(managing.remove, await stacks.library(), OPERATOR)
    with pytest.raises(Conflict, match="removed or changed"):
        await stacks.work(late)

    for_local_models = await stacks.order(terms={"local_only": True})
    await stacks.add()
    for order in (late, for_local_models):
        with pytest.raises(Conflict, match="removed or changed"):
            await stacks.work(order)


async def test_a_refresh_does_not_bring_back_what_was_taken_out_meanwhile(stacks):
    stacks.write(light=TALL.format(41))
    await stacks.add()
    late = await stacks.db.read(orders.refresh, await stacks.library(), SETTINGS)
    await stacks.db.write(managing.remove_origin, await stacks.library(), ["handbook"], OPERATOR)
    with pytest.raises(Conflict, match="removed or changed"):
        await stacks.work(late)
    assert await stacks.names() == []
