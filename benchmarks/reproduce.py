"""The paper's protocol: search on 30% of the authors, and validate the winner on the rest.

For each language, `microtc search --protocol paper` chooses a config for each trait. The winner
is then trained on the search's authors under each of the paper's weightings, and tested on the
other 70%. Searches and validations are kept in a folder, so a stopped run resumes.

Each language and trait has a table like the paper's Table 2, with a row for each weighting:

    macro-recall, macro-F1, accuracy  on the 70%
    gain over freq                    the relative change of accuracy from the first row
    published                         the paper's accuracy for variety, on a split of its own
"""

import argparse
import hashlib
import json
from pathlib import Path

import numpy as np
from harness import MICROTC, languages, make_parser, measure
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

TRAITS = ["gender", "variety"]

# As in `--protocol paper`. The search's split is made again here, so these must agree with it.
SEARCH_FRACTION = 0.3
N_FOLDS = 3

# Variety accuracy as Tellez and others (2017) report it, in the order of the paper's weightings.
PUBLISHED = {
    "ar": [0.7581, 0.7488, 0.8094, 0.8113, 0.8044, 0.8169, 0.8075],
    "en": [0.7833, 0.7960, 0.8900, 0.8917, 0.8783, 0.8683, 0.8646],
    "es": [0.9018, 0.8954, 0.9571, 0.9536, 0.9436, 0.9268, 0.9107],
    "pt": [0.9813, 0.9738, 0.9850, 0.9900, 0.9850, 0.9875, 0.9850],
}


def validate(sample: Sample, trait: str, config: Config, folder: Path) -> metrics.Ints:
    """Return a config's confusion matrix on the held-out authors.

    It is kept in a file whose name depends on the split and the config, and computed only once.
    """
    description = json.dumps([sample.setup, config.table()])
    digest = hashlib.sha256(description.encode()).hexdigest()[:12]
    path = folder / "validated" / f"{sample.lang}-{trait}-{digest}.json"
    if not path.exists():
        truth = sample.held_out_targets[trait]
        answers = validation_answers(sample, trait, config)
        confusion = metrics.confusion(truth.values, answers, len(truth.classes))
        write_text(path, json.dumps(confusion.tolist()))
    return np.array(json.loads(path.read_text()))


def score(metric: str, confusion: metrics.Ints) -> float:
    """Compute a metric from a confusion matrix."""
    return float(metrics.scores(metric, metrics.tallies(confusion)))


def compare_weightings(sample: Sample, trait: str, winner: Config, folder: Path) -> str:
    """Validate the search's winner under each weighting, and lay out the table."""
    published = PUBLISHED.get(sample.lang) if trait == "variety" else None
    freq_accuracy = None  # that of the first weighting
    rows = []
    for position, weighting in enumerate(PAPER_SPACE.choices["weighting"]):
        config = winner.with_value("weighting", weighting)
        confusion = validate(sample, trait, config, folder)
        accuracy = score("accuracy", confusion)
        if freq_accuracy is None:
            freq_accuracy = accuracy
            gain = None
        else:
            gain = f"{accuracy / freq_accuracy - 1:+.2%}"
        rows.append(
            [
                weighting,
                score("macro-recall", confusion),
                score("macro-f1", confusion),
                accuracy,
                gain,
                published[position] if published else None,
            ]
        )
    title = f"{sample.lang} {trait}"
    header = [title, "macro-recall", "macro-F1", "accuracy", "gain over freq", "published"]
    return format_table(header, rows)


def reproduce_language(lang: str, options: argparse.Namespace, search_options: list[str]) -> None:
    """Search one language, and print the search's output and a table for each trait."""
    corpus = options.pan / lang
    config_path = options.folder / f"{lang}.toml"
    traits = options.trait or TRAITS

    command = [*MICROTC, "search", "-i", corpus, "-o", config_path, "--protocol=paper"]
    command += [f"--trait={trait}" for trait in traits]
    command += [f"--seed={options.seed}", *search_options]
    print(measure(command, cores=None).output, flush=True)

    dataset = read(corpus, trait=traits)
    sample = Sample.split(
        dataset, traits, SEARCH_FRACTION, N_FOLDS, "accuracy", options.seed, fixed_holdout=False
    )
    winners = ConfigFile.read(config_path)
    for trait in traits:
        with threadpool_limits(1):
            table = compare_weightings(sample, trait, winners.config((lang, trait)), options.folder)
        print(table, end="\n\n", flush=True)


def main() -> None:
    """Follow the protocol for each chosen language."""
    parser = make_parser(__doc__)
    parser.epilog = "Other options, such as --jobs, go to the search."
    parser.add_argument("pan", type=Path, help="PAN 2017's training corpus")
    parser.add_argument(
        "folder", type=Path, help="for the configs, journals and finished validations"
    )
    parser.add_argument("--lang", action="append", help="default: all")
    parser.add_argument("--trait", action="append", choices=TRAITS, help="default: both")
    parser.add_argument("--seed", type=int, default=0)
    options, search_options = parser.parse_known_args()
    for lang in options.lang or languages(options.pan):
        reproduce_language(lang, options, search_options)


if __name__ == "__main__":
    main()
