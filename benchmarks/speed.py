"""Train and predict on English, both traits, as whole processes on one core: ours and the peers."""

import argparse
import compileall
import shutil
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from harness import MICROTC, PEERS, link_corpus, measure, rows, scores

import microtc_cli
from microtc_cli.tabular import format_table

OURS = {
    "ours": [],
    "lead": ["-c", Path(__file__).parent.parent / "configs/lead.toml", "--no-estimate"],
}
PEER_NAMES = ["original", "ngram", "fasttext"]


def run(name: str, train: Path, test: Path, scratch: Path, cores: int | None = 1) -> list[float]:
    """Seconds and megabytes to train, and to predict."""
    model, answers = scratch / f"{name}.model", scratch / name
    shutil.rmtree(answers, ignore_errors=True)
    if name in OURS:
        training = measure(*MICROTC, "train", "-i", train, "-o", model, *OURS[name], cores=cores)
        predicting = measure(
            *MICROTC,
            "predict",
            "-i",
            test,
            "-o",
            answers,
            "-m",
            model,
            "--jobs",
            cores or 1,
            cores=cores,
        )
    else:
        training = measure(*PEERS, "train", name, train, model, cores=cores)
        predicting = measure(*PEERS, "predict", name, model, test, answers, cores=cores)
    return [training.seconds, training.megabytes, predicting.seconds, predicting.megabytes]


def costs(corpus: Path, peers: list[str]) -> None:
    """Ours is short, and so the noisiest: it runs twice before the peers and once after, and the median counts."""
    for file in corpus.iterdir():
        file.read_bytes()  # so that the first program does not pay for the disk
    compileall.compile_dir(
        Path(microtc_cli.__file__).parent, quiet=1
    )  # as pip has done for the peers
    runs = defaultdict(list)
    for name in [*OURS, *OURS, *peers, *OURS]:
        runs[name].append(run(name, corpus, corpus, corpus.parent))
        if name == "ours":
            runs["ours on two cores"].append(run(name, corpus, corpus, corpus.parent, 2))
    found = {name: list(map(median, zip(*own, strict=True))) for name, own in runs.items()}
    lines = [[name, *own] for name, own in found.items()]
    for peer, ours in ((peer, ours) for peer in peers for ours in OURS):
        lines.append(
            [f"{peer} / {ours}", *(a / b for a, b in zip(found[peer], found[ours], strict=True))]
        )
    header = ["", "train s", "train MB", "predict s", "predict MB"]
    print(format_table(header, [[name, *(f"{cost:.1f}" for cost in own)] for name, *own in lines]))
    print(
        f"Parsing the XML alone: {median(measure(*PEERS, 'parse', corpus).seconds for _ in range(3)):.1f} s",
        flush=True,
    )


def accuracies(train: Path, test: Path, names: list[str]) -> None:
    with ThreadPoolExecutor(2) as pool:  # not timed, so they may share the machine
        list(pool.map(lambda name: run(name, train, test, test.parent, cores=None), names))
    found = {name: scores(test.parent / name, test)["en"] for name in names}
    traits = ["gender", "variety"]
    print(
        format_table(
            ["", *traits],
            [[name, *(own[trait]["accuracy"] for trait in traits)] for name, own in found.items()],
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument("--quick", action="store_true", help="300 authors instead of all")
    parser.add_argument("--peers", nargs="*", choices=PEER_NAMES, default=PEER_NAMES)
    parser.add_argument(
        "--part", action="append", choices=["costs", "accuracy"], help="default: both"
    )
    options = parser.parse_args()
    authors, parts = (
        rows(options.pan / "en")[: 300 if options.quick else None],
        options.part or ["costs", "accuracy"],
    )
    cut = len(authors) * 3 // 10
    with tempfile.TemporaryDirectory() as folder:
        if "costs" in parts:
            print(f"Training on {len(authors)} authors, and predicting as many")
            costs(link_corpus(Path(folder, "whole/en"), authors), options.peers)
        if "accuracy" in parts:
            print(f"Accuracy, training on {cut} of them and predicting the others")
            train, test = (Path(folder, name, "en") for name in ("train", "test"))
            accuracies(
                link_corpus(train, authors[:cut]),
                link_corpus(test, authors[cut:]),
                [*options.peers, *OURS],
            )


if __name__ == "__main__":
    main()
