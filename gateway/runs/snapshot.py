"""A run's options, resolved once from the request and the settings, and stored with the run."""

import re
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from adapters.inbound import Attachment
from config.errors import Invalid
from config.phrases import say
from config.settings import Settings
from gateway.access.people import Person
from gateway.runs.request import FileFormat, ResearchRequest
from research.sources import check_scope
from research.spec import Attached, ResearchSpec, Scope
from storage.runs.model import NewRun, Run

MOST_LINKS = 10
_LINK = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)


class Snapshot(BaseModel):
    model_config = ConfigDict(frozen=True)

    research: ResearchSpec
    format: FileFormat = "html"
    quiet: bool = False
    """A turn of conversation, which raises no alert."""
    downloads: dict[str, Attachment] = {}
    """What to fetch from the platform first, by its name among the run's files."""

    @classmethod
    def of(cls, run: Run) -> "Snapshot":
        return cls.model_validate(run.snapshot)

    def asked_by(self, person: Person, *, request_key: str | None = None) -> NewRun:
        return NewRun(
            kind="research",
            question=self.research.question,
            snapshot=self.model_dump(mode="json"),
            asker=person.account,
            asker_name=person.name,
            origin=person.account.platform,
            request_key=request_key,
        )

    def changed(self, **spec: object) -> "Snapshot":
        return self.model_copy(update={"research": self.research.model_copy(update=spec)})


def resolve(
    request: ResearchRequest,
    settings: Settings,
    *,
    corpus: Path | None = None,
    attachments: tuple[Attachment, ...] = (),
) -> Snapshot:
    downloads = {f"attachment/{position}": each for position, each in enumerate(attachments)}
    defaults = settings.research
    spec = ResearchSpec(
        question=request.question,
        depth=request.depth,
        scope=_scope(request, corpus, downloads),
        language=request.language,
        max_sources=request.max_sources,
        max_rounds=defaults.max_rounds if request.max_rounds is None else request.max_rounds,
        time_limit_seconds=defaults.time_limit_seconds if request.time_limit is None else request.time_limit,
        allow_thin=defaults.allow_thin if request.allow_thin is None else request.allow_thin,
        topic_seeds=request.topic_seeds,
        outline=request.outline,
    )
    return Snapshot(research=spec, format=request.format, downloads=downloads)


def links_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_without_closing_punctuation, _LINK.findall(text))))[:MOST_LINKS]


def without_links(text: str) -> str:
    return _LINK.sub("", text)


def _without_closing_punctuation(link: str) -> str:
    link = link.rstrip(".,;:!?'؟،。")
    if link.endswith(")") and link.count(")") > link.count("("):
        return _without_closing_punctuation(link[:-1])
    return link


def _scope(request: ResearchRequest, corpus: Path | None, downloads: dict[str, Attachment]) -> Scope:
    has_own_sources = bool(request.library or corpus or downloads)
    web = not has_own_sources if request.web is None else request.web
    links = () if has_own_sources and not web else links_in(request.question)
    if request.library and (web or corpus or downloads):
        raise Invalid(say("request.library_alone"))
    if request.offline and (web or links):
        raise Invalid(say("request.offline_needs_files"))
    if not (web or has_own_sources or links):
        raise Invalid(say("request.nothing_to_read"))
    if not web and (request.site or request.provider):
        raise Invalid(say("request.needs_the_web"))
    if request.files and not (request.library or corpus):
        raise Invalid(say("request.files_need_a_library"))
    scope = Scope(
        web=web,
        site=request.site,
        provider=request.provider,
        library=request.library,
        corpus=str(corpus.expanduser().resolve()) if corpus else None,
        files=request.files,
        attachments=tuple(
            Attached(name=a.name, media_type=a.media_type, file=f) for f, a in downloads.items()
        ),
        links=links,
    )
    check_scope(scope)
    return scope
