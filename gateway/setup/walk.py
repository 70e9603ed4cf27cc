"""The order of set-up: every platform's tokens, and then the admin, the team and a test message on each."""

from config.clock import Clock
from config.phrases import say
from gateway.home import running_gateway
from gateway.setup.dialogue import Dialogue
from gateway.setup.files import Files
from gateway.setup.guides import GUIDES, Guide
from gateway.setup.meeting import Meeting, Team
from gateway.setup.session import beside_the_gateway, with_own_gateway
from gateway.setup.tokens import Tokens
from gateway.setup.trial import send_test_message


async def walk_through(dialogue: Dialogue, files: Files, clock: Clock) -> bool:
    """Whether all that was tried works. However it ends, it says what was saved."""
    at_first = files.configuration
    for phrase in (say("setup.welcome"), *at_first.warnings):
        dialogue.tell(phrase)
    try:
        verdicts = await _set_up(dialogue, files, clock)
    finally:
        dialogue.heading(say("setup.summary").render(dialogue.language))
        for phrase in files.saved or [say("setup.nothing_saved")]:
            dialogue.tell(phrase)
    if not verdicts:
        dialogue.tell(say("setup.next_without_platform"))
    elif not all(verdicts.values()):
        unwell = ", ".join(title for title, works in verdicts.items() if not works)
        dialogue.tell(say("setup.next_mend", platforms=unwell))
    elif running_gateway(files.configuration.home):
        dialogue.tell(say("setup.next_restart" if files.configuration != at_first else "setup.next_ask"))
    else:
        dialogue.tell(say("setup.next_serve"))
    return all(verdicts.values())


async def _set_up(dialogue: Dialogue, files: Files, clock: Clock) -> dict[str, bool]:
    """Whether each platform that is on works, by its title."""
    verdicts, accepted, renewed = {}, [], []
    for guide in GUIDES:
        dialogue.heading(guide.title)
        before = files.configuration.secrets
        if (works := await Tokens(guide, dialogue, files, clock).settle()) is not None:
            verdicts[guide.title] = works
        if works:
            accepted.append(guide)
        if files.configuration.secrets != before:
            renewed.append(guide)

    if holder := running_gateway(files.configuration.home):
        for guide in renewed:
            dialogue.tell(say("setup.gateway_lacks_tokens", holder=holder, platform=guide.title))
        accepted = [guide for guide in accepted if guide not in renewed]
    if accepted:
        async with (beside_the_gateway if holder else with_own_gateway)(
            files.configuration, clock
        ) as session:
            for guide in accepted:
                dialogue.heading(say("setup.your_team", platform=guide.title).render(dialogue.language))
                verdicts[guide.title] = await _bring_in(Meeting(guide, dialogue, session), files)
    return verdicts


async def _bring_in(meeting: Meeting, files: Files) -> bool:
    dialogue, guide, team = meeting.dialogue, meeting.guide, Team()
    if not await meeting.is_connected():
        return False
    if not (admin := await meeting.admin()):
        team = await meeting.find_admin()
        if admin := await meeting.admin():
            files.saved.append(say("setup.saved_admin", account=str(admin)))
    if admin:
        dialogue.tell(say("setup.admin_is", account=str(admin)))
        if not team.chat and await dialogue.confirm(say(f"setup.{guide.platform}_want_team"), default=False):
            team = await meeting.find_team()
    await _make_offers(dialogue, guide, files, team)

    routed = [
        route.to for route in files.configuration.settings.routes if route.to.platform == guide.platform
    ]
    if to := team.chat or next(iter(routed), admin and admin.direct):
        return await send_test_message(dialogue, meeting.session.database, to)
    dialogue.tell(say("setup.nobody_to_write_to"))
    return True


async def _make_offers(dialogue: Dialogue, guide: Guide, files: Files, team: Team) -> None:
    settings = files.configuration.settings
    if team.crowd and team.crowd not in settings.access.allow:
        question = say(f"setup.{guide.platform}_want_allow", entry=team.crowd)
        if await dialogue.confirm(question, default=False):
            files.allow(team.crowd)
    if team.chat and all(route.to != team.chat for route in settings.routes):
        question = say("setup.want_route", to=str(team.chat))
        if await dialogue.confirm(question, default=True):
            files.route_troubles(team.chat)
