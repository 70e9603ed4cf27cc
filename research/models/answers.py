"""What comes of asking a model."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from config.phrases import Phrase, say, sentences

T = TypeVar("T")

FailureCode = Literal[
    "no_model",
    "no_vision",
    "endpoint_changed",
    "auth_failed",
    "payment_required",
    "rate_limited",
    "unavailable",
    "timed_out",
    "too_large",
    "not_found",
    "rejected",
    "refused",
    "malformed",
    "cut_off",
]


@dataclass(frozen=True)
class ModelFailed:
    code: FailureCode
    detail: Phrase
    """The cause, the mend, and the provider's own words if it had any."""


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    model: str
    """The model that really answered, as `endpoint/model`, by the provider's own account."""
    cut_off: bool = False
    """The reply reached its length limit. Prose then ends in mid-air; a structured value is still whole."""
    shown: tuple[str, ...] = ()
    """The ids of the passages that the model saw."""
    passed_over: tuple[ModelFailed, ...] = ()
    """Why each model before this one gave no answer."""


def failure(code: FailureCode, model: str, words: str = "") -> ModelFailed:
    cause = say(f"models.{code}", model=model)
    return ModelFailed(code, sentences(cause, say("models.said", words=words)) if words else cause)
