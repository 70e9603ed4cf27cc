"""An image or a scan that was fetched outside any run, read by a model that sees."""

from dataclasses import replace

from acquisition.documents import Unreadable
from acquisition.outcomes import FetchOutcome
from config.errors import Invalid
from config.phrases import Phrase, say, sentences
from gateway.access.people import Person
from gateway.app import App
from research.models import choose
from research.sight.reader import Sight
from storage.spending.meter import LooseMeter
from storage.spending.model import OverBudget


async def look_at(app: App, person: Person, outcome: FetchOutcome) -> FetchOutcome:
    """The same outcome, unless it is of a picture. The person pays once, however many parts they read."""
    if not outcome.raw:
        return outcome
    try:
        seen = await _seen(app, person, outcome, outcome.raw.content)
    except (Invalid, OverBudget) as refusal:
        seen = refusal.phrase
    if isinstance(seen, Phrase):
        return replace(outcome, detail=sentences(*filter(None, (outcome.detail, seen))))
    return seen


async def _seen(app: App, person: Person, outcome: FetchOutcome, picture: bytes) -> FetchOutcome | Phrase:
    choice = choose(app.current.settings)
    if not (choice and choice.sees_images):
        return say("extraction.needs_sight")
    sight = Sight(app.models.session(choice, LooseMeter(app.database, person.payer)), app.extractor)
    cache = app.web.fetcher.cache
    if not (transcript := await cache.find_transcript(outcome.url, picture)):
        if isinstance(made := await sight.transcribe("see", picture), Phrase):
            return made
        await cache.keep_transcript(outcome, picture, transcript := made)
    if isinstance(document := await sight.document_of(transcript), Unreadable):
        return document.detail
    label = say("extraction.transcribed", model=transcript.model)
    return replace(
        outcome, code="ok", document=document, quality="full", detail=label, seen_by=transcript.model
    )
