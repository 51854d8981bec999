"""One trait's search: the config to beat, and the outcomes so far.

The best of many noisy scores flatters itself. So outside the paper's protocol there is an
incumbent: the config in the output file, or else the default. A challenger replaces it only as a
whole model, on fresh folds, and by the margin that `winner.py` asks for.

A contest has three configs to compare with. Without a config or a space, all are `Config()`.

    incumbent   the user's config, moved into the space. It stays unless it is beaten
    default     `Config()` moved into the space. It is always among the challengers
    reference   `Config()` as it is. It only stands beside the winner in the summary
"""

from collections import defaultdict
from dataclasses import dataclass, field

from microtc_cli.model.config import Config
from microtc_cli.tuning.jobs import Job, Outcome, Stage
from microtc_cli.tuning.journal import Journal
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.space import Space
from microtc_cli.tuning.strategy import Strategy


@dataclass(frozen=True, eq=False)
class Contest:
    """The terms of one trait's search, with the record of what has been scored.

    Attributes:
        sample: The authors of the trait's language.
        trait: The trait's name.
        space: The configs that may be tried.
        strategy: Proposes the main SVMs, and ranks them.
        incumbent: The config to beat. The paper's protocol has none.
        default: The config nearest to the default that the space allows.
        tried_elsewhere: Main SVMs that an earlier search tried on other authors, and handed on to
            this one. The held-out authors may have helped to choose them, so cannot validate them.
        outcomes: For each stage, the outcome of each config. Trials are filed under their main SVM.
    """

    sample: Sample
    trait: str
    space: Space
    strategy: Strategy
    incumbent: Config | None
    default: Config
    tried_elsewhere: frozenset[Config] = frozenset()
    outcomes: dict[Stage, dict[Config, Outcome]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def reference(self) -> Config:
        """The config whose validation is shown beside the winner's."""
        if self.incumbent is None:
            return Config().plain
        return Config()

    @property
    def has_challengers(self) -> bool:
        """Whether the search may try more than its first main SVM."""
        return self.strategy.max_trials != 1

    def can_validate(self, config: Config) -> bool:
        """Tell whether there are held-out authors who played no part in choosing this config."""
        held_out = self.sample.held_out_targets[self.trait]
        return len(held_out) > 0 and config.plain not in self.tried_elsewhere

    def has_outcome(self, job: Job) -> bool:
        """Tell whether this job has been recorded."""
        return _filed_under(job) in self.outcomes[job.stage]

    def record(self, job: Job, outcome: Outcome) -> None:
        """File an outcome, and tell the strategy if it is a trial's."""
        config = _filed_under(job)
        self.outcomes[job.stage][config] = outcome
        if job.stage == Stage.SEARCH:
            score = None if outcome.pruned else outcome.score
            self.strategy.tell(config, score)


def _filed_under(job: Job) -> Config:
    """Return the key of a job's outcome. A trial may carry a calibrator, which is left out."""
    if job.stage == Stage.SEARCH:
        return job.config.plain
    return job.config


def open_contest(
    sample: Sample,
    trait: str,
    written: Config | None,
    *,
    space: Space,
    journal: Journal,
    samples: int,
    max_trials: int | None,
    chosen_on_others: bool = False,
) -> Contest:
    """Set the terms of one trait's search.

    Args:
        sample: The authors of the trait's language.
        trait: The trait's name.
        written: What the user's config says for this trait, or None under the paper's protocol.
        space: The configs that may be tried.
        journal: The earlier searches.
        samples: How many main SVMs to try before the climb.
        max_trials: The most main SVMs to try.
        chosen_on_others: Whether `written` comes from a search on other authors, of which the
            journal may not know.
    """
    incumbent = None
    first = None
    if written is not None:
        incumbent = space.nearest(written, space.named)
        first = space.nearest(Config()).plain

    older = journal.older_main_svms(sample.lang, trait)
    retried = [config for config in older if config != first and space.has_main_svm(config)]
    strategy = Strategy(
        space,
        samples=samples,
        seed=sample.seed,
        max_trials=max_trials,
        first=first,
        retried=retried,
    )

    tried_elsewhere = {
        config for config in retried if journal.tried_on_other_authors(sample, trait, config)
    }
    # The default owes nothing to any search, even if one has tried it.
    if incumbent is not None and incumbent != Config():
        main_svm = incumbent.plain
        if chosen_on_others or journal.tried_on_other_authors(sample, trait, main_svm):
            tried_elsewhere.add(main_svm)

    default = space.nearest(_default_beside(written, space))
    return Contest(sample, trait, space, strategy, incumbent, default, frozenset(tried_elsewhere))


def _default_beside(written: Config | None, space: Space) -> Config:
    """Return the default that challenges this config, and on which the other challengers build.

    A search must not drop an extra member that it could not choose again, such as a transformer.
    So a config that has one keeps all but its main SVM.
    """
    if written and written.has_extra_members and written.get("encoder") not in space.encoders():
        return written.with_main_svm(Config())
    return Config()
