"""Projects. A member sees the one that their own questions belong to, and an admin changes all."""

from dataclasses import replace

from aiohttp import web

from config.phrases import say
from gateway.access.visibility import Readers
from gateway.libraries import access
from gateway.panel.page import Nav, get, post
from gateway.panel.visit import Visit
from gateway.projects import service as projects
from gateway.projects.options import read_changes
from gateway.projects.service import Project
from storage.runs.model import DEFAULT_PROJECT
from storage.transactions import Reader, Transaction

PATH = "/panel/projects"


async def _list(visit: Visit) -> web.Response:
    def look(reader: Reader) -> list[Project]:
        if visit.person.is_admin:
            return projects.every(reader)
        readers = Readers.only(reader, visit.person)
        chat, readable = readers.destination, access.names(reader, readers)
        own = visit.app.services.channels.get(reader, chat).project if chat else DEFAULT_PROJECT
        return [
            replace(each, channels=[], libraries=[name for name in each.libraries if name in readable])
            for each in projects.every(reader)
            if each.name == own
        ]

    found = await visit.app.database.read(look)
    return await visit.render("admin/projects.html", projects=found, default=DEFAULT_PROJECT)


async def _save(visit: Visit) -> web.Response:
    """The form holds all of a project's settings, so one that it leaves out is taken away."""
    name = projects.checked_name(visit.params.get("name") or visit.text("name"))
    wanted = read_changes(visit.text("options"))

    def save(tx: Transaction) -> None:
        dropped = dict.fromkeys(projects.options_of(tx, name).typed if visit.params else (), "none")
        projects.change(tx, name, dropped | wanted, visit.person, visit.app.services.settings)

    await visit.app.database.write(save)
    return await visit.redirect(PATH, say("admin.saved"))


async def _remove(visit: Visit) -> web.Response:
    done = await visit.app.database.write(projects.remove, visit.params["name"], visit.person)
    return await visit.redirect(PATH, done)


PAGES = [
    get(PATH, _list, "member", Nav(say("admin.projects"), "folder")),
    post(PATH, _save, "admin"),
    post(PATH + "/{name}", _save, "admin"),
    post(PATH + "/{name}/remove", _remove, "admin"),
]
