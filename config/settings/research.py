"""Research runs."""

from pydantic import Field

from config.settings.section import Section


class ResearchSettings(Section):
    max_rounds: int = Field(0, ge=0, le=20)
    """Extra rounds of a deep run. 0 goes on until nothing new is found."""
    allow_thin: bool = False
    """Let a deep web run finish with fewer than three sources."""
    time_limit_seconds: int = Field(1800, ge=0, le=86_400)
    """Running time after which a run reports what it has. 0 is no limit."""
