"""The suite's tasks. Each is one or more pairs of training and test authors."""

import argparse
import random
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from microtc_cli import read
from microtc_cli.data import Dataset
from microtc_cli.editions import Edition

PARTS = ["few", "small", "large", "shifted"]
TEXTS = ["sst2", "trec", "emotion", "r8", "emoji"]
SMALL = {
    "pan14-blogs/en": ["gender", "age"],
    "pan15/en": ["gender", "age"],
    "pan15/es": ["gender", "age"],
    **{name: ["type"] for name in ("pan20/en", "pan20/es", "pan21/en", "pan21/es", "pan22/en")},
}
GENRES = {
    "pan17-30": ["pan14-blogs", "pan14-reviews", "pan16-twitter", "pan15", "pan19"],
    "pan16-twitter": ["pan14-blogs", "pan14-reviews", "pan15"],
    "pan14-reviews": ["pan14-blogs", "pan16-twitter"],
}
FOLDS = 5


class Authors(NamedTuple):
    texts: list
    labels: list

    def take(self, rows):
        return Authors([self.texts[row] for row in rows], [self.labels[row] for row in rows])

    def balanced(self, size, seed):
        """Equally many of each class, as far as they go."""
        generator, classes = random.Random(seed), sorted(set(self.labels))
        members = [
            [row for row, label in enumerate(self.labels) if label == name] for name in classes
        ]
        return self.take(
            [
                row
                for own in members
                for row in generator.sample(own, min(size // len(classes), len(own)))
            ]
        )

    def dataset(self):
        ids = list(map(str, range(len(self.texts))))
        return Dataset(
            ids,
            ["en"] * len(ids),
            self.texts,
            {"label": self.labels},
            edition=Edition.custom(["label"]),
        )

    def cut(self, posts, seed=0):
        """A random few of each author's posts."""
        generator = random.Random(seed)
        texts = (
            [generator.sample(own, min(posts, len(own))) for own in self.texts]
            if posts
            else self.texts
        )
        return Authors(texts, self.labels)


class Task(NamedTuple):
    part: str
    name: str
    draws: int
    pairs: Callable[
        [int], list[tuple[Authors, Authors]]
    ]  # of a draw. Their answers are scored together
    score: str = "accuracy"
    english: bool = True


@cache
def dataset(path: Path, truth: Path | None = None):
    return read(path, truth=truth)


def authors(path: Path, trait: str = "label", truth: str | None = None) -> Authors:
    data = dataset(path, truth and path / truth)
    everyone = Authors(list(data.texts), list(data.labels[trait]))
    return everyone.take([row for row, label in enumerate(everyone.labels) if label is not None])


def gender(folder: Path, name: str) -> Authors:
    found = authors(folder / name / "en", "gender")
    return found.take([row for row, label in enumerate(found.labels) if label != "bot"])


def _few_authors(folder, trait, size, posts, test_posts, draw):
    train, test = (authors(folder / f"pan17-{share}/en", trait) for share in (70, 30))
    return [(train.balanced(size, draw).cut(posts, draw), test.cut(test_posts))]


def _texts(folder, name, size, draw):
    train, test = (authors(folder / "texts" / name / f"{part}.csv") for part in ("train", "test"))
    return [(train.balanced(size, draw) if size else train, test)]


def _folds(path, trait, draw):
    everyone = authors(path, trait)
    rows = random.Random(draw).sample(range(len(everyone.labels)), len(everyone.labels))
    rows.sort(key=everyone.labels.__getitem__)
    held = [rows[fold::FOLDS] for fold in range(FOLDS)]
    return [(everyone.take(sorted(set(rows) - set(own))), everyone.take(own)) for own in held]


def _between(train, test, trait, _draw):
    return [(authors(train, trait), authors(test, trait))]


def _pan19(path, trait, _draw):
    return [(authors(path, trait, "truth-train.txt"), authors(path, trait, "truth-dev.txt"))]


def genre_pair(folder, source, target, _draw):
    train = gender(folder, source)
    return [
        (train.balanced(1040, 0) if source == "pan14-reviews" else train, gender(folder, target))
    ]


def tasks(folder: Path) -> Iterator[Task]:
    """`folder` holds the corpora under the names that docs/results.md gives."""
    for trait, size, posts, test_posts in [
        *(("gender", size, None, None) for size in (30, 60, 150)),
        ("gender", 100, 10, 10),
        ("gender", 400, 1, None),
        *(("variety", size, None, None) for size in (36, 120)),
    ]:
        name = f"{trait}, {size} authors" + (f" of {posts} post(s)" if posts else "")
        yield Task("few", name, 12, partial(_few_authors, folder, trait, size, posts, test_posts))
    for name, size in {"sst2": 200, "emotion": 200, "trec": 240, "r8": 80}.items():
        yield Task("few", f"{name}, {size} rows", 12, partial(_texts, folder, name, size))
    for name, traits in SMALL.items():
        for trait in traits:
            yield Task(
                "small",
                f"{name} {trait}",
                3,
                partial(_folds, folder / name, trait),
                english=name[-2:] == "en",
            )
    for lang, trait in product(("ar", "en", "es"), ("gender", "variety")):
        pairs = partial(_between, folder / "pan17-70" / lang, folder / "pan17-30" / lang, trait)
        yield Task("large", f"pan17/{lang} {trait}", 1, pairs, english=lang == "en")
    for name in TEXTS:
        yield Task(
            "large",
            name,
            1,
            partial(_texts, folder, name, 0),
            "macro-f1" if name == "emotion" else "accuracy",
        )
    for trait in ("type", "gender"):
        yield Task("shifted", f"pan19 {trait}", 1, partial(_pan19, folder / "pan19/en", trait))
    yield Task(
        "shifted", "gdi2018", 1, partial(_texts, folder, "gdi2018", 0), "macro-f1", english=False
    )
    for source, targets in GENRES.items():
        for target in targets:
            yield Task(
                "shifted", f"{source} to {target}", 1, partial(genre_pair, folder, source, target)
            )


def run_checks(description: str, checks: list[Callable[[Path], str]]) -> None:
    """The command line of a benchmark whose checks each give a table."""
    named, parser = (
        {one.__name__: one for one in checks},
        argparse.ArgumentParser(description=description),
    )
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--check", action="append", choices=named, help="default: all")
    options = parser.parse_args()
    with ProcessPoolExecutor(2, initializer=threadpool_limits, initargs=[1]) as pool:
        for future in [pool.submit(named[name], options.data) for name in options.check or named]:
            print(future.result(), end="\n\n", flush=True)
