"""A million tweets in a CSV file, beside fastText's own command, as whole processes.

Each row is one tweet of PAN 2017 with its author's gender. Both models are trained on the first
100,000 rows. The times are the least of some runs, and "fastText" is its time over ours. The last
row trains on the whole file with two cores, for its memory. This needs the `fasttext` program.
"""

import csv
import random
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import (
    MICROTC,
    Measurement,
    languages,
    make_parser,
    measure,
    measure_train,
    shuffled_authors,
)
from lxml import etree

from microtc_cli.tabular import format_table

N_ROWS = 1_000_000
N_TRAINING_ROWS = 100_000
FASTTEXT_OPTIONS = ["-wordNgrams", 2, "-epoch", 25, "-lr", 0.5, "-verbose", 0]


def write_tables(pan: Path, folder: Path) -> None:
    """Write the training rows and all rows, as CSV and as fastText's lines."""
    rows = []
    for lang in languages(pan):
        for author in shuffled_authors(pan / lang):
            gender = author.labels.split(":::")[0]
            documents = etree.parse(author.path).iter("document")
            rows += [(document.text or "", gender) for document in documents]
    random.Random(0).shuffle(rows)
    rows = (rows * (N_ROWS // len(rows) + 1))[:N_ROWS]

    for name, part in [("train", rows[:N_TRAINING_ROWS]), ("all", rows)]:
        with open(folder / f"{name}.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *part])
        with open(folder / f"{name}.txt", "w", encoding="utf-8") as file:
            for text, gender in part:
                print(f"__label__{gender}", *text.split(), file=file)


def main() -> None:
    """Measure each command in turn, and print the table."""
    parser = make_parser(__doc__)
    parser.add_argument("pan", type=Path, help="the PAN 2017 training corpus")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if not shutil.which("fasttext"):
        sys.exit("Install the fasttext program, such as Debian's.")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as pool:  # so that this process stays small
            pool.submit(write_tables, arguments.pan, folder).result()
        table = folder / "all.csv"
        model = folder / "model.microtc"
        run = folder / "run.csv"
        measure_train(folder / "train.csv", model, "--no-estimate")
        files = ["-input", folder / "train.txt", "-output", folder / "peer"]
        measure(["fasttext", "supervised", *files, *FASTTEXT_OPTIONS], cores=None)

        predict = [*MICROTC, "predict", "-i", table, "-o", run, "-m", model]
        commands = {
            "fasttext": (["fasttext", "predict-prob", folder / "peer.bin", folder / "all.txt"], 1),
            "predict": (predict, 1),
            "predict, two cores": ([*predict, "--jobs", 2], 2),
            "evaluate": ([*MICROTC, "evaluate", "-i", run, "-t", table], 1),
        }
        runs: dict[str, list[Measurement]] = {title: [] for title in commands}
        for _ in range(arguments.repeats):
            for title, (command, cores) in commands.items():
                runs[title].append(measure(command, cores=cores)._replace(output=""))
        runs["train, two cores"] = [measure_train(table, model, cores=2)]

    peer_seconds = min(runs["fasttext"]).seconds
    rows = []
    for title, measurements in runs.items():
        best = min(measurements)
        ratio = None if title.startswith("train") else peer_seconds / best.seconds
        rows.append([title, best.seconds, best.cpu_seconds, ratio, round(best.megabytes)])
    print(format_table(["command", "seconds", "CPU seconds", "fastText", "peak MB"], rows))


if __name__ == "__main__":
    main()
