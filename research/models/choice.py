"""The models and limits of one run, fixed when it is admitted. They hold no secret."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from config.settings.models import EndpointKind, Role
from storage.spending.model import Cap

Reach = Literal["machine", "network", "internet"]

_OUTPUT_TOKENS = 8192  # far more than a plan or a verdict needs, because hidden reasoning counts too


class _Snapshot(BaseModel):
    model_config = ConfigDict(frozen=True)


class Price(_Snapshot):
    """Dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1_000_000


FREE = Price(input=0, output=0)


class Candidate(_Snapshot):
    endpoint: str
    model: str
    kind: EndpointKind
    base_url: str
    reach: Reach
    context_window: int
    sees_images: bool
    price: Price | None
    """None is unknown, which is not free."""

    @property
    def name(self) -> str:
        return f"{self.endpoint}/{self.model}"

    @property
    def is_free(self) -> bool:
        return self.price == FREE


class ModelChoice(_Snapshot):
    roles: dict[Role, tuple[Candidate, ...]]
    """For each role, its own model and then the fallbacks. A role with no model is left out."""
    caps: tuple[Cap, ...]
    writer_output_tokens: int

    def candidates(self, role: Role) -> tuple[Candidate, ...]:
        return self.roles.get(role, ())

    @property
    def all_candidates(self) -> tuple[Candidate, ...]:
        return tuple(dict.fromkeys(each for candidates in self.roles.values() for each in candidates))

    @property
    def remote_endpoints(self) -> tuple[str, ...]:
        """The endpoints that may see this run's text and are not on this machine."""
        return tuple(dict.fromkeys(each.endpoint for each in self.all_candidates if each.reach != "machine"))

    @property
    def sees_images(self) -> bool:
        """Images are the executor's to read."""
        return any(each.sees_images for each in self.candidates("executor"))

    def estimate_usd(self, role: Role, input_tokens: int, output_tokens: int) -> float | None:
        """At the price of the role's first model. None is unknown; a role with no model costs nothing."""
        price = next((each.price for each in self.candidates(role)), FREE)
        return price.of(input_tokens, output_tokens) if price else None

    def output_tokens(self, role: Role, candidate: Candidate) -> int:
        """The longest reply. It leaves two thirds of the context window to the prompt."""
        wanted = self.writer_output_tokens if role == "writer" else _OUTPUT_TOKENS
        return min(wanted, candidate.context_window // 3)
