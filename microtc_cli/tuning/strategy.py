"""The paper's search: random main SVMs, then hill climbing from the best, with memory."""

import random
from collections.abc import Sequence

from microtc_cli.model.config import Config
from microtc_cli.tuning.space import Space


class Strategy:
    """Proposes main SVMs one round at a time, and is told their scores.

    What it proposes depends on the seed and on the scores, and never on the order in which the
    scores arrive.

    Attributes:
        max_trials: The most main SVMs to propose, or None for no limit.
        phase: The kind of the latest round, for the progress bar.
    """

    def __init__(
        self,
        space: Space,
        *,
        samples: int,
        seed: int,
        max_trials: int | None = None,
        first: Config | None = None,
        retried: Sequence[Config] = (),
    ) -> None:
        """Prepare a search.

        Args:
            space: The main SVMs that may be proposed.
            samples: How many to propose before the climb.
            seed: The seed of the random draws.
            max_trials: The most to propose in all.
            first: One to propose before any other, in a round of its own.
            retried: Those of an earlier search, to propose before the random ones.
        """
        self.max_trials = max_trials
        self.phase = ""
        self._space = space
        self._samples = min(samples, space.size)
        self._first = first
        self._retried = retried
        self._generator = random.Random(seed)
        self._asked: dict[Config, None] = {}  # a set that keeps its order, which settles ties
        self._scores: dict[Config, float | None] = {}
        self._climbed_from: Config | None = None

    def ask(self) -> list[Config]:
        """Propose the next round, once the last has been told. An empty one ends the search."""
        proposed = [config for config in self._next_round() if config not in self._asked]
        if self.max_trials is not None:
            proposed = proposed[: self.max_trials - len(self._asked)]
        self._asked.update(dict.fromkeys(proposed))
        return proposed

    def tell(self, config: Config, score: float | None) -> None:
        """Record a score. None means that the trial failed or was pruned, and cannot win."""
        self._scores[config] = score

    def unscored(self) -> list[Config]:
        """List the main SVMs that were proposed, and whose scores have not been told."""
        return [config for config in self._asked if config not in self._scores]

    def ranked(self) -> list[Config]:
        """List the main SVMs that have a score, best first. In a tie, the earlier one leads."""
        scores = {}
        for config in self._asked:
            score = self._scores.get(config)
            if score is not None:
                scores[config] = score
        return sorted(scores, key=lambda config: -scores[config])

    def _next_round(self) -> Sequence[Config]:
        """Enter the next phase, and list its main SVMs. Some may have been proposed before."""
        if self._first is not None and not self._asked:
            self.phase = "default"
            return [self._first]
        if any(config not in self._asked for config in self._retried):
            self.phase = "earlier"
            return self._retried
        if len(self._asked) < self._samples:
            self.phase = "random"
            return self._draw()
        self.phase = "climb"
        return self._climb()

    def _draw(self) -> list[Config]:
        """Draw at random until there are enough distinct main SVMs, with those already asked."""
        drawn = dict(self._asked)
        while len(drawn) < self._samples:
            drawn[self._space.draw(self._generator)] = None
        return list(drawn)

    def _climb(self) -> list[Config]:
        """List the neighbours of the best main SVM, or none if the last round found no better."""
        # If every trial has failed, the first one is as good a start as any.
        candidates = self.ranked() or list(self._asked)
        best = candidates[0]
        if best == self._climbed_from:
            return []
        self._climbed_from = best
        neighbours = list(self._space.neighbours(best))
        self._generator.shuffle(neighbours)  # so that a limit does not always cut off the same keys
        return neighbours
