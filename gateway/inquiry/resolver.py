"""Resolves a request's options once: the request's own, the channel's, the project's, then the settings."""

import hashlib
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
from gateway.libraries.access import pin
from gateway.overrides.current import Current
from gateway.projects.memory import recall
from gateway.projects.service import with_defaults
from gateway.runs.snapshot import policy_of
from research.instructions import Instructions, InstructionSet
from research.models import ModelChoice, choose
from research.sources import check_scope
from research.spec import Attached, ResearchSpec, Scope
from storage.runs.model import DEFAULT_PROJECT
from storage.transactions import Reader

_AS_ASKED = {
    "question",
    "depth",
    "language",
    "max_sources",
    "topic_seeds",
    "outline",
    "mode",
    "category",
    "review_gate",
}


@dataclass(frozen=True)
class Asking:
    """Who asks, where, and with which files."""

    person: Person
    channel: Channel | None = None
    readers: Readers | None = None
    """Who will see the answer. None for the operator's own doors."""
    corpus: Path | None = None
    attachments: tuple[Attachment, ...] = ()

    @property
    def project(self) -> str:
        return self.channel.project if self.channel else DEFAULT_PROJECT


@dataclass(frozen=True)
class Resolver:
    """Call it in the transaction that makes the run, which then holds its library's version."""

    current: Current

    @property
    def settings(self) -> Settings:
        return self.current.settings

    @property
    def instructions(self) -> Instructions:
        return self.current.instructions

    def resolve(self, reader: Reader, request: ResearchRequest, asking: Asking) -> Inquiry:
        self.current.refresh(reader)
        asked_as = hashlib.sha256(request.model_dump_json().encode()).hexdigest()[:16]
        if asking.channel and asking.channel.model and not request.model:
            request = request.model_copy(update={"model": asking.channel.model})
        has_files = bool(asking.corpus or asking.attachments)
        request = with_defaults(reader, asking.project, request, asking.readers, has_files=has_files)
        downloads = {f"attachment/{position}": each for position, each in enumerate(asking.attachments)}
        inquiry = Inquiry(
            research=self._spec(request, _scope(request, asking.corpus, downloads)),
            swarm=request.swarm,
            downloads=downloads,
            asked_as=asked_as,
            **request.model_dump(include={"format", "model", "budget", "offline", "playbook"}),
        )
        return self.renewed(reader, inquiry, asking, plan_gate=request.plan_gate)

    def renewed(
        self, reader: Reader, inquiry: Inquiry, asking: Asking, *, plan_gate: bool | None = None
    ) -> Inquiry:
        """Under today's library, models, caps and policy. A run that follows another needs only this."""
        self.current.refresh(reader)
        spec, models = inquiry.research, self._models(inquiry, asking)
        scope, is_limited = spec.scope, False
        if library := scope.library:
            pinned = pin(reader, library, scope.files, asking.readers)
            scope, is_limited = scope.model_copy(update={"library_version": pinned.version}), pinned.limited
            if pinned.local_only and models and models.remote_endpoints:
                names = ", ".join(models.remote_endpoints)
                raise Invalid(say("request.local_only", library=library, names=names))
        check_scope(scope)
        instructions = self.instructions.snapshot(inquiry.playbook) if models else InstructionSet()
        inquiry = inquiry.changed(scope=scope, models=models, instructions=instructions)
        earlier = recall(reader, asking.readers, asking.project, inquiry)
        facts = {
            "private": inquiry.private or is_limited,
            "policy": policy_of(self.settings),
            "recalled": earlier and earlier.id,
        }
        return self._gated(inquiry.model_copy(update=facts), plan_gate)

    def _spec(self, request: ResearchRequest, scope: Scope) -> ResearchSpec:
        defaults = self.settings.research
        return ResearchSpec(
            scope=scope,
            max_rounds=defaults.max_rounds if request.max_rounds is None else request.max_rounds,
            time_limit_seconds=defaults.time_limit_seconds
            if request.time_limit is None
            else request.time_limit,
            allow_thin=defaults.allow_thin if request.allow_thin is None else request.allow_thin,
            story=request.story or "nonfiction",
            **request.model_dump(include=_AS_ASKED),
        )

    def _models(self, inquiry: Inquiry, asking: Asking) -> ModelChoice | None:
        models = choose(
            self.settings,
            run_model=inquiry.model,
            budget_usd=inquiry.budget,
            may_raise=asking.person.is_admin,
            offline=inquiry.offline,
        )
        if models is None and (inquiry.research.mode == "novel" or inquiry.playbook):
            raise Invalid(
                say("request.needs_a_model", option="playbook" if inquiry.playbook else "mode:novel")
            )
        return models

    def _gated(self, inquiry: Inquiry, asked: bool | None) -> Inquiry:
        """An admin's `always` outranks the asker's wish."""
        rule, spec = self.settings.runs.plan_gate, inquiry.research
        if rule != "always" and (asked is False or (rule == "never" and not asked)):
            return inquiry.changed(plan_gate=False, offer=None)
        is_costly = spec.models is not None and (spec.depth == "deep" or bool(inquiry.swarm))
        shows_plan = rule == "always" or bool(asked) or is_costly
        if inquiry.recalled and spec.models and not all(each.is_free for each in spec.models.all_candidates):
            return inquiry.changed(plan_gate=True, offer="then_plan" if shows_plan else "then_start")
        return inquiry.changed(plan_gate=shows_plan, offer=None)


def _scope(request: ResearchRequest, corpus: Path | None, downloads: dict[str, Attachment]) -> Scope:
    has_own_sources = bool(request.library or corpus or downloads)
    web = not has_own_sources if request.web is None else request.web
    links = () if has_own_sources and not web else links_in(request.question)
    if request.library and (web or corpus or downloads):
        raise Invalid(say("request.library_alone"))
    if corpus and web:
        raise Invalid(say("request.folder_alone"))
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
