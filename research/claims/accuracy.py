"""How often a checker is right, and where that figure is kept."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from config.errors import FootnotesError
from config.phrases import Phrase, say

_FILE = "checker-accuracy.json"


class Accuracy(BaseModel):
    model_config = ConfigDict(frozen=True)

    balanced_accuracy: float
    """The mean of the share of supported claims kept and the share of the others kept out."""
    wrongly_kept_out: float
    """The share of supported claims."""
    pairs: int

    @property
    def phrase(self) -> Phrase:
        return say("claims.accuracy", **self.model_dump())


_STORED = TypeAdapter(dict[str, Accuracy])
# Cross-validated by `python -m benchmarks.claims`.
_SHIPPED = {"words": Accuracy(balanced_accuracy=0.766, wrongly_kept_out=0.273, pairs=1315)}


def accuracy_of(checker: str, home: Path) -> Accuracy | None:
    """Of both layers with that checker as the second. None when it has not been measured."""
    return _SHIPPED.get(checker) or _stored(home).get(checker)


def keep_accuracy(checker: str, accuracy: Accuracy, home: Path) -> None:
    draft = home / f"{_FILE}.new"
    try:
        draft.write_bytes(_STORED.dump_json(_stored(home) | {checker: accuracy}, indent=2))
        draft.replace(home / _FILE)
    except OSError as error:
        raise FootnotesError(
            say("claims.not_kept", file=str(home / _FILE), why=error.strerror or "")
        ) from error


def accuracy_by_set(outcomes: Iterable[tuple[str, bool, bool]]) -> Mapping[str, Accuracy]:
    """From each pair's set, its label and whether it was kept. Every set needs both labels."""
    kept: dict[str, dict[bool, list[bool]]] = defaultdict(lambda: {True: [], False: []})
    for name, is_supported, was_kept in outcomes:
        kept[name][is_supported].append(was_kept)
    return {
        name: Accuracy(
            balanced_accuracy=(fmean(each[True]) + 1 - fmean(each[False])) / 2,
            wrongly_kept_out=1 - fmean(each[True]),
            pairs=len(each[True]) + len(each[False]),
        )
        for name, each in sorted(kept.items())
    }


def mean_accuracy(sets: Sequence[Accuracy]) -> Accuracy:
    return Accuracy(
        balanced_accuracy=fmean(each.balanced_accuracy for each in sets),
        wrongly_kept_out=fmean(each.wrongly_kept_out for each in sets),
        pairs=sum(each.pairs for each in sets),
    )


def _stored(home: Path) -> dict[str, Accuracy]:
    try:
        return _STORED.validate_json((home / _FILE).read_bytes())
    except (OSError, ValidationError):
        return {}  # a report then says "not measured", which is the truth as far as we can tell
