"""What a labelled sample of a run gains, as in `predict --calibrate-on`.

The runs are those of drift_runs.py, on which the method's constants were chosen. Each is corrected
with many random samples of 50, 100 and 200 labels, and scored on the authors outside the sample.
A run that would have fewer than 40 of those is left out.

The first table has means over the runs of each kind. The second has single runs, with their own
mix of the classes and 100 labels.

    accuracy     that of the model without labels
    gain         in points of accuracy
    gap          between the mean probability and the accuracy, both averaged over the samples
    gap of one   the same for one sample. It includes the luck of the sample and of the scored
                 authors, which is large where those are few
    gap before   that of the model without labels and without the drift correction
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from authors import LANGUAGE, TRAIT, Authors
from drift_runs import families, mixes
from harness import make_parser

from microtc_cli import train
from microtc_cli.arrays import Indices
from microtc_cli.model.drift import Drift
from microtc_cli.model.inference import TraitModel, score_authors
from microtc_cli.model.recalibration import recalibrate
from microtc_cli.model.scores import ClassScores, MemberScores
from microtc_cli.tabular import format_table

SAMPLE_SIZES = [50, 100, 200]
SAMPLE_SIZE_OF_SINGLE_RUNS = 100
N_SAMPLES = 40
MIN_SCORED_AUTHORS = 40


class ScoredRun(NamedTuple):
    """What a model says of a run, with the authors' true classes."""

    answers: ClassScores
    members: MemberScores
    drift: Drift
    labels: Indices


class Figures(NamedTuple):
    """How the correction fares on one run. The fields are the tables' headings."""

    accuracy: float
    gain: float
    gap: float
    gap_of_one: float
    gap_before: float


def score_run(model: TraitModel, authors: Authors) -> ScoredRun:
    """Answer for the authors whose class the model knows, and check them for drift."""
    known = authors.take(
        [row for row, label in enumerate(authors.labels) if label in model.classes]
    )
    scored = score_authors(known.texts, {TRAIT: model}, count_words=True)
    members = scored.by_trait[TRAIT]
    assert model.drift_detector, "the default config has one"
    return ScoredRun(
        answers=model.combiner.conclude(model.combiner.combine(members), model.config.prior),
        members=members,
        drift=model.drift_detector.compare(scored.word_moments[model.word_counts]),
        labels=np.array([model.classes.index(label) for label in known.labels]),
    )


def accuracy_and_gap(answers: ClassScores, labels: Indices, rows: Indices) -> tuple[float, float]:
    """Return these authors' accuracy, and how far their mean probability is above it."""
    probabilities = np.asarray(answers.probabilities)[rows]
    accuracy = (probabilities.argmax(axis=1) == labels[rows]).mean()
    return accuracy, probabilities.max(axis=1).mean() - accuracy


def measure(run: ScoredRun, n_labels: int) -> Figures:
    """Correct a run with many random samples, and score the other authors each time."""
    before = []
    after = []
    for seed in range(N_SAMPLES):
        shuffled = np.random.default_rng(seed).permutation(len(run.labels))
        sample, others = np.split(shuffled, [n_labels])
        corrected = recalibrate(
            run.answers, run.members, sample, run.labels[sample], np.ones(n_labels), run.drift
        )
        before.append(accuracy_and_gap(run.answers, run.labels, others))
        after.append(accuracy_and_gap(corrected, run.labels, others))

    accuracy_before, gap_before = np.mean(before, axis=0)
    accuracies, gaps = np.transpose(after)
    return Figures(
        accuracy=accuracy_before,
        gain=100 * (accuracies.mean() - accuracy_before),
        gap=abs(gaps.mean()),
        gap_of_one=abs(gaps).mean(),
        gap_before=abs(gap_before),
    )


def measure_all_sizes(run: ScoredRun) -> dict[int, Figures]:
    """Measure each size of sample that leaves enough authors to score."""
    most_labels = len(run.labels) - MIN_SCORED_AUTHORS
    return {size: measure(run, size) for size in SAMPLE_SIZES if size <= most_labels}


def tabulate(corpora: Path) -> str:
    """Tabulate the correction by the kind of run, and for single runs."""
    by_setting: dict[tuple[str, str, int], list[Figures]] = defaultdict(list)
    single_runs = []
    for family in families(corpora):
        profiler = train(family.train.to_dataset(), estimate=False, jobs=1)
        model = profiler.languages[LANGUAGE][TRAIT]
        for run in family.runs:
            for mix, authors in mixes(run.authors):
                for size, figures in measure_all_sizes(score_run(model, authors)).items():
                    by_setting[run.kind, mix, size].append(figures)
                    if mix == "own mix" and size == SAMPLE_SIZE_OF_SINGLE_RUNS:
                        single_runs.append([family.name, run.name, *figures])

    headings = [field.replace("_", " ") for field in Figures._fields]
    summary = [
        [*setting, len(runs), *np.mean(runs, axis=0)]
        for setting, runs in sorted(by_setting.items())
    ]
    summary_table = format_table(["kind", "mix", "labels", "runs", *headings], summary)
    return summary_table + "\n\n" + format_table(["model", "run", *headings], single_runs)


def main() -> None:
    """Print the tables for the folder of corpora that the command line names."""
    parser = make_parser(__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    print(tabulate(parser.parse_args().data))


if __name__ == "__main__":
    main()
