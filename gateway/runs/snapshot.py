"""A run's options, resolved once and stored with the run. Each kind of run has a subclass."""

import hashlib
from typing import Self

from pydantic import BaseModel, ConfigDict

from adapters.inbound import Attachment
from config.settings import Settings
from gateway.access.people import Person
from storage.runs.model import NewRun, Run

_POLICY = ("private_hosts", "allowed_domains", "denied_domains", "robots", "mode", "readers")


class Snapshot(BaseModel):
    model_config = ConfigDict(frozen=True)

    quiet: bool = False
    """A turn of conversation, or a schedule's check: it raises no alert."""
    private: bool = False
    """It reads something that only some channels may."""
    downloads: dict[str, Attachment] = {}
    """What to fetch from the platform first, by its name among the run's files."""
    policy: str = ""
    """A hash of what could be read when it began. See `policy_of`."""

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.model_validate(run.snapshot)

    @property
    def kind(self) -> str:
        raise NotImplementedError

    @property
    def title(self) -> str:
        raise NotImplementedError

    def asked_by(self, person: Person, *, request_key: str | None = None) -> NewRun:
        return NewRun(
            kind=self.kind,
            question=self.title,
            snapshot=self.model_dump(mode="json") | {"person": person.payer},
            asker=person.account,
            asker_name=person.name,
            origin=person.account.platform,
            private=self.private,
            request_key=request_key,
        )


def policy_of(settings: Settings) -> str:
    return hashlib.sha256(settings.acquisition.model_dump_json(include=set(_POLICY)).encode()).hexdigest()[
        :16
    ]
