"""Whether intervals and probabilities hold for new groups, and for very few authors.

intervals: models of invented forums, trained with `group`, are tested on 1,000 new forums.
    Every forum has words of its own, and a leaning towards one class's words. Its authors either
    share one label or have both. A row gives how often the 95% interval of the expected accuracy
    holds the accuracy on the new forums, its mean width, and the mean accuracy and probability.

few_authors: models of 4 to 28 real authors, with their labels and with shuffled ones.
    The mean probability should be near the accuracy.
"""

import logging
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from authors import LANGUAGE, TRAIT, Authors, load_authors, load_texts
from checks import run_checks

from microtc_cli import Profiler, train
from microtc_cli.data import Dataset
from microtc_cli.editions import Edition
from microtc_cli.tabular import format_table

N_DRAWS = 40
N_NEW_FORUMS = 1000
N_WORDS = 400
WORDS_IN_POST = 40
SLANG_IN_POST = 6
CLASS_SIGNAL = 0.2  # the log-odds by which an author favours the words of their class
FORUM_LEANING = 0.25  # the standard deviation of the same log-odds between forums

N_SMALL_DRAWS = 5
N_TEST_AUTHORS = 200


def invent_forums(
    sizes: list[int], generator: np.random.Generator, *, share_labels: bool
) -> Dataset:
    """Invent forums with so many authors each. Class 1 favours the odd words."""
    texts = []
    labels = []
    forums = []
    for forum, size in enumerate(sizes):
        leaning = generator.normal(0, FORUM_LEANING)
        signal = CLASS_SIGNAL * generator.exponential(2)
        slang = generator.integers(N_WORDS, 100 * N_WORDS, 10)
        for _ in range(size):
            label = forum % 2 if share_labels else int(generator.integers(2))
            log_odds = leaning + signal * (2 * label - 1)
            is_odd = generator.random(WORDS_IN_POST) < 1 / (1 + np.exp(-log_odds))
            words = 2 * generator.integers(N_WORDS // 2, size=WORDS_IN_POST) + is_odd
            words = np.concatenate([words, generator.choice(slang, SLANG_IN_POST)])
            texts.append([" ".join(f"w{word}" for word in words)])
            labels.append(str(label))
            forums.append(str(forum))
    return Dataset(
        ids=[str(row) for row in range(len(texts))],
        langs=[LANGUAGE] * len(texts),
        texts=texts,
        labels={TRAIT: labels},
        columns={"forum": forums},
        edition=Edition.custom([TRAIT]),
    )


class Confidence(NamedTuple):
    """How often a model is right on new authors, and the mean probability of its answers."""

    accuracy: float
    probability: float


def measure_confidence(model: Profiler, test: Dataset) -> Confidence:
    """Answer for new authors."""
    run = model.predict(test)
    is_right = np.array(run.labels[TRAIT]) == np.array(test.labels[TRAIT])
    return Confidence(float(is_right.mean()), float(np.mean(run.probabilities[TRAIT])))


def measure_draw(n_forums: int, seed: int, *, share_labels: bool) -> list[float]:
    """Return whether one model's interval holds, its width, and the model's confidence."""
    generator = np.random.default_rng([seed, n_forums])
    sizes = generator.integers(10, 50, n_forums).tolist()
    model = train(invent_forums(sizes, generator, share_labels=share_labels), group="forum", jobs=1)
    low, high = model.info["languages"][LANGUAGE][TRAIT]["estimate"]["interval"]
    test = invent_forums([3] * N_NEW_FORUMS, generator, share_labels=share_labels)
    confidence = measure_confidence(model, test)
    return [low <= confidence.accuracy <= high, high - low, *confidence]


def intervals(_corpora: Path) -> str:
    """Measure the intervals and probabilities of models of 8 to 30 forums."""
    logging.disable(logging.WARNING)
    rows = []
    for share_labels, n_forums in product([True, False], [8, 12, 30]):
        draws = [measure_draw(n_forums, seed, share_labels=share_labels) for seed in range(N_DRAWS)]
        labels = "by forum" if share_labels else "mixed"
        rows.append([labels, n_forums, *np.mean(draws, axis=0).tolist()])
    return format_table(["labels", "forums", "holds", "width", "accuracy", "probability"], rows)


def measure_small_model(authors: Authors, n_authors: int, seed: int) -> Confidence:
    """Train on a few of the authors, and test on others."""
    training = authors.sample_balanced(n_authors, seed)
    others = [row for row in range(authors.size) if authors.texts[row] not in training.texts]
    model = train(training.to_dataset(), estimate=False, jobs=1)
    return measure_confidence(model, authors.take(others).to_dataset())


def few_authors(corpora: Path) -> str:
    """Measure the probabilities of models of very few authors, as means over four corpora."""
    logging.disable(logging.WARNING)
    sources = [
        load_authors(corpora / "pan17-30" / "en", "gender").sample_posts(30),
        load_authors(corpora / "pan19" / "en", "type").sample_posts(30),
        load_authors(corpora / "pan17-30" / "es", "gender").sample_posts(30),
        load_texts(corpora, "sst2").test,
    ]
    real = [authors.sample_balanced(N_TEST_AUTHORS, seed=0) for authors in sources]
    shuffled = []
    for authors in real:
        labels = np.random.default_rng(0).permutation(authors.labels).tolist()
        shuffled.append(Authors(authors.texts, labels))

    rows = []
    for (name, samples), n_authors in product([("real", real), ("random", shuffled)], [4, 12, 28]):
        draws = [
            measure_small_model(authors, n_authors, seed)
            for authors, seed in product(samples, range(N_SMALL_DRAWS))
        ]
        rows.append([name, n_authors, *np.mean(draws, axis=0).tolist()])
    return format_table(["labels", "authors", "accuracy", "probability"], rows)


if __name__ == "__main__":
    run_checks(__doc__, {"intervals": intervals, "few_authors": few_authors})
