"""Choosing a lead's committee from a pool, by out-of-fold log-loss and within a limit on the time to predict."""

from dataclasses import replace

import numpy as np

from microtc_cli.arrays import Floats, Indices, Values
from microtc_cli.model.config import Config
from microtc_cli.model.head import fit_knot, log_softmax
from microtc_cli.model.trainer import Trainer
from microtc_cli.text.tokens import Tokenizer

# The limit is on the work that depends on the config. Reading comes on top, so predicting slows by less than this.
MOST_WORK = 2.7


def work(config: Config) -> float:
    """A rough measure of the time to predict, for each character, with the default's as 1. It needs no counting."""

    def tokens(tokenizer: Tokenizer) -> float:
        return 1 if tokenizer.characters else 0.35

    def variety(tokenizer: Tokenizer) -> float:  # an author's distinct terms over their tokens
        return (
            min(tokenizer.size**2 / 30, 1) if tokenizer.characters else min(tokenizer.size / 2, 1)
        )

    def total(one: Config) -> float:
        rare = (
            5 if one.min_authors == 1 else 1
        )  # a vocabulary with every rare term takes long to load
        read = [*one.tokenizers, *(seat.tokenizer for seat in one.committee)]
        lookups = sum(
            tokens(own) * (2 + 2 * rare * variety(own) ** 2) for own in dict.fromkeys(read)
        )
        return lookups + sum(tokens(own) * variety(own) for own in read)

    return total(config) / total(Config())


def _cross_fitted_loss(
    scores: Values, labels: Indices, folds: Indices, shares: Floats, trust: list[float]
) -> float:
    loss, members = 0.0, scores.shape[2]
    for held in (folds == fold for fold in np.unique(folds)):
        parameters, _ = fit_knot(scores[~held], labels[~held], shares, trust)
        logs = log_softmax(scores[held] @ parameters[:members] + parameters[members:])
        loss -= np.take_along_axis(logs, labels[held, None], 1).sum()
    return loss / len(labels)


def choose_committee(trainer: Trainer, pool: Config, most_work: float) -> Config:
    """Drops the least needed member of `pool` again and again, and keeps the committee with the least loss.

    Which member is least needed is partly luck, and flatters the smaller committee. So each drop costs one nat in all.
    """
    config = trainer.feasible(pool)
    scores, labels = (
        trainer.out_of_fold(config.recipes, trainer.tested).scores,
        trainer.target.values,
    )
    shares, losses = np.maximum(trainer.target.sizes, 0.5) / len(labels), {}
    while config.committee:
        if work(config) <= most_work:
            losses[config] = _cross_fitted_loss(scores, labels, trainer.folds, shares, config.trust)
        parameters, spread = fit_knot(scores, labels, shares, config.trust)
        needs = parameters**2 / np.maximum((spread**2).sum(1), 1e-300)  # Wald's statistic
        idle = int(needs[1 : 1 + len(config.committee)].argmin())
        config = replace(config, committee=config.committee[:idle] + config.committee[idle + 1 :])
        scores = np.delete(scores, idle + 1, axis=2)
    losses[config] = _cross_fitted_loss(scores, labels, trainer.folds, shares, config.trust)
    return min(losses, key=lambda one: losses[one] - len(one.committee) / len(labels))
