"""The cost of the search's trials on English variety, beside the original package.

A trial scores one config by three-fold cross-validation. Every program is a whole process on one
core, and each part prints a few lines. A ratio is the original's time over ours.

    cold   one trial with nothing cached, in both programs. Their accuracies should be close
    whole  the paper's whole search, in which our trials share their counts. That would take the
           original too long, so it runs three of the trials on fewer authors, and its time is
           scaled up
    jobs   60 trials with one job and with two, on as many cores. A speed-up of 2 is perfect
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import tomlkit
from harness import (
    MICROTC,
    PEERS,
    Measurement,
    link_corpus,
    make_parser,
    measure,
    shuffled_authors,
)
from peers import DEFAULT_LIKE_CONFIG

PARTS = ["cold", "whole", "jobs"]
SEARCH_OPTIONS = ["--protocol=paper", "--trait=variety", "--fraction=1"]

# A plain SVM that both programs can express. Every key is given, so the search has no choice.
COLD_CONFIG = DEFAULT_LIKE_CONFIG | {
    "tokenizers": ["word1", "word2", "skip2-1", "char3", "char5", "char7"],
    "weighting": "tfidf",
    "min_authors": 1,
    "cost": 1.0,
    "committee": [],
    "calibrate": False,
    "prior": "training",
}
ORIGINAL_IMPORTS = "import microtc.scorewrapper, sklearn.svm, lxml.etree"


class Search(NamedTuple):
    """What a search cost, and the lines of its journal."""

    cost: Measurement
    trials: list[dict[str, Any]]


def run_search(corpus: Path, config: Path, *options: object, jobs: int = 1) -> Search:
    """Run the paper's search on all the authors, with a core for each job."""
    command = [*MICROTC, "search", "-i", corpus, "-o", config, *SEARCH_OPTIONS]
    cost = measure([*command, "--jobs", jobs, *options], cores=jobs)
    journal = config.with_suffix(".trials.jsonl")
    trials = [json.loads(line) for line in journal.read_text().splitlines()]
    return Search(cost, trials)


def run_original_trial(corpus: Path, config: dict[str, Any]) -> Measurement:
    """Run one trial in the original package, whose output is the accuracy."""
    return measure([*PEERS, "trial", corpus, json.dumps(config)])


def print_cold_trial(corpus: Path, scratch: Path) -> None:
    """Time a search of one trial in both programs."""
    space = scratch / "space.toml"
    # In a space, a list of tokenizers is a choice among them. A list in a list fixes the set.
    space.write_text(tomlkit.dumps(COLD_CONFIG | {"tokenizers": [COLD_CONFIG["tokenizers"]]}))

    # So short a run is noisy, so the median of three counts.
    searches = []
    for repeat in range(3):
        searches.append(run_search(corpus, scratch / f"cold-{repeat}.toml", "--space", space))
    searches.sort(key=lambda search: search.cost.seconds)
    ours, [trial] = searches[1]

    original = run_original_trial(corpus, COLD_CONFIG)
    print(
        f"Cold trial, whole process: ours {ours.seconds:.1f} s (accuracy {trial['score']:.4f}), "
        f"original {original.seconds:.1f} s ({float(original.output):.4f}), "
        f"ratio {original.seconds / ours.seconds:.0f}"
    )


def print_whole_search(corpus: Path, peer_corpus: Path, scale: float, scratch: Path) -> None:
    """Time our whole search, and estimate the original's time from three of its trials.

    The original gets `peer_corpus`, and `corpus` has `scale` times as many authors.
    """
    ours, trials = run_search(corpus, scratch / "whole.toml")
    our_seconds_per_trial = ours.cpu_seconds / len(trials)
    print(
        f"Whole search: {len(trials)} trials, {our_seconds_per_trial:.2f} CPU s each, "
        f"peak {ours.megabytes:.0f} MB"
    )

    import_seconds = measure([sys.executable, "-c", ORIGINAL_IMPORTS]).cpu_seconds
    estimates = []
    for trial in random.Random(0).sample(trials, 3):
        original = run_original_trial(peer_corpus, trial["config"])
        seconds = (original.cpu_seconds - import_seconds) * scale
        estimates.append(seconds)
        tokenizers = " ".join(trial["config"]["tokenizers"])
        print(f"  original, scaled by {scale:.1f}: {seconds:.0f} CPU s for {tokenizers}")
    ratio = fmean(estimates) / our_seconds_per_trial
    print(f"  ratio per trial, estimated from those three: {ratio:.0f}")


def print_second_job(corpus: Path, scratch: Path) -> None:
    """Time the same search with one job and with two."""
    serial = run_search(corpus, scratch / "1.toml", "--max-trials=60", jobs=1).cost
    parallel = run_search(corpus, scratch / "2.toml", "--max-trials=60", jobs=2).cost
    print(
        f"60 trials: {serial.seconds:.0f} s with one job, {parallel.seconds:.0f} s with two, "
        f"speed-up {serial.seconds / parallel.seconds:.2f}"
    )


def main() -> None:
    """Run the chosen parts."""
    parser = make_parser(__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all")
    parser.add_argument("--authors", type=int, default=1080, help="default: 30%% of the English")
    parser.add_argument(
        "--peer-authors", type=int, default=180, help="for the original's three trials"
    )
    options = parser.parse_args()

    parts = options.part or PARTS
    authors = shuffled_authors(options.pan / "en")[: options.authors]
    peer_authors = authors[: options.peer_authors]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        corpus = link_corpus(scratch / "all/en", authors)
        if "cold" in parts:
            print_cold_trial(corpus, scratch)
        if "whole" in parts:
            peer_corpus = link_corpus(scratch / "few/en", peer_authors)
            print_whole_search(corpus, peer_corpus, len(authors) / len(peer_authors), scratch)
        if "jobs" in parts:
            print_second_job(corpus, scratch)


if __name__ == "__main__":
    main()
