"""Meets the admin on one platform, and learns from their message where the team is."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from adapters.inbound import Command, Inbound, Said
from config.addresses import Account, Address, access_entry
from config.errors import Invalid
from config.phrases import say
from gateway.access import codes
from gateway.access.people import accounts_of
from gateway.setup.dialogue import Dialogue
from gateway.setup.guides import Guide
from gateway.setup.session import Session
from storage.transactions import Reader
from storage.wakeups import POLL_SECONDS

PATIENCE_MINUTES = 10  # as long as a code that joins two accounts lasts
CONNECT_SECONDS = 45


@dataclass(frozen=True)
class Team:
    chat: Address | None = None
    crowd: str | None = None
    """The access entry for all of them: the workspace or server, and else the group."""

    @classmethod
    def around(cls, inbound: Inbound) -> "Team":
        chat = None if inbound.place.audience == "direct" else inbound.place.address
        return cls(chat, next(iter(inbound.sender.groups), str(chat.whole_chat) if chat else None))


@dataclass(frozen=True)
class Meeting:
    guide: Guide
    dialogue: Dialogue
    session: Session

    async def is_connected(self) -> bool:
        """Says why, if it is not. A command that is sent too early would be lost."""
        if not (adapter := self.session.adapters.get(self.guide.platform)):
            return True
        with suppress(TimeoutError):
            async with asyncio.timeout(CONNECT_SECONDS):
                while adapter.health().inbound.state == "starting":  # noqa: ASYNC110 - health has no event
                    await asyncio.sleep(POLL_SECONDS)
        inbound = adapter.health().inbound
        if inbound.state != "up":
            self.dialogue.tell(inbound.why or say("adapter.timed_out", platform=self.guide.title))
        return inbound.state == "up"

    async def admin(self) -> Account | None:
        """An admin's account on this platform."""

        def first(reader: Reader) -> Account | None:
            admins = self.session.people.admins(reader)
            accounts = (
                Account.stored(each) for admin in admins for each in sorted(accounts_of(reader, admin))
            )
            return next((each for each in accounts if each.platform == self.guide.platform), None)

        return await self.session.database.read(first)

    async def find_admin(self) -> Team:
        """The first admin pairs. On a further platform they join their account there to the first."""
        database, title = self.session.database, self.guide.title
        purpose: codes.Purpose
        if admins := await database.read(self.session.people.admins):
            purpose, issuer = "link", str(admins[0])
            question = say("setup.want_link", admin=issuer, platform=title)
        else:
            purpose, issuer, question = "pair", "init", say("setup.want_pair", platform=title)
        if not await self.dialogue.confirm(question, default=True):
            return Team()
        return await self._have_sent(purpose, await database.write(codes.issue, purpose, issuer))

    async def find_team(self) -> Team:
        if self.session.heard:
            return await self._have_sent("whoami")
        self._instruct("whoami")
        chat = await self.dialogue.ask(say("setup.type_chat"), self._address)
        if self.guide.platform == "telegram":  # which has nothing larger than a group
            return Team(chat, str(chat.whole_chat) if chat else None)
        return Team(chat, await self.dialogue.ask(say("setup.type_crowd"), self._entry))

    async def _have_sent(self, *words: str) -> Team:
        self._instruct(*words)
        self.dialogue.tell(say("setup.waiting", minutes=PATIENCE_MINUTES))
        try:
            async with asyncio.timeout(PATIENCE_MINUTES * 60):
                return await self._message_of_an_admin(words[0])
        except TimeoutError:
            self.dialogue.tell(say("setup.nothing_came"))
            return Team()

    def _instruct(self, *words: str) -> None:
        self.dialogue.tell(say(f"setup.{self.guide.platform}_send"))
        self.dialogue.show(" ".join(("    /footnotes", *words)))

    async def _message_of_an_admin(self, subcommand: str) -> Team:
        """Anybody may write to the bot meanwhile, and nobody else's chat may be taken for the team's."""
        heard, database = self.session.heard, self.session.database
        while heard:
            inbound = await heard.get()
            is_it = isinstance(inbound.content, Command | Said) and subcommand in inbound.content.text.lower()
            is_here = inbound.sender.account.platform == self.guide.platform
            if (
                is_it
                and is_here
                and (await database.read(self.session.people.identify, inbound.sender)).is_admin
            ):
                return Team.around(inbound)
        while not await self.admin():  # noqa: ASYNC110 - another process writes it
            await asyncio.sleep(POLL_SECONDS)
        return Team()

    def _address(self, typed: str) -> Address:
        return Address.parse(self._with_platform(typed))

    def _entry(self, typed: str) -> str:
        return access_entry(self._with_platform(typed))

    def _with_platform(self, typed: str) -> str:
        platform, _, name = typed.strip("`\"'. ").rpartition(":")
        if platform and platform.strip().lower() != self.guide.platform:
            raise Invalid(say("setup.wrong_platform", platform=self.guide.platform))
        return f"{self.guide.platform}:{name}"
