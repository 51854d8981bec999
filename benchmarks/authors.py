"""Labelled authors in memory: reading them from the folder of corpora, and drawing samples.

Every draw is seeded. Changing the order of the random calls here changes the authors of the
suite's tasks, and with them the figures in docs/results.md.
"""

import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli import read
from microtc_cli.data import Dataset, LabelSet
from microtc_cli.editions import Edition

TRAIT = "label"  # the one trait of `Authors.to_dataset`, and the column of labels in texts/
LANGUAGE = "en"  # what `Authors.to_dataset` calls any language


class Authors(NamedTuple):
    """Authors with one trait: `texts[i]` holds the posts of the author with `labels[i]`."""

    texts: list[Sequence[str]]
    labels: list[Any]

    @property
    def size(self) -> int:
        """The number of authors."""
        return len(self.labels)

    def rows_with(self, label: object) -> list[int]:
        """Return the rows of the authors who have this label."""
        return [row for row in range(self.size) if self.labels[row] == label]

    def take(self, rows: Sequence[int]) -> "Authors":
        """Return the authors in these rows, in this order."""
        texts = [self.texts[row] for row in rows]
        labels = [self.labels[row] for row in rows]
        return Authors(texts, labels)

    def without(self, label: object) -> "Authors":
        """Return the authors who do not have this label."""
        return self.take([row for row in range(self.size) if self.labels[row] != label])

    def random_rows(self, n_authors: int, seed: int) -> list[int]:
        """Draw so many different rows, in a random order."""
        return random.Random(seed).sample(range(self.size), n_authors)

    def sample_by_class(self, size_by_class: dict[Any, int], seed: int) -> "Authors":
        """Draw so many authors of each class."""
        generator = random.Random(seed)
        rows = []
        for label, n_authors in size_by_class.items():
            rows.extend(generator.sample(self.rows_with(label), n_authors))
        return self.take(rows)

    def sample_balanced(self, n_authors: int, seed: int) -> "Authors":
        """Draw equally many authors of each class. A class that has too few gives all it has."""
        classes = sorted(set(self.labels))
        quota = n_authors // len(classes)
        size_by_class = {label: min(quota, self.labels.count(label)) for label in classes}
        return self.sample_by_class(size_by_class, seed)

    def sample_posts(self, n_posts: int | None, seed: int = 0) -> "Authors":
        """Keep a random few of each author's posts, or all of them with None."""
        if n_posts is None:
            return self
        generator = random.Random(seed)
        texts: list[Sequence[str]] = []
        for posts in self.texts:
            texts.append(generator.sample(posts, min(n_posts, len(posts))))
        return Authors(texts, self.labels)

    def to_dataset(self) -> Dataset:
        """Wrap the authors for `train` and `search`. Unlike `read`, this keeps their order."""
        edition = Edition.custom([TRAIT])
        if isinstance(self.labels[0], LabelSet):
            edition = edition.with_label_sets([TRAIT])
        return Dataset(
            ids=[str(row) for row in range(self.size)],
            langs=[LANGUAGE] * self.size,
            texts=self.texts,
            labels={TRAIT: self.labels},
            edition=edition,
        )


class Split(NamedTuple):
    """Authors to train on, and authors to test on."""

    train: Authors
    test: Authors


@cache
def _read_once(path: Path, truth: Path | None) -> Dataset:
    """Read a corpus, and keep it for the other traits and draws of this process."""
    return read(path, truth=truth)


def load_authors(path: Path, trait: str = TRAIT, truth: Path | None = None) -> Authors:
    """Read the authors of a corpus who have a label for this trait."""
    dataset = _read_once(path, truth)
    everyone = Authors(list(dataset.texts), list(dataset.labels[trait]))
    return everyone.without(None)


def load_english_gender(corpora: Path, name: str) -> Authors:
    """Read a PAN corpus's English authors with their gender, without PAN 2019's bots."""
    return load_authors(corpora / name / "en", "gender").without("bot")


def load_pan17(corpora: Path, lang: str, trait: str) -> Split:
    """Read a language of pan17-70 to train on, and of pan17-30 to test on."""
    train = load_authors(corpora / "pan17-70" / lang, trait)
    test = load_authors(corpora / "pan17-30" / lang, trait)
    return Split(train, test)


def load_label_sets(path: Path) -> Authors:
    """Read a table of short texts whose column `labels` lists any number of labels."""
    dataset = read(path, multi_label="labels")
    return Authors(list(dataset.texts), list(dataset.labels["labels"])).without(None)


def load_texts(corpora: Path, name: str) -> Split:
    """Read a set of short texts with its usual split. Each text counts as an author."""
    folder = corpora / "texts" / name
    return Split(load_authors(folder / "train.csv"), load_authors(folder / "test.csv"))
