"""Whether the intervals of `estimate_shares` hold when its classifier is trained on the sample.

Each draw takes 600 authors of PAN 2017's English with 20 posts each, in which one class has a
given share, and labels a random sample of them. Every draw trains five models, so there are fewer
draws than in population.py. "holds" should be about .95, and "width" is that of the interval as a
multiple of the one from the labels alone.
"""

import logging
import random
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from authors import TRAIT, Authors, load_authors
from checks import run_checks

from microtc_cli import estimate_shares
from microtc_cli.tabular import format_table

N_DRAWS = 150
POPULATION_SIZE = 600
N_POSTS = 20
SETTINGS = [(30, 0.05), (30, 0.5), (100, 0.05), (100, 0.3), (300, 0.5)]  # labels, and true share


def one_draw(
    everyone: Authors, label: str, n_labelled: int, share: float, seed: int
) -> tuple[bool, float]:
    """Return whether the interval holds the true share, and its relative width."""
    generator = random.Random(seed)
    n_members = int(np.random.default_rng(seed).binomial(POPULATION_SIZE, share))
    members = everyone.rows_with(label)
    others = sorted(set(range(everyone.size)) - set(members))
    rows = generator.sample(members, n_members)
    rows += generator.sample(others, POPULATION_SIZE - n_members)
    population = everyone.take(rows)

    labelled = generator.sample(range(POPULATION_SIZE), n_labelled)
    labels = ["member" if population.labels[row] == label else "other" for row in labelled]
    sheet = pd.DataFrame({"id": [str(row) for row in labelled], TRAIT: labels})
    [measurement] = estimate_shares(population.to_dataset(), sheet, seed=seed).measurements

    # If nobody in the sample is a member, only the others have a figure.
    figure = measurement.shares[-1]
    assert figure.estimate and figure.from_labels
    holds = figure.estimate.low <= 1 - share <= figure.estimate.high
    width = figure.estimate.high - figure.estimate.low
    return holds, width / (figure.from_labels.high - figure.from_labels.low)


def check(corpora: Path, trait: str, label: str) -> str:
    """Tabulate every setting for one class."""
    logging.disable()
    everyone = load_authors(corpora / "pan17/en", trait).sample_posts(N_POSTS)
    rows = []
    for n_labelled, share in SETTINGS:
        draws = [one_draw(everyone, label, n_labelled, share, seed) for seed in range(N_DRAWS)]
        holds, widths = zip(*draws, strict=True)
        rows.append([label, n_labelled, share, fmean(holds), fmean(widths)])
    return format_table(["class", "labels", "true share", "holds", "width"], rows)


CHECKS = {
    "gender": partial(check, trait="gender", label="female"),
    "variety": partial(check, trait="variety", label="ireland"),
}

if __name__ == "__main__":
    run_checks(__doc__, CHECKS)
