"""A run may wait for days. Before it goes on, it must still be allowed what it was given at its start."""

from adapters.inbound import Sender
from config.errors import Conflict
from config.phrases import say
from gateway.access.people import People, is_operator
from gateway.access.visibility import Readers
from gateway.inquiry.snapshot import Inquiry
from gateway.libraries.access import may_read
from research.libraries import queries
from storage.runs.model import Run
from storage.transactions import Reader


def require_same_scope(reader: Reader, run: Run, people: People) -> None:
    """A library that was removed is no obstacle, since the run keeps its version."""
    spec = Inquiry.of(run).research if run.kind in ("research", "swarm") else None
    if not (spec and spec.scope.library and (library := queries.find(reader, spec.scope.library))):
        return
    would_leave = library.local_only and spec.models and spec.models.remote_endpoints
    would_be_told = library.channels and not run.private
    if would_leave or would_be_told or not may_read(library, _readers(reader, run, people)):
        raise Conflict(say("gate.scope_changed", run=run.id, library=library.name), code="scope_changed")


def _readers(reader: Reader, run: Run, people: People) -> Readers | None:
    if is_operator(run.asker):
        return None
    asker = Readers.only(reader, people.identify(reader, Sender(run.asker, run.asker_name)))
    is_alone = run.destination_id in (None, asker.destination)
    return asker if is_alone else Readers(run.destination_id, run.topic)
