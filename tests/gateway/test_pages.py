"""`fetch`, `extract` and `cache`, as real processes."""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest
import tomlkit

from gateway.cli.operator import operator
from tests.acquisition.browser.rig import needs_chromium
from tests.fakes.models import FakeOpenAI, Reply
from tests.fakes.site import SENTENCE, article, shell
from tests.support.gateway import environment, footnotes

PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


@pytest.fixture
def run(tmp_path):
    return lambda *arguments: footnotes(tmp_path, environment(tmp_path), *arguments)


@pytest.fixture
def long_page(site):
    site.serve("/long", article("Tides", *(f"Note {n}: {SENTENCE}" for n in range(400))))
    return site.url("/long")


async def test_a_long_page_is_read_in_windows_from_the_cache_until_that_is_cleared(run, site, long_page):
    first = await run("fetch", long_page, "--offset", 0)
    second = json.loads((await run("fetch", long_page, "--offset", len(first.out) + 1, "--json")).out)
    assert f"--offset {second['offset']}" in first.err
    assert (second["cache"], second["quality"], second["next_offset"]) == ("hit", "full", None)
    assert second["text"].endswith(f"Note 399: {SENTENCE}")

    assert (await run("cache", "clear", "127.0.0.1")).out == "Removed 1 page from the cache.\n"


@pytest.mark.parametrize(
    ("options", "begins"),
    [
        (["--outline"], "0  Tides"),
        (["--chunks"], "1  Tides: Note 0:"),
        (["--chunk", "1"], "Tides\n\nNote 0:"),
        (["--digest"], "Tides\n\n"),
        (["--about", "399", "--fresh"], "Tides\n\n[…]\n\nNote 399:"),
    ],
)
async def test_a_view_shows_its_part_of_the_page(run, long_page, options, begins):
    assert (await run("fetch", long_page, *options)).out.lstrip().startswith(begins)


async def test_a_page_is_saved_in_the_data_folder(run, tmp_path, long_page):
    saved = Path((await run("fetch", long_page, "--save")).out.strip())
    assert saved.parent == tmp_path / "data" / "saved"
    assert saved.read_text().count(SENTENCE) == 400


@pytest.fixture
async def seeing(tmp_path, site):
    """A model that sees, at $1 and $4 for a million tokens, and a picture at /sign.png."""
    site.serve("/sign.png", PNG)
    async with FakeOpenAI(lambda _: Reply(SENTENCE, usage=(1000, 500))) as model:
        settings = model.settings(price=(1, 4), sees_images=True)
        (tmp_path / "footnotes.toml").write_text(tomlkit.dumps(settings))
        yield model


async def test_a_picture_is_read_by_a_model_and_paid_for_once_until_it_changes_or_is_cleared(
    run, tmp_path, site, seeing
):
    url = site.url("/sign.png")
    first = await run("fetch", url)
    again = json.loads((await run("fetch", url, "--chunk", 1, "--json")).out)
    assert (first.status, first.out.strip(), again["text"]) == (0, SENTENCE, SENTENCE)
    assert "transcript by the model" in first.err
    assert (again["code"], again["seen_by"]) == ("ok", "fake/model")
    with closing(sqlite3.connect(tmp_path / "data" / "footnotes.db")) as database:
        paid = database.execute("SELECT person, state, usd FROM metered_calls").fetchall()
    assert paid == [(operator().payer, "done", pytest.approx(0.003))]

    await run("cache", "clear", url)
    await run("fetch", url)
    site.serve("/sign.png", PNG + b"new")
    await run("fetch", url)
    assert [asked.images[0][1] for asked in seeing.requests] == [PNG, PNG, PNG + b"new"]


@pytest.mark.parametrize(
    ("variables", "why"),
    [
        ({"FOOTNOTES_BUDGETS__PERSON_USD": "0.001"}, "$0.001"),
        ({"FOOTNOTES_ENDPOINTS__FAKE__SEES_IMAGES": "false"}, "sees_images = true"),
    ],
)
async def test_a_picture_that_no_model_may_read_has_no_text_and_says_why(
    tmp_path, site, seeing, variables, why
):
    ran = await footnotes(
        tmp_path, environment(tmp_path, **variables), "fetch", site.url("/sign.png"), "--json"
    )
    assert (ran.status, json.loads(ran.out)["code"], seeing.requests) == (1, "no_text", [])
    assert why in ran.err


@pytest.mark.thorough
@needs_chromium()
async def test_a_screenshot_shows_the_page_after_its_scripts_and_is_saved_in_the_data_folder(
    run, tmp_path, site
):
    site.serve("/shell", shell("document.documentElement.style.background = '#f00'; fill()"))

    ran = await run("fetch", site.url("/shell"), "--screenshot", "--json")

    saved = Path(json.loads(ran.out)["file"])
    assert (ran.status, saved.parent) == (0, tmp_path / "data" / "saved")
    assert first_pixel(saved.read_bytes()) == (255, 0, 0)


def first_pixel(png):
    """No filter changes it, since it has no neighbour before or above."""
    assert png.startswith(b"\x89PNG")
    return tuple(zlib.decompressobj().decompress(png.partition(b"IDAT")[2], 4)[1:])


async def test_a_screenshot_without_a_browser_fails_with_the_mend(tmp_path, site):
    variables = environment(tmp_path, FOOTNOTES_ACQUISITION__BROWSER="false")
    ran = await footnotes(tmp_path, variables, "fetch", site.url("/tarn"), "--screenshot", "--json")
    assert (ran.status, json.loads(ran.out)["code"]) == (1, "browser_unavailable")
    assert "acquisition.browser = true" in ran.err


async def test_two_views_at_once_are_refused_before_anything_is_fetched(run, site, long_page):
    ran = await run("fetch", long_page, "--outline", "--offset", 0)
    assert (ran.status, "only one" in ran.err, site.paths) == (2, True, [])


async def test_a_bad_file_costs_only_its_own_line_and_the_exit_status(run, tmp_path):
    (tmp_path / "a.html").write_text(article("Tides"))
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 and then nothing")
    (tmp_path / "b.txt").write_bytes("Café au lait.\r\n".encode("utf-16"))
    files = ["./a.html", "missing.html", "broken.pdf", ".", "b.txt"]

    ran = await run("extract", *files, "--json")

    lines = [json.loads(line) for line in ran.out.splitlines()]
    assert lines[0] == {"file": "./a.html", "title": "Tides", "text": f"Tides\n\n{SENTENCE}"}
    assert [line["file"] for line in lines] == files
    assert [line["text"] for line in lines[1:]] == [None, None, None, "Café au lait."]
    assert (ran.status, len(ran.err.splitlines())) == (1, 3)
