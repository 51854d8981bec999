"""Probabilities for a whole population from its labelled sample alone.

A model is trained without each fold of the sample. A labelled author is answered by the model
that has not seen them, and the other authors are dealt out among the models in turn. So no answer
knows its author's label, and the sample's answers are as good as anyone's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Posts
from microtc_cli.model.config import Config
from microtc_cli.model.crossfit import MemberFitter
from microtc_cli.model.fit import fit_model
from microtc_cli.model.folds import trainable
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.plan import plan_folds, plan_training
from microtc_cli.model.training import TrainingAuthors, shared_folds

_N_FOLDS = 5
_TRAIT = "label"

MIN_LABELLED = 20  # a model of fewer authors would narrow no interval


@dataclass(frozen=True)
class FoldModels:
    """The models of a sample's folds.

    Attributes:
        models: One model for each fold, which has not seen it.
        fold_of_row: The fold of each labelled author, by their row in the population.
    """

    models: Sequence[TraitModel]
    fold_of_row: Mapping[int, int]

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes of the sample."""
        return self.models[0].classes

    def probabilities(self, rows: Sequence[int], texts: Sequence[Posts]) -> Floats:
        """Answer for the authors in these rows of the population, shape (n_authors, n_classes)."""
        folds = np.array([self.fold_of_row.get(row, row % len(self.models)) for row in rows])
        probabilities = np.empty((len(rows), len(self.classes)))
        for fold, model in enumerate(self.models):
            in_fold = np.flatnonzero(folds == fold)
            answers = model.answer([texts[index] for index in in_fold.tolist()])
            probabilities[in_fold] = answers.probabilities
        return probabilities


def fit_fold_models(
    rows: Indices, texts: Sequence[Posts], labels: Sequence[str], config: Config, seed: int = 0
) -> FoldModels:
    """Train a config without each fold of a sample.

    Args:
        rows: The labelled authors' rows in the population.
        texts: Their posts.
        labels: Their classes, of which there must be at least two.
        config: What to train. It must give probabilities.
        seed: Seeds the folds and the solvers.

    Raises:
        DataError: If the sample has too few distinct authors, or too little text.
    """
    authors = TrainingAuthors(texts, {_TRAIT: labels}, seed=seed)
    store = authors.store
    target = authors.target(_TRAIT)
    [fold_of_author] = shared_folds(authors, [_TRAIT], _N_FOLDS, n_repeats=1)

    models = []
    for fold in range(_N_FOLDS):
        training = target.subset(trainable(store.copies, fold_of_author == fold))
        inner_folds = plan_folds(store, training, seed)
        plan = plan_training(config, store, training, inner_folds, draft=True)
        models.append(fit_model(plan, MemberFitter(store, training, inner_folds)))
    fold_of_row = dict(zip(rows[authors.order].tolist(), fold_of_author.tolist(), strict=True))
    return FoldModels(models, fold_of_row)
