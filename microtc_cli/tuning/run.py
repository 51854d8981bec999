"""A whole search: the languages one after another, within one budget."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from microtc_cli.errors import warn
from microtc_cli.tuning.budget import Budget
from microtc_cli.tuning.contest import Contest
from microtc_cli.tuning.dispatch import Dispatcher
from microtc_cli.tuning.evaluator import Evaluator, SearchProgress
from microtc_cli.tuning.journal import Journal
from microtc_cli.tuning.stages import pick_winners, search_language
from microtc_cli.tuning.summary import Finding, list_failures, list_problems, make_finding
from microtc_cli.tuning.winner import Verdict


class SearchRun:
    """Runs the contests of every language, and can tell at any moment what they have found."""

    def __init__(self, contests: Sequence[Contest]) -> None:
        """Take one contest for each language and trait."""
        self._contests = contests
        self._final_verdicts: dict[Contest, Verdict] = {}

    def search_languages(
        self, journal: Journal, dispatcher: Dispatcher, budget: Budget
    ) -> Iterator[str]:
        """Search each language in turn, and yield its code when it is done.

        Each trait gets an equal share of the time, and what one language leaves goes to the next.
        """
        contests_by_lang: dict[str, list[Contest]] = {}
        for contest in self._contests:
            contests_by_lang.setdefault(contest.sample.lang, []).append(contest)

        contests_left = len(self._contests)
        for lang, contests in contests_by_lang.items():
            language_budget = budget.share_of_rest(len(contests) / contests_left)
            most_trials = sum(contest.strategy.max_trials or 0 for contest in contests) or None
            with closing(SearchProgress(lang, language_budget, most_trials)) as progress:
                evaluator = Evaluator(contests[0].sample, journal, dispatcher, progress)
                self._final_verdicts |= search_language(contests, evaluator, language_budget)
            contests_left -= len(contests)
            yield lang

    def findings(self) -> list[Finding]:
        """List what has been found. In a contest that was cut short, an incumbent stays.

        An early winner would become the incumbent of the resumed search, which could then end
        differently from one that was never stopped.
        """
        unfinished = [contest for contest in self._contests if contest not in self._final_verdicts]
        verdicts = dict(self._final_verdicts)
        for contest, verdict in pick_winners(unfinished).items():
            if contest.incumbent is not None:
                verdict = Verdict(contest.incumbent, "kept, since the search was cut short")
            verdicts[contest] = verdict
        return [
            make_finding(contest, verdicts[contest])
            for contest in self._contests
            if contest in verdicts
        ]

    def problems(self) -> list[str]:
        """Say in what ways the contests are incomplete."""
        return [problem for contest in self._contests for problem in list_problems(contest)]

    def warn_of_other_failures(self) -> None:
        """Warn of the failed jobs that `problems` leaves out, as the search did without them."""
        for contest in self._contests:
            for failure in list_failures(contest):
                if not failure.is_serious:
                    warn(failure.text)
