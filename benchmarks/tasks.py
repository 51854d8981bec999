"""The suite's tasks: which authors a model is trained and tested on, and how it is scored.

To add a task, write a function that returns the splits of one draw, and yield a `Task` with it
from the generator of its part. Bind its other arguments with `partial`, because a task is pickled
for a worker and a lambda cannot be. For another kind of label, give the task an `estimator` that
learns it and a `metric` from metrics.py. A new part needs a generator, listed in `PARTS`.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from authors import (
    Authors,
    Split,
    load_authors,
    load_english_gender,
    load_label_sets,
    load_pan17,
    load_texts,
)
from sklearn.preprocessing import MultiLabelBinarizer

from microtc_cli import MicroTC
from microtc_cli.data import LabelSet, Posts

N_FOLDS = 5

# The fewer the authors, the more a score depends on the draw, and the cheaper a draw is.
FEW_AUTHORS_DRAWS = 12
CROSS_VALIDATION_DRAWS = 3

FEW_ROWS_BY_TEXT_SET = {"sst2": 200, "emotion": 200, "trec": 240, "r8": 80}
TRAITS_BY_SMALL_CORPUS = {
    "pan14-blogs/en": ["gender", "age"],
    "pan15/en": ["gender", "age"],
    "pan15/es": ["gender", "age"],
    "pan20/en": ["type"],
    "pan20/es": ["type"],
    "pan21/en": ["type"],
    "pan21/es": ["type"],
    "pan22/en": ["type"],
}
METRIC_BY_TEXT_SET = {
    "sst2": "accuracy",
    "trec": "accuracy",
    "emotion": "macro-f1",
    "r8": "accuracy",
    "emoji": "accuracy",
}
MULTI_LABEL_SETS = ["dsl-en", "dsl-es", "dsl-pt", "emotions11"]
TARGETS_BY_SOURCE_GENRE = {
    "pan17-30": ["pan14-blogs", "pan14-reviews", "pan16-twitter", "pan15", "pan19"],
    "pan16-twitter": ["pan14-blogs", "pan14-reviews", "pan15"],
    "pan14-reviews": ["pan14-blogs", "pan16-twitter"],
}
N_REVIEWERS = 1040  # as a source, the reviews are cut to about the size of pan17-30


class Task(NamedTuple):
    """A row of the suite's table.

    Attributes:
        name: What the table calls the task, and what `--task` matches.
        make_splits: Takes the number of a draw, which is its seed. The answers for all the splits
            of a draw are scored together.
        n_draws: How many draws are averaged.
        metric: A key of `metrics.METRICS`.
        estimator: Takes a config's keys, and returns a model with `fit` and `predict`.
    """

    name: str
    make_splits: Callable[[int], list[Split]]
    n_draws: int = 1
    metric: str = "accuracy"
    estimator: Callable[..., Any] = MicroTC


class LabelSetEstimator:
    """Lets MicroTC, which takes an indicator matrix, learn and answer sets of labels."""

    def __init__(self, **config: Any) -> None:
        """Take a config's keys."""
        self._model = MicroTC(**config)
        self._binarizer = MultiLabelBinarizer()

    def fit(self, texts: Sequence[Posts], label_sets: Sequence[LabelSet]) -> Self:
        """Train on each author's posts and labels."""
        has_label = self._binarizer.fit_transform([label_set.labels for label_set in label_sets])
        self._model.fit(texts, has_label)
        return self

    def predict(self, texts: Sequence[Posts]) -> list[LabelSet]:
        """Return each author's labels."""
        answers = self._binarizer.inverse_transform(self._model.predict(texts))
        return [LabelSet.of(labels) for labels in answers]


class FewAuthors(NamedTuple):
    """How much of PAN 2017's English a task may use. None stands for all of an author's posts."""

    trait: str
    n_authors: int
    n_train_posts: int | None = None
    n_test_posts: int | None = None


FEW_AUTHORS = [
    FewAuthors("gender", n_authors=30),
    FewAuthors("gender", n_authors=60),
    FewAuthors("gender", n_authors=150),
    FewAuthors("gender", n_authors=100, n_train_posts=10, n_test_posts=10),
    FewAuthors("gender", n_authors=400, n_train_posts=1),
    FewAuthors("variety", n_authors=36),
    FewAuthors("variety", n_authors=120),
]


def few_authors_splits(corpora: Path, sample: FewAuthors, draw: int) -> list[Split]:
    """Train on a balanced sample of pan17-70, and test on pan17-30, the same in every draw."""
    train, test = load_pan17(corpora, "en", sample.trait)
    train = train.sample_balanced(sample.n_authors, seed=draw)
    train = train.sample_posts(sample.n_train_posts, seed=draw)
    test = test.sample_posts(sample.n_test_posts, seed=0)
    return [Split(train, test)]


def few_texts_splits(corpora: Path, name: str, n_rows: int, draw: int) -> list[Split]:
    """Train on a balanced sample of a set of short texts, and test on its whole test part."""
    train, test = load_texts(corpora, name)
    return [Split(train.sample_balanced(n_rows, seed=draw), test)]


def cross_validation_splits(corpus: Path, trait: str, draw: int) -> list[Split]:
    """Make stratified folds: shuffle the authors, sort them by class, and deal them in turn."""
    everyone = load_authors(corpus, trait)
    rows = everyone.random_rows(everyone.size, seed=draw)
    rows.sort(key=lambda row: everyone.labels[row])
    splits = []
    for fold in range(N_FOLDS):
        test_rows = rows[fold::N_FOLDS]
        train_rows = sorted(set(rows) - set(test_rows))
        splits.append(Split(everyone.take(train_rows), everyone.take(test_rows)))
    return splits


def pan17_splits(corpora: Path, lang: str, trait: str, _draw: int) -> list[Split]:
    """Train on pan17-70, and test on pan17-30."""
    return [load_pan17(corpora, lang, trait)]


def texts_splits(corpora: Path, name: str, _draw: int) -> list[Split]:
    """Train and test on the usual split of a set of short texts."""
    return [load_texts(corpora, name)]


def multi_label_splits(corpora: Path, name: str, _draw: int) -> list[Split]:
    """Train and test on the usual split of a set of short texts with several labels each."""
    folder = corpora / "multilabel" / name
    return [Split(load_label_sets(folder / "train.csv"), load_label_sets(folder / "test.csv"))]


def pan19_splits(corpora: Path, trait: str, _draw: int) -> list[Split]:
    """Train on the training part of PAN 2019's English, and test on its dev part."""
    corpus = corpora / "pan19/en"
    train = load_authors(corpus, trait, truth=corpus / "truth-train.txt")
    test = load_authors(corpus, trait, truth=corpus / "truth-dev.txt")
    return [Split(train, test)]


def load_source_genre(corpora: Path, source: str) -> Authors:
    """Read the authors that a model of gender is trained on before it meets another genre."""
    authors = load_english_gender(corpora, source)
    if source == "pan14-reviews":
        return authors.sample_balanced(N_REVIEWERS, seed=0)
    return authors


def genre_splits(corpora: Path, source: str, target: str, _draw: int) -> list[Split]:
    """Train on the gender of one corpus, and test on that of another."""
    return [Split(load_source_genre(corpora, source), load_english_gender(corpora, target))]


def few_label_tasks(corpora: Path) -> Iterator[Task]:
    """Yield the tasks with 30 to 400 training authors, drawn from a large corpus."""
    for sample in FEW_AUTHORS:
        name = f"{sample.trait}, {sample.n_authors} authors"
        if sample.n_train_posts:
            name += f" of {sample.n_train_posts} post(s)"
        make_splits = partial(few_authors_splits, corpora, sample)
        yield Task(name, make_splits, n_draws=FEW_AUTHORS_DRAWS)
    for text_set, n_rows in FEW_ROWS_BY_TEXT_SET.items():
        make_splits = partial(few_texts_splits, corpora, text_set, n_rows)
        yield Task(f"{text_set}, {n_rows} rows", make_splits, n_draws=FEW_AUTHORS_DRAWS)


def small_corpus_tasks(corpora: Path) -> Iterator[Task]:
    """Yield the tasks on corpora that are too small for a test set, and so are cross-validated."""
    for corpus, traits in TRAITS_BY_SMALL_CORPUS.items():
        for trait in traits:
            make_splits = partial(cross_validation_splits, corpora / corpus, trait)
            yield Task(f"{corpus} {trait}", make_splits, n_draws=CROSS_VALIDATION_DRAWS)


def large_corpus_tasks(corpora: Path) -> Iterator[Task]:
    """Yield the tasks with thousands of training authors and a fixed test set."""
    for lang in ("ar", "en", "es"):
        for trait in ("gender", "variety"):
            yield Task(f"pan17/{lang} {trait}", partial(pan17_splits, corpora, lang, trait))
    for text_set, metric in METRIC_BY_TEXT_SET.items():
        yield Task(text_set, partial(texts_splits, corpora, text_set), metric=metric)


def shifted_tasks(corpora: Path) -> Iterator[Task]:
    """Yield the tasks whose test authors are of another kind than their training authors."""
    for trait in ("type", "gender"):
        yield Task(f"pan19 {trait}", partial(pan19_splits, corpora, trait))
    yield Task("gdi2018", partial(texts_splits, corpora, "gdi2018"), metric="macro-f1")
    for source, targets in TARGETS_BY_SOURCE_GENRE.items():
        for target in targets:
            yield Task(f"{source} to {target}", partial(genre_splits, corpora, source, target))


def multi_label_tasks(corpora: Path) -> Iterator[Task]:
    """Yield the tasks in which a text has any number of labels."""
    for name in MULTI_LABEL_SETS:
        make_splits = partial(multi_label_splits, corpora, name)
        yield Task(name, make_splits, metric="macro-f1", estimator=LabelSetEstimator)


# Each takes the folder that holds the corpora under the names that docs/results.md gives.
PARTS: dict[str, Callable[[Path], Iterator[Task]]] = {
    "few": few_label_tasks,
    "small": small_corpus_tasks,
    "large": large_corpus_tasks,
    "shifted": shifted_tasks,
    "multilabel": multi_label_tasks,
}
