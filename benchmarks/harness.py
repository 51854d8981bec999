"""What the benchmarks share: measured processes, and corpora linked from another's authors.

As a script, this makes pan17-70 and pan17-30 in the folder of corpora:

    harness.py PAN CORPORA

It imports only the standard library, because a child's peak memory starts from its parent's.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

MICROTC = [sys.executable, "-m", "microtc_cli"]
PEERS = [sys.executable, Path(__file__).with_name("peers.py")]


def make_parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser whose help shows a benchmark's docstring as it is laid out."""
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


class Measurement(NamedTuple):
    """What a whole process cost, and what it printed."""

    seconds: float
    cpu_seconds: float  # with those of the children that it waited for
    megabytes: float  # the peak of the largest process
    output: str


def measure(command: list[object], *, cores: int | None = 1) -> Measurement:
    """Run a command pinned to so many cores, or to all with None, and exit if it fails.

    This works only on Linux.
    """
    arguments = [str(argument) for argument in command]
    allowed_cores = sorted(os.sched_getaffinity(0))
    if cores:
        allowed_cores = allowed_cores[-cores:]

    start = time.perf_counter()
    with subprocess.Popen(
        arguments,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed_cores),
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, resources = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"Failed: {' '.join(arguments)}")

    peak_bytes = resources.ru_maxrss * 1024  # Linux counts in KiB
    return Measurement(
        seconds=seconds,
        cpu_seconds=resources.ru_utime + resources.ru_stime,
        megabytes=peak_bytes / 1e6,
        output=output,
    )


def measure_train(
    corpus: Path, model: Path, *options: object, cores: int | None = 1
) -> Measurement:
    """Run and measure `microtc train`."""
    return measure([*MICROTC, "train", "-i", corpus, "-o", model, *options], cores=cores)


def measure_predict(
    corpus: Path, run: Path, model: Path, *options: object, cores: int | None = 1
) -> Measurement:
    """Run and measure `microtc predict`."""
    command = [*MICROTC, "predict", "-i", corpus, "-o", run, "-m", model, *options]
    return measure(command, cores=cores)


def evaluate_run(run: Path, truth: Path) -> dict[str, Any]:
    """Return a run's scores by language and trait.

    Warnings are dropped, since a trait that the run does not answer is no news here.
    """
    command = [*MICROTC, "evaluate", "-i", str(run), "-t", str(truth), "--json"]
    process = subprocess.run(command, capture_output=True, check=True)
    report = json.loads(process.stdout)
    scores: dict[str, Any] = report["runs"][0]["languages"]
    return scores


class AuthorFile(NamedTuple):
    """An author of a PAN corpus."""

    path: Path
    labels: str  # as in the truth file, such as "female:::canada"


def languages(corpus: Path) -> list[str]:
    """Return the names of a PAN corpus's language folders, and exit if there are none."""
    names = sorted(truth.parent.name for truth in corpus.glob("*/truth.txt"))
    if not names:
        sys.exit(f"{corpus} has no language folders with a truth.txt.")
    return names


def shuffled_authors(folder: Path, seed: int = 0) -> list[AuthorFile]:
    """Return a language's authors in a random order in which every slice is a stratified sample.

    A stratum is a combination of the first two labels. Each is shuffled and spread evenly from
    0 to 1, and then all are merged by position.
    """
    strata = defaultdict(list)
    for line in sorted((folder / "truth.txt").read_text().splitlines()):
        if not line.strip():
            continue
        author_id, labels = line.split(":::", 1)
        first_two_labels = tuple(labels.split(":::")[:2])
        strata[first_two_labels].append(AuthorFile(folder.resolve() / f"{author_id}.xml", labels))

    generator = random.Random(seed)
    positioned = []
    for stratum in strata.values():
        generator.shuffle(stratum)
        for rank, author in enumerate(stratum):
            position = (rank + generator.random()) / len(stratum)
            positioned.append((position, author))
    return [author for _, author in sorted(positioned)]


def link_corpus(folder: Path, authors: Iterable[AuthorFile], id_prefix: str = "") -> Path:
    """Add links to these authors to a folder and its truth file, and return the folder.

    With a prefix they count as new authors, so that one file can be added many times.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "truth.txt").open("a") as truth:
        for author in authors:
            link = folder / f"{id_prefix}{author.path.name}"
            link.symlink_to(author.path)
            truth.write(f"{link.stem}:::{author.labels}\n")
    return folder


def split_70_30(folder: Path) -> tuple[list[AuthorFile], list[AuthorFile]]:
    """Split a language's authors into 70% and 30%.

    Within each gender and variety, the 30% has the first three of every ten ids.
    """
    strata = defaultdict(list)
    for author in sorted(shuffled_authors(folder), key=lambda author: author.path.stem):
        strata[author.labels].append(author)

    seventy = []
    thirty = []
    for stratum in strata.values():
        for rank, author in enumerate(stratum):
            if rank % 10 < 3:
                thirty.append(author)
            else:
                seventy.append(author)
    return seventy, thirty


def split_pan17(pan: Path, corpora: Path) -> None:
    """Link pan17-70 and pan17-30 into the folder of corpora, except languages that are there."""
    for lang in languages(pan):
        seventy, thirty = split_70_30(pan / lang)
        for name, authors in [("pan17-70", seventy), ("pan17-30", thirty)]:
            folder = corpora / name / lang
            if not folder.exists():
                link_corpus(folder, authors)


def main() -> None:
    """Split the corpus that the command line names."""
    parser = make_parser(__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument("data", type=Path, help="the folder of corpora")
    options = parser.parse_args()
    split_pan17(options.pan, options.data)


if __name__ == "__main__":
    main()
