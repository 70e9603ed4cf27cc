"""Language models: which one a run uses, and asking it within the run's budgets. See docs/models.md."""

from typing import TYPE_CHECKING

from config.settings.models import ROLES, Role
from research.models.answers import Answer, ModelFailed
from research.models.choice import Candidate, ModelChoice
from research.models.choosing import choose, model_names, warm
from research.models.prompt import Image, Passage, Prompt

if TYPE_CHECKING:
    from research.models.service import Models
    from research.models.session import Session

__all__ = [
    "ROLES",
    "Answer",
    "Candidate",
    "Image",
    "ModelChoice",
    "ModelFailed",
    "Models",
    "Passage",
    "Prompt",
    "Role",
    "Session",
    "choose",
    "model_names",
    "warm",
]


def __getattr__(name: str) -> object:
    """The two that bring in the database and the HTTP client wait until they are asked for."""
    if name not in ("Models", "Session"):
        raise AttributeError(name)
    from research.models import service

    return getattr(service, name)
