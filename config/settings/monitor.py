"""How often the monitor looks, and what it takes for trouble. See docs/alerts.md."""

from typing import Annotated

from pydantic import AfterValidator, Field, PlainSerializer

from config.hooks import host_of
from config.settings.section import Section


def _secret_url(url: str) -> str:
    host_of(url)
    return url


class MonitorSettings(Section):
    interval_seconds: int = Field(15, ge=1, le=300)
    """Time between the monitor's checks."""
    stall_seconds: int = Field(180, ge=30, le=3600)
    """Time without progress after which a run has stalled."""
    low_credit: float = Field(100, ge=0)
    """A balance in credits at or under which a provider is low."""
    low_credit_usd: float = Field(5, ge=0)
    """The same for a balance in dollars."""
    low_credit_for: dict[Annotated[str, AfterValidator(str.lower)], Annotated[float, Field(ge=0)]] = {}  # noqa: RUF012
    """A provider's own threshold, in the unit of its balance, as in `{ tavily = 500 }`."""
    ping_url: Annotated[str, AfterValidator(_secret_url), PlainSerializer(host_of)] | None = Field(
        None, repr=False
    )
    """A dead-man's switch, which is requested after every check that went well."""

    def threshold_of(self, provider: str, unit: str | None) -> float:
        """The balance at or under which that provider is low."""
        usual = self.low_credit_usd if unit == "usd" else self.low_credit
        return self.low_credit_for.get(provider.lower(), usual)
