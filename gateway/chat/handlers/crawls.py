"""`/crawl`, and the buttons under a crawl's digest."""

import re

from adapters.inbound import Command
from config.errors import Conflict, Invalid
from config.phrases import say
from gateway.chat.grammar import plainly
from gateway.chat.handlers.research import answer_to_prompt, inquiry_of, prompt
from gateway.chat.handlers.runs import steerable_run
from gateway.chat.starting import start, start_once
from gateway.chat.turn import Reply, Turn
from gateway.crawls.presenter import crawl_of
from gateway.crawls.request import CrawlRequest, CrawlSnapshot
from gateway.inquiry.continuing import require_finished
from gateway.inquiry.links import links_in
from storage.runs.model import Run

MOST_PAGES_ASKED_ABOUT = 200
_OPTION = re.compile(r'(?<!\S)([a-z_]+): ?"?([^\s"/:]+)"?(?!\S)', re.IGNORECASE)


def crawl(turn: Turn, text: str) -> Reply:
    content = turn.inbound.content
    options = {name.lower(): value for name, value in _OPTION.findall(text)}
    options |= content.options if isinstance(content, Command) else {}
    words = _OPTION.sub("", text).split()
    if len(words) != 1 or options.keys() & {"delay_ms", "url", "kind"}:
        raise Invalid(say("chat.crawl_usage"))
    request = CrawlRequest.read({"url": next(iter(links_in(words[0])), words[0].strip('"')), **options})
    return start(turn, request.resolve(turn.services.settings, with_ceilings=not turn.person.is_admin))


def crawl_more(turn: Turn, run_id: str) -> Reply:
    run = steerable_run(turn, run_id, turn.readers_of_a_post)
    done = crawl_of(turn.tx, run)
    if not (done and done.next_spec):
        raise Conflict(say("crawl.nothing_left"))
    further = {"crawl": done.next_spec, "continues": run.id, "private": run.private}
    return start_once(turn, CrawlSnapshot.of(run).model_copy(update=further), f"more:{run.id}")


def ask_about_pages(turn: Turn, run_id: str) -> Reply:
    run = steerable_run(turn, run_id, turn.readers_of_a_post)
    if (question := answer_to_prompt(turn)) is None:
        return prompt(
            turn, say("chat.button_ask_more"), say("chat.ask_more_label"), say("chat.ask_more_by_reply")
        )
    return question_about(turn, run, question)


def question_about(turn: Turn, run: Run, question: str) -> Reply:
    """Its pages are the only sources: those of its library, or else those that it read."""
    require_finished(run)
    fields: dict[str, object] = {"question": plainly(question), "depth": "brief"}
    if library := CrawlSnapshot.of(run).into:
        inquiry = inquiry_of(turn, fields | {"library": library})
    else:
        done, inquiry = crawl_of(turn.tx, run), inquiry_of(turn, fields)
        links = tuple(page.url for page in done.distinct[:MOST_PAGES_ASKED_ABOUT]) if done else ()
        scope = inquiry.research.scope.model_copy(update={"web": False, "links": links})
        inquiry = inquiry.changed(scope=scope, max_sources=len(links))
    return start(turn, inquiry.model_copy(update={"quiet": True, "private": inquiry.private or run.private}))
