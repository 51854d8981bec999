"""A feature store that a search's trials share, within a limit on memory."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from cachetools import LRUCache

from microtc_cli.arrays import Indices
from microtc_cli.data import Posts
from microtc_cli.features.specs import FeatureSpec, FittedFeatures, fit_features
from microtc_cli.features.terms import TermSpec
from microtc_cli.model.store import FeatureStore, StoreKey
from microtc_cli.processes import lazy
from microtc_cli.text.tokens import Batch, batches


class CachingStore(FeatureStore):
    """Keeps the most recently used features between jobs.

    Terms are counted once for every value of `min_authors`, since a member drops the rare ones by
    itself. The vocabularies are cut down to save memory, so no model can be saved from this store.
    """

    def __init__(
        self, texts: Sequence[Posts], cache_bytes: int, persons: Indices | None = None
    ) -> None:
        """Make an empty store, which keeps at most `cache_bytes` between jobs."""
        super().__init__(texts, persons=persons)
        self._cache: LRUCache[StoreKey, FittedFeatures] = LRUCache(
            cache_bytes, getsizeof=lambda fitted: fitted.nbytes
        )

    @contextmanager
    def holding(self, specs: Collection[FeatureSpec]) -> Iterator[None]:
        """Hold these features during one job. Afterwards, keep only what fits the cache."""
        try:
            self.features(specs)
            yield
        finally:
            while self._fitted:
                key, fitted = self._fitted.popitem()
                if fitted.nbytes <= self._cache.maxsize:
                    self._cache[key] = fitted

    @lazy
    def _batches(self) -> list[Batch]:
        """The text in batches, which remember where their URLs, names and emoji are."""
        return list(batches(self.texts))

    def _fetch(
        self, specs: Collection[FeatureSpec], excerpt_size: int
    ) -> dict[FeatureSpec, FittedFeatures]:
        """Answer for each spec with the features of its form that keeps every term."""
        general = {spec: _with_every_term(spec) for spec in specs}
        fitted = super()._fetch(list(general.values()), excerpt_size)
        return {spec: fitted[general[spec]] for spec in specs}

    def _has(self, spec: FeatureSpec, excerpt_size: int) -> bool:
        """Tell whether these features are at hand, after taking them out of the cache."""
        key = (spec, excerpt_size)
        if key in self._cache:
            self._fitted[key] = self._cache.pop(key)
        return key in self._fitted

    def _fit_whole_authors(self, specs: list[FeatureSpec]) -> Mapping[FeatureSpec, FittedFeatures]:
        """Compute features from the batches that all trials share."""
        return fit_features(self._batches, specs, self.jobs, for_search=True)


def _with_every_term(spec: FeatureSpec) -> FeatureSpec:
    """Return the spec without its limit on rare terms."""
    if isinstance(spec, TermSpec):
        return spec._replace(min_authors=1)
    return spec
