"""What a member reads. Members and traits with the same source share its features."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Indices
from microtc_cli.data import Posts
from microtc_cli.processes import checkpoint, in_threads
from microtc_cli.text.tokens import Batch, batches

Features = Any  # by author: the kernel's counts, or a matrix
Arrays = Callable[[str, type], NDArray[Any]]  # of a model file, by name and type


class Featuriser(Protocol):
    """What a model keeps of a source."""

    @property
    def width(self) -> int: ...

    def features(self, batch: Batch, source: Any) -> Features: ...

    def arrays(self) -> Mapping[str, NDArray[Any]]: ...


class FittedFeatures(NamedTuple):
    features: Features
    featuriser: Featuriser
    nbytes: int


class FeatureFitter(Protocol):
    def add(self, batch: Batch) -> None: ...

    def finish(self) -> FittedFeatures: ...


class FeatureSpec(Hashable, Protocol):
    @property
    def batch_size(self) -> int:
        """In characters: as much as it reads in a moment."""

    def learning(self, for_search: bool) -> FeatureFitter: ...

    def load(self, arrays: Arrays, width: int) -> Featuriser: ...


def batches_for(
    authors: Iterable[Posts], sources: Collection[FeatureSpec], jobs: int = 1
) -> Iterator[Batch]:
    return batches(authors, min(source.batch_size for source in sources), jobs)


def fit_features(
    given: Iterable[Batch],
    sources: Collection[FeatureSpec],
    jobs: int = 1,
    for_search: bool = False,
) -> dict[FeatureSpec, FittedFeatures]:
    """In one pass over the training authors."""
    begun = {source: source.learning(for_search) for source in sources}
    for batch in given:
        checkpoint()
        list(in_threads(lambda one, batch=batch: one.add(batch), begun.values(), jobs))  # type: ignore[misc]
        batch.forget()
    return dict(zip(begun, in_threads(lambda one: one.finish(), begun.values(), jobs), strict=True))


def transform_in_batches(
    authors: Iterable[Posts], featurisers: Mapping[FeatureSpec, Featuriser]
) -> Iterator[tuple[Indices, dict[FeatureSpec, Features]]]:
    """A batch of authors at a time, with their rows in its features."""
    for batch in batches_for(authors, featurisers):
        rows = np.arange(len(batch.authors))
        yield rows, {source: own.features(batch, source) for source, own in featurisers.items()}
