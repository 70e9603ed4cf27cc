"""Projects and their settings."""

from typing import Literal

from config.errors import NotFound
from config.phrases import say
from config.spelling import suggestion
from gateway.http.api.call import Call
from gateway.http.api.operation import Json, Operations
from gateway.http.api.reading import Input, Paging
from gateway.http.api.replies import Page
from gateway.projects import service as projects
from gateway.projects.options import NAMES
from gateway.runs.request import Line
from gateway.shapes import Done, Reply

api = Operations("projects", needs="admins")


class ProjectChange(Input):
    settings: dict[Literal[NAMES], Line | bool | int | None]  # type: ignore[valid-type]
    """Each as it is typed in chat. `null` takes one away, and those that are left out stay."""


class Project(Reply):
    name: str
    settings: dict[str, str]
    libraries: list[str]
    channels: list[str]


@api("GET", "/projects", Page[Project])
async def list_projects(call: Call, query: Paging) -> Json:
    """List projects, by name."""
    return query.page([each.as_json() for each in await call.database.read(projects.every)])


@api("GET", "/projects/{name}", Project)
async def get_project(call: Call, name: str) -> Json:
    """Read a project."""
    known = {each.name: each for each in await call.database.read(projects.every)}
    if name.lower() not in known:
        raise NotFound(say("project.unknown", name=name[:40], mend=suggestion(name, known)))
    return known[name.lower()].as_json()


@api("PATCH", "/projects/{name}", Project)
async def change_project(call: Call, name: str, body: ProjectChange) -> Json:
    """Change a project's settings. It is begun if there is none."""
    changes = {key: _as_typed(value) for key, value in body.settings.items()}
    changed = await call.database.write(projects.change, name, changes, call.person, call.services.settings)
    return changed.as_json()


@api("DELETE", "/projects/{name}", Done)
async def remove_project(call: Call, name: str) -> Json:
    """Remove a project. Its chats and libraries go back to the default one, and its runs stay."""
    await get_project(call, name)
    return {"detail": (await call.database.write(projects.remove, name, call.person)).render()}


def _as_typed(value: str | bool | int | None) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "none" if value is None else str(value)
