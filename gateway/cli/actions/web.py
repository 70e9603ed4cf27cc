from acquisition.search_json import search_json
from config.errors import FootnotesError, Invalid
from config.phrases import say
from config.settings.search import provider_name
from gateway.cli.running import Exit, Shell, action


@action()
async def search(
    shell: Shell, query: str, provider: str | None, limit: int, *, raw: bool, as_json: bool
) -> Exit:
    if not query.strip():
        raise Invalid(say("cli.empty_query"))
    if raw and not provider:
        raise Invalid(say("cli.raw_needs_provider"))
    provider = provider and provider_name(provider)
    async with shell.app() as app:
        searcher, console = app.web.searcher, shell.console
        if why := await searcher.preflight(provider):
            raise FootnotesError(why, code="no_search")
        if raw and provider:
            outcome = await searcher.search_raw(provider, query)
        else:
            outcome = await searcher.search(query, limit=limit, provider=provider)
    for attempt in outcome.attempts:
        if attempt.detail:
            console.remark(attempt.detail)
    if as_json:
        console.json(search_json(outcome))
    else:
        for n, hit in enumerate(outcome.hits, start=1):
            console.text(f"{n}. {hit.title}\n   {hit.url}\n   {hit.snippet}".rstrip())
    if not outcome.hits:
        console.remark(say("cli.search_failed" if outcome.failed else "cli.no_results"))
    return Exit.FAILED if outcome.failed else Exit.DONE
