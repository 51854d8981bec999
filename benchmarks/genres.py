"""Another genre: whether it is noticed, whether probabilities hold there, and what adapting gains or costs."""

import random
import time
from pathlib import Path

import numpy as np
from suite import score
from tasks import GENRES, authors, gender, genre_pair, run_checks

from microtc_cli import train
from microtc_cli.tabular import format_table


def trained(known, **keywords):
    return train(known.dataset(), estimate=False, jobs=1, **keywords)


def scored(model, test, metric="accuracy", **keywords) -> float:
    return score(
        metric, test.labels, model.predict(test.dataset(), **keywords).labels["label"].tolist()
    )


def pairs(folder: Path) -> str:
    rows = []
    for source, targets in GENRES.items():
        model = trained(genre_pair(folder, source, source, 0)[0][0])
        for target in targets:
            run = model.predict((test := gender(folder, target)).dataset(), shares=True)
            share, accuracy = run.shares[0], scored(model, test)
            misses = (
                share.low is not None
                and not share.low <= test.labels.count(share.label) / len(run) <= share.high
            )
            others = scored(model, test, prior="estimate"), scored(model, test, adapt=True)
            rows.append(
                [
                    source,
                    target,
                    len(run.shifted),
                    accuracy,
                    run.probabilities["label"].mean(),
                    *others,
                    int(misses),
                ]
            )
    header = [
        "from",
        "to",
        "noticed",
        "accuracy",
        "mean probability",
        "prior estimate",
        "adapted",
        "interval misses",
    ]
    return format_table(header, [*rows, ["mean", "", *np.mean([row[2:] for row in rows], 0)]])


def adapting(folder: Path) -> str:
    def texts(name):
        return [authors(folder / "texts" / name / f"{part}.csv") for part in ("train", "test")]

    def between(source, target, trait):
        return [authors(folder / name / "en", trait) for name in (source, target)]

    tasks = {
        "gdi2018, macro-F1": (*texts("gdi2018"), False),
        "pan16-twitter to pan14-blogs, age": (
            *between("pan16-twitter", "pan14-blogs", "age"),
            False,
        ),
        "pan17-30 to pan14-blogs": (*between("pan17-30", "pan14-blogs", "gender"), False),
        "no shift: pan17/en gender": (*between("pan17-70", "pan17-30", "gender"), True),
        "no shift: pan17/en variety": (*between("pan17-70", "pan17-30", "variety"), True),
        **{f"no shift: {name}": (*texts(name), True) for name in ("sst2", "trec")},
    }
    rows = []
    for name, (known, test, stated) in tasks.items():
        metric = "macro-f1" if "F1" in name else "accuracy"
        prior = {own: test.labels.count(own) for own in test.labels if stated}
        clock = [time.perf_counter()]
        models = [
            (trained(known, **keys), clock.append(time.perf_counter()))[0]
            for keys in ({}, {"adapt": test.dataset(), "prior": prior or None})
        ]
        found = [
            scored(model, test, metric, **keys)
            for model in models
            for keys in ({}, {"adapt": True, "prior": prior or None})
        ]
        rows.append([name, *found, (clock[2] - clock[1]) / (clock[1] - clock[0])])
    return format_table(
        ["task", "as it is", "predict --adapt", "train --adapt", "both", "time to train"], rows
    )


def noticing(folder: Path) -> str:
    """Of 100 draws each, for a model of pan17-30's English gender."""
    model, own, rows = trained(gender(folder, "pan17-30")), gender(folder, "pan17-70"), []
    varieties = authors(folder / "pan17-70/en", "variety").labels
    runs = {
        "blogs": (gender(folder, "pan14-blogs"), 50, None),
        "reviews": (gender(folder, "pan14-reviews"), 50, None),
        "Spanish": (authors(folder / "pan17-30/es", "gender"), 50, None),
        "Spanish, ten posts": (authors(folder / "pan17-30/es", "gender"), 50, 10),
        **{
            f"its own corpus, {size} of {posts} post(s)": (own, size, posts)
            for size, posts in [(20, 100), (50, 100), (100, 3), (50, 1), (1000, 1)]
        },
        "its women": (
            own.take([row for row, label in enumerate(own.labels) if label == "female"]),
            200,
            None,
        ),
        "its Irish": (
            own.take([row for row, label in enumerate(varieties) if label == "ireland"]),
            200,
            None,
        ),
    }
    for name, (everyone, size, posts) in runs.items():
        draws = (
            random.Random(seed).sample(range(len(everyone.texts)), size) for seed in range(100)
        )
        found = [model.predict(everyone.take(draw).cut(posts, draw[0]).dataset()) for draw in draws]
        rows.append(
            [
                name,
                size,
                sum(len(run.shifted) for run in found),
                np.mean([len(run.foreign) for run in found]) / size,
            ]
        )
    return format_table(["run", "authors", "noticed", "share in another language"], rows)


if __name__ == "__main__":
    run_checks(__doc__, [adapting, pairs, noticing])
