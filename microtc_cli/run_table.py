"""A run: the table of a classifier's answers for some authors, whether ours or another team's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import LabelSet, Layout
from microtc_cli.editions import BOT, Edition, Trait
from microtc_cli.errors import Option, Problem, UsageError
from microtc_cli.tabular import format_table

Floats = NDArray[np.float64]
LabelArray = NDArray[np.object_]

PROBABILITY = "_probability"  # after a trait's name, the heading of its probabilities
SCORE_COLUMNS = ["id", "lang", "trait", "class", "score", "probability"]
SHARE_COLUMNS = ["lang", "trait", "class", "answered", "share", "low", "high"]

_TYPE = "type"  # PAN 2019's trait that tells bots from humans
_PREVIEW_ROWS = 10


class ClassifierScores(NamedTuple):
    """One classifier's scores for some of a run's authors.

    A numeric trait has one class without a name, `[""]`, whose score is the predicted number.

    Attributes:
        trait: The name of the trait.
        classes: The classes, as the classifier learned them.
        rows: The run's rows of the authors.
        scores: An array of shape (authors, classes). The highest score is the answer. In a
            multi-label trait, the answer is every label whose score is at least 0.
        probabilities: An array of the same shape, or None.
    """

    trait: str
    classes: Sequence[str]
    rows: NDArray[np.intp]
    scores: Floats
    probabilities: Floats | None

    @property
    def is_numeric(self) -> bool:
        """Whether the scores are predicted numbers."""
        return not self.classes[0]

    def moved_to(self, new_rows: NDArray[np.intp]) -> "ClassifierScores":
        """Move the author of each row `i` to `new_rows[i]`, or drop them where that is -1."""
        rows = new_rows[self.rows]
        kept = rows >= 0
        probabilities = None if self.probabilities is None else self.probabilities[kept]
        return self._replace(rows=rows[kept], scores=self.scores[kept], probabilities=probabilities)


class Share(NamedTuple):
    """How much of a corpus belongs to one class. The fields follow `SHARE_COLUMNS`.

    Attributes:
        lang: The language.
        trait: The trait.
        label: The class.
        answered: The share of the authors who got this answer.
        share: The estimate of the true share, which corrects for the classifier's errors.
        low: The lower end of its 95% interval, if it has one.
        high: The upper end.
    """

    lang: str
    trait: str
    label: str
    answered: float
    share: float | None
    low: float | None
    high: float | None


def choose_labels(
    edition: Edition, scores: Sequence[ClassifierScores], size: int
) -> tuple[dict[str, LabelArray], dict[str, Floats]]:
    """Turn the classifiers' scores into answers, spelled as an edition wants them.

    Args:
        edition: The traits to answer, and the labels that they allow.
        scores: The scores of each classifier. A trait has one classifier for each language.
        size: The number of authors in the run.

    Returns:
        By trait, each author's label or None. And by trait, the probability of that label or NaN.
        A numeric trait has no probabilities. Nor has a multi-label trait, whose labels each have
        their own, in the scores.
    """
    labels: dict[str, LabelArray] = {}
    probabilities: dict[str, Floats] = {}
    for trait in edition.traits:
        classifiers = [classifier for classifier in scores if classifier.trait == trait.name]
        if not classifiers:
            continue
        if trait.numeric:
            labels[trait.name] = _answer_numbers(trait, classifiers, size)
        elif trait.multi_label:
            labels[trait.name] = _answer_label_sets(classifiers, size)
        else:
            types = labels.get(_TYPE)  # an edition lists the type before the gender
            answers, answer_probabilities = _answer_classes(trait, classifiers, types, size)
            labels[trait.name] = answers
            probabilities[trait.name] = answer_probabilities
    return labels, probabilities


def _answer_numbers(trait: Trait, classifiers: Sequence[ClassifierScores], size: int) -> LabelArray:
    """Collect the predicted numbers, clipped to the trait's range."""
    limit = trait.limit or np.inf
    numbers = np.full(size, None)
    for classifier in classifiers:
        if classifier.is_numeric:
            numbers[classifier.rows] = classifier.scores[:, 0].clip(-limit, limit)
    return numbers


def _answer_label_sets(classifiers: Sequence[ClassifierScores], size: int) -> LabelArray:
    """Collect each author's set of the labels that reach their threshold."""
    answers = np.full(size, None)
    for classifier in classifiers:
        answers[classifier.rows] = label_sets(classifier.classes, classifier.scores >= 0)
    return answers


def label_sets(labels: Sequence[str], has_label: NDArray[np.bool_]) -> LabelArray:
    """Turn an indicator matrix, shape (n_authors, n_labels), into a LabelSet for each author."""
    combinations, combination_of_author = np.unique(has_label, axis=0, return_inverse=True)
    sets = np.array([LabelSet.of(compress(labels, row)) for row in combinations], object)
    return np.asarray(sets[combination_of_author])


def _answer_classes(
    trait: Trait, classifiers: Sequence[ClassifierScores], types: LabelArray | None, size: int
) -> tuple[LabelArray, Floats]:
    """Collect each author's best label and its probability. `types` has their types, if any."""
    labels = np.full(size, None)
    probabilities = np.full(size, np.nan)
    for classifier in classifiers:
        # The label for each class, or None where the edition has no such label.
        class_labels = np.array([trait.answer(name) for name in classifier.classes], object)
        is_bot = _find_bots(trait, types, classifier.rows)
        chosen = _best_labels(class_labels, classifier.scores, is_bot)
        labels[classifier.rows] = chosen
        if classifier.probabilities is not None:
            probabilities[classifier.rows] = _label_probabilities(
                chosen, class_labels, classifier.probabilities
            )
    return labels, probabilities


def _find_bots(
    trait: Trait, types: LabelArray | None, rows: NDArray[np.intp]
) -> NDArray[np.bool_] | None:
    """Tell which authors are bots, or give None if their types do not decide this trait.

    In PAN 2019, the gender is `bot` exactly where the type is.
    """
    if BOT not in trait.labels or types is None or not all(types[rows]):
        return None
    return np.asarray(types[rows] == BOT)


def _best_labels(
    class_labels: LabelArray, scores: Floats, is_bot: NDArray[np.bool_] | None
) -> LabelArray:
    """Choose each author's allowed label with the highest score, or None if none is allowed."""
    allowed = np.broadcast_to(class_labels.astype(bool), scores.shape)
    if is_bot is not None:
        agrees_with_type = (class_labels == BOT) == is_bot[:, None]
        allowed = allowed & agrees_with_type

    best_classes = np.where(allowed, scores, -np.inf).argmax(axis=1)
    labels: LabelArray = class_labels[best_classes]
    labels[~allowed.any(axis=1)] = None
    if is_bot is not None:
        labels[is_bot] = BOT  # even if the classifier never learned that class
    return labels


def _label_probabilities(
    labels: LabelArray, class_labels: LabelArray, class_probabilities: Floats
) -> Floats:
    """Add up the probabilities of the classes that each author's label stands for.

    There can be several: PAN 2015's `50-XX` covers PAN 2016's `50-64` and `65-xx`.
    """
    is_covered = class_labels == labels[:, None]
    totals = (class_probabilities * is_covered).sum(axis=1)
    has_label = labels.astype(bool)
    return np.where(has_label, totals.clip(max=1), np.nan)


def check_kept_names(names: Iterable[str], traits: Iterable[str]) -> None:
    """Refuse to keep a column of the corpus under a heading that the run table needs itself."""
    taken = {"id", "lang", "posts", *traits}
    for name in names:
        if name in taken or name.endswith(PROBABILITY):
            raise UsageError(
                Option("keep", name),
                " clashes with a heading of the run table. Leave it out, or rename that column.",
            )


@dataclass(frozen=True, eq=False, repr=False)
class RunTable:
    """A run's answers by column, with whatever faults it has, such as an id that occurs twice.

    Attributes:
        ids: The id of each answer's author.
        langs: The language of each answer, or None if the run does not say.
        labels: By trait, each answer's label or number, or None.
        probabilities: By trait, the probability of each label, or NaN.
        scores: The scores of every class. A run that was read from a file has none.
        columns: Further columns by name, such as "posts" for the number of each author's posts.
        edition: The edition whose traits and spellings the answers have.
        layout: Where the corpus kept its ids and posts.
        source: The path of a run that was read from the disk.
        problems: The authors who got no answer, or the run's unreadable files.
        shares: The estimated share of each class, if that was asked for.
        shifted: The languages whose posts are unlike those of the training.
        foreign: The ids of authors who seem to write in another language.
        trained_on: The ids of authors whom the model was trained on.
        exact: Whether a label counts only as the truth spells it, as in PAN's XML.
        kept: Columns of the corpus to copy into the run's table, by name.
    """

    ids: Sequence[str]
    langs: Sequence[str | None]
    labels: Mapping[str, LabelArray]
    probabilities: Mapping[str, Floats]
    scores: Sequence[ClassifierScores] = ()
    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    edition: Edition = field(default_factory=lambda: Edition.custom([]))
    layout: Layout = field(default_factory=Layout)
    source: str = ""
    problems: Sequence[Problem] = ()
    shares: Sequence[Share] = ()
    shifted: Sequence[str] = ()
    foreign: Sequence[str] = ()
    trained_on: Sequence[str] = ()
    exact: bool = False
    kept: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Check the names of the kept columns."""
        check_kept_names(self.kept, self.labels)

    def __len__(self) -> int:
        """Count the answers."""
        return len(self.ids)

    def __repr__(self) -> str:
        """Show the first rows, and the number of authors."""
        columns = self.table()
        heads = [column[:_PREVIEW_ROWS] for column in columns.values()]
        preview = format_table(list(columns), zip(*heads, strict=True))
        return f"{preview}\n({len(self)} authors)"

    def table(self) -> dict[str, Sequence[Any]]:
        """Return the columns of the run's file by heading, with None for an empty cell.

        The kept columns stand before `posts` and the answers after it, so that a reader can tell
        them apart.
        """
        table: dict[str, Any] = {"id": self.ids, "lang": self.langs, **self.kept}
        if "posts" in self.columns:
            table["posts"] = self.columns["posts"]
        for trait, labels in self.labels.items():
            table[trait] = labels
            if trait in self.probabilities:
                probabilities = self.probabilities[trait]
                cells = np.where(np.isnan(probabilities), np.array(None), probabilities)
                table[trait + PROBABILITY] = cells
        return table

    def score_rows(self) -> Iterator[Sequence[Any]]:
        """Yield a row of `SCORE_COLUMNS` for each author, trait and class, author by author."""
        if not self.scores:
            return
        # One entry for each author of each classifier: the run's row, the classifier's index, and
        # the author's position in that classifier's arrays.
        sizes = [len(classifier.rows) for classifier in self.scores]
        rows = np.concatenate([classifier.rows for classifier in self.scores])
        indices = np.repeat(np.arange(len(sizes)), sizes)
        positions = np.concatenate([np.arange(size) for size in sizes])

        order = rows.argsort(kind="stable")
        for row, index, position in zip(rows[order], indices[order], positions[order], strict=True):
            classifier = self.scores[index]
            scores = classifier.scores[position].tolist()
            probabilities = [None] * len(scores)
            if classifier.probabilities is not None:
                probabilities = classifier.probabilities[position].tolist()
            for cells in zip(classifier.classes, scores, probabilities, strict=True):
                yield self.ids[row], self.langs[row], classifier.trait, *cells
