"""What one of `doctor`'s checks found."""

from dataclasses import dataclass
from typing import Literal

from config.phrases import Phrase


@dataclass(frozen=True)
class Finding:
    subject: str
    """Such as `slack` or `database`."""
    verdict: Literal["ok", "warning", "failed"]
    detail: Phrase
    """Unless all is well, it ends with the mend."""
