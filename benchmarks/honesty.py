"""Whether what a model says of itself holds: its probabilities, estimates, shares and warnings.

Each check prints a table. Most train the default config on pan17-70, and test it on pan17-30.

shares: the share of women in populations of 300 authors, with 5% to 95% women.
    A row gives the posts of each author in training and in the run, the mean absolute error of
    counting the answers and that of the share estimate, how often the 95% interval holds the true
    share, and its mean width.

little_text: models of whole authors answer for authors with ever fewer posts.
    The figures are means over three languages and two traits. The accuracy falls, and the
    calibration error should stay small.

false_warnings: a model of one random half of a corpus predicts the other half, 100 times.
    The halves are alike, so the counts should be near 0. "noticed" counts the runs that were taken
    for another genre, and "warned" those with a warning about the whole run. "foreign" is the share
    of single authors who were named for using few of the common words.

unequal_classes: models of 40 women and 360 men are tested on equally many of each.
    An accuracy of .5 means that the model always answers "male".

near_copies: every author appears twice in slightly different forms, with one random label.
    The expected accuracy should be near .5. It is far higher if copies get into different folds.
"""

import logging
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from authors import LANGUAGE, TRAIT, Authors, load_authors, load_pan17
from checks import run_checks

from microtc_cli import MicroTC, Profiler, train
from microtc_cli.evaluation.confidence import calibration
from microtc_cli.tabular import format_table

LANGUAGES = ["ar", "en", "es"]
ALL_POSTS = 100  # that an author of PAN 2017 has
POPULATION_SIZE = 300
N_HALVINGS = 100
N_COPIED_AUTHORS = 150


def sample_genders(authors: Authors, n_women: int, n_men: int, seed: int) -> Authors:
    """Draw so many women and so many men."""
    return authors.sample_by_class({"female": n_women, "male": n_men}, seed)


class ShareOutcome(NamedTuple):
    """How well the share of women in one population was measured."""

    counting_error: float
    estimate_error: float
    interval_holds: bool
    interval_width: float  # NaN without an interval


def measure_share(model: Profiler, population: Authors) -> ShareOutcome:
    """Estimate the share of women in a population, and compare it with the truth."""
    true_share = population.labels.count("female") / population.size
    run = model.predict(population.to_dataset(), shares=True)
    women = run.shares[0]  # the classes are sorted
    share = math.nan if women.share is None else women.share
    low = math.nan if women.low is None else women.low
    high = math.nan if women.high is None else women.high
    return ShareOutcome(
        counting_error=abs(women.answered - true_share),
        estimate_error=abs(share - true_share),
        interval_holds=low <= true_share <= high,
        interval_width=high - low,
    )


def share_outcomes(corpora: Path, n_train_posts: int, n_test_posts: int) -> Iterator[ShareOutcome]:
    """Measure 16 populations in each language.

    Where the training posts are a sample, two models of different samples take eight each.
    """
    n_models = 1 if n_train_posts == ALL_POSTS else 2
    # From 5% to 95% of a population.
    numbers_of_women = np.linspace(15, 285, 16 // n_models).astype(int).tolist()
    for lang in LANGUAGES:
        split = load_pan17(corpora, lang, "gender")
        for seed in range(n_models):
            train_authors = split.train.sample_posts(n_train_posts, seed)
            model = train(train_authors.to_dataset(), estimate=False, jobs=1)
            for n_women in numbers_of_women:
                n_men = POPULATION_SIZE - n_women
                population = sample_genders(split.test, n_women, n_men, seed=n_women + seed)
                population = population.sample_posts(n_test_posts, seed=n_women)
                yield measure_share(model, population)


def check_shares(corpora: Path) -> str:
    """Tabulate the errors of shares, by the number of posts in training and in the run."""
    rows = []
    for n_train_posts, n_test_posts in [(100, 100), (100, 10), (10, 1), (10, 10), (10, 100)]:
        outcomes = list(share_outcomes(corpora, n_train_posts, n_test_posts))
        rows.append([n_train_posts, n_test_posts, *np.mean(outcomes, axis=0)])
    header = [
        "posts in training",
        "in the run",
        "counting's error",
        "the estimate's",
        "holds",
        "width",
    ]
    return format_table(header, rows)


def accuracy_and_calibration_error(model: MicroTC, test: Authors) -> tuple[float, float]:
    """Score a model's answers, and the probabilities that it gives them."""
    probabilities = model.predict_proba(test.texts)  # (n_authors, n_classes)
    answers = model.classes_[probabilities.argmax(axis=1)]
    is_right = answers == test.labels
    curve = calibration(probabilities.max(axis=1), is_right)
    assert curve is not None  # every answer has a probability
    return is_right.mean(), curve.error


def check_little_text(corpora: Path) -> str:
    """Tabulate accuracy and calibration error, by the number of posts of a test author."""
    figures_by_posts: dict[int, list[tuple[float, float]]] = {ALL_POSTS: [], 10: [], 5: [], 1: []}
    for lang in LANGUAGES:
        for trait in ("gender", "variety"):
            split = load_pan17(corpora, lang, trait)
            model = MicroTC().fit(split.train.texts, split.train.labels)
            for n_posts, figures in figures_by_posts.items():
                test = split.test.sample_posts(n_posts)
                figures.append(accuracy_and_calibration_error(model, test))

    rows = []
    for n_posts, figures in figures_by_posts.items():
        rows.append([n_posts, *np.mean(figures, axis=0)])
    return format_table(["posts", "accuracy", "calibration error"], rows)


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """Collect the text of the warnings that the package logs within a block."""
    messages = []

    def record(log_record: logging.LogRecord) -> bool:
        """Keep a message, and let it pass."""
        messages.append(log_record.getMessage())
        return True

    logger = logging.getLogger("microtc_cli")
    logger.addFilter(record)
    try:
        yield messages
    finally:
        logger.removeFilter(record)


def warnings_on_halves(authors: Authors) -> list[object]:
    """Train on a random half and predict the other, many times, and return a row of counts."""
    n_shifted = 0
    n_warned = 0
    foreign_shares = []
    for seed in range(N_HALVINGS):
        rows = authors.random_rows(authors.size, seed)
        first_half = authors.take(rows[0::2])
        second_half = authors.take(rows[1::2])
        model = train(first_half.to_dataset(), estimate=False, jobs=1)
        with recorded_warnings() as messages:
            run = model.predict(second_half.to_dataset())
        n_shifted += bool(run.shifted)
        n_about_foreign_authors = 1 if run.foreign else 0
        n_warned += len(messages) > n_about_foreign_authors
        foreign_shares.append(len(run.foreign) / len(run))
    return [n_shifted, n_warned, fmean(foreign_shares)]


def check_false_warnings(corpora: Path) -> str:
    """Tabulate how often `predict` warns of authors who are like those of the training."""
    pan17 = load_authors(corpora / "pan17-70/en", "gender")
    short_authors = pan17.sample_balanced(1000, seed=0).sample_posts(5)
    authors_by_name = {
        "pan21/en": load_authors(corpora / "pan21/en", "type"),
        "pan17/en, 1,000 authors of five posts": short_authors,
    }
    rows = []
    for name, authors in authors_by_name.items():
        rows.append([name, *warnings_on_halves(authors)])
    return format_table(["corpus", "noticed", "warned", "foreign"], rows)


def check_unequal_classes(corpora: Path) -> str:
    """Tabulate the accuracy of three configs that were trained on few women, over five draws."""
    split = load_pan17(corpora, "en", "gender")
    models = {
        "plain SVM": MicroTC(calibrate=False),
        "default": MicroTC(),
        "equal prior": MicroTC(prior="equal"),
    }
    rows = []
    for name, model in models.items():
        accuracies = []
        for seed in range(5):
            sample = sample_genders(split.train, n_women=40, n_men=360, seed=seed)
            model.fit(sample.texts, sample.labels)
            accuracies.append(model.score(split.test.texts, split.test.labels))
        rows.append([name, fmean(accuracies)])
    return format_table(["40 women and 360 men", "accuracy on equal classes"], rows)


Posts = Sequence[str]


def retweeted(posts: Posts) -> tuple[Posts, Posts]:
    """Return an author, and a copy who retweets every post."""
    return posts, [f"RT @someone: {post}" for post in posts]


def in_capitals(posts: Posts) -> tuple[Posts, Posts]:
    """Return an author, and a copy in capital letters."""
    return posts, [post.upper() for post in posts]


def crawled_twice(posts: Posts) -> tuple[Posts, Posts]:
    """Return two stretches of an author's 100 posts. The second repeats 45 of the first's 75."""
    return posts[:75], posts[30:]


COPIERS = {
    "retweeted": retweeted,
    "in capitals": in_capitals,
    "crawled again, with 60% overlap": crawled_twice,
}


def check_near_copies(corpora: Path) -> str:
    """Tabulate the accuracy that `train` expects for random labels, by the kind of copy."""
    pan17 = load_authors(corpora / "pan17-70/en", "gender")
    texts = pan17.sample_balanced(N_COPIED_AUTHORS, seed=0).texts
    equal_classes = ["a", "b"] * (N_COPIED_AUTHORS // 2)
    generator = random.Random(0)
    rows = []
    for name, copier in COPIERS.items():
        labels = generator.sample(equal_classes, N_COPIED_AUTHORS)
        originals, copies = zip(*map(copier, texts), strict=True)
        authors = Authors([*originals, *copies], [*labels, *labels])
        model = train(authors.to_dataset(), jobs=1)
        trait_info = model.info["languages"][LANGUAGE][TRAIT]
        rows.append([name, trait_info["estimate"]["accuracy"]])
    return format_table(["random labels on copies", "estimate"], rows)


CHECKS = {
    "shares": check_shares,
    "little_text": check_little_text,
    "false_warnings": check_false_warnings,
    "unequal_classes": check_unequal_classes,
    "near_copies": check_near_copies,
}

if __name__ == "__main__":
    run_checks(__doc__, CHECKS)
