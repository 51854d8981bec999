"""One language's training authors, counted when first needed, and excerpts that teach a head about little text."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from cachetools import Cache

from microtc_cli.arrays import Indices
from microtc_cli.data import Posts
from microtc_cli.features.specs import (
    Features,
    FeatureSpec,
    Featuriser,
    FittedFeatures,
    batches_for,
    fit_features,
)
from microtc_cli.features.terms import TermSpec
from microtc_cli.processes import in_background, in_threads, lazy
from microtc_cli.progress import progress
from microtc_cli.text.copies import find_copies
from microtc_cli.text.excerpts import excerpt, length, shuffled
from microtc_cli.text.tokens import Batch, batches

EXCERPT_SIZES = (25600, 6400, 1600, 400, 100, 25)  # in characters


class Material:
    """With a `cache` it serves a search: counts hold for any `min_authors`, and no model can be saved from them."""

    def __init__(
        self,
        texts: Sequence[Posts],
        jobs: int = 1,
        cache: Cache[object, FittedFeatures] | None = None,
    ) -> None:
        self.texts, self.jobs, self._for_search = texts, jobs, cache is not None
        self._cache, self._held = cache, dict[object, FittedFeatures]()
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
    def _batches(self) -> list[Batch]:
        """They keep their marks, for all of a search's trials."""
        return list(batches(self.texts))

    def _key(self, source: FeatureSpec) -> FeatureSpec:
        return (
            source._replace(min_authors=1)
            if self._for_search and isinstance(source, TermSpec)
            else source
        )

    @contextmanager
    def holding(self, sources: Collection[FeatureSpec]) -> Iterator[None]:
        """Counts these for one job of a search. After it, only what fits the cache is kept."""
        try:
            self.features(sources)
            yield
        finally:
            while self._held and self._cache is not None:
                key, counted = self._held.popitem()
                if counted.nbytes <= self._cache.maxsize:
                    self._cache[key] = counted

    def prepare(self, sources: Collection[FeatureSpec]) -> None:
        """Counts these. Meanwhile a second core does the work in Python that folds and excerpts will need."""
        rest = (
            in_background(lambda: (self.copies, self.lengths, self._shuffled))
            if self.jobs > 1
            else None
        )
        self.features(sources)
        if rest:
            rest.result()

    def forget(self) -> None:
        self._held.clear()

    def _has(self, key: object) -> bool:
        if self._cache is not None and key in self._cache:
            self._held[key] = self._cache.pop(key)
        return key in self._held

    def _learned(self, sources: Collection[FeatureSpec]) -> dict[FeatureSpec, FittedFeatures]:
        with self._lock:
            if missing := [
                key for key in dict.fromkeys(map(self._key, sources)) if not self._has(key)
            ]:
                afresh = not self._for_search
                given = (
                    batches_for(progress(self.texts, "count"), missing, self.jobs)
                    if afresh
                    else self._batches
                )
                self._held.update(fit_features(given, missing, self.jobs, self._for_search).items())
            return {source: self._held[self._key(source)] for source in sources}

    def features(
        self, sources: Collection[FeatureSpec], size: int = 0
    ) -> Mapping[FeatureSpec, Features]:
        """Of whole authors, or of an excerpt of this size from each. Sources that come together share a pass."""
        if not size:
            return {source: own.features for source, own in self._learned(sources).items()}
        with self._lock:
            if missing := self._learned(
                [source for source in sources if not self._has((size, self._key(source)))]
            ):
                batch = Batch([excerpt(posts, size) for posts in self._shuffled], self.jobs)
                found = in_threads(
                    lambda one: missing[one].featuriser.features(batch, one), missing, self.jobs
                )
                for (source, whole), own in zip(missing.items(), found, strict=True):
                    part = min(size * len(self.texts) / self.lengths.sum(), 1)
                    self._held[size, self._key(source)] = FittedFeatures(
                        own, whole.featuriser, int(2 * part * whole.nbytes)
                    )
            return {source: self._held[size, self._key(source)].features for source in sources}

    def featurisers(self, sources: Collection[FeatureSpec]) -> Mapping[FeatureSpec, Featuriser]:
        return {source: own.featuriser for source, own in self._learned(sources).items()}
