"""The terms that a model knows, and other authors' counts of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.kernel import Counts, Lookup
from microtc_cli.processes import lazy
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import Authors, Tokenizer, batches


class Source(NamedTuple):
    """All that a set of terms depends on. Members and traits with the same source share one count."""

    text: Normalisation
    tokenizer: Tokenizer
    min_authors: int


@dataclass(frozen=True, eq=False)
class Vocabulary:
    terms: NDArray[np.uint64]
    columns: NDArray[np.int32]  # several terms may share one
    width: int

    @lazy
    def lookup(self) -> Lookup:
        return Lookup(self.terms, self.columns, self.width)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.terms, self.columns, self.width)


def look_up(authors: Authors, vocabularies: Mapping[Source, Vocabulary]) -> Iterator[dict[Source, Counts]]:
    """The counts of known terms, a batch of authors at a time."""
    for batch in batches(authors, {source.text for source in vocabularies}):
        yield {
            source: vocabulary.lookup.count(batch[source.text], source.tokenizer.window)
            for source, vocabulary in vocabularies.items()
        }
