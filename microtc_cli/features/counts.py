"""Counting the terms of training authors."""

from collections.abc import Collection
from typing import NamedTuple

from microtc_cli.features.vocabulary import Source, Vocabulary
from microtc_cli.kernel import Counter, Counts
from microtc_cli.processes import checkpoint
from microtc_cli.text.tokens import Authors, batches


class Counted(NamedTuple):
    counts: Counts
    vocabulary: Vocabulary

    @property
    def nbytes(self) -> int:
        return 6 * self.counts.entries + 28 * len(self.vocabulary.terms)

    def without_own_terms(self) -> "Counted":
        """For cross-validation: a term that one author alone uses can never score another."""
        terms, columns, width = self.vocabulary.terms, self.vocabulary.columns, self.vocabulary.width
        shared = width - len(self.counts.shared_sizes())
        return Counted(self.counts, Vocabulary(terms[:shared].copy(), columns[:shared].copy(), width))


def count(authors: Authors, sources: Collection[Source]) -> dict[Source, Counted]:
    counters = {source: Counter(source.tokenizer.window) for source in sources}
    for batch in batches(authors, {source.text for source in sources}):
        checkpoint()
        for source, counter in counters.items():
            counter.add(batch[source.text])
    counted = {}
    for source, counter in counters.items():
        counts, terms, columns = counter.finish(min(source.min_authors, 2**31))
        counted[source] = Counted(counts, Vocabulary(terms, columns, counts.width))
    return counted
