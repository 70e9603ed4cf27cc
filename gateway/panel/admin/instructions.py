"""What each role is told, and the playbooks."""

from aiohttp import web

from gateway.overrides import changes
from gateway.panel.admin.settings import change
from gateway.panel.page import get, post
from gateway.panel.visit import Visit
from research.instructions.files import LONGEST_TEXT

PATH = "/panel/settings/instructions"


async def _show(visit: Visit) -> web.Response:
    await visit.app.current.keep_up()
    instructions = visit.app.current.instructions
    sources = dict.fromkeys(instructions.roles_in_files(), "file")
    playbooks = [(each, instructions.snapshot(each.name).playbook) for each in instructions.playbooks()]
    return await visit.render(
        "admin/instructions.html",
        texts=instructions.snapshot().roles,
        sources=sources | dict.fromkeys(instructions.stored_roles, "stored"),
        playbooks=playbooks,
        stored=instructions.stored_playbooks,
        longest=LONGEST_TEXT,
    )


async def _set_role(visit: Visit) -> web.Response:
    text = "" if visit.text("reset") else visit.text("text")
    return await change(visit, changes.set_role, visit.params["role"], text, visit.person)


async def _set_playbook(visit: Visit) -> web.Response:
    name = visit.params.get("name") or visit.text("name")
    description, text = visit.text("description"), visit.text("text")
    return await change(visit, changes.set_playbook, name, description, text, visit.person)


async def _remove_playbook(visit: Visit) -> web.Response:
    return await change(visit, changes.remove_playbook, visit.params["name"], visit.person)


PAGES = [
    get(PATH, _show, "admin"),
    post(PATH + "/roles/{role}", _set_role, "admin"),
    post(PATH + "/playbooks", _set_playbook, "admin"),
    post(PATH + "/playbooks/{name}", _set_playbook, "admin"),
    post(PATH + "/playbooks/{name}/remove", _remove_playbook, "admin"),
]
