"""The person at this terminal, as one more platform."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import structlog

from adapters.connection import Conditions
from adapters.failures import not_stored
from adapters.inbound import Ack, Command, Inbound, Place, Press, Prompt, Said, Sender
from adapters.layout import for_chat, text_of
from adapters.message import Message, Paragraph, Text, paragraph_of
from adapters.outbound import Delivered, Pace, Part, Refused, SendResult, Target
from adapters.port import Health, Host, Inbox
from adapters.terminal.keyboard import LONGEST_LINE, lines
from adapters.terminal.markdown import markdown_of
from adapters.terminal.screen import Screen
from adapters.text import harmless, one_line, shortened
from config.addresses import TERMINAL, Account, Address
from config.ids import new_id
from config.phrases import Phrase, say

ACCOUNT = Account(TERMINAL, "local")
ADDRESS = Address(TERMINAL)

_SENDER = Sender(ACCOUNT, "you")
_PLACE = Place(ADDRESS, "direct")
_LONGEST_UPDATE = 160
_REMEMBERED = 500

T = TypeVar("T")
log = structlog.get_logger()


class TerminalAdapter:
    platform = TERMINAL
    pace = Pace()

    def __init__(self, *, reads_input: bool) -> None:
        self.lines_refused = 0
        """Lines that were too long or could not be stored. A script's exit code should tell."""
        self.before_each_line: Callable[[str], Awaitable[None]] | None = None
        self._reads_input = reads_input
        self._is_interactive = False
        self._screen = Screen()
        self._conditions = Conditions(TERMINAL)
        self._reading: asyncio.Task[None] | None = None
        self._input_ended = asyncio.Event()
        self._shown: dict[str, list[str]] = {}
        self._buttons: dict[str, str] = {}
        self._buttons_numbered = 0
        self._prompt: Prompt | None = None

    def is_group(self, address: Address) -> bool:
        return False

    async def start(self, host: Host) -> None:
        self._conditions.up("inbound", "outbound")
        if self._reads_input:
            self._is_interactive = sys.stdin is not None and sys.stdin.isatty()
            self._reading = asyncio.create_task(self._read(host.inbox))
            self._reading.add_done_callback(lambda _: self._input_ended.set())
        else:
            self._input_ended.set()

    async def stop(self) -> None:
        if self._reading:
            self._reading.cancel()
            await asyncio.wait([self._reading])

    async def input_ended(self) -> None:
        """Return at the end of input or at `/quit`, once every line before it was handled."""
        await self._input_ended.wait()

    def health(self) -> Health:
        return self._conditions.health()

    def render(self, message: Message) -> list[Part]:
        body = {
            "markdown": harmless(message.in_full) if message.in_full else markdown_of(message.blocks),
            "lines": text_of(for_chat(message.blocks)).split("\n"),
            "buttons": [[button.id, one_line(button.label)] for button in message.buttons],
            "transient": message.transient,
        }
        return [Part(body)]

    async def send(self, part: Part, target: Target, key: str) -> SendResult:
        return await self._print(part, key, part.body["markdown"])

    async def edit(self, sent: Delivered, part: Part) -> SendResult:
        """What is printed stays, so progress adds a line that says what changed."""
        before = self._shown.get(sent.message_id, [])
        news = " · ".join(line for line in part.body["lines"] if line not in before)
        if news and part.body["transient"]:
            news = markdown_of([Paragraph((Text(shortened(news, _LONGEST_UPDATE)),))])
        elif news:
            news = part.body["markdown"]
        return await self._print(part, sent.message_id, news)

    async def _print(self, part: Part, message_id: str, markdown: str) -> SendResult:
        write = self._screen.remark if part.body["transient"] else self._screen.result
        choices = self._new_choices(part)
        try:
            if markdown or choices:
                await write(markdown, choices)
        except OSError as error:
            why = say("adapter.cannot_print", why=error.strerror or str(error))
            self._conditions.down("outbound", why=why)
            return Refused("destination", why)
        _remember(self._shown, message_id, part.body["lines"])
        return self._conditions.observe(Delivered(TERMINAL, message_id))

    def _new_choices(self, part: Part) -> list[str]:
        """No number is used twice, so one typed as a new message arrives cannot press the wrong button."""
        if not self._is_interactive:
            return []
        choices = []
        for button, label in part.body["buttons"]:
            if button not in self._buttons.values():
                self._buttons_numbered += 1
                _remember(self._buttons, str(self._buttons_numbered), button)
                choices.append(f"[{self._buttons_numbered}] {label}")
        return choices

    async def _read(self, inbox: Inbox) -> None:
        async for line in lines():
            if len(line) > LONGEST_LINE:
                await self._refuse(say("adapter.line_too_long", limit=LONGEST_LINE))
            elif typed := one_line(line).lstrip("\ufeff\u200e\u200f").strip():
                content = self._understood(typed)
                if isinstance(content, Command) and content.name == "quit":
                    return
                if self.before_each_line:
                    await self.before_each_line(typed)
                await self._hand_over(content, inbox)

    def _understood(self, typed: str) -> Command | Said | Press:
        prompt, self._prompt = self._prompt, None
        if command := Command.spelt_in(typed):
            return command
        if prompt:
            return Press(prompt.button, typed)
        return Press(self._buttons[typed]) if typed in self._buttons else Said(typed)

    async def _hand_over(self, content: Command | Said | Press, inbox: Inbox) -> None:
        try:
            ack = await inbox.accept(Inbound(new_id(TERMINAL, 20), _SENDER, _PLACE, content, "message"))
        except Exception:
            log.exception("a line could not be stored")
            await self._refuse(not_stored())
        else:
            await self._acknowledge(ack)

    async def _acknowledge(self, ack: Ack) -> None:
        self._prompt = ack.prompt
        if ack.prompt:
            await self._remark(Message((Paragraph((Text(ack.prompt.label, "strong"),)),)))
        elif ack.message:
            await self._remark(ack.message)

    async def _refuse(self, why: Phrase) -> None:
        self.lines_refused += 1
        await self._remark(Message((paragraph_of(why, "en"),)))

    async def _remark(self, message: Message) -> None:
        [part] = self.render(message)
        with suppress(OSError):  # there is nowhere left to say so
            await self._screen.remark(part.body["markdown"], self._new_choices(part))


def _remember(recent: dict[str, T], key: str, value: T) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > _REMEMBERED:
        del recent[next(iter(recent))]
