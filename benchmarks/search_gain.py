"""Does searching pay? On PAN 2017's held-out 30%, and in outer folds on small corpora, beside the default."""

import argparse
import csv
import math
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from harness import MICROTC, languages, link_corpus, measure, microtc, rows, split_pan17

from microtc_cli import read
from microtc_cli.formats.configfile import ConfigFile
from microtc_cli.model.config import Config
from microtc_cli.tabular import table

OUTER_FOLDS = 3


def held_out(train: Path, test: Path, scratch: Path, *config: object) -> tuple[dict, float]:
    """The accuracy and log-loss of each language and trait, and the seconds that `predict` took."""
    model, scores = scratch / "model", scratch / "scores.csv"
    microtc("train", "-i", train, "-o", model, "--no-estimate", "--jobs", 2, *config)
    seconds = measure(
        *MICROTC, "predict", "-i", test, "-o", scratch / "run.csv", "-m", model, "--scores", scores
    ).seconds
    probabilities, found = defaultdict(dict), {}
    for row in csv.DictReader(scores.read_text().splitlines()):
        if row["probability"]:
            probabilities[row["lang"], row["trait"], row["id"]][row["class"]] = float(row["probability"])
    for data in (read(test, lang=lang) for lang in languages(test)):
        for trait in (trait for trait in data.labels if (data.lang, trait, data.ids[0]) in probabilities):
            pairs = [
                (probabilities[data.lang, trait, name], label)
                for name, label in zip(data.ids, data.labels[trait], strict=True)
            ]
            accuracy = fmean(max(own, key=own.get) == label for own, label in pairs)
            found[data.lang, trait] = accuracy, fmean(-math.log(max(own.get(label, 0), 1e-6)) for own, label in pairs)
    return found, seconds


def compare(train: Path, test: Path, scratch: Path, *limits: object) -> tuple[dict, float]:
    """By task: both accuracies, both losses, and whether the search left the default. And the slow-down."""
    config = scratch / "config.toml"
    printed = microtc("search", "-i", train, "-o", config, *limits)
    (scratch / "summary.txt").write_text(printed)
    (default, before), (searched, after) = held_out(train, test, scratch), held_out(train, test, scratch, "-c", config)
    changed = {task: ConfigFile.read(config).config(task) != Config() for task in default}
    return {
        task: [own[0], searched[task][0], own[1], searched[task][1], changed[task]] for task, own in default.items()
    }, after / before


def show(results: dict[tuple, list[list]]) -> None:
    lines = [[" ".join(task), *map(fmean, zip(*own, strict=True))] for task, own in results.items()]
    lines.append(["mean", *map(fmean, list(zip(*lines, strict=True))[1:])])
    print(
        table(["", "default", "searched", "default's log-loss", "searched log-loss", "left the default"], lines),
        flush=True,
    )


def small_corpora(corpora: list[Path], max_trials: int) -> None:
    results = defaultdict(list)
    for corpus, fold in ((corpus, fold) for corpus in corpora for fold in range(OUTER_FOLDS)):
        with tempfile.TemporaryDirectory() as scratch:
            train, test = Path(scratch, "train"), Path(scratch, "test")
            for lang in languages(corpus):
                authors = sorted(rows(corpus / lang), key=lambda row: row.labels.split(":::")[:2])
                link_corpus(test / lang, authors[fold::OUTER_FOLDS])
                link_corpus(train / lang, set(authors) - set(authors[fold::OUTER_FOLDS]))
            for task, own in compare(train, test, Path(scratch), "--max-trials", max_trials)[0].items():
                results[corpus.name, *task].append(own)
    show(results)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="The small corpora lie beside it: pan15, pan20, pan21."
    )
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument("folder", type=Path, help="gets pan17-70 and pan17-30, and the search's files")
    parser.add_argument("--part", action="append", choices=["pan17", "small"], help="default: both")
    parser.add_argument("--time-budget", default="10m", help="on PAN 2017")
    parser.add_argument("--max-trials", type=int, default=30, help="on the small corpora")
    options = parser.parse_args()
    if "pan17" in (options.part or ["pan17"]):
        scratch = Path(
            tempfile.mkdtemp(prefix="search-", dir=(corpora := split_pan17(options.pan, options.folder))[0].parent)
        )
        found, slower = compare(*corpora, scratch, "--time-budget", options.time_budget, "--jobs", 2)
        show({task: [own] for task, own in found.items()})
        print(f"The searched model predicts in {slower:.1f} times the default's time. Its files are in {scratch}.")
    beside = (options.pan.resolve().with_name(name) for name in ("pan15", "pan20", "pan21"))
    if "small" in (options.part or ["small"]) and (present := [corpus for corpus in beside if corpus.is_dir()]):
        small_corpora(present, options.max_trials)


if __name__ == "__main__":
    main()
