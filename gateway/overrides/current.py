"""The configuration as it is now: the file's, with what admins have stored. Each process follows it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from config.installation_key import CannotOpen
from config.loading import Configuration
from config.logs import redact_too
from config.phrases import Phrase, say
from config.secrets import Secrets
from config.settings import Settings
from gateway.overrides import editable, layers, store
from notifications.routes.book import has_readable_urls, seal_readable_urls
from research.instructions import Instructions
from storage.database import Database, StorageFailed
from storage.runs.journal import Job, Journal
from storage.runs.model import Outcome
from storage.safe import Safe
from storage.transactions import Reader, Transaction

SECRET = "secret:"
"""Before a variable's name, the label of its value in the safe."""

Follower = Callable[[Settings, Secrets], None]


class Current:
    def __init__(self, loaded: Configuration, database: Database) -> None:
        self.loaded = loaded
        """From the file and the environment alone."""
        self.safe = Safe(loaded.key, is_shared=not isinstance(loaded.database_location, Path))
        self.at_start = loaded
        self.stored = layers.Layered(loaded.settings)
        """As it would be after a restart."""
        self.settings = loaded.settings
        """In force. What needs a restart is as it was at the start."""
        self.secrets = loaded.secrets
        self.instructions = Instructions(loaded.home)
        self.followers: list[Follower] = []
        self._database = database
        self._stamp: str | None = None

    @classmethod
    async def open(cls, loaded: Configuration, database: Database) -> Self:
        current = cls(loaded, database)
        with suppress(StorageFailed):  # a full disk must not stop a command that only reads
            await current._seal_old_routes()
            await current._note_the_key()
        await database.read(current._start)
        return current

    def refresh(self, reader: Reader) -> None:
        """One small query, unless something has changed."""
        stamp = store.stamp(reader)
        if stamp == self._stamp:
            return
        stored = layers.layered(self.loaded, store.every(reader, "setting"))
        instructions = Instructions(
            self.loaded.home, store.every(reader, "role"), store.every(reader, "playbook")
        )
        secrets = self._secrets(reader, stored.settings)
        # Other tasks run between two queries, so nothing is assigned until the last has been made.
        changed = filter(editable.applies_at_once, {*self.stored.applied, *stored.applied})
        self.settings = layers.taking(self.settings, changed, stored.settings)
        self.stored, self.instructions, self.secrets, self._stamp = stored, instructions, secrets, stamp
        redact_too(secrets)
        for follow in self.followers:
            follow(self.settings, secrets)

    async def keep_up(self) -> None:
        await self._database.read(self.refresh)
        await self._note_the_key()

    def refreshing(self, jobs: Mapping[str, Job]) -> dict[str, Job]:
        """A run may need an endpoint or a key that another process stored a moment ago."""
        return {kind: partial(self._work, job) for kind, job in jobs.items()}

    def warnings(self, reader: Reader) -> list[Phrase]:
        wrong_key = self.safe.trouble(reader)
        set_aside = (say("overrides.set_aside", key=k, why=why) for k, why in self.stored.set_aside.items())
        return [*([wrong_key.phrase] if wrong_key else []), *set_aside]

    def _start(self, reader: Reader) -> None:
        self.refresh(reader)
        self.settings = self.stored.settings
        warnings = (*self.loaded.warnings, *self.warnings(reader))
        self.at_start = replace(self.loaded, settings=self.settings, secrets=self.secrets, warnings=warnings)

    def _secrets(self, reader: Reader, settings: Settings) -> Secrets:
        opened = {}
        for name in editable.secret_names(settings):
            with suppress(CannotOpen):  # `doctor` and the panel list what is locked
                opened[name] = self.safe.get(reader, SECRET + name)
        return self.loaded.secrets.over(opened)

    async def _work(self, job: Job, journal: Journal, /) -> Outcome:
        await self._database.read(self.refresh)
        return await job(journal)

    async def _note_the_key(self) -> None:
        def note(tx: Transaction) -> None:
            if self.safe.is_key_new(tx):
                self.safe.adopt_key(tx)

        if await self._database.read(self.safe.is_key_new):
            await self._database.write(note)

    async def _seal_old_routes(self) -> None:
        if await self._database.read(has_readable_urls):
            with suppress(CannotOpen):
                await self._database.write(seal_readable_urls, self.safe)
                await self._database.scrub(at_any_size=True)
