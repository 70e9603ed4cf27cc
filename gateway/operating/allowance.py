"""The room that runs may take. When it is used up new work is refused, and nothing is deleted."""

from dataclasses import dataclass

from config.errors import FootnotesError
from config.phrases import say
from config.settings.storage import StorageSettings
from config.sizes import MEBIBYTE
from notifications.monitor.space import Usage
from research import libraries
from research.libraries.queries import every
from research.libraries.versions import ALLOWANCE as LIBRARY_ALLOWANCE
from storage.runs import queries
from storage.runs.model import Run
from storage.transactions import Reader


class StorageFull(FootnotesError):
    code = "storage_full"


@dataclass(frozen=True)
class Allowance:
    settings: StorageSettings

    def require_room(self, reader: Reader, _new: Run) -> None:
        """Called in the transaction that creates a run, which it undoes by raising."""
        reports = self._reports(reader)
        if reports.used >= reports.allowed:
            raise StorageFull(say("operating.storage_full", allowed=self.settings.reports_mib))

    def usage(self, reader: Reader) -> list[Usage]:
        sizes = libraries.bytes_used(reader).items()
        limited = {library.name for library in every(reader) if library.channels}
        return [
            self._reports(reader),
            *(Usage(f"library {name}", size, LIBRARY_ALLOWANCE, name in limited) for name, size in sizes),
        ]

    def _reports(self, reader: Reader) -> Usage:
        return Usage("reports", queries.bytes_used(reader), self.settings.reports_mib * MEBIBYTE)
