"""The monitor, and the routes that alerts take."""

from pydantic import Field

from config.settings.section import Many, Section, WrittenAddress


class MonitorSettings(Section):
    interval_seconds: int = Field(15, ge=1, le=300)
    """Time between the monitor's checks."""
    stall_seconds: int = Field(180, ge=30, le=3600)
    """Time without progress after which a run has stalled."""
    low_credit: float = Field(100, ge=0)
    """Reserved for paid providers' balances. It has no effect yet."""


class Route(Section):
    name: str
    """A name of your choice, shown on receipts."""
    to: WrittenAddress
    """Where its alerts go."""
    events: Many[str] = ("*",)
    """The events that it takes, such as `run.failed` or `run.*`."""
