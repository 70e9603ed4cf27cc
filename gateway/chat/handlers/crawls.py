"""`/crawl`, and the buttons under a crawl's digest."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from adapters.inbound import Command
from config.addresses import TERMINAL
from config.errors import Conflict, Invalid
from config.phrases import say
from config.spelling import suggestion
from gateway.chat.grammar import plainly
from gateway.chat.handlers.research import answer_to_prompt, inquiry_of, prompt
from gateway.chat.handlers.runs import steerable_run
from gateway.chat.starting import start, start_once
from gateway.chat.turn import Reply, Turn
from gateway.crawls.presenter import crawl_of
from gateway.crawls.request import CrawlRequest, CrawlSnapshot
from gateway.inquiry.continuing import require_finished
from gateway.inquiry.links import links_in
from gateway.inquiry.resolver import Asking
from storage.runs import queries
from storage.runs.model import Run, Status
from storage.runs.tables import runs
from storage.transactions import Reader

MOST_PAGES_ASKED_ABOUT = 200
# `localhost:8080` and `http://...` are addresses.
_OPTION = re.compile(
    r'(?<!\S)(?!localhost:)([a-z_]+)[:=] ?(?!//)(?:"([^"]*)"|(\S+?)[,.;]?(?!\S))', re.IGNORECASE
)
_OPTIONS = ("pages", "depth", "into", "one_site")
_OTHER_NAMES = {"max_pages": "pages", "max_depth": "depth", "library": "into", "in": "into"}


def crawl(turn: Turn, text: str) -> Reply:
    words, options = options_in(turn, text, _OPTIONS)
    if len(words) != 1:
        raise Invalid(say("chat.crawl_usage"))
    request = CrawlRequest.read({"url": address_in(words[0]), **options})
    return start(turn, _resolved(turn, request))


def options_in(turn: Turn, text: str, known: Collection[str]) -> tuple[list[str], dict[str, str]]:
    """The other words, and the options that were typed or that a platform's form collected."""
    content = turn.inbound.content
    given = [(name.lower(), quoted or bare) for name, quoted, bare in _OPTION.findall(text)]
    given += content.options.items() if isinstance(content, Command) else ()
    options: dict[str, str] = {}
    for typed, value in given:
        if (name := _OTHER_NAMES.get(typed, typed)) not in known:
            raise Invalid(say("watch.no_such_option", typed=typed[:40], mend=suggestion(typed, known)))
        if options.setdefault(name, value) != value:
            raise Invalid(say("chat.option_twice", name=name))
    return _OPTION.sub("", text).split(), options


def address_in(word: str) -> str:
    """Without the quotes and the punctuation around it."""
    bare = word.strip("\"'`<>").rstrip(".,;")
    return next(iter(links_in(bare)), bare) if bare.lower().startswith("http") else bare


def crawl_more(turn: Turn, run_id: str) -> Reply:
    run = steerable_run(turn, run_id, turn.readers_of_a_post)
    done = crawl_of(turn.tx, run)
    if not (done and done.next_spec):
        raise Conflict(say("crawl.nothing_left"))
    fields = done.next_spec.model_dump(exclude={"under_path"}) | {"library": CrawlSnapshot.of(run).library}
    further = _resolved(turn, CrawlRequest.read(fields))
    facts = {"continues": run.id, "private": further.private or run.private}
    return start_once(turn, further.model_copy(update=facts), f"more:{run.id}")


def ask_about_pages(turn: Turn, run_id: str) -> Reply:
    run = steerable_run(turn, run_id, turn.readers_of_a_post)
    if (question := answer_to_prompt(turn)) is None:
        return prompt(
            turn,
            say("chat.button_ask_about_pages"),
            say("chat.ask_more_label"),
            say("chat.ask_more_by_reply"),
        )
    return question_about(turn, run, question)


def question_about(turn: Turn, run: Run, question: str) -> Reply:
    """Its pages are the only sources: those of its library, or else those that it read."""
    require_finished(run)
    fields: dict[str, object] = {"question": plainly(question), "depth": "brief"}
    if library := CrawlSnapshot.of(run).library:
        inquiry = inquiry_of(turn, fields | {"library": library})
    else:
        # Asking for the web keeps a project's library out of the scope, which is then narrowed to the pages.
        inquiry = inquiry_of(turn, fields | {"web": True})
        links = tuple(islice(_pages_read(turn.tx, run), MOST_PAGES_ASKED_ABOUT))
        scope = inquiry.research.scope.model_copy(update={"web": False, "links": links})
        inquiry = inquiry.changed(scope=scope, max_sources=len(links))
    return start(turn, inquiry.model_copy(update={"quiet": True, "private": inquiry.private or run.private}))


def _resolved(turn: Turn, request: CrawlRequest) -> CrawlSnapshot:
    place, asking = turn.inbound.place, Asking(turn.person, turn.channel, turn.readers_of_a_post)
    in_private = place.audience != "public" and place.address.platform != TERMINAL
    return request.resolve(turn.tx, turn.services.settings, asking, in_private=in_private)


def _pages_read(reader: Reader, run: Run) -> Iterator[str]:
    """With those of Crawl more, before it and after it: a reply in a thread names only the first crawl."""
    finished = runs.c.status.in_((Status.COMPLETED, Status.PARTIAL))
    while further := queries.matching(
        reader, finished, runs.c.request_key.startswith(f"more:{run.id}:", autoescape=True)
    ):
        run = further[0]
    part: Run | None = run
    while part and (done := crawl_of(reader, part)):
        yield from (page.url for page in done.distinct)
        part = queries.find(reader, done.continues) if done.continues else None
