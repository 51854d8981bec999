"""The table of answers: ours, with their scores, or any team's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import Layout
from microtc_cli.editions import BOT, Edition, Trait
from microtc_cli.errors import Problem
from microtc_cli.tabular import format_table

Floats = NDArray[np.float64]
LabelArray = NDArray[np.object_]

PROBABILITY = "_probability"  # ends the heading of a trait's


class ClassifierScores(NamedTuple):
    """One classifier's, for some of the authors. A number is the score of one class without a name."""

    trait: str
    classes: Sequence[str]
    rows: NDArray[np.intp]
    scores: Floats  # by author and class: the highest is the answer
    probabilities: Floats | None

    @classmethod
    def of(
        cls,
        trait: str,
        learned: Any,
        rows: NDArray[np.intp],
        scores: Floats,
        probabilities: Floats | None,
    ) -> "ClassifierScores":
        """`learned` has the classes, and says whether the trait is numeric."""
        if learned.numeric:
            return cls(trait, [""], rows, scores[:, :1], None)
        return cls(trait, learned.classes, rows, scores, probabilities)

    def of_rows(self, places: NDArray[np.intp]) -> "ClassifierScores":
        """With each author in a new place, or left out where that is -1."""
        kept = places[self.rows] >= 0
        sure = None if self.probabilities is None else self.probabilities[kept]
        return self._replace(
            rows=places[self.rows][kept], scores=self.scores[kept], probabilities=sure
        )


class Share(NamedTuple):
    lang: str
    trait: str
    label: str
    answered: float
    share: float  # the estimate of the true one
    low: float | None
    high: float | None


SCORE_COLUMNS = ["id", "lang", "trait", "class", "score", "probability"]
SHARE_COLUMNS = ["lang", "trait", "class", *Share._fields[3:]]


def _choose(
    trait: Trait, own: ClassifierScores, types: LabelArray | None
) -> tuple[LabelArray, Floats]:
    """The best label that the edition allows, and its probability. The type decides whether the gender is bot."""
    spelt = np.array([*map(trait.answer, own.classes), None], object)
    allowed = np.broadcast_to(spelt[:-1].astype(bool), own.scores.shape)
    if tied := BOT in trait.labels and types is not None and all(types):
        allowed = allowed & ((spelt[:-1] == BOT) == (np.asarray(types) == BOT)[:, None])
    labels = spelt[np.where(allowed.any(1), np.where(allowed, own.scores, -np.inf).argmax(1), -1)]
    if tied:
        labels[types == BOT] = BOT
    if own.probabilities is None:
        return labels, np.full(len(labels), np.nan)
    covered = spelt[:-1] == labels[:, None]  # another edition's label may stand for several classes
    return labels, np.where(
        labels.astype(bool), (own.probabilities * covered).sum(1).clip(max=1), np.nan
    )


def choose_labels(
    edition: Edition, scores: Sequence[ClassifierScores], size: int
) -> tuple[dict[str, LabelArray], dict[str, Floats]]:
    """By trait, the answers of so many authors, and their probabilities."""
    labels, probabilities = dict[str, LabelArray](), dict[str, Floats]()
    for trait, own in (
        (trait, own) for trait in edition.traits for own in scores if own.trait == trait.name
    ):
        types = labels["type"][own.rows] if "type" in labels and trait.name != "type" else None
        column = labels.setdefault(trait.name, np.full(size, None))
        if not trait.numeric:
            sure = probabilities.setdefault(trait.name, np.full(size, np.nan))
            column[own.rows], sure[own.rows] = _choose(trait, own, types)
        elif not own.classes[0]:
            column[own.rows] = own.scores[:, 0].clip(
                -(trait.limit or np.inf), trait.limit or np.inf
            )
    return labels, probabilities


@dataclass(frozen=True, eq=False, repr=False)
class RunTable:
    """A run, with whatever faults it has. `labels[trait][i]` and `probabilities[trait][i]` belong to `ids[i]`."""

    ids: Sequence[str]
    langs: Sequence[str | None]
    labels: Mapping[str, LabelArray]  # None where there is no answer
    probabilities: Mapping[str, Floats]  # of those labels, or NaN
    scores: Sequence[ClassifierScores] = ()
    columns: Mapping[str, Sequence[Any]] = field(
        default_factory=dict
    )  # the number of posts, and the reader's
    edition: Edition = field(default_factory=lambda: Edition.custom([]))
    layout: Layout = field(default_factory=Layout)
    source: str = ""  # the path of a run that is on the disk
    problems: Sequence[Problem] = ()  # of authors who have no answer, or of unreadable files
    shares: Sequence[Share] = ()
    shifted: Sequence[str] = ()  # the languages whose posts are unlike those of the training
    foreign: Sequence[str] = ()  # the ids of authors who seem to write in another language
    exact: bool = False  # labels count only as the truth spells them, as in PAN's XML

    def __len__(self) -> int:
        return len(self.ids)

    def table(self) -> dict[str, Sequence[Any]]:
        """By column, as a file has them."""
        found: dict[str, Any] = {"id": self.ids, "lang": self.langs, "posts": self.columns["posts"]}
        for trait, labels in self.labels.items():
            found[trait] = labels
            if (sure := self.probabilities.get(trait)) is not None:
                found[trait + PROBABILITY] = np.where(np.isnan(sure), np.array(None), sure)
        return found

    def score_rows(self) -> Iterator[Sequence[Any]]:
        """One for each author, trait and class."""
        authors = np.concatenate([own.rows for own in self.scores])
        parts = np.concatenate(
            [np.full(len(own.rows), part) for part, own in enumerate(self.scores)]
        )
        places = np.concatenate([np.arange(len(own.rows)) for own in self.scores])
        order = authors.argsort(kind="stable")
        for row, part, place in zip(authors[order], parts[order], places[order], strict=True):
            trait, classes, _, scores, probabilities = self.scores[part]
            sure = [None] * len(classes) if probabilities is None else probabilities[place].tolist()
            for cells in zip(classes, scores[place].tolist(), sure, strict=True):
                yield self.ids[row], self.langs[row], trait, *cells

    def __repr__(self) -> str:
        columns = self.table()
        first = format_table(
            list(columns), list(zip(*(column[:10] for column in columns.values()), strict=True))
        )
        return f"{first}\n({len(self)} authors)"
