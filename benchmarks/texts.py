"""Speed and accuracy on short texts, through the Python API on one core, beside fastText.

Both are trained and tested in this process on the usual split of each set. fastText has word
bigrams and 25 epochs, and its times include splitting the texts into words. A time is the
shortest of a few repeats, except for fastText's training, which runs once.

The table has a row for each set:

    accuracy, fastText's  ours and the peer's, on the test part
    train, times as fast  fastText's seconds over ours, so above 1 we are faster
    predict               the same ratio, for the whole test part in one call
    ms for one text       our time for a call with a single text
"""

import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import fasttext
from authors import load_texts
from harness import make_parser
from metrics import METRICS
from threadpoolctl import threadpool_limits

from microtc_cli import MicroTC
from microtc_cli.tabular import format_table

Result = TypeVar("Result")

TEXT_SETS = ["sst2", "gdi2018", "r8", "emoji"]
HEADER = ["set", "accuracy", "fastText's", "train, times as fast", "predict", "ms for one text"]
LABEL_PREFIX = "__label__"  # how fastText tells a label from a word
PREDICT_REPEATS = 5  # predicting is short, and so its time is noisy
N_SINGLE_TEXTS = 200


def timed(function: Callable[[], Result], repeats: int) -> tuple[Result, float]:
    """Call a function several times, and return its last result and its shortest time."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def fasttext_line(text: str) -> str:
    """Lowercase a text and put spaces around its punctuation, as fastText splits only at spaces."""
    tokens = re.findall(r"\w+|[^\w\s]", text.lower())
    return " ".join(tokens)


def train_fasttext(texts: list[str], labels: list[str]) -> Any:
    """Train fastText, which reads its examples only from a file."""
    with tempfile.NamedTemporaryFile("w") as file:
        for text, label in zip(texts, labels, strict=True):
            file.write(f"{LABEL_PREFIX}{label} {fasttext_line(text)}\n")
        file.flush()
        return fasttext.train_supervised(
            file.name, wordNgrams=2, epoch=25, lr=0.5, thread=1, verbose=0
        )


def predict_fasttext(model: Any, texts: list[str]) -> Any:
    """Return a list for each text that holds its best label, with fastText's prefix."""
    labels, _probabilities = model.predict([fasttext_line(text) for text in texts])
    return labels


def milliseconds_for_one_text(model: MicroTC, texts: list[str]) -> float:
    """Time a call of `predict` with a single text, as a mean over the first texts."""
    singles = texts[:N_SINGLE_TEXTS]
    _, seconds = timed(lambda: [model.predict([text]) for text in singles], PREDICT_REPEATS)
    return 1000 * seconds / len(singles)


def compare(corpora: Path, name: str) -> list[object]:
    """Train and test both classifiers on a set, and return its row of the table."""
    train, test = load_texts(corpora, name)
    train_texts = [" ".join(posts) for posts in train.texts]
    test_texts = [" ".join(posts) for posts in test.texts]

    model, our_training = timed(lambda: MicroTC().fit(train_texts, train.labels), repeats=2)
    peer, peer_training = timed(lambda: train_fasttext(train_texts, train.labels), repeats=1)
    our_answers, our_predicting = timed(lambda: model.predict(test_texts), PREDICT_REPEATS)
    peer_labels, peer_predicting = timed(
        lambda: predict_fasttext(peer, test_texts), PREDICT_REPEATS
    )
    peer_answers = [label.removeprefix(LABEL_PREFIX) for [label] in peer_labels]

    accuracy = METRICS["accuracy"]
    return [
        name,
        accuracy(test.labels, our_answers.tolist()),
        accuracy(test.labels, peer_answers),
        peer_training / our_training,
        peer_predicting / our_predicting,
        milliseconds_for_one_text(model, test_texts),
    ]


def main() -> None:
    """Compare the classifiers on every set, and print the table."""
    parser = make_parser(__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    options = parser.parse_args()
    with threadpool_limits(1):
        rows = [compare(options.data, name) for name in TEXT_SETS]
    print(format_table(HEADER, rows))


if __name__ == "__main__":
    main()
