"""Populations with known shares and means, drawn from real authors and real models' answers."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from authors import TRAIT, Authors, load_english_gender, load_pan17

from microtc_cli import Profiler, train
from microtc_cli.arrays import Floats, Indices
from microtc_cli.evaluation.population.inputs import Population

N_AUTHORS = 5000
TARGET = 0  # the class whose share is set


class Pool(NamedTuple):
    """Authors to draw from, with the answers of a model that was not trained on them."""

    name: str
    probabilities: Floats  # shape (n_authors, n_classes)
    labels: Indices
    numbers: dict[str, Floats]

    def draw(self, share: float, n_authors: int, generator: np.random.Generator) -> Indices:
        """Draw rows with replacement, each in the target class with this probability."""
        members = generator.choice(np.flatnonzero(self.labels == TARGET), n_authors)
        others = generator.choice(np.flatnonzero(self.labels != TARGET), n_authors)
        return np.where(generator.random(n_authors) < share, members, others)

    def population(self, rows: Indices, sample: Indices) -> Population:
        """Make a population of these rows, with an equally weighted sample of it labelled."""
        n_classes = self.probabilities.shape[1]
        return Population(
            lang="en",
            trait=TRAIT,
            classes=tuple(str(label) for label in range(n_classes)),
            probabilities=self.probabilities[rows],
            sample=sample,
            labels=self.labels[rows[sample]],
            weights=np.ones(len(sample)),
        )


def draw_population(
    pool: Pool, share: float, n_labelled: int, generator: np.random.Generator
) -> tuple[Population, Indices]:
    """Draw a population with a simple random sample, and return its rows in the pool too."""
    rows = pool.draw(share, N_AUTHORS, generator)
    sample = generator.choice(N_AUTHORS, n_labelled, replace=False)
    return pool.population(rows, sample), rows


def count_posts_with(mark: str, texts: Sequence[Sequence[str]]) -> Floats:
    """Count each author's posts that hold a mark."""
    return np.array([sum(mark in post for post in posts) for posts in texts], dtype=float)


def answer_pool(name: str, model: Profiler, authors: Authors) -> Pool:
    """Make a pool of these authors and the model's probabilities for them."""
    [scores] = model.predict(authors.to_dataset()).scores
    labels = np.array([list(scores.classes).index(label) for label in authors.labels])
    numbers = {
        "post length": np.array([fmean(map(len, posts)) for posts in authors.texts]),
        "links": count_posts_with("http", authors.texts),
        "hashtags": count_posts_with("#", authors.texts),
    }
    return Pool(name, np.asarray(scores.probabilities, dtype=float), labels, numbers)


def load_pools(corpora: Path) -> list[Pool]:
    """Train on English pan17-70, and answer for pan17-30 and for another genre."""
    gender = load_pan17(corpora, "en", "gender")
    variety = load_pan17(corpora, "en", "variety")
    gender_model = train(gender.train.to_dataset(), estimate=False, jobs=1)
    variety_model = train(variety.train.to_dataset(), estimate=False, jobs=1)
    good = answer_pool("gender", gender_model, gender.test)
    shuffled = np.random.default_rng(0).permutation(good.probabilities)
    return [
        good,
        answer_pool("variety", variety_model, variety.test),
        answer_pool("gender, blogs", gender_model, load_english_gender(corpora, "pan14-blogs")),
        good._replace(name="useless", probabilities=shuffled),
    ]
