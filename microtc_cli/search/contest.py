"""The search for one trait: which jobs come next, and who wins.

The best of many noisy scores flatters itself. So outside the paper's protocol the default holds the title, and a
challenger takes it only by a clear lead on fresh folds.
"""

import math
from dataclasses import dataclass

import numpy as np

from microtc_cli.evaluation.metrics import METRICS, confusion
from microtc_cli.model.config import Config
from microtc_cli.search.sample import Sample
from microtc_cli.search.strategy import Strategy
from microtc_cli.search.trial import Job, Outcome, Stage

_CHALLENGERS = 3
_CLEAR_LEAD = 1.645  # standard errors: one-sided, at 5%
_HOPELESS = 0.75  # over the root of a fold's authors: at least 1.5 standard errors of an accuracy


@dataclass(frozen=True)
class Winner:
    lang: str
    trait: str
    config: Config
    reason: str
    trials: int
    score: float | None
    validation: float | None
    default_validation: float | None


def lead_error(sample: Sample, trait: str, challenger: Outcome, holder: Outcome) -> float:
    """The standard error of the difference of two re-scored configs, by a paired bootstrap over authors."""
    truth, metric = sample.targets[trait].values, METRICS[sample.metric]
    pair = np.array(challenger.predictions), np.array(holder.predictions)
    draws = np.random.default_rng(sample.seed).integers(len(truth), size=(400, len(truth)))
    scores = [[metric(confusion(truth[draw], one[:, draw], truth.max() + 1)) for one in pair] for draw in draws]
    return float(np.diff(scores).std())


class Contest:
    def __init__(self, sample: Sample, trait: str, strategy: Strategy, holder: Config | None) -> None:
        self.sample, self.trait, self.strategy, self._holder = sample, trait, strategy, holder
        self.outcomes: dict[Stage, dict[Config, Outcome]] = {stage: {} for stage in Stage}

    def record(self, job: Job, outcome: Outcome) -> None:
        self.outcomes[job.stage][job.config] = outcome
        if job.stage == Stage.SEARCH:
            self.strategy.tell(job.config, None if outcome.pruned else outcome.score)

    def score(self, config: Config | None, stage: Stage = Stage.SEARCH) -> float | None:
        outcome = self.outcomes[stage].get(config) if config else None
        return outcome.score if outcome else None

    def next_round(self) -> list[Job]:
        """The cutoff is set here, between rounds, so that the order in which trials finish cannot move it."""
        cutoff = 0.0
        if self._holder and (ranked := self.strategy.ranked()):
            margin = _HOPELESS / math.sqrt(np.count_nonzero(self.sample.folds[0] == 0))
            cutoff = (self.outcomes[Stage.SEARCH][ranked[0]].first_fold or 0) - margin
        return [Job(self.trait, config, cutoff=cutoff) for config in self.strategy.ask()]

    def _challengers(self) -> list[Config]:
        held = self.score(self._holder)
        ranked = [] if held is None else self.strategy.ranked()
        return [config for config in ranked if (self.score(config) or 0) > (held or 0)][:_CHALLENGERS]

    def rescoring(self) -> list[Job]:
        if not self._holder or not (challengers := self._challengers()):
            return []
        return [Job(self.trait, config, Stage.RESCORE) for config in [self._holder, *challengers]]

    def validating(self) -> list[Job]:
        if not self.sample.held_out_texts or not self.strategy.ranked():
            return []
        return [Job(self.trait, config, Stage.VALIDATE) for config in dict.fromkeys([self._choose()[0], Config()])]

    def _choose(self) -> tuple[Config, str]:
        best, holder = self.strategy.ranked()[0], self._holder
        if not holder or (held := self.score(holder)) is None:
            return best, "best cross-validation score"
        name = "the default" if holder == Config() else "the config nearest to the default"
        fresh = {config: one for config, one in self.outcomes[Stage.RESCORE].items() if one.score is not None}
        if holder in fresh and (rescored := [config for config in self._challengers() if config in fresh]):
            leads = {config: (fresh[config].score or 0) - (fresh[holder].score or 0) for config in rescored}
            for config in sorted(rescored, key=lambda config: -leads[config]):
                if leads[config] > _CLEAR_LEAD * lead_error(self.sample, self.trait, fresh[config], fresh[holder]):
                    return config, f"beat {name} by {leads[config]:.4f} on fresh folds"
        elif (self.score(best) or 0) - held > 1 / math.sqrt(len(self.sample.texts)):
            return best, f"far ahead of {name}, but not re-scored"
        return holder, f"no challenger clearly beat {name}"

    def winner(self) -> Winner | None:
        if not self.strategy.ranked():
            return None
        config, reason = self._choose()
        scores = self.score(config), self.score(config, Stage.VALIDATE), self.score(Config(), Stage.VALIDATE)
        return Winner(self.sample.lang, self.trait, config, reason, len(self.outcomes[Stage.SEARCH]), *scores)
