from collections.abc import Mapping
from functools import partial
from pathlib import Path

from gateway.chat.grammar import first_word, plainly, split_options
from gateway.cli.actions.working import start_and_work
from gateway.cli.operator import operator
from gateway.cli.output import Output
from gateway.cli.running import Exit, Shell, action
from gateway.crawls.request import CrawlRequest
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.resolver import Asking


@action()
async def research(
    shell: Shell,
    text: str,
    flags: Mapping[str, object],
    corpus: Path | None,
    file: Path | None,
    *,
    as_json: bool,
) -> Exit:
    word, rest = first_word(text)
    question, options = split_options(
        plainly(rest if (flags["kind"], word) == ("swarm", "research") else text), ()
    )
    fields = {"question": question, **options, **flags}
    request = ResearchRequest.read(fields)
    output = Output.chosen(request.format if "format" in fields else None, file)
    async with shell.app() as app:
        resolve = partial(
            app.services.resolver.resolve, request=request, asking=Asking(operator(), corpus=corpus)
        )
        return await start_and_work(shell, app, resolve, output, as_json=as_json)


@action()
async def crawl(shell: Shell, flags: Mapping[str, object], file: Path | None, *, as_json: bool) -> Exit:
    request = CrawlRequest.read(flags)
    output = Output.chosen("json" if file and file.suffix == ".json" else "md", file)
    async with shell.app() as app:
        resolve = partial(request.resolve, settings=app.services.settings, asking=Asking(operator()))
        return await start_and_work(shell, app, resolve, output, as_json=as_json)
