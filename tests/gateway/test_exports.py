"""Each format, through the chats and the command line."""

import io
import json

import docx
import pytest

from tests.gateway.talking import ANSWER, QUESTION, files, report, run_id, told
from tests.support.gateway import environment, footnotes
from tests.support.waiting import eventually

FORMATS = ("html", "docx", "md", "json", "bib")


def assert_is_the_report(form, content):
    if form == "docx":
        assert any(ANSWER in each.text for each in docx.Document(io.BytesIO(content)).paragraphs)
    elif form == "json":
        run = json.loads(content)
        assert (run["status"], run["question"].startswith(QUESTION)) == ("completed", True)
        assert ANSWER in run["claims"][0]["evidence"][0]["quote"]
    elif form == "bib":
        assert "title = {The Tarn lighthouse}" in content.decode()
    else:
        assert content.startswith(b"<!doctype html>" if form == "html" else b"# ")
        assert ANSWER in content.decode()


async def test_the_export_button_brings_every_other_format(start, chat, site):
    await start(chat)
    answer = await report(chat, site)
    await chat.press("Export", answer)
    await eventually(lambda: len(files(chat)) == len(FORMATS))

    assert [file.name for file in files(chat)] == [f"footnotes-{run_id(answer)}.{form}" for form in FORMATS]
    for form, file in zip(FORMATS, files(chat), strict=True):
        assert_is_the_report(form, file.content)


@pytest.mark.thorough
async def test_the_format_option_chooses_the_file_that_comes_with_the_answer(start, chat, site):
    await start(chat)
    for number, form in enumerate(("docx", "json", "bib")):
        await report(chat, site, f"brief format:{form}")
        (file,) = await eventually(lambda number=number: files(chat)[number:])
        assert file.name.endswith(f".{form}")
        assert_is_the_report(form, file.content)


async def test_a_format_goes_by_its_usual_names(start, telegram, site):
    await start(telegram)
    await report(telegram, site, "brief format:Word")
    assert (await eventually(lambda: files(telegram)))[0].name.endswith(".docx")
    assert "docx" in (await told(telegram, f"/research {QUESTION} format:doc")).text


@pytest.mark.thorough
async def test_the_command_line_writes_what_the_files_ending_names(tmp_path, site):
    def run(*arguments):
        return footnotes(tmp_path, environment(tmp_path), *arguments)

    ran = await run("research", QUESTION, site.url("/tarn"), "web:off", "--json", "-o", "report.docx")
    for form in ("html", "md", "json", "bib"):
        await run("runs", "export", json.loads(ran.out)["id"], "-o", f"report.{form}")
    for form in FORMATS:
        assert_is_the_report(form, (tmp_path / f"report.{form}").read_bytes())

    crawl = json.loads((await run("crawl", site.url("/tarn"), "--json")).out)
    refused = await run("runs", "export", crawl["id"], "-o", "index.docx")
    assert (refused.status, "Ask for one of these: md, json" in refused.err) == (2, True)
    assert not (tmp_path / "index.docx").exists()
