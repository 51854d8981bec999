"""The contract that every kind of feature fulfils, and the loops that apply it.

A kind of feature consists of three small classes:

    FeatureSpec     says which features are wanted. It comes from the config, and holds no data
    FeatureFitter   sees the training authors once, a batch at a time
    Featuriser      is what was learned. It is saved in the model, and transforms new authors

In scikit-learn's terms, the spec is a transformer's parameters, the fitter is its `fit_transform`,
and the featuriser is the fitted transformer. They are used like this:

    fitter = spec.new_fitter(for_search=False)
    for batch in batches_for(training_authors, [spec]):
        fitter.add(batch)
    features, featuriser, nbytes = fitter.finish()

    saved = featuriser.arrays()                           # into the model file
    featuriser = spec.load(read_array, featuriser.width)  # and out of it
    new_features = featuriser.features(new_batch, spec)

To add a kind, write the three classes in a module of this package. They are protocols, so nothing
is inherited or registered. Then let a member in `model/` name the spec among those that it reads.
`terms.py` is an example with sparse counts, and `encoder.py` one with a dense matrix.

Two rules hold for every kind:

- Specs, fitters and featurisers never see a label, so all traits and folds can share them. What
  does need labels, such as a weighting, is fitted by a member on its own training rows.
- An author's features must not depend on the order of their posts, or on who shares their batch.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from operator import methodcaller
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Indices
from microtc_cli.data import Posts
from microtc_cli.processes import checkpoint, in_threads
from microtc_cli.text.tokens import Batch, batches

# One row for each author: the kernel's sparse `Counts`, or a float32 matrix with shape
# (n_authors, width). Only the members that read a kind of feature need to know which.
Features = Any

# Reads one of a featuriser's arrays from a model file, as in `arrays("terms", np.uint64)`. It
# raises an error unless the array exists, has one dimension, and has that type.
Arrays = Callable[[str, type], NDArray[Any]]


class Featuriser(Protocol):
    """The fitted part of a kind of feature, such as a vocabulary. A model keeps it.

    It must not change once it is made, because several threads use it at once. It must also be
    picklable, since a model is.
    """

    @property
    def width(self) -> int:
        """The number of columns that the features have."""

    def features(self, batch: Batch, spec: Any, /) -> Features:
        """Transform a batch of authors into one row each, in the columns of the training features.

        Args:
            batch: The authors. `batch.authors` holds their posts, and `batch.tokens(options)`
                their normalised text. An author may have no text at all.
            spec: The spec that this featuriser belongs to. Its options come from here, so they
                need not be saved a second time.
        """

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        """Return what a model file must hold, as named arrays of one dimension.

        `FeatureSpec.load` reads them back. The names and types become part of the file format.
        """


class FittedFeatures(NamedTuple):
    """The result of a pass over the training authors.

    Attributes:
        features: One row for each training author, in the order in which they were added.
        featuriser: Gives other authors the same columns.
        nbytes: Roughly how much memory the two take. A search fills its cache by this number.
    """

    features: Features
    featuriser: Featuriser
    nbytes: int


class FeatureFitter(Protocol):
    """One pass over the training authors, for one spec.

    `add` is called for each batch in turn, and then `finish` is called once. The fitters of other
    specs may be reading the same batch in other threads.
    """

    def add(self, batch: Batch) -> None:
        """Take in the next authors. Do not keep the batch, so that its memory can be freed."""

    def finish(self) -> FittedFeatures:
        """Return the features of all authors that were added, and the featuriser for others."""


class FeatureSpec(Hashable, Protocol):
    """Everything that one set of features depends on, apart from the authors.

    A spec is the key under which features are cached: members and traits with equal specs share
    them. So it must be immutable and compare by value, must hold every option that changes the
    features, and must never equal a spec of another kind. It is pickled for a search's workers.
    """

    @property
    def batch_size(self) -> int:
        """How many characters a batch should have: as many as this kind reads in a moment.

        Progress is shown, and Ctrl-C is answered, between batches. Specs that share a pass get
        the smallest of their sizes.
        """

    def new_fitter(self, for_search: bool) -> FeatureFitter:
        """Start a pass over the training authors.

        Args:
            for_search: Whether the features serve only to compare configs by cross-validation.
                The featuriser is then never saved, and may drop what cannot change those scores.
                A kind that has nothing to drop ignores this.
        """

    def load(self, arrays: Arrays, width: int) -> Featuriser:
        """Rebuild a featuriser from a model file.

        Args:
            arrays: Reads each array that `Featuriser.arrays` gave, by its name and type.
            width: The number of columns that the model's members expect. The caller checks that
                the featuriser has it.

        Raises:
            ValueError: If the arrays do not fit together. A model file may come from anyone, so
                nothing in it is taken on trust.
        """


def batches_for(
    authors: Iterable[Posts], specs: Collection[FeatureSpec], jobs: int = 1
) -> Iterator[Batch]:
    """Cut a stream of authors into batches that are small enough for each of these specs."""
    size = min(spec.batch_size for spec in specs)
    return batches(authors, size, jobs)


def fit_features(
    training_batches: Iterable[Batch],
    specs: Collection[FeatureSpec],
    jobs: int = 1,
    for_search: bool = False,
) -> dict[FeatureSpec, FittedFeatures]:
    """Fit several specs in one pass, so that they share the work of normalising each batch.

    Args:
        training_batches: The training authors, as from `batches_for`.
        specs: The features to fit.
        jobs: How many specs are worked on at once, in threads.
        for_search: See `FeatureSpec.new_fitter`.
    """
    fitters = {spec: spec.new_fitter(for_search) for spec in specs}
    for batch in training_batches:
        checkpoint()
        _add_to_all(fitters.values(), batch, jobs)
        batch.forget()
    fitted = in_threads(methodcaller("finish"), fitters.values(), jobs)
    return dict(zip(fitters, fitted, strict=True))


def _add_to_all(fitters: Iterable[FeatureFitter], batch: Batch, jobs: int) -> None:
    """Give one batch to every fitter, and wait until they have all taken it in."""
    for _ in in_threads(lambda fitter: fitter.add(batch), fitters, jobs):
        pass


def transform_in_batches(
    authors: Iterable[Posts], featurisers: Mapping[FeatureSpec, Featuriser]
) -> Iterator[tuple[Indices, dict[FeatureSpec, Features]]]:
    """Transform a stream of authors with several featurisers, in bounded memory.

    Yields:
        For each batch, the rows of its authors in its features, which start at 0 in every batch,
        and those features by spec.
    """
    for batch in batches_for(authors, featurisers):
        rows = np.arange(len(batch.authors))
        # The features get no name here, which would keep them alive during the next batch.
        yield rows, transform_batch(batch, featurisers)


def transform_batch(
    batch: Batch, featurisers: Mapping[FeatureSpec, Featuriser]
) -> dict[FeatureSpec, Features]:
    """Apply every featuriser to one batch."""
    return {spec: featuriser.features(batch, spec) for spec, featuriser in featurisers.items()}
