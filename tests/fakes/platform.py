"""The base of the fake platforms, and the one interface by which tests and benchmarks drive any of them."""

import asyncio
import traceback
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from enum import Enum, auto

from aiohttp import web

from adapters.connection import REQUEST_TIMEOUT
from config.addresses import Account, Address
from tests.fakes.chat import Event, Posted, SeenButton
from tests.support.waiting import eventually

SHORT_WAIT, LONG_WAIT = 1, 600


class Fault(Enum):
    """What can befall a create or an edit. To refuse the connection, `stop` the fake."""

    DROP = auto()
    HANG = auto()
    SERVER_ERROR = auto()
    HTML = auto()
    STORE_THEN_DROP = auto()
    STORE_THEN_HANG = auto()
    STORE_THEN_SERVER_ERROR = auto()
    STORE_THEN_HTML = auto()
    STORE_LATE = auto()
    """It takes effect at `release`, whether or not the client still waits."""

    # Each fake words these in its own `refusal`.
    SHORT_RATE_LIMIT = auto()
    LONG_RATE_LIMIT = auto()
    NO_SUCH_CHAT = auto()
    FORBIDDEN = auto()
    REVOKED_TOKEN = auto()
    BAD_CONTENT = auto()


class FakePlatform(ABC):
    """A platform on loopback. Use it as `async with FakeSlack() as slack`.

    A subclass serves its `routes`, passes every create and edit through `attempt`, records with `post`,
    `Posted.edit` and `Event.acknowledge`, and adds each breach of a spec or a limit to `violations`.
    """

    platform: str
    modes: tuple[str, ...]
    """The first is the default."""
    tokens: tuple[str, ...]
    """Every secret that it accepts."""
    wrong_token: str
    """Well formed, and refused."""
    admin: Account
    member: Account
    stranger: Account
    public: Address
    private: Address
    not_joined: Address
    """A chat that the bot cannot post in."""
    has_forms = True
    """Whether a press can open a `Prompt`."""

    def __init__(self, mode=None, *, gateway_url=None):
        self.mode = mode or self.modes[0]
        assert self.mode in self.modes
        self.gateway_url = gateway_url
        """Where the gateway listens, for a mode in which the platform calls it. It may be set later."""
        self.port = 0
        self.posted: list[Posted] = []
        self.violations: list[str] = []
        self.attempts = Counter()
        """Requests that reached `attempt`, by kind."""
        self._faults = defaultdict(deque)
        self._released = asyncio.Event()
        self._runner = None
        self._tasks = set()

    # What each platform fills in

    @abstractmethod
    def routes(self) -> list[web.RouteDef]: ...

    @abstractmethod
    def environment(self) -> dict[str, str]:
        """The tokens and FOOTNOTES_* settings that point a gateway at this fake, in its mode."""

    @abstractmethod
    def adapter(self, clock, *, token=None, timeout=REQUEST_TIMEOUT):
        """The real adapter, not started. `token` replaces the bot token; `timeout` bounds a request."""

    @property
    @abstractmethod
    def connected(self) -> bool:
        """Whether a bot would now get an event."""

    @abstractmethod
    def person(self, number: int) -> Account:
        """As many further members as are needed. Each has a direct chat that the bot may write to."""

    @abstractmethod
    def refusal(self, fault: Fault) -> web.Response:
        """The platform's answer for a rate limit (of SHORT_WAIT or LONG_WAIT seconds) or a refusal."""

    @abstractmethod
    async def _command(self, text, user, chat, files) -> Event:
        """These four build an event, and leave its delivery to their caller."""

    @abstractmethod
    async def _say(self, text, user, chat, files, replying_to, mention) -> Event: ...

    @abstractmethod
    async def _press(self, button, message, user) -> Event: ...

    async def _answer(self, press, text) -> Event:
        raise NotImplementedError(f"{self.platform} has no forms")

    async def _hang_up(self):  # noqa: B027
        """Close sockets and client sessions. `stop` calls it first."""

    # The server

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def is_calling(self):
        """In these modes the platform calls the gateway, which holds no connection that could break."""
        return self.mode in ("http", "webhook")

    async def start(self):
        """After `stop` it takes the same port again, and still holds its messages."""
        app = web.Application(client_max_size=64 * 2**20, middlewares=[self._supervise])
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]

    async def stop(self):
        if runner := self._runner:
            self._runner = None
            for site in runner.sites:
                await site.stop()
            await self._hang_up()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await runner.cleanup()

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    def spawn(self, coroutine):
        """Run something, such as a call to the gateway, until it ends or the fake stops."""
        self._end_at_stop(asyncio.create_task(coroutine))

    def _end_at_stop(self, task):
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    @web.middleware
    async def _supervise(self, request, handler):
        self._end_at_stop(asyncio.current_task())  # aiohttp forgets a handler whose client has gone
        try:
            return await handler(request)
        except (web.HTTPException, ConnectionError):
            raise
        except Exception:
            self.violations.append(f"the fake failed on {request.method}: {traceback.format_exc()}")
            raise

    # What people do. Unless told otherwise, the member does it in the public chat.

    @property
    def direct(self):
        return self.member.direct

    async def until_connected(self):
        await eventually(lambda: self.connected)

    async def command(self, text, *, user=None, chat=None, files=()):
        """`text` is as typed, slash included; the fake adds whatever markup its platform would."""
        return await (await self._command(text, user or self.member, chat or self.public, files)).deliver()

    async def say(self, text, *, user=None, chat=None, files=(), replying_to=None, mention=None):
        """Outside a direct chat and a reply, the words open with a mention of the bot by default."""
        chat = chat or (replying_to.chat if replying_to else self.public)
        if mention is None:
            mention = not (replying_to or chat.person)
        return await (await self._say(text, user or self.member, chat, files, replying_to, mention)).deliver()

    async def press(self, button, message, *, user=None):
        """`button` is a label or a `SeenButton`; `message` is a `Posted`, or an `Event` for its answer."""
        if not isinstance(button, SeenButton):
            shown = await message.acknowledgement() if isinstance(message, Event) else message
            [button] = [each for each in shown.buttons if each.label == button]
        return await (await self._press(button, message, user or self.member)).deliver()

    async def answer(self, press, text):
        """Fill in and submit the form that a press opened."""
        assert (await press.acknowledgement()).prompt
        return await (await self._answer(press, text)).deliver()

    # What the bot did

    def post(self, seen, *, id, chat, thread=None, native=None):
        message = Posted(**seen.as_seen(), id=id, chat=chat, thread=thread, native=native or {})
        self.posted.append(message)
        return message

    def messages(self, chat=None):
        """The bot's messages in a chat and its threads, or in all chats, oldest first."""
        return [each for each in self.posted if chat in (None, each.chat, each.chat.whole_chat)]

    def find(self, message_id):
        return next((each for each in reversed(self.posted) if each.id == message_id), None)

    def delete(self, message):
        self.posted = [each for each in self.posted if each is not message]

    async def message_with(self, text, chat=None, *, within=30):
        """Wait for the first message that shows `text`."""
        found = await eventually(lambda: [m for m in self.messages(chat) if text in m.text], within=within)
        return found[0]

    # Faults

    def fail(self, kind, fault, *, after=0, times=1):
        """Let `after` requests of a kind pass, then fail `times` of them.

        The kinds are `create`, `edit`, `upload` (the request that shares a file) and any of the fake's
        own. `fault` is a `Fault`, or a function that returns a response.
        """
        self._faults[kind].extend([None] * after + [fault] * times)

    def release(self):
        """End the requests that hang."""
        self._released.set()
        self._released = asyncio.Event()

    async def attempt(self, kind, request, store):
        """Answer a request whose body was read. `store()` carries it out and returns the response."""
        self.attempts[kind] += 1
        fault = self._faults[kind].popleft() if self._faults[kind] else None
        if not isinstance(fault, Fault):
            return (fault or store)()
        if fault.name.startswith("STORE_THEN_"):
            store()
            fault = Fault[fault.name.removeprefix("STORE_THEN_")]
        match fault:
            case Fault.STORE_LATE:
                await self._released.wait()
                return store()
            case Fault.DROP | Fault.HANG:
                if fault is Fault.HANG:
                    await self._released.wait()
                if request.transport:
                    request.transport.abort()
                return web.Response()
            case Fault.SERVER_ERROR:
                return web.Response(status=502, text="Bad Gateway")
            case Fault.HTML:
                return web.Response(text="<html><h1>Back soon</h1></html>", content_type="text/html")
        return self.refusal(fault)
