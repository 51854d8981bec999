"""Estimated shares against counted answers: gender in PAN 2017, over populations with 5% to 95% women."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from harness import languages, microtc, split_pan17

from microtc_cli import read
from microtc_cli.formats.modelfile import open_model
from microtc_cli.model.classifier import gather
from microtc_cli.model.shares import estimate_shares, share_intervals
from microtc_cli.tabular import table

POPULATIONS, AUTHORS = 300, 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument("folder", type=Path, help="gets pan17-70, to train on, and pan17-30, to draw from")
    options = parser.parse_args()
    large, small = split_pan17(options.pan, options.folder)
    generator, found = np.random.default_rng(0), {lang: [] for lang in languages(small)}
    with tempfile.TemporaryDirectory() as scratch:
        microtc("train", "-i", large, "-o", Path(scratch, "m"), "--trait=gender", "--no-estimate", "--jobs=2")
        for lang, results in found.items():
            with open_model(Path(scratch, "m")) as model:
                classifiers, test = model.load(lang), read(small / lang)
            head, evidence = classifiers["gender"].head, gather(test.texts, classifiers)["gender"]
            women, men = ((np.array(test.labels["gender"]) == name).nonzero()[0] for name in ("female", "male"))
            for share in np.linspace(0.05, 0.95, POPULATIONS // len(found)):
                size = round(share * AUTHORS)
                drawn = [
                    generator.choice(rows, count, replace=False)
                    for rows, count in [(women, size), (men, AUTHORS - size)]
                ]
                own, truth = evidence.of(np.concatenate(drawn)), size / AUTHORS
                shares, counted = estimate_shares(head, own), np.mean(head.log_probabilities(own).argmax(1) == 0)
                low, high = share_intervals(head, own, shares)[0]
                results.append([abs(counted - truth), abs(shares[0] - truth), low <= truth <= high, high - low])
    found["all"] = [result for results in found.values() for result in results]
    header = ["", "counting's error", "the estimate's error", "interval holds", "its width"]
    print(table(header, [[lang, *np.mean(results, 0)] for lang, results in found.items()]))


if __name__ == "__main__":
    main()
