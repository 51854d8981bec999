"""The paper's search: random configs, then hill climbing from the best, with memory. It asks, and is told."""

import random

from microtc_cli.model.config import Config
from microtc_cli.tuning.space import Space


class Strategy:
    """Proposes one round at a time. What it proposes depends on the seed and on scores, never on their timing."""

    def __init__(
        self, space: Space, samples: int, seed: int, max_trials: int | None, first: Config | None
    ) -> None:
        self._space, self._samples, self.max_trials, self._first = space, samples, max_trials, first
        self._generator = random.Random(seed)
        self._scores: dict[Config, float | None] = {}  # in the order asked, which settles ties
        self._climbed_from: Config | None = None
        self._told = 0
        self.phase = ""

    @property
    def all_told(self) -> bool:
        return self._told == len(self._scores)

    @property
    def is_single(self) -> bool:
        """Whether the search is limited to its first trial."""
        return self.max_trials == 1

    def ranked(self) -> list[Config]:
        scores = {config: score for config, score in self._scores.items() if score is not None}
        return sorted(scores, key=lambda config: -scores[config])

    def _draw(self) -> list[Config]:
        drawn = dict.fromkeys(self._scores)
        while len(drawn) < min(self._samples, self._space.size):
            drawn[self._space.draw(self._generator)] = None
        return list(drawn)

    def _next_round(self) -> list[Config]:
        if self._first and not self._scores:
            self.phase = "default"
            return [self._first]
        if len(self._scores) < min(self._samples, self._space.size):
            self.phase = "random"
            return self._draw()
        self.phase = "climb"
        best = [*self.ranked(), *self._scores][0]
        if best == self._climbed_from:
            return []
        self._climbed_from = best
        neighbours = list(self._space.neighbours(best))
        self._generator.shuffle(neighbours)  # so that a limit does not always cut off the same keys
        return neighbours

    def ask(self) -> list[Config]:
        """The next round, once the last one has been told. Empty when the search is over."""
        room = None if self.max_trials is None else self.max_trials - len(self._scores)
        fresh = [config for config in self._next_round() if config not in self._scores][:room]
        self._scores.update(dict.fromkeys(fresh))
        return fresh

    def tell(self, config: Config, score: float | None) -> None:
        """None: the trial failed or was pruned, and cannot win."""
        self._scores[config] = score
        self._told += 1
