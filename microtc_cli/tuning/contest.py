"""The search for one trait: which jobs come next, and who wins.

The best of many noisy scores flatters itself. So outside the paper's protocol there is an incumbent: the config in the
output file, or else the default. A challenger wins only by a clear lead, as a whole model, on fresh folds.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.estimates import UNEQUAL
from microtc_cli.model.config import Config, Prior, parse_value
from microtc_cli.tuning.committee import MOST_WORK, work
from microtc_cli.tuning.jobs import MANY_AUTHORS, Job, Outcome, Stage
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.space import Space
from microtc_cli.tuning.strategy import Strategy

_HOPELESS = 0.75  # over the root of a fold's authors: at least 1.5 standard errors of an accuracy
_CLEAR_LEAD = 1.645  # standard errors: one-sided, at 5%
_CLEAR_LOSS_LEAD = 2.5  # the same for the log-loss
_LEAST_LOSS_LEAD = 0.001


@dataclass(frozen=True)
class Verdict:
    config: Config
    reason: str


class Contest:
    def __init__(
        self, sample: Sample, trait: str, space: Space, strategy: Strategy, written: Config | None
    ) -> None:
        """`written` is what the output file says, or the default. The paper's protocol has no incumbent."""
        self.sample, self.trait, self.strategy, self._space = sample, trait, strategy, space
        self.default = space.nearest(
            written.with_lead(Config()) if written and written.encoder else Config()
        )
        self.incumbent = written and space.nearest(written, space.named)
        self.outcomes: dict[Stage, dict[Config, Outcome]] = {stage: {} for stage in Stage}
        self.seen = False  # whether the held-out authors may have helped to choose the incumbent
        self._beats = cache(self._compare)
        sizes = sample.targets[trait].sizes
        self._by_class = sample.metric != "accuracy"
        # A lead's own answers favour the large classes, which would make all leads look alike.
        unequal = sizes.max() >= UNEQUAL * sizes.min()
        self._balanced = bool(written and self._by_class and unequal and self.default.calibrate)
        own_limit = not space.named & {"tokenizers", "committee"}
        self._most_work = (
            max(MOST_WORK, work(self.incumbent)) if self.incumbent and own_limit else math.inf
        )

    def record(self, job: Job, outcome: Outcome) -> None:
        config = job.config.plain if job.stage == Stage.SEARCH else job.config
        self.outcomes[job.stage][config] = outcome
        if job.stage == Stage.SEARCH:
            self.strategy.tell(config, None if outcome.pruned else outcome.score)

    def next_round(self) -> list[Job]:
        """The cutoff is set here, between rounds, so that the order in which trials finish cannot move it."""
        leads, cutoff = self.strategy.ask(), 0.0
        if self._balanced:
            return [
                Job(self.trait, replace(lead, calibrate=True, prior=Prior.EQUAL)) for lead in leads
            ]
        if self.incumbent and (ranked := self.strategy.ranked()):
            margin = _HOPELESS / math.sqrt(np.count_nonzero(self.sample.folds[0] == 0))
            cutoff = (self.outcomes[Stage.SEARCH][ranked[0]].first_fold or 0) - margin
        return [Job(self.trait, lead, cutoff=cutoff) for lead in leads]

    def _models(self) -> list[Config]:
        """The incumbent, the default, and the best lead in the default's place, each with the committee that it has."""
        if not self.incumbent or self.strategy.is_single:
            return [self.incumbent] if self.incumbent else []
        leads = (self.default.with_lead(lead) for lead in self.strategy.ranked())
        fit = (
            self.default.plain in self.strategy.ranked()
        )  # if the default cannot be trained, any lead will do
        best = [config for config in leads if work(config) <= self._most_work or not fit][:1]
        return list(dict.fromkeys([self.incumbent, self.default, *best]))

    def _pooled(self, config: Config) -> Config:
        return replace(
            config,
            committee=self._space.pools.get("committee", ()),
            calibrate=True,
            prior=Prior.TRAINING,
        )

    def choosing_committees(self) -> list[Job]:
        if self.strategy.is_single or not self._space.pools.get("committee"):
            return []
        most = None if math.isinf(self._most_work) else self._most_work
        pools = dict.fromkeys(map(self._pooled, self._models()))
        return [Job(self.trait, pool, Stage.COMMITTEE, most_work=most) for pool in pools]

    def _finalists(self) -> list[Config]:
        """The incumbent first."""
        finalists, choices = [], self._space.choices
        for config in self._models():
            committees = [config.committee, *choices.get("committee", ())]
            if (
                chosen := self.outcomes[Stage.COMMITTEE].get(self._pooled(config))
            ) and chosen.committee is not None:
                committees.append(parse_value("committee", chosen.committee, "the journal"))
            choose_prior = self._by_class or "prior" in self._space.named
            priors = (
                [config.prior, *choices["prior"]]
                if choose_prior
                else [(self.incumbent or config).prior]
            )
            for committee, prior in product(committees, priors):
                variant = replace(config, committee=committee, prior=prior)
                if variant != config and True in choices["calibrate"]:
                    finalists.append(replace(variant, calibrate=True))
                elif variant == config:
                    finalists.append(config)
            if "calibrate" in self._space.named:
                finalists += [
                    replace(config, calibrate=True) if on else config.plain
                    for on in choices["calibrate"]
                ]
        return list(dict.fromkeys(finalists))

    def finals(self) -> list[Job]:
        finalists = self._finalists()
        return [Job(self.trait, config, Stage.FINAL) for config in finalists if len(finalists) > 1]

    def validating(self) -> list[Job]:
        if not (verdict := self.verdict()) or not len(self.sample.held_out_targets[self.trait]):
            return []
        if self.seen and self.incumbent and verdict.config.plain == self.incumbent.plain:
            return []
        return [
            Job(self.trait, config, Stage.VALIDATE)
            for config in dict.fromkeys([verdict.config, self.reference])
        ]

    def rehearsal(self) -> list[Job]:
        """The default's validation, which will be needed in any case, and tells how long the winner's takes."""
        held_out = (
            len(self.sample.held_out_targets[self.trait])
            and not self.seen
            and self.strategy.ranked()
        )
        return [Job(self.trait, self.reference, Stage.VALIDATE)] if held_out else []

    @property
    def reference(self) -> Config:
        """What the winner is shown beside."""
        return Config() if self.incumbent else Config().plain

    def _compare(self, challenger: Config, incumbent: Config) -> str | None:
        """In what the challenger is better by enough, if anything."""
        ours, theirs = self.outcomes[Stage.FINAL][challenger], self.outcomes[Stage.FINAL][incumbent]
        truth = self.sample.targets[self.trait].values
        answers = [np.array(own.predictions) for own in (ours, theirs)]
        draws = metrics.bootstrap(self.sample.metric, truth, answers, self.sample.seed)
        lead, error = (ours.score or 0) - (theirs.score or 0), np.subtract(*draws).std()
        # Another prior or committee for the default's own lead is no lucky pick among many, and displaces no choice.
        mild = incumbent == self.default and challenger.plain == incumbent.plain
        if lead > (
            0
            if mild and self._by_class and challenger.prior != incumbent.prior
            else _CLEAR_LEAD * error
        ):
            return self.sample.metric
        if (
            not ours.losses
            or not theirs.losses
            or challenger.prior != incumbent.prior
            or len(truth) < MANY_AUTHORS
        ):
            return None
        gains = np.subtract(theirs.losses, ours.losses)
        needed = max(
            (0 if mild else _CLEAR_LOSS_LEAD) * gains.std() / math.sqrt(len(gains)),
            _LEAST_LOSS_LEAD,
        )
        return "log-loss" if gains.mean() > needed and lead >= -_CLEAR_LEAD * error else None

    def verdict(self) -> Verdict | None:
        """None if the search never got to this trait, or every trial failed."""
        if not self.strategy.ranked():
            return None
        if not self.incumbent:
            return Verdict(self.strategy.ranked()[0], "the best trial wins")
        finals = {
            config: one
            for config in self._finalists()
            if (one := self.outcomes[Stage.FINAL].get(config))
        }
        scored = [config for config, one in finals.items() if one.score is not None]
        if (
            self.incumbent in finals
            and self.incumbent not in scored
            and not finals[self.incumbent].retry
            and scored
        ):
            return Verdict(
                max(scored, key=lambda config: finals[config].score or 0),
                "the incumbent cannot be trained",
            )
        if self.incumbent not in scored or len(scored) == 1:
            return Verdict(
                self.incumbent, f"no challenger was compared with {self._name(self.incumbent)}"
            )

        def merit(
            config: Config,
        ) -> tuple[float, float]:  # the log-loss is the steadier guide, where it is comparable
            final = finals[config]
            return (
                0 if self._by_class else -float(np.mean(final.losses or math.inf))
            ), final.score or 0

        # First the leads that had no search behind them, as in the schedule. So an interruption changes no winner.
        ranked, winner = sorted(scored, key=merit, reverse=True), self.incumbent
        for tier in (
            [one for one in ranked if one.plain in (self.incumbent.plain, self.default.plain)],
            ranked,
        ):
            for (
                _
            ) in tier:  # until nobody beats the winner, so that the same command leaves it in place
                winner = next((one for one in tier if self._beats(one, winner)), winner)
        for beaten in (self.incumbent, self.default):
            if beaten in scored and (measure := self._beats(winner, beaten)):
                return Verdict(winner, f"beat {self._name(beaten)} in {measure}, on fresh folds")
        return Verdict(self.incumbent, f"no challenger clearly beat {self._name(self.incumbent)}")

    def _name(self, config: Config) -> str:
        if config == Config():
            return "the default"
        return (
            "the config nearest to the default" if config == self.default else "the file's settings"
        )
