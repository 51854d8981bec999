"""Whether what a model says of itself holds: its probabilities, its estimates, its shares and its warnings."""

import logging
import random
from pathlib import Path

import numpy as np
from tasks import Authors, authors, run_checks

from microtc_cli import MicroTC, train
from microtc_cli.evaluation.confidence import calibration
from microtc_cli.tabular import format_table

LANGUAGES = ("ar", "en", "es")


def pan17(folder: Path, lang: str, trait: str = "gender") -> list[Authors]:
    return [authors(folder / f"pan17-{share}" / lang, trait) for share in (70, 30)]


def mixed(everyone: Authors, women: int, men: int, seed: int = 0) -> Authors:
    rows = (
        [row for row, own in enumerate(everyone.labels) if own == name]
        for name in ("female", "male")
    )
    generator = random.Random(seed)
    return everyone.take(
        [
            row
            for own, size in zip(rows, (women, men), strict=True)
            for row in generator.sample(own, size)
        ]
    )


def little_text(folder: Path) -> str:
    found = {posts: [] for posts in (100, 10, 5, 1)}
    for known, test in (
        pan17(folder, lang, trait) for lang in LANGUAGES for trait in ("gender", "variety")
    ):
        model = MicroTC().fit(*known)
        for posts, results in found.items():
            probabilities = model.predict_proba(test.cut(posts).texts)
            right = model.classes_[probabilities.argmax(1)] == test.labels
            results.append([right.mean(), calibration(probabilities.max(1), right).error])
    return format_table(
        ["posts", "accuracy", "calibration error"],
        [[posts, *np.mean(own, 0)] for posts, own in found.items()],
    )


def unequal_classes(folder: Path) -> str:
    known, test = pan17(folder, "en")
    configs = {"plain SVM": {"calibrate": False}, "default": {}, "equal prior": {"prior": "equal"}}
    scores = [
        [
            MicroTC(**keys).fit(*mixed(known, 40, 360, seed)).score(*test)
            for keys in configs.values()
        ]
        for seed in range(5)
    ]
    return format_table(
        ["40 women and 360 men", "accuracy on equal classes"],
        list(zip(configs, np.mean(scores, 0), strict=True)),
    )


def near_copies(folder: Path) -> str:
    """Each of 150 authors comes again in other forms, with the same random label."""
    texts, generator = pan17(folder, "en")[0].balanced(150, 0).texts, random.Random(0)
    forms = {
        "retweeted": lambda posts: [f"RT @someone: {post}" for post in posts],
        "in capitals": lambda posts: [post.upper() for post in posts],
        "crawled again, with 60% overlap": lambda posts: posts[30:],
    }
    rows = []
    for name, form in forms.items():
        labels = generator.sample("ab" * 75, 150) * 2
        everyone = [own[:75] if "crawled" in name else own for own in texts] + list(
            map(form, texts)
        )
        found = train(Authors(everyone, labels).dataset(), jobs=1).info["languages"]["en"]["label"]
        rows.append([name, found["estimate"]["accuracy"]])
    return format_table(["random labels on copies", "estimate"], rows)


def shares(folder: Path) -> str:
    """Populations of 300 test authors, with 5% to 95% women."""
    rows = []
    for train_posts, test_posts in [(100, 100), (100, 10), (10, 1), (10, 10), (10, 100)]:
        found = []
        for lang, seed in (
            (lang, seed) for lang in LANGUAGES for seed in range(1 if train_posts == 100 else 2)
        ):
            known, test = pan17(folder, lang)
            model = train(known.cut(train_posts, seed).dataset(), estimate=False, jobs=1)
            for women in np.linspace(15, 285, 16 if train_posts == 100 else 8).astype(int).tolist():
                population = (
                    mixed(test, women, 300 - women, women + seed).cut(test_posts, women).dataset()
                )
                *_, counted, estimate, low, high = model.predict(population, shares=True).shares[0]
                truth, (low, high) = women / 300, (np.nan, np.nan) if low is None else (low, high)
                found.append(
                    [abs(counted - truth), abs(estimate - truth), low <= truth <= high, high - low]
                )
        rows.append([train_posts, test_posts, *np.mean(found, 0)])
    return format_table(
        ["posts in training", "in the run", "counting's error", "the estimate's", "holds", "width"],
        rows,
    )


def false_warnings(folder: Path) -> str:
    """On 100 random halves of one corpus, against the other half."""
    corpora = {
        "pan21/en": authors(folder / "pan21/en", "type"),
        "pan17/en, 1,000 authors of five posts": pan17(folder, "en")[0].balanced(1000, 0).cut(5),
    }
    rows = []
    for name, everyone in corpora.items():
        warnings = []
        logging.getLogger("microtc_cli").addFilter(
            lambda record, kept=warnings: kept.append(record.getMessage()) or 1
        )
        for seed in range(100):
            order = random.Random(seed).sample(range(len(everyone.labels)), len(everyone.labels))
            halves = [everyone.take(order[start::2]).dataset() for start in (0, 1)]
            train(halves[0], estimate=False, jobs=1).predict(halves[1])
        rows.append(
            [
                name,
                *(
                    sum(word in text for text in warnings)
                    for word in ("answers assume", "differ clearly")
                ),
            ]
        )
    return format_table(["corpus", "warnings about shares", "about the genre"], rows)


if __name__ == "__main__":
    run_checks(__doc__, [shares, little_text, false_warnings, unequal_classes, near_copies])
