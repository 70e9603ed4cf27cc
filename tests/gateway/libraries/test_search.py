import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.documents import Block, Document
from research.libraries import LibrarySources
from research.libraries.chunks import chunks_of
from research.spec import Scope

TONGUES = {
    "en": "The keepers of the lighthouse were paid monthly, and the boats brought their supplies.",
    "de": "Die Wärter der Leuchttürme wurden monatlich bezahlt, und die Boote brachten ihnen die Vorräte.",
    "ar": "كان حراس المنارات يتقاضون أجورهم شهريًا، وكانت القوارب تحمل إليهم المؤن.",
    "zh": "灯塔的看守人每月领取工资，小船给他们运送补给。",
}
BERTHS = [("Berth", "Vessel", "Owner"), ("1", "Gannet", "Müller"), ("2", "Petrel", "Señor Díaz")]


def table(separator, end="\n"):
    return "".join(separator.join(row) + end for row in BERTHS)


async def test_each_language_of_one_library_is_found_by_other_forms_of_its_words(stacks):
    stacks.write(**TONGUES)
    await stacks.add()
    asked = {
        "en": "Who supplied the keeper?",
        "de": "Leuchtturm",
        "ar": "المنارة والقوارب",
        "zh": "灯塔看守人",
    }
    for code, query in asked.items():
        assert (await stacks.search(query))[0].name == f"handbook/{code}.md"
    assert await stacks.search("zeppelin") == await stacks.search("?!") == []


async def test_a_hit_shows_the_row_that_matches_and_copies_count_once(stacks):
    rows = "".join(f"{n},Vessel{n},{n * 7} tonnes\n" for n in range(3000))
    for name in ("fleet.csv", "fleet copy.csv"):
        (stacks.folder / name).write_text(f"Berth,Name,Weight\n{rows}")
    await stacks.add()
    [hit] = await stacks.search("weight of Vessel2345")
    assert hit.excerpt == "2345 | Vessel2345 | 16415 tonnes"


@pytest.mark.parametrize(
    "saved",
    [
        table(";", "\r\n").encode("cp1252"),
        table("\t").encode("utf-16"),
        f"Harbour register,,\n,,\n{table(',')}".encode("utf-8-sig"),
    ],
    ids=["semicolons on Windows", "tabs in UTF-16", "a title above the header"],
)
async def test_a_spreadsheet_is_found_however_it_was_saved(stacks, saved):
    (stacks.folder / "berths.csv").write_bytes(saved)
    await stacks.add()
    assert (await stacks.search("Diaz"))[0].excerpt == "2 | Petrel | Señor Díaz"


@pytest.mark.parametrize("damage", ["deleted", "cut", "one byte", "another version's"])
async def test_an_index_that_is_missing_or_damaged_is_made_again(stacks, damage):
    stacks.write(aside="Nothing of note happened.")
    await stacks.add()
    earlier = (stacks.home / "indexes" / "docs.1.npz").read_bytes()
    stacks.write(**TONGUES)
    await stacks.refresh()
    [path] = (stacks.home / "indexes").iterdir()
    whole = path.read_bytes()
    path.unlink()
    if damage != "deleted":
        flipped = whole.replace(b"keeper", b"kipper")
        path.write_bytes({"cut": whole[:900], "one byte": flipped, "another version's": earlier}[damage])

    stacks.restart()
    assert (await stacks.search("keeper"))[0].name == "handbook/en.md"
    assert b"keeper" in path.read_bytes()


async def test_a_library_of_files_without_a_word_to_index_finds_nothing(stacks):
    stacks.write(little="It is as it is, and it was as it was.")
    await stacks.add()
    assert await stacks.search("it is") == []


async def test_a_run_searches_only_the_chosen_files(stacks):
    stacks.write(north="The north pier is made of oak.", south="The south pier is made of granite.")
    await stacks.add()
    scope = Scope(web=False, library="docs", library_version=1, files=("South",))
    found = await LibrarySources(stacks.librarian.libraries, scope, None).search("north pier", 5)
    assert found.leads == ("handbook/south.md",)


async def test_the_manual_is_searched_too(stacks):
    assert (await stacks.search("refresh a library", "manual"))[0].name == "manual/libraries.md"


texts = st.builds(str.__mul__, st.text("ab .\n", min_size=1, max_size=12), st.sampled_from([1, 40, 900]))


@given(st.lists(st.builds(Block, st.sampled_from(["heading", "paragraph", "table"]), texts), max_size=6))
def test_chunks_cover_every_letter_once(blocks):
    document = Document("", tuple(blocks))
    covered = "".join(document.text[chunk.start : chunk.end] for chunk in chunks_of(document))
    assert covered.replace("\n", "") == document.text.replace("\n", "")
