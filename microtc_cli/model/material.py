"""One language's training authors, counted when first needed, and excerpts that teach a head about little text."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from cachetools import Cache

from microtc_cli.data import Posts
from microtc_cli.features.counts import Counted, count
from microtc_cli.features.vocabulary import Source, Vocabulary
from microtc_cli.features.weighting import Indices
from microtc_cli.kernel import Counts
from microtc_cli.processes import lazy
from microtc_cli.progress import progress
from microtc_cli.text.copies import find_copies
from microtc_cli.text.excerpts import excerpt, length, shuffled
from microtc_cli.text.items import Marked, mark
from microtc_cli.text.tokens import batches

EXCERPT_SIZES = (25600, 6400, 1600, 400, 100, 25)  # in characters


class Material:
    """With a `cache` it serves a search: counts hold for any `min_authors`, and no model can be saved from them."""

    def __init__(self, texts: Sequence[Posts], jobs: int = 1, cache: Cache[object, Counted] | None = None) -> None:
        self.texts, self.jobs, self._for_search = texts, jobs, cache is not None
        self._cache, self._held = cache, dict[object, Counted]()
        self._lock = threading.RLock()

    @lazy
    def copies(self) -> Indices:
        return find_copies(self.texts)

    @lazy
    def lengths(self) -> Indices:
        return np.array(list(map(length, self.texts)), np.intp)

    @lazy
    def _shuffled(self) -> list[list[str]]:
        return list(map(shuffled, self.texts))

    @lazy
    def _marked(self) -> list[Marked]:
        return [mark(posts) for posts in self.texts]

    def _key(self, source: Source) -> Source:
        return source._replace(min_authors=1) if self._for_search else source

    @contextmanager
    def holding(self, sources: Collection[Source]) -> Iterator[None]:
        """Counts these for one job of a search. After it, only what fits the cache is kept."""
        try:
            self.counts(sources)
            yield
        finally:
            while self._held and self._cache is not None:
                key, counted = self._held.popitem()
                if counted.nbytes <= self._cache.maxsize:
                    self._cache[key] = counted

    def forget(self) -> None:
        self._held.clear()

    def _has(self, key: object) -> bool:
        if self._cache is not None and key in self._cache:
            self._held[key] = self._cache.pop(key)
        return key in self._held

    def _counted(self, sources: Collection[Source]) -> dict[Source, Counted]:
        with self._lock:
            if missing := {key for key in map(self._key, sources) if not self._has(key)}:
                reuse = self._for_search and not all(key.text.urls_only for key in missing)  # URLs are quick to find
                authors = self._marked if reuse else progress(self.texts, "count")
                for key, counted in count(authors, missing).items():
                    self._held[key] = counted.without_own_terms() if self._for_search else counted
            return {source: self._held[self._key(source)] for source in sources}

    def counts(self, sources: Collection[Source]) -> Mapping[Source, Counts]:
        """Sources that are asked for together are counted in one pass over the text."""
        return {source: own.counts for source, own in self._counted(sources).items()}

    def vocabularies(self, sources: Collection[Source]) -> Mapping[Source, Vocabulary]:
        return {source: own.vocabulary for source, own in self._counted(sources).items()}

    def excerpt_counts(self, sources: Collection[Source], size: int) -> Mapping[Source, Counts]:
        """Of one excerpt from each author."""
        with self._lock:
            keys = {source: (size, self._key(source)) for source in sources}
            missing = [source for source, key in keys.items() if not self._has(key)]
            for options in {source.text for source in missing}:
                excerpts = (excerpt(posts, size) for posts in self._shuffled)
                tokens = [one for batch in batches(excerpts, [options]) for one in batch[options]]
                for source, vocabulary in self.vocabularies([one for one in missing if one.text == options]).items():
                    self._held[keys[source]] = Counted(
                        vocabulary.lookup.count(tokens, source.tokenizer.window), vocabulary
                    )
            return {source: self._held[key].counts for source, key in keys.items()}
