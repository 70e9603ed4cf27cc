import asyncio
import io
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from adapters.inbound import Ack, Command, Press, Prompt, Said
from adapters.message import Button, CodeBlock, Message, Paragraph, Text
from adapters.outbound import Delivered, Refused, Target
from adapters.terminal import ACCOUNT, ADDRESS, TerminalAdapter
from adapters.terminal.keyboard import LONGEST_LINE
from tests.adapters.rig import Recorder, words
from tests.support.waiting import eventually

HERE = Target(ADDRESS)
TYPED = "/research deep ما هو WAL؟\nthanks\n"


class Tty(io.TextIOWrapper):
    def __init__(self):
        super().__init__(io.BytesIO(), encoding="utf-8")

    def isatty(self):
        return True

    @property
    def written(self):
        return self.buffer.getvalue().decode()


@pytest.fixture(autouse=True)
def logs_kept_off_the_screen():
    with capture_logs():
        yield


@pytest.fixture
def recorder():
    return Recorder()


@pytest.fixture
def read(recorder, tmp_path, monkeypatch):
    async def read(content):
        (tmp_path / "input").write_bytes(content)
        terminal = TerminalAdapter(reads_input=True)
        with (tmp_path / "input").open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            await terminal.start(recorder.host)
            await terminal.input_ended()
            await terminal.stop()
        return terminal

    return read


@pytest.fixture
async def at_a_tty(recorder, monkeypatch):
    """The started adapter, and a function that types a line."""
    keyboard, device = pty.openpty()
    terminal = TerminalAdapter(reads_input=True)
    with os.fdopen(device) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        await terminal.start(recorder.host)
        yield terminal, lambda line: os.write(keyboard, f"{line}\n".encode())
        os.close(keyboard)
        await terminal.input_ended()


async def show(terminal, message, key="key"):
    [part] = terminal.render(message)
    return await terminal.send(part, HERE, key)


def progress(*lines):
    return Message(tuple(Paragraph((Text(line),)) for line in lines), transient=True)


@pytest.mark.parametrize(
    "saved",
    [
        TYPED.encode(),
        TYPED.rstrip().encode(),
        TYPED.encode("utf-8-sig"),
        TYPED.replace("\n", "\r\n").encode("utf-16"),
        TYPED.replace("\n", "\r").encode(),
        TYPED.replace("\n", "  \r\n\r\n").replace("/research", " /Research@bot").encode(),
    ],
    ids=["clean", "no last line end", "bom", "powershell", "cr", "untidy"],
)
async def test_a_file_as_people_save_it_gives_the_same_events(read, recorder, saved):
    await read(saved)
    assert [each.content for each in recorder.stored] == [
        Command("research", "deep ما هو WAL؟"),
        Said("thanks"),
    ]
    assert {(each.sender.account, each.place.address) for each in recorder.stored} == {(ACCOUNT, ADDRESS)}


async def test_bad_bytes_a_path_and_a_bare_number_are_plain_words(read, recorder):
    await read(b"caf\xe9\x00 time\n/etc/hosts is what?\n1\n1\n")
    said = ["caf\ufffd time", "/etc/hosts is what?", "1", "1"]
    assert [each.content for each in recorder.stored] == [Said(text) for text in said]


async def test_quit_ends_the_input(read, recorder):
    await read(b"first\n/QUIT\nsecond\n")
    assert [each.content for each in recorder.stored] == [Said("first")]


async def test_a_line_past_the_limit_is_refused_and_the_next_is_read(read, recorder, capsys):
    terminal = await read(b"x" * 30 * LONGEST_LINE + b"\n" + b"y" * LONGEST_LINE + b"\n")
    assert [each.content for each in recorder.stored] == [Said("y" * LONGEST_LINE)]
    assert terminal.lines_refused == 1
    assert "longer than 100,000 characters" in capsys.readouterr().err


async def test_a_line_that_cannot_be_stored_is_not_acknowledged(read, recorder, capsys):
    recorder.broken, recorder.ack = True, Ack(words("Started"))
    terminal = await read(b"one\ntwo\n")
    remarks = capsys.readouterr().err
    assert (terminal.lines_refused, remarks.count("could not be stored")) == (2, 2)
    assert "Started" not in remarks


async def test_a_pipe_gets_the_results_alone(read, recorder, capsys):
    recorder.ack = Ack(words("Started", Button("Cancel", "b1")))
    terminal = await read(b"/research deep why\n")
    await show(terminal, progress("Searching"))
    await show(terminal, Message(words("In short").blocks, (Button("More", "b2"),), in_full="# Report\n"))
    assert capsys.readouterr() == ("# Report\n\n", "Started\nSearching\n")


async def test_an_edit_prints_only_what_changed(capsys):
    terminal = TerminalAdapter(reads_input=False)
    sent = await show(terminal, progress("Why?", "Searching"))
    for later in progress("Why?", "Searching"), progress("Why?", "Reading"), words("Done"), words("Done"):
        assert await terminal.edit(sent, terminal.render(later)[0]) == sent
    assert capsys.readouterr() == ("Done\n\n", "Why?\n\nSearching\nReading\n")


@pytest.mark.parametrize("on_a_tty", [False, True])
async def test_escape_sequences_never_reach_the_terminal(monkeypatch, on_a_tty):
    hostile = "a\x1b]0;title\x07b\x1b[2Jc\x9b2Jd\re\ud800 &#27;[2J [bold]"
    monkeypatch.setattr(sys, "stdout", screen := Tty())
    monkeypatch.setattr(screen, "isatty", lambda: on_a_tty)
    terminal = TerminalAdapter(reads_input=False)
    for message in words(hostile), Message((CodeBlock(hostile),)), Message((), in_full=hostile):
        assert isinstance(await show(terminal, message), Delivered)
    without_colours = re.sub(r"\x1b\[[\d;]*m", "", screen.written)
    assert without_colours.count("title") == without_colours.count("bold") == 3
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", without_colours)


async def test_a_number_presses_the_button_that_was_shown_with_it(at_a_tty, recorder, monkeypatch):
    terminal, type_line = at_a_tty
    monkeypatch.setattr(sys, "stdout", screen := Tty())
    await show(terminal, words("Working", Button("Cancel", "cancel")))
    await show(terminal, words("Done", Button("Ask more", "ask")))
    assert "[1] Cancel" in screen.written
    assert "[2] Ask more" in screen.written

    type_line("1")
    assert (await recorder.inbound()).content == Press("cancel")
    type_line("3")
    assert (await recorder.inbound(2)).content == Said("3")


async def test_the_line_after_a_prompt_answers_it(at_a_tty, recorder, capsys):
    _, type_line = at_a_tty
    recorder.ack = Ack(prompt=Prompt("ask", "Ask more", "Your question"))
    type_line("more")
    await eventually(lambda: "Your question" in capsys.readouterr().err)
    type_line("and on NFS?")
    assert (await recorder.inbound(2)).content == Press("ask", "and on NFS?")


async def test_a_non_blocking_pipe_is_waited_for(recorder, monkeypatch):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    terminal = TerminalAdapter(reads_input=True)
    with os.fdopen(reading) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        await terminal.start(recorder.host)
        for byte in "é\n".encode():
            await asyncio.sleep(0.06)
            os.write(writing, bytes([byte]))
        os.close(writing)
        await terminal.input_ended()
    assert [each.content for each in recorder.stored] == [Said("é")]


async def test_a_closed_pipe_is_a_refusal_that_health_shows(monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    terminal = TerminalAdapter(reads_input=False)
    with io.TextIOWrapper(io.FileIO(writing, "w")) as stdout:
        monkeypatch.setattr(sys, "stdout", stdout)
        result = await show(terminal, words("Anyone?"))
    assert isinstance(result, Refused)
    assert terminal.health().outbound.why == result.why


def test_the_process_exits_while_its_input_is_still_open():
    program = """
import asyncio
from adapters.port import Host
from adapters.terminal import TerminalAdapter

async def main():
    terminal = TerminalAdapter(reads_input=True)
    await terminal.start(Host(None, None, ()))
    await asyncio.sleep(0.1)
    await terminal.stop()

asyncio.run(main())
"""
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[3], **pipes) as child:
        assert (child.wait(timeout=60), child.stderr.read()) == (0, b"")
