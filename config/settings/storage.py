"""How much is stored, and for how long."""

import os
from typing import Annotated

from pydantic import AfterValidator, Field

from config.errors import Invalid
from config.phrases import say
from config.settings.section import Section


def _folder(typed: str) -> str:
    if any(character < " " for character in typed):  # as a Windows path gets between TOML's double quotes
        raise Invalid(say("vault.bad_folder", typed=ascii(typed[:80])))
    return os.path.expanduser(typed)  # noqa: PTH111 - pathlib's raises for a user who does not exist


class StorageSettings(Section):
    reports_mib: int = Field(2048, ge=1, le=2**30)
    """MiB that the reports, sources and journals of all runs may take. At that, new runs are refused."""
    keep_days: int | None = Field(None, ge=1, le=36_500)
    """Delete each run, archived or not, this many days after it ended. Unset: nothing is deleted."""
    vault: Annotated[str, AfterValidator(_folder)] | None = None
    """Each report is also written to this folder, as `research/ID.md`. Relative to the data folder."""
    vault_include_private: bool = False
    """Write private runs to the vault in full, and not as the bare fact that they ran."""
