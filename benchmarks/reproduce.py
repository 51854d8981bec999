"""The paper's protocol: search on 30% of the authors, and validate the winner under each weighting on the rest."""

import argparse
import hashlib
import json
from pathlib import Path

import numpy as np
from harness import languages, microtc
from threadpoolctl import threadpool_limits

from microtc_cli import read
from microtc_cli.evaluation import metrics
from microtc_cli.files import write_text
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.tabular import format_table
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.space import PAPER_SPACE
from microtc_cli.tuning.trial import validation_answers

# Variety accuracy as Tellez and others (2017) report it, in the order of the paper's weightings.
PUBLISHED = {
    "ar": [0.7581, 0.7488, 0.8094, 0.8113, 0.8044, 0.8169, 0.8075],
    "en": [0.7833, 0.7960, 0.8900, 0.8917, 0.8783, 0.8683, 0.8646],
    "es": [0.9018, 0.8954, 0.9571, 0.9536, 0.9436, 0.9268, 0.9107],
    "pt": [0.9813, 0.9738, 0.9850, 0.9900, 0.9850, 0.9875, 0.9850],
}


def validate(sample: Sample, trait: str, config: Config, folder: Path) -> metrics.Ints:
    """The confusion matrix, kept on disk so that a stopped run resumes."""
    digest = hashlib.sha256(json.dumps([sample.setup, config.table()]).encode()).hexdigest()[:12]
    kept = folder / "validated" / f"{sample.lang}-{trait}-{digest}.json"
    if not kept.exists():
        unseen = sample.held_out_targets[trait]
        matrix = metrics.confusion(
            unseen.values, validation_answers(sample, trait, config), len(unseen.classes)
        )
        write_text(kept, json.dumps(matrix.tolist()))
    return np.array(json.loads(kept.read_text()))


def compare(sample: Sample, trait: str, winner: Config, folder: Path) -> str:
    rows = []
    for place, weighting in enumerate(PAPER_SPACE.choices["weighting"]):
        matrix = validate(sample, trait, winner.with_value("weighting", weighting), folder)
        recall, f1, accuracy = (
            float(metrics.scores(name, metrics.tallies(matrix)))
            for name in ("macro-recall", "macro-f1", "accuracy")
        )
        gain = f"{accuracy / rows[0][3] - 1:+.2%}" if rows else None
        published = (
            PUBLISHED[sample.lang][place]
            if trait == "variety" and sample.lang in PUBLISHED
            else None
        )
        rows.append([weighting, recall, f1, accuracy, gain, published])
    return format_table(
        [
            f"{sample.lang} {trait}",
            "macro-recall",
            "macro-F1",
            "accuracy",
            "gain over freq",
            "published",
        ],
        rows,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options, such as --jobs, go to the search."
    )
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument(
        "folder", type=Path, help="for the configs, journals and finished validations"
    )
    parser.add_argument("--lang", action="append", help="default: all")
    parser.add_argument(
        "--trait", action="append", choices=["gender", "variety"], help="default: both"
    )
    parser.add_argument("--seed", type=int, default=0)
    options, passed_on = parser.parse_known_args()
    traits = options.trait or ["gender", "variety"]
    for lang in options.lang or languages(options.pan):
        config = options.folder / f"{lang}.toml"
        chosen = [*(f"--trait={trait}" for trait in traits), f"--seed={options.seed}", *passed_on]
        print(
            microtc("search", "-i", options.pan / lang, "-o", config, "--protocol=paper", *chosen),
            flush=True,
        )
        dataset = read(options.pan / lang, trait=traits)
        sample = Sample.split(dataset, traits, 0.3, 3, "accuracy", options.seed, steady=False)
        for trait in traits:
            with threadpool_limits(1):
                print(
                    compare(
                        sample, trait, ConfigFile.read(config).config((lang, trait)), options.folder
                    ),
                    end="\n\n",
                    flush=True,
                )


if __name__ == "__main__":
    main()
