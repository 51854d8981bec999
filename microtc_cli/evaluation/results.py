"""The results of an evaluation. Their fields are the keys of `--json`, in the same order."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, NamedTuple

from microtc_cli.wording import AUTHORS, with_language

JOINT = "joint"  # the measure that counts an author as right if all their classes are
RMSE = "rmse"  # among a run's means, the one over its numeric traits
RANKING = "ranking"

# The names of the baselines.
RANDOM = "random"
MAJORITY = "majority"

Interval = tuple[float, float]


@dataclass(frozen=True)
class ClassMetrics:
    """The scores of one class, and the number of authors who truly belong to it."""

    precision: float
    recall: float
    f1: float
    authors: int


@dataclass(frozen=True)
class AgeDistance:
    """How many age classes lie between the answers and the truth.

    Attributes:
        mean: The mean number of hops from the answer to the true class.
        sd: Their population standard deviation.
        penalty: The hops that an author without a valid answer counts for.
    """

    mean: float
    sd: float
    penalty: int


@dataclass(frozen=True)
class Bin:
    """A point of the reliability curve: answers with similar probabilities.

    Attributes:
        probability: Their mean probability.
        accuracy: The share of them that is right.
        share: Their share of the answers that have a probability.
    """

    probability: float
    accuracy: float
    share: float


@dataclass(frozen=True)
class Threshold:
    """What is left if only the answers with a high probability are kept.

    Attributes:
        probability: The least probability that is kept.
        kept: The share of the authors that is kept.
        accuracy: The accuracy on them.
    """

    probability: float
    kept: float
    accuracy: float


@dataclass(frozen=True)
class Calibration:
    """How well the probabilities of some answers hold.

    Attributes:
        error: The expected calibration error: the mean gap between probability and accuracy.
        bins: The reliability curve, from low probabilities to high.
        thresholds: The accuracy as fewer and fewer answers are kept.
    """

    error: float
    bins: list[Bin]
    thresholds: list[Threshold]


@dataclass(frozen=True)
class Accuracy:
    """An accuracy with its 95% interval. The joint measure has only this."""

    accuracy: float
    interval: Interval
    authors: int

    @property
    def main_score(self) -> float:
        """The score that ranks the run."""
        return self.accuracy

    @property
    def main_interval(self) -> Interval:
        """The 95% interval of `main_score`."""
        return self.interval


@dataclass(frozen=True)
class TraitScores(Accuracy):
    """The scores of a trait with classes.

    Attributes:
        macro_recall: The mean recall of the truth's classes.
        macro_f1: Their mean F1.
        classes: The scores of each class.
        confusion: A row for each true class and a column for each answer, in the order of
            `classes`. A last column counts the authors without a valid answer.
        age_distance: Only for age classes.
        calibration: Only for a run with probabilities.
        score: The macro score that the evaluation ranks by, or None if it ranks by accuracy.
        score_interval: The 95% interval of `score`.
    """

    macro_recall: float
    macro_f1: float
    classes: Mapping[str, ClassMetrics]
    confusion: list[list[int]]
    age_distance: AgeDistance | None = None
    calibration: Calibration | None = None
    score: float | None = None
    score_interval: Interval | None = None

    @property
    def main_score(self) -> float:
        """The score that ranks the run."""
        return self.accuracy if self.score is None else self.score

    @property
    def main_interval(self) -> Interval:
        """The 95% interval of `main_score`."""
        return self.score_interval or self.interval


@dataclass(frozen=True)
class NumberScores:
    """The scores of a numeric trait. Model files store these fields by name.

    Attributes:
        authors: The number of authors who have a true value.
        rmse: The root mean squared error.
        correlation: Pearson's, or 0 if the answers are all the same.
        baseline_rmse: The RMSE of always answering with the truth's mean.
    """

    authors: int
    rmse: float
    correlation: float
    baseline_rmse: float

    @property
    def main_score(self) -> float:
        """The RMSE, which tables show for a number. Lower is better."""
        return self.rmse


@dataclass(frozen=True)
class LabelSetScores:
    """The scores of a multi-label trait. Model files store these fields by name.

    Attributes:
        authors: The number of labelled authors, including those who have none of the labels.
        macro_f1: The mean F1 of the labels that have authors in the truth.
        micro_f1: The F1 of all decisions on all labels, taken together.
        jaccard: The mean over the authors of the labels that answer and truth share, divided by
            the labels in either. As in scikit-learn, it is 0 for an author where both are empty.
        accuracy: The share of the authors whose whole set of labels is right.
        labels: The scores of each label.
        interval: The 95% interval of `macro_f1`, if it was computed.
    """

    authors: int
    macro_f1: float
    micro_f1: float
    jaccard: float
    accuracy: float
    labels: dict[str, ClassMetrics]
    interval: Interval | None = None

    @property
    def main_score(self) -> float:
        """The score that ranks the run."""
        return self.macro_f1

    @property
    def main_interval(self) -> Interval:
        """The 95% interval of `main_score`, or the score's whole range if it was not computed."""
        return self.interval or (0.0, 1.0)


RankedScores = Accuracy | LabelSetScores  # those with a main score from 0 to 1, and its interval
MeasureScores = RankedScores | NumberScores


@dataclass(frozen=True)
class Problems:
    """A run's faults of one kind, such as the ids that it has no answer for."""

    count: int
    items: list[str]


@dataclass(frozen=True)
class GroupScore:
    """A trait's score on the authors who share a value in another column.

    Attributes:
        lang: The language.
        trait: The trait that is scored.
        by: The name of the other column.
        value: The group's value in it.
        authors: The size of the group.
        score: The score that the evaluation ranks by, the macro-F1 of a multi-label trait, or the
            RMSE of a numeric one.
        interval: Its 95% interval. An RMSE has none.
    """

    lang: str
    trait: str
    by: str
    value: str
    authors: int
    score: float
    interval: Interval | None


@dataclass(frozen=True)
class RunScores:
    """All the scores of one run.

    Attributes:
        name: The run's name in the tables.
        path: Where the run is stored, or "" if it is only in memory.
        languages: The scores by language, and then by trait or "joint".
        means: Each measure's mean over the languages. "rmse" stands for all numeric traits.
        ranking: The one figure that ranks the run. Higher is better.
        problems: The run's faults, by kind.
        groups: The scores of groups of authors, if any were asked for.
    """

    name: str
    path: str
    languages: Mapping[str, Mapping[str, MeasureScores]]
    means: Mapping[str, float]
    ranking: float
    problems: Mapping[str, Problems]
    groups: list[GroupScore] | None = None

    def each_measure(self) -> Iterator[tuple[str, str, MeasureScores]]:
        """Yield the language, the name and the scores of every measure."""
        for lang, measures in self.languages.items():
            for measure, scores in measures.items():
                yield lang, measure, scores

    def accuracies(self, lang: str) -> dict[str, Accuracy]:
        """Return a language's scores of the traits with classes and of their joint, by measure."""
        return {
            measure: scores
            for measure, scores in self.languages[lang].items()
            if isinstance(scores, Accuracy)
        }

    def without_numbers(self, lang: str) -> dict[str, RankedScores]:
        """Return a language's scores by measure, without those of numeric traits."""
        return {
            measure: scores
            for measure, scores in self.languages[lang].items()
            if not isinstance(scores, NumberScores)
        }

    def label_sets(self) -> dict[tuple[str, str], LabelSetScores]:
        """Return the scores of the multi-label traits, by language and trait."""
        return {
            (lang, trait): scores
            for lang, trait, scores in self.each_measure()
            if isinstance(scores, LabelSetScores)
        }

    def numbers(self) -> dict[tuple[str, str], NumberScores]:
        """Return the scores of the numeric traits, by language and trait."""
        return {
            (lang, trait): scores
            for lang, trait, scores in self.each_measure()
            if isinstance(scores, NumberScores)
        }

    def class_scores(self) -> dict[tuple[str, str], TraitScores]:
        """Return the scores of each trait with classes, by language and trait."""
        return {
            (lang, trait): scores
            for lang, trait, scores in self.each_measure()
            if isinstance(scores, TraitScores)
        }

    def traits(self) -> Iterator[tuple[str, TraitScores]]:
        """Yield a title, such as "en gender", and the scores of each trait with classes."""
        for (lang, trait), scores in self.class_scores().items():
            yield with_language(lang, trait), scores

    @property
    def measures(self) -> dict[str, float]:
        """The main scores under the keys of `evaluation.prototext`, such as "en_gender"."""
        by_language = {
            measure_key(lang, measure): scores.main_score
            for lang, measure, scores in self.each_measure()
        }
        return {**by_language, **self.means, RANKING: self.ranking}


def measure_key(lang: str, measure: str) -> str:
    """Return the key of a language's measure in `RunScores.measures`."""
    return f"{lang}_{measure}"


@dataclass(frozen=True)
class Baseline:
    """The main scores of a way of guessing, laid out as in `RunScores`."""

    languages: Mapping[str, Mapping[str, float]]
    means: Mapping[str, float]
    ranking: float


@dataclass(frozen=True)
class Comparison:
    """A paired test between two runs on one measure.

    Attributes:
        lang: The language.
        measure: A trait, or "joint".
        runs: The names of the two runs.
        difference: The first run's score minus the second's.
        interval: The 95% interval of the difference.
        p: The two-sided p-value, or None if a run did not attempt this measure.
        symbol: The p-value as "=", one to three stars, or "-" for None.
    """

    lang: str
    measure: str
    runs: tuple[str, str]
    difference: float
    interval: Interval
    p: float | None
    symbol: str


class Mistake(NamedTuple):
    """A wrong or missing answer. The fields are the columns of `--errors`."""

    run: str
    id: str
    lang: str
    trait: str
    truth: str
    answer: str | None
    probability: float | None


@dataclass(frozen=True, repr=False)
class EvaluationResult:
    """Everything that scoring some runs yields.

    Users get its subclass `api.evaluation.Evaluation`, whose docstring describes each field.
    """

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
    ranks: Mapping[str, int]
    statistics: Mapping[str, Mapping[str, float]]
    significance: list[Comparison]
    # These two grow with the number of authors. `repr=False` keeps them out of `plain`.
    list_mistakes: Callable[[], list[Mistake]] = field(repr=False, compare=False)
    answers: Mapping[str, Sequence[Any]] = field(repr=False, compare=False)
    unit: str = field(default=AUTHORS, repr=False)  # only for wording, so not in `plain` either

    @property
    def ranked(self) -> list[RunScores]:
        """The runs in the order of the leaderboard, the best first."""
        runs_by_name = {run.name: run for run in self.runs}
        return [runs_by_name[name] for name in self.leaderboard]


def plain(result: Any) -> Any:
    """Convert nested dataclasses, mappings and sequences to the types of JSON.

    A field is left out if it has `repr=False`, or if it is optional and has no value.
    """
    if is_dataclass(result):
        converted = {}
        for attribute in fields(result):
            value = getattr(result, attribute.name)
            is_unset = value is None and attribute.default is None
            if attribute.repr and not is_unset:
                converted[attribute.name] = plain(value)
        return converted
    if isinstance(result, Mapping):
        return {key: plain(value) for key, value in result.items()}
    if isinstance(result, list | tuple):
        return [plain(item) for item in result]
    return result
