"""The manifest, its page in the manual, and the checks of `doctor`."""

import json
import re
from pathlib import Path

import pytest

from adapters.slack.manifest import SCOPES, manifest
from config.addresses import Address
from gateway.chat.declarations import COMMANDS
from tests.fakes import specs
from tests.fakes.platform import Fault
from tests.support.shared_data import shared

PAGE = (Path(__file__).parents[3] / "docs" / "slack.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("public_url", [None, "https://footnotes.example"])
def test_the_manifest_passes_slacks_schema(public_url):
    shared(f"specs/{specs.SLACK_MANIFEST}")
    assert specs.schema_breaches(manifest(COMMANDS, public_url), specs.spec(specs.SLACK_MANIFEST)) == []


def test_over_http_everything_is_sent_to_the_one_route():
    text = json.dumps(over_http := manifest(COMMANDS, "https://footnotes.example/bot/"))
    assert re.findall(r'"(https:[^"]*)', text) == ["https://footnotes.example/bot/slack/events"] * (
        len(COMMANDS) + 2
    )
    assert over_http["settings"]["socket_mode_enabled"] is False


def test_the_manual_shows_the_generated_manifest_and_explains_each_scope():
    [shown] = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)
    assert json.loads(shown) == manifest(COMMANDS, None)
    assert re.findall(r"^\| `([\w:]+)` \| To ", PAGE, re.MULTILINE) == list(SCOPES)


def troubles(findings):
    return [(each.verdict, str(each.detail)) for each in findings if each.verdict != "ok"]


async def test_a_sound_set_up_passes_with_no_socket_and_no_message(slack, sender):
    findings = await sender.diagnose([slack.public, slack.private, slack.direct], live=True)
    assert troubles(findings) == []
    assert {"Signed in as footnotes in Home.", "The bot is in #leads."} <= {str(f.detail) for f in findings}
    assert (slack.sockets.opened, slack.messages()) == (0, [])


async def test_a_missing_scope_is_named(slack, sender):
    slack.scopes -= {"files:write", "im:write"}
    [(verdict, detail)] = troubles(await sender.diagnose([], live=True))
    assert (verdict, "`files:write, im:write`" in detail) == ("failed", True)


async def test_each_closed_channel_has_its_own_mend(slack, sender):
    slack.channels[slack.private.chat]["is_archived"] = True
    slack.fail("conversations.info", Fault.SERVER_ERROR)
    channels = [slack.public, slack.private, slack.not_joined, Address("slack", "C0TYPO")]
    expected = [("warning", "HTTP 502"), ("failed", "Unarchive"), ("failed", "/invite"), ("failed", "id")]
    found = troubles(await sender.diagnose(channels, live=True))
    for channel, (verdict, detail), (meant, mend) in zip(channels, found, expected, strict=True):
        assert (verdict, channel.chat in detail, mend in detail) == (meant, True, True)


@pytest.mark.parametrize("mode", ["http"])
async def test_http_without_a_public_address_is_warned_of_and_nothing_is_called(slack, sender):
    [(verdict, detail)] = troubles(await sender.diagnose([slack.public], live=False))
    assert (verdict, "`server.public_url`" in detail, slack.calls) == ("warning", True, [])
