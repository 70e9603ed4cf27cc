"""Projects. One exists as soon as a channel or a library names it, and has a row once it has settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Column, Table, Text, bindparam, select

from config.errors import Invalid
from config.phrases import Phrase, say
from config.settings import Settings
from config.spelling import suggestion
from gateway.access.people import Person
from gateway.access.visibility import Readers
from gateway.chat.tables import channels
from gateway.inquiry.links import links_in
from gateway.inquiry.request import ResearchRequest
from gateway.libraries import access
from gateway.projects.options import Options
from research.libraries import queries, versions
from research.models import choose
from storage import audit, destinations
from storage.runs.model import DEFAULT_PROJECT
from storage.schema import Stored, metadata
from storage.transactions import Reader, Transaction

projects = Table(
    "projects",
    metadata,
    Column("name", Text, primary_key=True),
    Column("options", Stored(dict[str, str]), nullable=False),
)
_OPTIONS_OF = select(projects.c.options).where(projects.c.name == bindparam("name"))


@dataclass(frozen=True)
class Project:
    name: str
    options: Options
    libraries: list[str]
    channels: list[str]

    def as_json(self) -> dict[str, object]:
        settings = dict(self.options.typed)
        return {
            "name": self.name,
            "settings": settings,
            "libraries": self.libraries,
            "channels": self.channels,
        }


def checked_name(typed: str) -> str:
    if not re.fullmatch(r"[\w-]{1,40}", typed):
        raise Invalid(say("chat.bad_project"))
    return typed.lower()


def options_of(reader: Reader, name: str) -> Options:
    return Options(reader.value(_OPTIONS_OF, name=name) or {})


def with_defaults(
    reader: Reader, project: str, request: ResearchRequest, readers: Readers | None, *, has_files: bool
) -> ResearchRequest:
    """The request, with the project's settings for what it left open."""
    options = options_of(reader, project)
    if not options.typed:
        return request
    defaults = {key: value for key, value in options.defaults.items() if key not in request.model_fields_set}
    wants_the_web = request.web or request.site or request.provider or request.mode == "arxiv"
    if has_files or wants_the_web or links_in(request.question):
        defaults.pop("library", None)
    # Turning to the web instead would send out a question that was meant for the library.
    if "library" in defaults and defaults["library"] not in access.names(reader, readers):
        raise Invalid(say("project.library_out_of_reach", project=project))
    return request.model_copy(update=defaults)


def every(reader: Reader) -> list[Project]:
    libraries = queries.every(reader)
    chats = reader.all(
        select(channels.c.project, channels.c.destination_id).where(channels.c.project.is_not(None))
    )
    names = {DEFAULT_PROJECT, *reader.values(select(projects.c.name))}
    names |= {each.project for each in libraries} | {each.project for each in chats}
    return [
        Project(
            name,
            options_of(reader, name),
            [each.name for each in libraries if each.project == name],
            sorted(
                str(destinations.address_of(reader, each.destination_id))
                for each in chats
                if each.project == name
            ),
        )
        for name in sorted(names)
    ]


def change(tx: Transaction, name: str, changes: Mapping[str, str], by: Person, settings: Settings) -> Project:
    name = checked_name(name)
    options = options_of(tx, name).changed(changes)
    if "library" in changes.keys() & options.typed.keys():
        access.pin(tx, changes["library"], (), None)
    if "model" in changes.keys() & options.typed.keys():
        choose(settings, run_model=changes["model"])
    tx.upsert(projects, {"name": name}, options=dict(options.typed))
    audit.record(tx, by.account, say("project.audit_set", name=name, options=str(Options(changes))))
    return next(each for each in every(tx) if each.name == name)


def remove(tx: Transaction, typed: str, by: Person) -> Phrase:
    """Its channels and libraries go back to the default project, and its runs stay."""
    known = {project.name: project for project in every(tx)}
    if (name := typed.lower()) not in known:
        raise Invalid(say("project.unknown", name=typed[:40], mend=suggestion(typed, known)))
    tx.execute(projects.delete().where(projects.c.name == name))
    tx.execute(channels.update().where(channels.c.project == name).values(project=None))
    for library in known[name].libraries:
        versions.update(tx, library, project=DEFAULT_PROJECT)
    audit.record(tx, by.account, say("project.audit_removed", name=name))
    return say("project.removed", name=name)
