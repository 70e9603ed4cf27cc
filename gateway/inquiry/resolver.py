"""Resolves a request's options once: the request's own, then the channel's, then the file's."""

from dataclasses import dataclass
from pathlib import Path

from adapters.inbound import Attachment
from config.errors import Invalid
from config.phrases import say
from config.settings import Settings
from gateway.access.people import Person
from gateway.access.visibility import Readers
from gateway.chat.channels import Channel
from gateway.inquiry.links import links_in
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.snapshot import Inquiry
from gateway.runs.snapshot import policy_of
from research.instructions import Instructions, InstructionSet
from research.models import ModelChoice, choose
from research.sources import check_scope
from research.spec import Attached, ResearchSpec, Scope
from storage.transactions import Reader


@dataclass(frozen=True)
class Asking:
    """Who asks, where, and with which files."""

    person: Person
    channel: Channel | None = None
    readers: Readers | None = None
    """Who will see the answer. None for the operator's own doors."""
    corpus: Path | None = None
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Resolver:
    settings: Settings
    instructions: Instructions

    def resolve(self, reader: Reader, request: ResearchRequest, asking: Asking) -> Inquiry:
        defaults = self.settings.research
        downloads = {f"attachment/{position}": each for position, each in enumerate(asking.attachments)}
        scope = _scope(request, asking.corpus, downloads)
        check_scope(scope)
        models = self._models(asking, request.model, request.budget, offline=request.offline)
        if models is None and (request.mode == "novel" or request.playbook):
            raise Invalid(
                say("request.needs_a_model", option="playbook" if request.playbook else "mode:novel")
            )
        spec = ResearchSpec(
            question=request.question,
            depth=request.depth,
            scope=scope,
            language=request.language,
            max_sources=request.max_sources,
            max_rounds=defaults.max_rounds if request.max_rounds is None else request.max_rounds,
            time_limit_seconds=defaults.time_limit_seconds
            if request.time_limit is None
            else request.time_limit,
            allow_thin=defaults.allow_thin if request.allow_thin is None else request.allow_thin,
            topic_seeds=request.topic_seeds,
            outline=request.outline,
            models=models,
            mode=request.mode,
            story=request.story or "nonfiction",
            category=request.category,
            review_gate=request.review_gate,
            instructions=self.instructions.snapshot(request.playbook) if models else InstructionSet(),
        )
        inquiry = Inquiry(
            research=spec,
            swarm=request.swarm,
            format=request.format,
            downloads=downloads,
            policy=policy_of(self.settings),
            **request.model_dump(include={"model", "budget", "offline"}),
        )
        return self._gated(inquiry, request.plan_gate)

    def renewed(self, reader: Reader, inquiry: Inquiry, asking: Asking) -> Inquiry:
        """For a run that goes on from an earlier one: the same scope, under today's models and caps."""
        earlier = inquiry.research.models
        models = (
            self._models(asking, inquiry.model, inquiry.budget, offline=inquiry.offline) if earlier else None
        )
        return self._gated(
            inquiry.changed(models=models).model_copy(update={"policy": policy_of(self.settings)})
        )

    def _models(
        self, asking: Asking, name: str | None, budget: float | None, *, offline: bool
    ) -> ModelChoice | None:
        return choose(
            self.settings,
            run_model=name,
            channel_model=asking.channel.model if asking.channel else None,
            budget_usd=budget,
            may_raise=asking.person.is_admin,
            offline=offline,
        )

    def _gated(self, inquiry: Inquiry, asked: bool | None = None) -> Inquiry:
        """With its plan gate on or off. An admin's `always` outranks the asker's wish."""
        rule, spec = self.settings.runs.plan_gate, inquiry.research
        by_default = (
            rule == "deep" and spec.models is not None and (spec.depth == "deep" or bool(inquiry.swarm))
        )
        return inquiry.changed(plan_gate=rule == "always" or (by_default if asked is None else asked))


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
    return Scope(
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
