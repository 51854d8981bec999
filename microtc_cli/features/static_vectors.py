"""Static vectors, which give each token one vector in any context, as a kind of feature.

An author's features are the sum of their tokens' vectors, each times 1 + ln of its count, at unit
length. All of their text is read. `specs.py` has the contract that these classes fulfil.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Values
from microtc_cli.features.encoder import last_change
from microtc_cli.features.specs import Arrays, FittedFeatures
from microtc_cli.features.static_files import read_static_files
from microtc_cli.features.static_words import ID_BYTES, WordTokenizer, words_by_author
from microtc_cli.processes import late_import, lazy
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import BATCH_SIZE, Batch

# The vectors that are in use, by name, revision and the time at which their folder last changed.
_open_vectors: WeakValueDictionary[tuple[str, str, float], "StaticVectors"] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class StaticVectors:
    """A table of vectors with its tokenizer: the featuriser of a `StaticSpec`.

    Attributes:
        table: The vector of each token, with shape (n_tokens, width).
        tokenizer: The contents of its `tokenizer.json`.
    """

    table: NDArray[np.float16]
    tokenizer: bytes

    @property
    def width(self) -> int:
        """The length of a vector."""
        return int(self.table.shape[1])

    def features(self, batch: Batch, spec: "StaticSpec") -> Values:
        """Return each author's vector, with shape (n_authors, width). No text gives zeros."""
        weights = self._count_tokens(words_by_author(batch, spec.text))
        weights.data = _damped(weights.data)
        # SciPy adds each row in the order of the ids, so a vector does not depend on its batch.
        vectors: Values = weights @ self._single_precision_table
        lengths = np.sqrt(np.einsum("nd,nd->n", vectors, vectors))
        lengths[lengths == 0] = 1
        vectors /= lengths[:, None]
        return vectors

    def token_ids(self, words: Iterable[str]) -> NDArray[np.int32]:
        """Return the ids of these words' tokens, one after another."""
        return self._word_tokenizer.unpack(self._word_tokenizer.packed_ids(words))

    def parts_by_word(self, count_by_word: Mapping[str, int]) -> Floats:
        """Split an author's vector among their distinct words, with shape (n_words, width).

        A token's part is spread evenly over its uses, which may lie in different words.
        """
        tokens_by_word = self._count_tokens([word] for word in count_by_word)
        word_counts = np.array(list(count_by_word.values()), np.float32)
        token_counts = (word_counts @ tokens_by_word)[tokens_by_word.indices]
        tokens_by_word.data *= _damped(token_counts) / token_counts
        parts = word_counts[:, None] * (tokens_by_word @ self._single_precision_table)
        length = np.linalg.norm(parts.sum(axis=0, dtype=np.float64))
        return np.asarray(parts / (length or 1), np.float64)

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        """Return the table and the tokenizer, for a model file."""
        return {
            "table": self.table.ravel().view(np.uint16),  # see `StaticSpec.load`
            "tokenizer": np.frombuffer(self.tokenizer, np.uint8),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the files without what is made from them when it is needed."""
        return StaticVectors, (self.table, self.tokenizer)

    @lazy
    def _word_tokenizer(self) -> WordTokenizer:
        """Load the tokenizer."""
        return WordTokenizer(self.tokenizer, len(self.table))

    @lazy
    def _single_precision_table(self) -> Values:
        """Convert the table once, since arithmetic in half precision is slow."""
        return self.table.astype(np.float32)

    def _count_tokens(self, texts: Iterable[Sequence[str]]) -> Any:
        """Count the tokens in lists of words, as a sparse matrix with shape (n_texts, n_tokens)."""
        packed = [self._word_tokenizer.packed_ids(words) for words in texts]
        token_ids = self._word_tokenizer.unpack(b"".join(packed))
        row_starts = np.cumsum([0, *map(len, packed)]) // ID_BYTES
        ones = np.ones(len(token_ids), np.float32)
        counts = late_import("scipy.sparse").csr_array(
            (ones, token_ids.copy(), row_starts), shape=(len(packed), len(self.table))
        )
        counts.sum_duplicates()
        return counts


def _damped(counts: Values) -> Values:
    """Return 1 + ln of each count. With raw counts, common words swamp a long author's vector."""
    return np.asarray(1 + np.log(counts), np.float32)


class _StaticFitter:
    """Collects the training authors' vectors. The table learns nothing from them."""

    def __init__(self, spec: "StaticSpec") -> None:
        """Open the vectors, and start with no authors."""
        self._spec = spec
        self._vectors = spec.vectors
        self._features_by_batch: list[Values] = []

    def add(self, batch: Batch) -> None:
        """Embed the next authors."""
        self._features_by_batch.append(self._vectors.features(batch, self._spec))

    def finish(self) -> FittedFeatures:
        """Return all authors' vectors, with shape (n_authors, width), and the table."""
        features = np.concatenate(self._features_by_batch)
        return FittedFeatures(features, self._vectors, features.nbytes)


class StaticSpec(NamedTuple):
    """The feature spec for static vectors.

    Attributes:
        name: "wordllama", a folder, or the name of a model on the hub.
        revision: A branch, tag or commit on the hub. Empty means the main branch.
        text: How the posts are normalised first.
    """

    name: str
    revision: str
    text: Normalisation

    @property
    def batch_size(self) -> int:
        """How many characters a batch should have: as many as for terms."""
        return BATCH_SIZE

    @property
    def vectors(self) -> StaticVectors:
        """The vectors of this name. All languages and traits share them, also in a model file."""
        key = (self.name, self.revision, last_change(self.name))
        vectors = _open_vectors.get(key)
        if vectors is None:
            files = read_static_files(self.name, self.revision)
            # If another thread opens them meanwhile, both use those that were stored first.
            vectors = _open_vectors.setdefault(key, StaticVectors(files.table, files.tokenizer))
        return vectors

    def new_fitter(self, for_search: bool) -> _StaticFitter:
        """Start embedding the training authors. A search needs the same as a saved model."""
        return _StaticFitter(self)

    def load(self, arrays: Arrays, width: int) -> StaticVectors:
        """Rebuild the vectors from what `StaticVectors.arrays` gave.

        The table is stored as the bits of its numbers. The archive checks floats by their least
        and greatest value, which in half precision is far slower than the check here.
        """
        table = arrays("table", np.uint16).view(np.float16).reshape(-1, width)
        if not np.isfinite(table).all():
            raise ValueError("the static vectors are not finite")
        return StaticVectors(table, arrays("tokenizer", np.uint8).tobytes())
