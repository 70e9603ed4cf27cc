"""How much is stored, and for how long."""

from pydantic import Field

from config.settings.section import Section


class StorageSettings(Section):
    reports_mib: int = Field(2048, ge=1, le=2**30)
    """MiB that the reports, sources and journals of all runs may take. At that, new runs are refused."""
    keep_days: int | None = Field(None, ge=1, le=36_500)
    """Delete each run, archived or not, this many days after it ended. Unset: nothing is deleted."""
