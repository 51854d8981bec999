"""Picking the winner from the outcomes of the finals. Nothing here trains or changes anything."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from microtc_cli.arrays import Indices
from microtc_cli.evaluation import grouped, metrics
from microtc_cli.model.config import Config
from microtc_cli.tuning.jobs import MANY_AUTHORS, Outcome
from microtc_cli.tuning.scoring import Answers, ClassScoring, LabelSetScoring, Scoring

# The margins by which a challenger must win, in standard errors of the paired difference.
_SCORE_MARGIN = 1.645  # a one-sided test at 5%
_LOSS_MARGIN = 2.5  # stricter, as the log-loss is a second chance, and a stand-in for the score

# A smaller gain in the mean log-loss is not worth a change of config, however certain it is.
_LEAST_LOSS_GAIN = 0.001


@dataclass(frozen=True)
class Verdict:
    """The winner of a search.

    Attributes:
        config: The winning settings.
        reason: Why they won, as the summary prints it.
    """

    config: Config
    reason: str


@dataclass(frozen=True, eq=False)
class Finals:
    """The outcomes of one trait's finals, with all that is needed to judge them.

    Attributes:
        outcomes: The outcome of each finalist that has finished. Their order settles ties.
        incumbent: The config to beat.
        default: The config nearest to the default that the space allows.
        truth: Each author's class number, of shape (authors,). A multi-label trait has an
            indicator matrix, of shape (authors, labels).
        metric: The name of the score.
        seed: The seed of the bootstrap.
        groups: A code for each author's group, or None if the authors are independent.
    """

    outcomes: Mapping[Config, Outcome]
    incumbent: Config
    default: Config
    truth: Answers
    metric: str
    seed: int
    groups: Indices | None = None

    @property
    def scoring(self) -> Scoring:
        """What scores answers of the truth's kind."""
        return LabelSetScoring(self.metric) if self.truth.ndim == 2 else ClassScoring(self.metric)

    @property
    def has_macro_metric(self) -> bool:
        """Whether the score weighs all classes alike."""
        return self.metric != metrics.ACCURACY

    def scores(self) -> dict[Config, float]:
        """Return the score of each finalist that did not fail."""
        return {
            config: outcome.score
            for config, outcome in self.outcomes.items()
            if outcome.score is not None
        }


def pick_winner(finals: Finals) -> Verdict:
    """Keep the incumbent, unless a challenger has clearly beaten it or it cannot be trained."""
    scores = finals.scores()
    incumbent_name = _name(finals, finals.incumbent)
    if scores and _incumbent_cannot_be_trained(finals):
        best = max(scores, key=lambda config: scores[config])
        return Verdict(best, "the incumbent cannot be trained")
    if finals.incumbent not in scores or len(scores) == 1:
        return Verdict(finals.incumbent, f"no challenger was compared with {incumbent_name}")

    winner = _last_unbeaten(finals)
    for rival in (finals.incumbent, finals.default):
        if rival not in scores:
            continue
        measure = _clearly_better_in(finals, winner, rival)
        if measure is not None:
            return Verdict(winner, f"beat {_name(finals, rival)} in {measure}, on fresh folds")
    if winner != finals.incumbent:  # it took the title from another challenger
        reason = f"the best challenger did not clearly beat {incumbent_name}"
        return Verdict(finals.incumbent, reason)
    return Verdict(finals.incumbent, f"no challenger clearly beat {incumbent_name}")


def _incumbent_cannot_be_trained(finals: Finals) -> bool:
    """Tell whether the incumbent's final failed, and the machine is not to blame."""
    outcome = finals.outcomes.get(finals.incumbent)
    return outcome is not None and outcome.score is None and not outcome.retry


def _last_unbeaten(finals: Finals) -> Config:
    """Pass the title from the incumbent to whoever clearly beats its holder, until nobody does.

    Going on until nobody does means that the same search, run again, leaves its winner in place.
    Finalists with the incumbent's or the default's main SVM go first, as they do in the search
    itself. So a search that ran out of time after them ends the same way when it is resumed.
    """

    @cache
    def beats(challenger: Config, holder: Config) -> bool:
        """Tell whether the challenger takes the title."""
        return _clearly_better_in(finals, challenger, holder) is not None

    ranked = sorted(finals.scores(), key=lambda config: _merit(finals, config), reverse=True)
    unsearched_svms = (finals.incumbent.plain, finals.default.plain)
    unsearched = [config for config in ranked if config.plain in unsearched_svms]

    holder = finals.incumbent
    for challengers in (unsearched, ranked):
        # Finalists can beat each other in a circle, so the number of passes has a limit.
        for _ in range(len(challengers)):
            victors = (config for config in challengers if beats(config, holder))
            holder = next(victors, holder)
    return holder


def _merit(finals: Finals, config: Config) -> tuple[float, float]:
    """Return the key by which finalists get their turn, the highest first.

    The log-loss is a steadier guide than the score. Under a macro score the finalists differ in
    their priors, so their losses cannot be compared.
    """
    outcome = finals.outcomes[config]
    score = outcome.score or 0.0
    if finals.has_macro_metric:
        return 0.0, score
    if not outcome.losses:
        return -math.inf, score
    return -float(np.mean(outcome.losses)), score


def _clearly_better_in(finals: Finals, challenger: Config, holder: Config) -> str | None:
    """Name the measure in which the challenger clearly beats the holder, or return None."""
    gain, standard_error = _score_gain(finals, challenger, holder)
    score_margin = _SCORE_MARGIN * standard_error

    changes_prior = challenger.prior != holder.prior
    if changes_prior and finals.has_macro_metric and _refines_default(finals, challenger, holder):
        needed_gain = 0.0
    else:
        needed_gain = score_margin
    if gain > needed_gain:
        return finals.metric

    is_clearly_worse = gain < -score_margin
    if not is_clearly_worse and _has_clearly_lower_loss(finals, challenger, holder):
        return "log-loss"
    return None


def _refines_default(finals: Finals, challenger: Config, holder: Config) -> bool:
    """Tell whether the holder is the default, and the challenger keeps its main SVM.

    Such a challenger needs no margin. Another prior or committee is no lucky pick among many, and
    it displaces nothing that the user chose. An encoder adds a dependency, and must earn it.
    """
    keeps_extra_members = challenger == challenger.with_extra_members_of(holder)
    return holder == finals.default and challenger.plain == holder.plain and keeps_extra_members


def _score_gain(finals: Finals, challenger: Config, holder: Config) -> tuple[float, float]:
    """Return the challenger's gain in score, and its standard error."""
    challenger_outcome = finals.outcomes[challenger]
    holder_outcome = finals.outcomes[holder]
    gain = (challenger_outcome.score or 0.0) - (holder_outcome.score or 0.0)

    standard_error = finals.scoring.error_of_difference(
        finals.truth,
        np.array(challenger_outcome.predictions),
        np.array(holder_outcome.predictions),
        finals.seed,
        finals.groups,
    )
    return gain, standard_error


def _has_clearly_lower_loss(finals: Finals, challenger: Config, holder: Config) -> bool:
    """Tell whether the two log-losses can be compared, and the challenger's is clearly lower."""
    challenger_losses = finals.outcomes[challenger].losses
    holder_losses = finals.outcomes[holder].losses
    if not challenger_losses or not holder_losses:
        return False
    if challenger.prior != holder.prior or len(finals.truth) < MANY_AUTHORS:
        return False

    gains = np.subtract(holder_losses, challenger_losses)
    needed_gain = _LEAST_LOSS_GAIN
    if not _refines_default(finals, challenger, holder):
        standard_error = gains.std() / math.sqrt(len(gains))
        if finals.groups is not None:
            standard_error = max(standard_error, grouped.error_of_mean(gains, finals.groups))
        needed_gain = max(needed_gain, _LOSS_MARGIN * standard_error)
    return bool(gains.mean() > needed_gain)


def _name(finals: Finals, config: Config) -> str:
    """Name the incumbent or the default for the user."""
    if config == Config():
        return "the default"
    keeps_own_members = config == finals.incumbent and config.has_extra_members
    if config == finals.default and not keeps_own_members:
        return "the config nearest to the default"
    return "the file's settings"
