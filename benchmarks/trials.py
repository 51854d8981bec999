"""Search trials on English variety beside the original package, on one core, and the gain from a second core."""

import argparse
import json
import random
import tempfile
from pathlib import Path
from statistics import fmean

import tomlkit
from harness import MICROTC, PEERS, Usage, link_corpus, measure, rows

from microtc_cli.model.config import Config
from microtc_cli.tuning.journal import journal_path

COLD = {
    "tokenizers": ["word1", "word2", "skip2-1", "char3", "char5", "char7"],
    "weighting": "tfidf",
}


def search(corpus: Path, config: Path, *extra: object, jobs: int = 1) -> tuple[Usage, list[dict]]:
    command = (
        "search",
        "-i",
        corpus,
        "-o",
        config,
        "--protocol=paper",
        "--trait=variety",
        "--fraction=1",
    )
    usage = measure(*MICROTC, *command, "--jobs", jobs, *extra, cores=jobs)
    return usage, [json.loads(line) for line in journal_path(config).read_text().splitlines()]


def cold(corpus: Path, scratch: Path) -> None:
    config = Config().updated(COLD | {"min_authors": 1, "cost": 1}, "the cold trial").plain.table()
    (scratch / "space.toml").write_text(
        tomlkit.dumps(config | {"tokenizers": [config["tokenizers"]]})
    )
    runs = [
        search(corpus, scratch / f"cold-{turn}.toml", "--space", scratch / "space.toml")
        for turn in range(3)
    ]
    ours, [trial] = sorted(runs, key=lambda run: run[0].seconds)[
        1
    ]  # so short a run is noisy, so the median counts
    theirs = measure(*PEERS, "trial", corpus, json.dumps(config))
    print(
        f"Cold trial, whole process: ours {ours.seconds:.1f} s (accuracy {trial['score']:.4f}),",
        end=" ",
    )
    print(
        f"original {theirs.seconds:.1f} s ({float(theirs.output):.4f}), ratio {theirs.seconds / ours.seconds:.0f}"
    )


def whole(corpus: Path, small: Path, scale: float, scratch: Path) -> None:
    ours, trials = search(corpus, scratch / "whole.toml")
    each = ours.cpu_seconds / len(trials)
    print(
        f"Whole search: {len(trials)} trials, {each:.2f} CPU s each, peak {ours.megabytes:.0f} MB"
    )
    start_up = measure(
        *PEERS[:1], "-c", "import microtc.scorewrapper, sklearn.svm, lxml.etree"
    ).cpu_seconds
    estimates = []
    for trial in random.Random(0).sample(trials, 3):
        theirs = measure(*PEERS, "trial", small, json.dumps(trial["config"]))
        estimates.append((theirs.cpu_seconds - start_up) * scale)
        print(
            f"  original, scaled by {scale:.1f}: {estimates[-1]:.0f} CPU s for",
            *trial["config"]["tokenizers"],
        )
    print(f"  ratio per trial, estimated from those three: {fmean(estimates) / each:.0f}")


def jobs(corpus: Path, scratch: Path) -> None:
    one, two = (
        search(corpus, scratch / f"{n}.toml", "--max-trials=60", jobs=n)[0].seconds for n in (1, 2)
    )
    print(f"60 trials: {one:.0f} s with one job, {two:.0f} s with two, speed-up {one / two:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument(
        "--part", action="append", choices=["cold", "whole", "jobs"], help="default: all"
    )
    parser.add_argument("--authors", type=int, default=1080)
    parser.add_argument(
        "--peer-authors", type=int, default=180, help="for the original's three trials"
    )
    options = parser.parse_args()
    authors, parts = (
        rows(options.pan / "en")[: options.authors],
        options.part or ["cold", "whole", "jobs"],
    )
    with tempfile.TemporaryDirectory() as folder:
        scratch, few = Path(folder), authors[: options.peer_authors]
        corpus, small = (
            link_corpus(scratch / "all/en", authors),
            link_corpus(scratch / "few/en", few),
        )
        if "cold" in parts:
            cold(corpus, scratch)
        if "whole" in parts:
            whole(corpus, small, len(authors) / len(few), scratch)
        if "jobs" in parts:
            jobs(corpus, scratch)


if __name__ == "__main__":
    main()
