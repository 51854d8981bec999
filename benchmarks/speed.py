"""Train and predict on English, both traits, as whole processes on one core: ours, the original, and N-GrAM."""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import MICROTC, PEERS, link_corpus, measure, rows, scores

from microtc_cli.tabular import table


def run(name: str, train: Path, test: Path, scratch: Path, cores: int | None = 1) -> tuple[list[float], list[float]]:
    """Seconds and megabytes to train and to predict, and the two accuracies."""
    model, answers = scratch / f"{name}.model", scratch / name
    if name == "ours":
        training = measure(*MICROTC, "train", "-i", train, "-o", model, cores=cores)
        predicting = measure(*MICROTC, "predict", "-i", test, "-o", answers, "-m", model, cores=cores)
    else:
        training = measure(*PEERS, "train", name, train, model, cores=cores)
        predicting = measure(*PEERS, "predict", model, test, answers, cores=cores)
    found = scores(answers, test)["en"]
    costs = [training.seconds, training.megabytes, predicting.seconds, predicting.megabytes]
    return costs, [found[trait]["accuracy"] for trait in ("gender", "variety")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument("--quick", action="store_true", help="300 authors instead of all")
    parser.add_argument("--ours", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    authors = rows(options.pan / "en")[: 300 if options.quick else None]
    cut = len(authors) * 3 // 10
    names = ["ours"] if options.ours else ["ours", "original", "ngram"]
    costs = {}
    with tempfile.TemporaryDirectory() as folder:
        whole, split = Path(folder, "whole"), Path(folder, "split")
        everyone = link_corpus(whole / "en", authors)
        train, test = link_corpus(split / "train/en", authors[:cut]), link_corpus(split / "test/en", authors[cut:])
        for file in everyone.iterdir():
            file.read_bytes()  # so that the first program does not pay for the disk
        for name in names:
            costs[name] = run(name, everyone, everyone, whole)[0]
        with ThreadPoolExecutor(2) as pool:  # not timed, so they may share the machine
            untimed = {name: pool.submit(run, name, train, test, split, cores=None) for name in reversed(names)}
        accuracies = {name: future.result()[1] for name, future in untimed.items()}

    header = ["train s", "train MB", "predict s", "predict MB"]
    print(f"Costs: training on {len(authors)} authors, and predicting as many.")
    print(f"Accuracy: training on {cut} of them, and predicting the others.")
    print(
        table(
            ["", *header, "gender", "variety"],
            [[name, *(f"{cost:.1f}" for cost in costs[name]), *accuracies[name]] for name in names],
        )
    )
    ratios = [
        [f"{name} / ours", *(f"{theirs / ours:.1f}" for theirs, ours in zip(costs[name], costs["ours"], strict=True))]
        for name in names[1:]
    ]
    if ratios:
        print(table(["", *header], ratios))


if __name__ == "__main__":
    main()
