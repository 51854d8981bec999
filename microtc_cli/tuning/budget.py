"""The time budget of a search, and the share of it that each stage gets.

All moments are readings of `time.monotonic`. Without a budget they are infinite.
"""

import math
import re
import time
from dataclasses import dataclass, replace
from typing import Self

from microtc_cli.errors import Option, UsageError

# A first trial or a validation may run past the budget, by the larger of these two.
_GRACE_SECONDS = 3.5
_GRACE_SHARE = 0.05

# A challenger's stage is given this many times the seconds that the incumbent's took.
_RESERVE = 1.5

_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
# Only a number that stands alone may lack its unit. Nobody means 30 seconds by "1h30".
_DURATION = rf"{_NUMBER}|(?:{_NUMBER}[hms])+"
_SECONDS_IN_UNIT = {"h": 3600, "m": 60, "s": 1, "": 1}


def parse_duration(duration: float | str | None) -> float:
    """Return the seconds in a duration such as 90, "10m" or "1h30m". None has no end."""
    if duration is None:
        return math.inf
    text = str(duration)
    seconds = 0.0
    if re.fullmatch(_DURATION, text):
        for number, unit in re.findall(f"({_NUMBER})([hms]?)", text):
            seconds += float(number) * _SECONDS_IN_UNIT[unit]
    if seconds == 0:
        raise UsageError(
            Option("time_budget"), f" cannot be {duration!r}. Write it as 90s, 10m or 1h30m."
        )
    return seconds


@dataclass(frozen=True)
class TimeWindow:
    """The time that a batch of jobs may take.

    Attributes:
        start_by: No job starts after this moment.
        end_by: Jobs that are still running at this moment are stopped.
    """

    start_by: float
    end_by: float

    def may_start(self) -> bool:
        """Tell whether a job may still start."""
        return time.monotonic() < self.start_by

    def may_run(self) -> bool:
        """Tell whether the running jobs may go on."""
        return time.monotonic() < self.end_by


@dataclass(frozen=True)
class Budget:
    """The time for a search, or for a part of one.

    Attributes:
        start: When this part began.
        deadline: When it should be over.
        last_moment: When the whole search stops, whatever is running.
    """

    start: float
    deadline: float
    last_moment: float

    @classmethod
    def starting_now(cls, seconds: float) -> Self:
        """Make the budget of a whole search."""
        start = time.monotonic()
        grace = max(_GRACE_SECONDS, _GRACE_SHARE * seconds)
        return cls(start, start + seconds, start + seconds + grace)

    @property
    def seconds(self) -> float:
        """The length of this budget. It is negative if the time was up before it began."""
        return self.deadline - self.start

    def elapsed(self) -> float:
        """Return the seconds since this budget began."""
        return time.monotonic() - self.start

    def share_of_rest(self, share: float) -> Self:
        """Return a budget that begins now, and has this share of the time that is left."""
        start = time.monotonic()
        return replace(self, start=start, deadline=start + share * (self.deadline - start))

    def reserving(self, incumbent_seconds: float) -> Self:
        """End earlier, by `_RESERVE` times the seconds that a stage took in the rehearsal."""
        return replace(self, deadline=self.deadline - _RESERVE * incumbent_seconds)

    def for_essential_jobs(self) -> TimeWindow:
        """Allow the grace too, for jobs without which there is nothing to report."""
        return self._window(math.inf, math.inf)

    def for_rehearsal(self) -> TimeWindow:
        """Let a job start until the deadline, and then finish within the grace."""
        return self._window(self.deadline, math.inf)

    def until_deadline(self, needed_seconds: float = 0.0) -> TimeWindow:
        """Stop at the deadline, and start a job only while so many seconds are left."""
        return self._window(self.deadline - needed_seconds, self.deadline)

    def for_trials(self, whole_model_seconds: float, trial_seconds: float) -> TimeWindow:
        """Give the trials what the challenger's whole models can spare, and at least half.

        Args:
            whole_model_seconds: How long the incumbent's committees and finals took.
            trial_seconds: How long its trial took. The last trials get as long to finish.
        """
        halfway = (time.monotonic() + self.deadline) / 2
        start_by = max(self.reserving(whole_model_seconds).deadline, halfway)
        return self._window(start_by, start_by + trial_seconds)

    def _window(self, start_by: float, end_by: float) -> TimeWindow:
        """Make a window that closes no later than the whole search."""
        return TimeWindow(min(start_by, self.last_moment), min(end_by, self.last_moment))
