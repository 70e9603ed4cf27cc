import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from rich.console import Console as Screen
from rich.console import Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from adapters.text import harmless, one_line
from config.errors import Invalid
from config.phrases import LANGUAGES, Phrase, say
from config.spelling import not_a_choice
from gateway.app import App
from gateway.cli.console import Console
from gateway.cli.running import Exit, Shell, action
from gateway.operating.status import Section, StatusView

WATCH_SECONDS = 1
UNWRAPPED = 10_000  # columns: in a pipe, `grep` should find a row whole


@action()
async def status(
    shell: Shell, job: str | None, language: str | None, *, watch: bool, refresh: bool, as_json: bool
) -> Exit:
    console = Console(_checked(language)) if language else shell.console
    async with shell.app() as app:
        look = partial(StatusView.of, app, job)

        is_refreshed = await _refresh(app, console) if refresh else True
        if watch:
            with suppress(asyncio.CancelledError):  # Ctrl-C is how it ends
                await _watch(look, console, as_json=as_json)
        else:
            _print(await look(), console, as_json=as_json)
    return Exit.DONE if is_refreshed else Exit.FAILED


def _checked(language: str) -> str:
    if language.lower() not in LANGUAGES:
        raise Invalid(not_a_choice(language, LANGUAGES))
    return language.lower()


async def _refresh(app: App, console: Console) -> bool:
    """Whether every provider answered."""
    findings = await app.web.balances.refresh_now()
    if not findings:
        console.remark(say("operating.nobody_to_ask"))
    for finding in findings:
        if finding.verdict != "ok":
            console.remark(say("operating.about", subject=finding.subject, detail=finding.detail))
    return all(finding.verdict != "failed" for finding in findings)


async def _watch(look: Callable[[], Awaitable[StatusView]], console: Console, *, as_json: bool) -> None:
    view = await look()  # a wrong id is refused before the screen is taken over
    if as_json or not sys.stdout.isatty():
        while True:
            _print(view, console, as_json=as_json)
            await asyncio.sleep(WATCH_SECONDS)
            view = await look()
    with Live(screen=True, auto_refresh=False) as live:
        while True:
            heading = _text(
                say("operating.watching", at=f"{view.stored.at:%H:%M:%S %Z}"), console.language, "dim"
            )
            live.update(Group(heading, "", _laid_out(view.sections(), console.language)), refresh=True)
            await asyncio.sleep(WATCH_SECONDS)
            view = await look()


def _print(view: StatusView, console: Console, *, as_json: bool) -> None:
    if as_json:
        console.json(view.json())
    elif sys.stdout.isatty():
        Screen().print(_laid_out(view.sections(), console.language))
    else:
        screen = Screen(width=UNWRAPPED, color_system=None)
        with screen.capture() as captured:
            screen.print(_laid_out(view.sections(), console.language))
        console.text("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _laid_out(sections: Sequence[Section], language: str) -> Group:
    blocks: list[RenderableType] = []
    for section in sections:
        rows = Table.grid(padding=(0, 2))
        for position in range(max(map(len, section.rows))):
            rows.add_column(no_wrap=position == 0, overflow="fold", style="cyan" if position == 0 else "")
        for row in section.rows:
            rows.add_row(*(_text(cell, language) for cell in row))
        title = _text(section.title, language, "bold red" if section.is_trouble else "bold")
        blocks += ["", title, Padding(rows, (0, 0, 0, 2), expand=False)]
    return Group(*blocks[1:])


def _text(words: Phrase | str, language: str, style: str = "") -> Text:
    """As `Text`, so that Rich reads no markup in a question."""
    return Text(one_line(harmless(words if isinstance(words, str) else words.render(language))), style)
