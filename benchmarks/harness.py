"""What the benchmarks share: measured processes, and corpora made of some of another's authors."""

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


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float  # with the children that it waited for
    megabytes: float  # peak of the largest process
    output: str


def measure(*command: object, cores: int | None = 1) -> Usage:
    """Runs a whole process, pinned to so many cores. Linux only."""
    allowed = sorted(os.sched_getaffinity(0))[-(cores or 0) :]
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return Usage(
        time.perf_counter() - start,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * 1024 / 1e6,
        output,
    )


def microtc(*arguments: object) -> str:
    return measure(*MICROTC, *arguments, cores=None).output


def scores(run: Path, truth: Path) -> dict[str, Any]:
    """By language and trait. A trait that the run does not answer is no news here, so warnings are dropped."""
    command = [*MICROTC, "evaluate", "-i", run, "-t", truth, "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["runs"][0][
        "languages"
    ]


class Row(NamedTuple):
    file: Path
    labels: str


def languages(corpus: Path) -> list[str]:
    if found := sorted(path.parent.name for path in corpus.glob("*/truth.txt")):
        return found
    sys.exit(f"{corpus} has no language folders with a truth.txt.")


def rows(folder: Path, seed: int = 0) -> list[Row]:
    """A language's authors, in a random order in which every stretch has the classes in proportion."""
    cells = defaultdict(list)
    for line in sorted(filter(str.strip, (folder / "truth.txt").read_text().splitlines())):
        name, labels = line.split(":::", 1)
        cells[tuple(labels.split(":::")[:2])].append(Row(folder.resolve() / f"{name}.xml", labels))
    generator, placed = random.Random(seed), []
    for cell in cells.values():
        generator.shuffle(cell)
        placed += [
            ((place + generator.random()) / len(cell), row) for place, row in enumerate(cell)
        ]
    return [row for _, row in sorted(placed)]


def link_corpus(folder: Path, chosen: Iterable[Row], prefix: str = "") -> Path:
    """Adds these authors to a folder. A prefix makes them new authors."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "truth.txt").open("a") as truth:
        for row in chosen:
            (folder / f"{prefix}{row.file.name}").symlink_to(row.file)
            truth.write(f"{prefix}{row.file.stem}:::{row.labels}\n")
    return folder


def split_pan17(pan: Path, folder: Path) -> tuple[Path, Path]:
    """pan17-70 and pan17-30. Within each gender and variety, the 30 has the first three of every ten ids."""
    large, small = folder / "pan17-70", folder / "pan17-30"
    for lang in languages(pan):
        cells = defaultdict(list)
        for row in sorted(rows(pan / lang), key=lambda row: row.file.stem):
            cells[row.labels].append(row)
        for part in (part for part in (large, small) if not (part / lang).exists()):
            places = (pair for cell in cells.values() for pair in enumerate(cell))
            link_corpus(
                part / lang, [row for place, row in places if (place % 10 < 3) == (part == small)]
            )
    return large, small


if __name__ == "__main__":
    split_pan17(Path(sys.argv[1]), Path(sys.argv[2]))
