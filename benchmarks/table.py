"""Time and memory of `predict` on a million posts, as XML files and as a CSV table.

A model of 1,000 English authors predicts 1,000 and then 10,000 authors of 100 posts each, as a
whole process on one core. The same posts come as XML files, as a table sorted by author, and as
a shuffled table, in which no author is complete before the end.

The table has a row for each form and size, with the median seconds of three runs and the peak
memory of the first. Compare the two sizes to see what grows with the corpus.
"""

import csv
import random
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from harness import (
    AuthorFile,
    link_corpus,
    make_parser,
    measure_predict,
    measure_train,
    shuffled_authors,
)
from lxml import etree

from microtc_cli.tabular import format_table

N_TRAIN_AUTHORS = 1000
CORPUS_SIZES = [1000, 10_000]  # in authors
N_REPEATS = 3

PATH_BY_FORM = {"XML": "en", "by-author.csv": "by-author.csv", "shuffled.csv": "shuffled.csv"}


def write_csv(path: Path, posts: list[tuple[str, str]]) -> None:
    """Write a row with the author's id and the text for each post."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["user", "text"])
        writer.writerows(posts)


def write_all_forms(folder: Path, authors: list[AuthorFile]) -> int:
    """Write the authors in each form, and return the number of posts.

    Every author gets a new id, so the list may repeat them.
    """
    posts = []
    for number, author in enumerate(authors):
        id_prefix = f"{number}-"
        link_corpus(folder / PATH_BY_FORM["XML"], [author], id_prefix)
        for document in etree.parse(author.path).iter("document"):
            posts.append((id_prefix + author.path.stem, document.text))
    write_csv(folder / "by-author.csv", posts)
    write_csv(folder / "shuffled.csv", random.Random(0).sample(posts, len(posts)))
    return len(posts)


def measure_all_forms(folder: Path, authors: list[AuthorFile], model: Path) -> list[list[object]]:
    """Predict the authors in each form, and return the rows of the table."""
    # A child's peak memory starts from its parent's, so the posts must never be in this process.
    with ProcessPoolExecutor(1) as pool:
        n_posts = pool.submit(write_all_forms, folder, authors).result()

    measurements_by_form = defaultdict(list)
    for repeat in range(N_REPEATS):
        for form, name in PATH_BY_FORM.items():
            corpus = folder / name
            run = folder / f"run-{repeat}{corpus.suffix}"
            measurements_by_form[form].append(measure_predict(corpus, run, model))

    rows = []
    for form, measurements in measurements_by_form.items():
        seconds = median(measurement.seconds for measurement in measurements)
        rows.append([form, n_posts, f"{seconds:.1f}", round(measurements[0].megabytes)])
    return rows


def main() -> None:
    """Train a model, measure `predict` at each size, and print the table."""
    parser = make_parser(__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    options = parser.parse_args()

    authors = shuffled_authors(options.pan / "en")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        model = scratch / "model"
        train_corpus = link_corpus(scratch / "train/en", authors[:N_TRAIN_AUTHORS])
        measure_train(train_corpus, model, cores=None)
        for n_authors in CORPUS_SIZES:
            repeated_authors = list(islice(cycle(authors), n_authors))
            rows.extend(measure_all_forms(scratch / str(n_authors), repeated_authors, model))
    print(format_table(["", "posts", "seconds", "peak MB"], rows))


if __name__ == "__main__":
    main()
