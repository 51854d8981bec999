"""What a search asks of a worker, and what it gets back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from microtc_cli.model.config import Config

# From this many authors on, the log-loss may decide a final. With fewer, members that were picked
# for their log-loss keep that luck on fresh folds of the same authors.
MANY_AUTHORS = 500


class Stage(StrEnum):
    """The kinds of job. The values are stored in the journal."""

    SEARCH = "search"  # a trial: one main SVM, on the search's folds
    COMMITTEE = "committee"  # the choice of members, from the config's committee as a pool
    FINAL = "final"  # a whole model, on fresh folds
    VALIDATE = "validate"  # a whole model, on the held-out authors


@dataclass(frozen=True)
class Job:
    """One config to score for one trait.

    Attributes:
        trait: The trait to learn.
        config: The settings to score.
        stage: What to do with the config.
        cutoff: A trial whose first fold scores less than this is pruned: it ends there.
        most_work: The limit on `committee.work` for the committee that is chosen, if any.
    """

    trait: str
    config: Config
    stage: Stage = Stage.SEARCH
    cutoff: float = 0.0
    most_work: float | None = None


@dataclass(frozen=True)
class Outcome:
    """The result of a job. The field names are stored in the journal.

    Attributes:
        score: The search's metric. It is the first fold's if pruned, and None if the job failed.
            A committee job scores nothing, and has 0.
        seconds: How long the job took.
        first_fold: A trial's score on its first fold.
        pruned: Whether the trial ended after its first fold.
        error: Why the job failed.
        retry: Whether the machine may be to blame, so that a resumed search runs the job again.
        predictions: Of a final or a validation: class numbers, of shape (repeats, authors).
            In a multi-label trait, each author has a list with a 1 or 0 for each label.
        losses: Of a calibrated final: each author's log-loss, averaged over the repeats.
        committee: Of a committee job: the members chosen, as a config names them.
    """

    score: float | None
    seconds: float = 0.0
    first_fold: float | None = None
    pruned: bool = False
    error: str | None = None
    retry: bool = False
    predictions: list[list[Any]] | None = None
    losses: list[float] | None = None
    committee: list[str] | None = None
