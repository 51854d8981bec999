"""The jobs of a search, and their outcomes."""

from dataclasses import dataclass
from enum import StrEnum

from microtc_cli.model.config import Config

# From here on the log-loss may decide a final. With fewer, members picked for their loss keep that luck on fresh folds.
MANY_AUTHORS = 500


class Stage(StrEnum):
    SEARCH = "search"  # a lead, on the search's folds
    COMMITTEE = "committee"  # the choice of members from the config's
    FINAL = "final"  # a whole model, on fresh folds
    VALIDATE = "validate"  # on the held-out authors


@dataclass(frozen=True)
class Job:
    trait: str
    config: Config
    stage: Stage = Stage.SEARCH
    cutoff: float = 0.0  # a first fold that scores less ends the trial
    most_work: float | None = None  # for a committee


@dataclass(frozen=True)
class Outcome:
    score: float | None  # the first fold's if pruned, None if failed
    seconds: float = 0.0
    first_fold: float | None = None
    pruned: bool = False
    error: str | None = None
    retry: bool = False  # the machine may be to blame, so a resumed search runs the trial again
    predictions: list[list[int]] | None = (
        None  # of a final or a validation: each author's class, for each set of folds
    )
    losses: list[float] | None = None  # of a calibrated final: each author's mean log-loss
    committee: list[str] | None = None  # the members chosen
