"""Short texts through the API on one core, beside fastText in the same run."""

import argparse
import re
import tempfile
import time
from pathlib import Path
from statistics import fmean

import fasttext
from tasks import authors
from threadpoolctl import threadpool_limits

from microtc_cli import MicroTC
from microtc_cli.tabular import format_table


def timed(function, repeats=1):
    """The result, and the shortest time."""
    times = []
    for _ in range(repeats):
        start, result = time.perf_counter(), function()
        times.append(time.perf_counter() - start)
    return result, min(times)


def words(text: str) -> str:
    return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))


def train_peer(texts, labels):
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(
            f"__label__{label} {words(text)}\n" for text, label in zip(texts, labels, strict=True)
        )
        file.flush()
        return fasttext.train_supervised(
            file.name, wordNgrams=2, epoch=25, lr=0.5, thread=1, verbose=0
        )


def compare(folder: Path) -> list:
    (texts, labels), (tests, truth) = (
        authors(folder / f"{part}.csv") for part in ("train", "test")
    )
    texts, tests = ([" ".join(posts) for posts in own] for own in (texts, tests))
    ours, our_training = timed(lambda: MicroTC().fit(texts, labels), 2)
    peer, their_training = timed(lambda: train_peer(texts, labels))
    answers, our_time = timed(lambda: ours.predict(tests), 5)
    theirs, their_time = timed(lambda: peer.predict(list(map(words, tests)))[0], 5)
    alone = timed(lambda: [ours.predict([text]) for text in tests[:200]], 5)[1] / 200
    right = [
        fmean(map(str.__eq__, own, truth))
        for own in (answers, [one.removeprefix("__label__") for [one] in theirs])
    ]
    return [folder.name, *right, their_training / our_training, their_time / our_time, 1000 * alone]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    with threadpool_limits(1):
        rows = [
            compare(parser.parse_args().data / "texts" / name)
            for name in ("sst2", "gdi2018", "r8", "emoji")
        ]
    print(
        format_table(
            ["set", "accuracy", "fastText's", "train, times as fast", "predict", "ms for one text"],
            rows,
        )
    )


if __name__ == "__main__":
    main()
