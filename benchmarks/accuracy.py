"""The default recipe's accuracy and calibration: on PAN 2017, little text, unequal classes and small corpora."""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
from harness import languages, microtc, split_pan17

from microtc_cli import MicroTC, load, read
from microtc_cli.evaluation.confidence import calibration
from microtc_cli.tabular import table

TRAITS = ["gender", "variety"]
SMALL = ["pan14-blogs/en", "pan15/en", "pan15/es", "pan20/en", "pan20/es", "pan21/en", "pan21/es"]


def held_out(large: Path, small: Path, scratch: Path) -> None:
    """Trains on 70%, and tests on 30% with all their posts and with a random few."""
    microtc("train", "-i", large, "-o", scratch / "model", "--jobs", 2, "--no-estimate")
    lines = []
    for lang in languages(small):
        test, generator = read(small / lang), random.Random(0)
        few = {
            size: [generator.sample(posts, min(size, len(posts))) for posts in test.texts] for size in (100, 10, 5, 1)
        }
        for trait in TRAITS:
            model, truth = load(scratch / "model", lang=lang, trait=trait), np.array(test.labels[trait])
            for size, texts in few.items():
                probabilities = model.predict_proba(texts)
                answers = model.classes_[probabilities.argmax(1)]
                error = calibration(probabilities.max(1), answers == truth).error
                skew = max(abs(np.mean(answers == label) - np.mean(truth == label)) for label in model.classes_)
                lines.append([size, lang, trait, np.mean(answers == truth), error, skew])
    for size in few:
        own = [line for line in lines if line[0] == size]
        lines.append([size, "mean", "", *(fmean(line[column] for line in own) for column in (3, 4, 5))])
    header = ["posts", "lang", "trait", "accuracy", "calibration error", "largest error in a share"]
    print(table(header, sorted(lines, key=lambda line: -line[0])), end="\n\n", flush=True)


def unequal(large: Path, small: Path) -> None:
    """360 men and 40 women, in six draws. The test is balanced, so its accuracy is the macro-recall."""
    train, test, found = read(large / "en"), read(small / "en"), Counter()
    by_gender = {
        name: [row for row, own in enumerate(train.labels["gender"]) if own == name] for name in ("male", "female")
    }
    for generator in map(random.Random, range(6)):
        rows = generator.sample(by_gender["male"], 360) + generator.sample(by_gender["female"], 40)
        texts, labels = [train.texts[row] for row in rows], [train.labels["gender"][row] for row in rows]
        for model in (MicroTC(calibrate=False), MicroTC(), MicroTC(prior="equal")):
            found[repr(model)] += model.fit(texts, labels).score(test.texts, test.labels["gender"]) / 6
    print(table(["360 men, 40 women", "macro-recall"], list(found.items())), end="\n\n", flush=True)


def small_corpora(folder: Path, scratch: Path, repeats: int) -> None:
    (scratch / "plain.toml").write_text("calibrate = false")
    (scratch / "default.toml").write_text("")
    lines = []
    for name in (name for name in SMALL if (folder / name).is_dir()):
        configs = "-c", scratch / "plain.toml", "-c", scratch / "default.toml", "--repeats", repeats
        plain, default = (
            run["languages"] for run in json.loads(microtc("cv", "-i", folder / name, *configs, "--json"))["runs"]
        )
        for lang, traits in plain.items():
            for trait in (trait for trait in traits if "classes" in traits[trait]):
                lines.append([name, trait, traits[trait]["accuracy"], default[lang][trait]["accuracy"]])
    if lines:
        lines.append(["mean", "", *(fmean(line[column] for line in lines) for column in (2, 3))])
        print(table(["by cv", "trait", "uncalibrated lead", "default"], lines))


def main() -> None:
    parts = ["held-out", "unequal", "small"]
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"The small corpora lie beside it: {', '.join(SMALL)}."
    )
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument("folder", type=Path, help="gets pan17-70 and pan17-30")
    parser.add_argument("--part", action="append", choices=parts, help="default: all")
    parser.add_argument("--repeats", type=int, default=3, help="of the folds on the small corpora")
    options = parser.parse_args()
    parts, (large, small) = options.part or parts, split_pan17(options.pan, options.folder)
    with tempfile.TemporaryDirectory() as scratch:
        if "held-out" in parts:
            held_out(large, small, Path(scratch))
        if "unequal" in parts:
            unequal(large, small)
        if "small" in parts:
            small_corpora(options.pan.resolve().parent, Path(scratch), options.repeats)


if __name__ == "__main__":
    main()
