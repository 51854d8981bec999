"""Choosing a committee from a pool of members, within a limit on the time to predict."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Indices
from microtc_cli.model.calibrator import fit_knot
from microtc_cli.model.config import Config
from microtc_cli.model.crossfit import MemberFitter, out_of_fold
from microtc_cli.model.plan import TrainingPlan
from microtc_cli.model.scores import log_softmax
from microtc_cli.model.targets import MultiLabelTarget, Target
from microtc_cli.text.tokens import Tokenizer

# The limit on `work`. Reading the posts comes on top, so predicting slows by less than this.
MAX_WORK = 2.7

_WORK_OF_AN_EXTRA_MEMBER = 0.8  # that of static vectors. A search never adds a slower one
_WORDS_PER_CHARACTER = 0.35  # in time: a word's token is longer, and rarer
_COST_OF_RARE_TERMS = 5  # a vocabulary with every rare term takes long to load
_WORK_OF_STYLE_STATISTICS = 8.5  # they were measured to add 70% to the default's time


def work(config: Config) -> float:
    """Guess the time to predict, as a multiple of the default config's, from the keys alone."""
    extra_members = _WORK_OF_AN_EXTRA_MEMBER if config.has_extra_members else 0
    return _absolute_work(config) / _absolute_work(Config()) + extra_members


def _absolute_work(config: Config) -> float:
    """Add up the work for one character: a look-up for each tokenizer, and a sum for each block."""
    of_committee = [name.tokenizer for name in config.committee]
    blocks = [*config.tokenizers, *filter(None, of_committee)]
    statistics = _WORK_OF_STYLE_STATISTICS if None in of_committee else 0
    vocabulary_cost = _COST_OF_RARE_TERMS if config.min_authors == 1 else 1
    look_ups = sum(
        _token_rate(tokenizer) * (2 + 2 * vocabulary_cost * _type_token_ratio(tokenizer) ** 2)
        for tokenizer in dict.fromkeys(blocks)
    )
    sums = sum(_token_rate(tokenizer) * _type_token_ratio(tokenizer) for tokenizer in blocks)
    return look_ups + sums + statistics


def _token_rate(tokenizer: Tokenizer) -> float:
    """Return the tokens that one character gives."""
    return 1 if tokenizer.characters else _WORDS_PER_CHARACTER


def _type_token_ratio(tokenizer: Tokenizer) -> float:
    """Guess an author's distinct terms over their tokens. Longer tokens repeat less."""
    if tokenizer.characters:
        return min(tokenizer.size**2 / 30, 1)
    return min(tokenizer.size / 2, 1)


def choose_committee(plan: TrainingPlan, fitter: MemberFitter, most_work: float) -> Config:
    """Choose among the plan's committee by backward elimination.

    The least needed member is dropped again and again, and the committee with the least
    cross-validated log-loss wins. Which member is least needed is partly luck, and that flatters
    the smaller committee. So each member that stays lowers the mean loss by 1 / n_authors.
    """
    config = plan.config
    scores = out_of_fold(plan, fitter, fitter.folds.is_scored).scores
    problems = _calibration_problems(fitter.target, scores)
    folds = fitter.folds.fold

    losses = {}
    while True:
        if not config.committee or work(config) <= most_work:
            loss = sum(_cross_validated_loss(config, problem, folds) for problem in problems)
            losses[config] = loss - len(config.committee) / len(folds)
        if not config.committee:
            return min(losses, key=losses.__getitem__)
        index = int(np.sum([_wald_statistics(config, problem) for problem in problems], 0).argmin())
        config = replace(config, committee=config.committee[:index] + config.committee[index + 1 :])
        # The main SVM comes first.
        problems = [problem.without_member(1 + index) for problem in problems]


class _CalibrationProblem(NamedTuple):
    """What one calibrator is fitted to.

    Attributes:
        scores: The members' out-of-fold scores, shape (n_authors, n_classes, n_members).
        labels: Each author's class number.
    """

    scores: NDArray[np.floating]
    labels: Indices

    @property
    def shares(self) -> Floats:
        """Each class's share of the authors. An empty class counts as half an author."""
        class_sizes = np.bincount(self.labels, minlength=self.scores.shape[1])
        return np.asarray(np.maximum(class_sizes, 0.5) / len(self.labels))

    def without_member(self, index: int) -> "_CalibrationProblem":
        """Drop one member's scores."""
        return self._replace(scores=np.delete(self.scores, index, axis=2))


def _calibration_problems(
    target: Target, scores: NDArray[np.floating]
) -> list[_CalibrationProblem]:
    """Return the one problem of a trait with classes, or a yes/no problem for each label."""
    if not isinstance(target, MultiLabelTarget):
        return [_CalibrationProblem(scores, target.values)]
    problems = []
    for index, has_label in enumerate(target.values.T):
        no_and_yes = np.stack([-scores[:, index], scores[:, index]], axis=1)
        problems.append(_CalibrationProblem(no_and_yes, has_label.astype(np.intp)))
    return problems


def _prior_weights(config: Config) -> list[float]:
    """Return each member's prior weight."""
    return [spec.prior_weight for spec in config.members]


def _wald_statistics(config: Config, problem: _CalibrationProblem) -> Floats:
    """Measure how much each member of the committee is needed."""
    parameters, spread = fit_knot(
        problem.scores, problem.labels, problem.shares, _prior_weights(config)
    )
    variances = np.maximum((spread**2).sum(axis=1), 1e-300)
    wald_statistics: Floats = parameters**2 / variances
    return wald_statistics[1 : 1 + len(config.committee)]


def _cross_validated_loss(config: Config, problem: _CalibrationProblem, folds: Indices) -> float:
    """Return the mean log-loss, with each fold calibrated on the others."""
    scores, labels = problem
    shares = problem.shares
    n_members = scores.shape[2]
    total_loss = 0.0
    for fold in np.unique(folds):
        test = folds == fold
        parameters = fit_knot(scores[~test], labels[~test], shares, _prior_weights(config))[0]
        logits = scores[test] @ parameters[:n_members] + parameters[n_members:]
        total_loss -= np.take_along_axis(log_softmax(logits), labels[test, None], axis=1).sum()
    return total_loss / len(labels)
