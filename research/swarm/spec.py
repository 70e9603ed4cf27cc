"""What a swarm was asked to do, beside the `ResearchSpec` that its workers start from."""

from pydantic import BaseModel, ConfigDict

FEWEST_WORKERS, MOST_WORKERS = 2, 8
MOST_POINTS = 8
LONGEST_ENTRY = 80


class SwarmSpec(BaseModel):
    model_config = ConfigDict(frozen=True)

    workers: int | None = None
    """Unset: one for each thing that is compared, or for each task of the plan."""
    items: tuple[str, ...] = ()
    """The things to compare. Empty for a swarm that researches one question."""
    points: tuple[str, ...] = ()
    """What they are compared on."""
