"""Questions and their answers, which are typed at a terminal or piped in, one on each line."""

import getpass
import shutil
import sys
import textwrap
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TextIO, TypeVar

from adapters.text import harmless
from config.errors import FootnotesError, Invalid
from config.phrases import Phrase, say

T = TypeVar("T")

WIDEST = 100
_YES, _NO = ("y", "yes", "ن", "نعم"), ("n", "no", "ل", "لا")


@dataclass(frozen=True)
class Dialogue:
    answers: AsyncIterator[str]
    screen: TextIO
    language: str = "en"
    is_typed: bool = False

    def tell(self, phrase: Phrase) -> None:
        self._write(f"{self._wrapped(phrase)}\n")

    def heading(self, title: str) -> None:
        self._write(f"\n== {title} ==\n")

    def show(self, text: str) -> None:
        """Something to copy, so it is never wrapped."""
        self._write(f"\n{text}\n\n")

    async def confirm(self, question: Phrase, *, default: bool) -> bool:
        prompt = say("setup.yes_by_default" if default else "setup.no_by_default", question=question)
        answer = await self.ask(prompt, _yes_or_no)
        return default if answer is None else answer

    async def ask(self, prompt: Phrase, parse: Callable[[str], T], *, hidden: bool = False) -> T | None:
        """Asks again while `parse` refuses the answer. None for an empty one."""
        while answer := await self._answer(prompt, hidden=hidden):
            try:
                return parse(answer)
            except Invalid as refusal:
                self.tell(refusal.phrase)
        return None

    async def _answer(self, prompt: Phrase, *, hidden: bool) -> str:
        if hidden and self.is_typed and sys.platform == "win32":
            return getpass.getpass(f"{self._wrapped(prompt)} ").strip()
        with _fresh_keyboard(echo=not hidden) if self.is_typed else nullcontext():
            self._write(f"{self._wrapped(prompt)} ")
            answer = await anext(self.answers, None)
        if hidden or answer is None or not self.is_typed:
            self._write("\n")
        if answer is None:
            raise FootnotesError(say("setup.input_ended"), code="input_ended")
        return answer.strip()

    def _wrapped(self, phrase: Phrase) -> str:
        text = phrase.render(self.language)
        if not self.screen.isatty():
            return text
        return textwrap.fill(
            text,
            min(shutil.get_terminal_size().columns - 1, WIDEST),
            subsequent_indent="   " if text[:1].isdigit() else "",
            break_long_words=False,
            break_on_hyphens=False,
        )

    def _write(self, text: str) -> None:
        self.screen.write(harmless(text))
        self.screen.flush()


def _yes_or_no(answer: str) -> bool:
    if answer.lower() not in (*_YES, *_NO):
        raise Invalid(say("setup.yes_or_no"))  # the answer is not repeated, since it may be a token
    return answer.lower() in _YES


@contextmanager
def _fresh_keyboard(*, echo: bool) -> Iterator[None]:
    """Drops what was typed before the question, so that an impatient Enter answers nothing."""
    if sys.platform == "win32":
        yield
        return
    import termios

    before, during = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    if not echo:
        during[3] &= ~termios.ECHO
    termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, during)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)
