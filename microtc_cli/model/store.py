"""The features of one language's training authors, computed once and shared by all traits."""

import threading
from collections.abc import Collection, Mapping, Sequence

import numpy as np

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
from microtc_cli.model.folds import join_persons
from microtc_cli.processes import in_background, in_threads, lazy
from microtc_cli.progress import progress
from microtc_cli.system import release_freed_memory
from microtc_cli.text.copies import find_copies
from microtc_cli.text.excerpts import excerpt, length, shuffled
from microtc_cli.text.tokens import Batch

WHOLE = 0  # as the size of an excerpt: all of an author's text

StoreKey = tuple[FeatureSpec, int]  # with the size of the excerpts


class FeatureStore:
    """Computes features when they are first asked for, and keeps them.

    Features do not depend on labels, so they serve every trait and every fold. Whatever does
    depend on labels, such as a term's weight, is fitted by a member on its own training rows.

    Attributes:
        texts: Each author's posts. An author's index here is their *row*.
        jobs: How many threads may work on these authors.
        persons: For each row, the first row of the same person, or None if no one occurs twice.
    """

    def __init__(
        self, texts: Sequence[Posts], jobs: int = 1, persons: Indices | None = None
    ) -> None:
        """Make an empty store."""
        self.texts = texts
        self.jobs = jobs
        self.persons = persons
        self._fitted: dict[StoreKey, FittedFeatures] = {}
        self._lock = threading.RLock()

    @lazy
    def copies(self) -> Indices:
        """For each row, the first row among its near copies and the rows of the same person."""
        return join_persons(find_copies(self.texts), self.persons)

    @lazy
    def lengths(self) -> Indices:
        """Each author's number of characters."""
        return np.array([length(posts) for posts in self.texts], np.intp)

    @lazy
    def _shuffled_texts(self) -> list[list[str]]:
        """Each author's posts in a fixed random order, from which excerpts are cut."""
        return [shuffled(posts) for posts in self.texts]

    def features(
        self, specs: Collection[FeatureSpec], excerpt_size: int = WHOLE
    ) -> Mapping[FeatureSpec, Features]:
        """Return the features of every row, for whole authors or for an excerpt of each.

        Specs that are asked for together share one pass over the text.
        """
        fitted = self._fetch(specs, excerpt_size)
        return {spec: fitted[spec].features for spec in specs}

    def featurisers(self, specs: Collection[FeatureSpec]) -> Mapping[FeatureSpec, Featuriser]:
        """Return what turns new authors into the same features, such as a vocabulary."""
        fitted = self._fetch(specs, WHOLE)
        return {spec: fitted[spec].featuriser for spec in specs}

    def prefetch(self, specs: Collection[FeatureSpec]) -> None:
        """Compute these features, while a second core finds the near copies and the lengths."""
        if self.jobs == 1:
            self.features(specs)
            return
        other_work = in_background(self._describe_authors)
        self.features(specs)
        other_work.result()
        release_freed_memory()  # a tenth of the peak, for a million authors

    def _describe_authors(self) -> list[object]:
        """Compute the lazy properties that training will ask for, and return them."""
        properties: list[object] = [self.copies, self.lengths]
        # Single posts take no time to shuffle, and are often too short for any excerpt.
        if any(len(posts) > 1 for posts in self.texts):
            properties.append(self._shuffled_texts)
        return properties

    def clear(self) -> None:
        """Free the memory of all features."""
        self._fitted.clear()

    def _fetch(
        self, specs: Collection[FeatureSpec], excerpt_size: int
    ) -> dict[FeatureSpec, FittedFeatures]:
        """Return the fitted features of these specs, computing those that are missing."""
        with self._lock:
            missing = [spec for spec in dict.fromkeys(specs) if not self._has(spec, excerpt_size)]
            if missing and excerpt_size == WHOLE:
                self._keep(self._fit_whole_authors(missing), WHOLE)
            elif missing:
                self._keep(self._transform_excerpts(missing, excerpt_size), excerpt_size)
            return {spec: self._fitted[spec, excerpt_size] for spec in specs}

    def _has(self, spec: FeatureSpec, excerpt_size: int) -> bool:
        """Tell whether these features are at hand."""
        return (spec, excerpt_size) in self._fitted

    def _keep(self, computed: Mapping[FeatureSpec, FittedFeatures], excerpt_size: int) -> None:
        """Remember newly computed features."""
        for spec, fitted in computed.items():
            self._fitted[spec, excerpt_size] = fitted

    def _fit_whole_authors(self, specs: list[FeatureSpec]) -> Mapping[FeatureSpec, FittedFeatures]:
        """Compute features and featurisers in one pass over all of the text."""
        batches = batches_for(progress(self.texts, "count"), specs, self.jobs)
        return fit_features(batches, specs, self.jobs)

    def _transform_excerpts(
        self, specs: list[FeatureSpec], size: int
    ) -> Mapping[FeatureSpec, FittedFeatures]:
        """Compute the features of excerpts, with the featurisers of the whole authors."""
        whole = self._fetch(specs, WHOLE)
        batch = Batch([excerpt(posts, size) for posts in self._shuffled_texts], self.jobs)
        share_of_text = min(size * len(self.texts) / self.lengths.sum(), 1)

        def transform(spec: FeatureSpec) -> FittedFeatures:
            featuriser = whole[spec].featuriser
            # An excerpt repeats fewer of its terms, so it takes more than its share of memory.
            nbytes = int(2 * share_of_text * whole[spec].nbytes)
            return FittedFeatures(featuriser.features(batch, spec), featuriser, nbytes)

        return dict(zip(specs, in_threads(transform, specs, self.jobs), strict=True))
