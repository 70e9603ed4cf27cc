"""The people, channels and tokens of the fake workspace."""

from aiohttp import web

from config.addresses import Address

TEAM = "T0HOME"
BOT_USER, BOT_ID = "U0BOT", "B0BOT"
BOT_TOKEN = "xoxb-1111-2222-fakebottoken"
APP_TOKEN = "xapp-1-A0APP-3333-fakeapptoken"
SIGNING_SECRET = "0f1e2d3c4b5a69788796a5b4c3d2e1f0"

PUBLIC, PRIVATE, NOT_JOINED = "C0PUBLIC", "C0PRIVATE", "C0NOTJOINED"


def channels():
    """As `conversations.info` tells them. An id does not show whether its channel is private."""
    return {
        PUBLIC: {"name": "general", "is_private": False, "is_member": True},
        PRIVATE: {"name": "leads", "is_private": True, "is_member": True},
        NOT_JOINED: {"name": "elsewhere", "is_private": False, "is_member": False},
    }


def channel_of(address):
    """The direct chat with U1 is D1."""
    return f"D{address.person[1:]}" if address.person else address.chat


def address_of(channel):
    return Address("slack", f"@U{channel[1:]}" if channel.startswith(("D", "U")) else channel)


def ok(**answer):
    return web.json_response({"ok": True, **answer})


def error(code, **more):
    """As a fault: `slack.fail("create", lambda: error("is_archived"))`."""
    return web.json_response({"ok": False, "error": code, **more})
