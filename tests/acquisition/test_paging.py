import pytest

from acquisition import paging
from acquisition.documents import Block, Document
from acquisition.paging.digests import GAP
from config.errors import FootnotesError, Invalid


def section(n):
    prose = [f"Paragraph {p} of part {n} tells of the tides and of how they turn. " * 6 for p in range(8)]
    return [
        Block("heading", f"Part {n}", 2, f"part-{n}"),
        *(Block("paragraph", text.strip()) for text in prose),
    ]


NEEDLE = "The harbour's lanterns are lit at dusk by the keeper."
MANUAL = Document("Manual", (*(block for n in range(20) for block in section(n)), Block("paragraph", NEEDLE)))
UNBROKEN = Document("Unbroken", (Block("paragraph", "潮" * 50_000),))
TABLE = Document("Table", (Block("table", "\n".join(f"row {n} | value" for n in range(5000))),))
every_shape = pytest.mark.parametrize("document", [MANUAL, UNBROKEN, TABLE], ids=lambda each: each.title)


@every_shape
def test_windows_give_the_whole_text_once(document):
    windows = [paging.window(document)]
    while offset := windows[-1].next_offset:
        windows.append(paging.window(document, offset))
    assert "".join(window.text for window in windows) == document.text
    assert all(12_000 <= len(window.text) <= 16_000 for window in windows[:-1])


@every_shape
def test_chunks_are_bounded_and_leave_nothing_out(document):
    texts = [paging.read_chunk(document, chunk.number) for chunk in paging.chunks(document)]
    assert max(map(len, texts)) <= 4000
    assert "".join(texts).replace("\n", "") == document.text.replace("\n", "")


@every_shape
@pytest.mark.parametrize("query", ["", "tides, rows and 潮潮"])
def test_a_digest_is_bounded_and_verbatim(document, query):
    digest = paging.digest(document, query)
    assert 6000 < len(digest.text) <= 12_000
    assert all(passage in document.text for passage in digest.text.split(GAP))
    assert (digest.is_whole, digest.matches_query) == (False, bool(query))


def test_the_outline_and_the_chunks_lead_to_the_sections():
    heading = paging.outline(MANUAL)[7]
    assert (heading.text, heading.anchor) == ("Part 7", "part-7")
    assert paging.window(MANUAL, heading.offset).text.startswith("Part 7\n")
    assert [chunk.heading for chunk in paging.chunks(MANUAL)] == [f"Part {n}" for n in range(20)]


def test_a_digest_covers_every_section_or_else_what_was_asked():
    general = paging.digest(MANUAL).text
    assert all(f"Part {n}\n\nParagraph 0 of part {n} " in general for n in range(20))
    assert paging.digest(MANUAL, "When is the lantern lit?").text == f"Part 19{GAP}{NEEDLE}"
    assert paging.digest(MANUAL, "volcano") == paging.Digest(general, is_whole=False, matches_query=False)


@pytest.mark.parametrize("place", [-1, 10**6])
@pytest.mark.parametrize("read", [paging.window, paging.read_chunk])
def test_a_place_outside_the_text_is_refused(read, place):
    with pytest.raises(Invalid, match=str(place)):
        read(MANUAL, place)


def test_a_saved_file_stays_inside_the_data_folder_and_replaces_no_other(tmp_path):
    saved = [paging.save(tmp_path, "http://a.example/../../x?key=k", text, ".txt") for text in (b"1", b"2")]
    assert [path.read_bytes() for path in saved] == [b"1", b"2"]
    assert set(saved) == set((tmp_path / "saved").glob("a-example-x-*"))

    (home := tmp_path / "home").mkdir()
    (home / "saved").symlink_to(tmp_path / "saved")
    with pytest.raises(FootnotesError, match="leads out"):
        paging.save(home, "http://a.example/", b"3", ".txt")
