"""What an evaluation finds. The fields are the keys of `--json`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, NamedTuple

JOINT, RMSE = "joint", "rmse"

Interval = tuple[float, float]


@dataclass(frozen=True)
class ClassScores:
    precision: float
    recall: float
    f1: float
    authors: int


@dataclass(frozen=True)
class AgeDistance:
    mean: float
    sd: float
    penalty: int


@dataclass(frozen=True)
class Bin:
    probability: float  # the mean
    accuracy: float
    share: float  # of the answers


@dataclass(frozen=True)
class Threshold:
    """The answers that are at least this sure."""

    probability: float
    kept: float  # their share of the authors
    accuracy: float


@dataclass(frozen=True)
class Calibration:
    error: float
    bins: list[Bin]
    thresholds: list[Threshold]


@dataclass(frozen=True)
class Accuracy:
    accuracy: float
    interval: Interval
    authors: int


@dataclass(frozen=True)
class TraitScores(Accuracy):
    macro_recall: float
    macro_f1: float
    classes: Mapping[str, ClassScores]
    confusion: list[list[int]]
    age_distance: AgeDistance | None = None
    calibration: Calibration | None = None
    score: float | None = None  # by the evaluation's score, if that is not accuracy
    score_interval: Interval | None = None


@dataclass(frozen=True)
class NumberScores:
    authors: int
    rmse: float
    correlation: float  # Pearson's; 0 where the answers are all the same
    baseline_rmse: float  # of always giving the truth's mean


@dataclass(frozen=True)
class Problems:
    count: int
    items: list[str]


@dataclass(frozen=True)
class GroupScore:
    """Of the authors with one value in a column. For a number it is the RMSE, without an interval."""

    lang: str
    trait: str
    by: str
    value: str
    authors: int
    score: float
    interval: Interval | None


def headline(scores: Accuracy | NumberScores) -> tuple[float, Interval]:
    if isinstance(scores, TraitScores) and scores.score is not None and scores.score_interval:
        return scores.score, scores.score_interval
    return (
        (scores.accuracy, scores.interval)
        if isinstance(scores, Accuracy)
        else (scores.rmse, (scores.rmse,) * 2)
    )


@dataclass(frozen=True)
class RunScores:
    name: str
    path: str
    languages: Mapping[str, Mapping[str, Accuracy | NumberScores]]  # then by trait, or JOINT
    means: Mapping[str, float]
    ranking: float
    problems: Mapping[str, Problems]
    groups: list[GroupScore] | None = None

    def accuracies(self, lang: str) -> dict[str, Accuracy]:
        return {
            name: one for name, one in self.languages[lang].items() if isinstance(one, Accuracy)
        }

    def numbers(self) -> dict[tuple[str, str], NumberScores]:
        pairs = (
            ((lang, name), one) for lang, own in self.languages.items() for name, one in own.items()
        )
        return {task: one for task, one in pairs if isinstance(one, NumberScores)}

    def traits(self) -> Iterator[tuple[str, TraitScores]]:
        for lang, own in self.languages.items():
            yield from (
                (f"{lang} {name}", one) for name, one in own.items() if isinstance(one, TraitScores)
            )

    @property
    def measures(self) -> dict[str, float]:
        """Under the keys of evaluation.prototext."""
        flat = {
            f"{lang}_{name}": headline(one)[0]
            for lang, own in self.languages.items()
            for name, one in own.items()
        }
        return {**flat, **self.means, "ranking": self.ranking}


@dataclass(frozen=True)
class Baseline:
    languages: Mapping[str, Mapping[str, float]]
    means: Mapping[str, float]
    ranking: float


@dataclass(frozen=True)
class Comparison:
    lang: str
    measure: str
    runs: tuple[str, str]
    difference: float  # the first run's score less the second's
    interval: Interval
    p: float | None
    symbol: str


class Mistake(NamedTuple):
    run: str
    id: str
    lang: str
    trait: str
    truth: str
    answer: str | None
    probability: float | None


@dataclass(frozen=True, repr=False)
class EvaluationResult:
    version: str
    seed: int
    shuffles: int
    edition: str
    score: str
    ranking_formula: str
    authors: Mapping[str, int]
    baselines: Mapping[str, Baseline]
    runs: list[RunScores]
    leaderboard: list[str]
    ranks: Mapping[str, int]  # tied runs share one
    statistics: Mapping[str, Mapping[str, float]]
    significance: list[Comparison]
    list_mistakes: Callable[[], list[Mistake]] = field(
        repr=False, compare=False
    )  # the wrong answers, the surest first
    answers: Mapping[str, Sequence[Any]] = field(
        repr=False, compare=False
    )  # by run: its Predictions in each repeat

    @property
    def ranked(self) -> list[RunScores]:
        return sorted(self.runs, key=lambda run: self.leaderboard.index(run.name))


def plain(result: Any) -> Any:
    """A result as JSON's types. An optional field that does not apply is left out."""
    if is_dataclass(result):
        values = ((one, getattr(result, one.name)) for one in fields(result) if one.repr)
        return {
            one.name: plain(value) for one, value in values if not (value is one.default is None)
        }
    if isinstance(result, Mapping):
        return {key: plain(value) for key, value in result.items()}
    return list(map(plain, result)) if isinstance(result, list | tuple) else result
