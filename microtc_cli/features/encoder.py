"""Vectors from a pretrained sentence encoder, as a kind of feature (see `specs.py`).

The encoder is frozen: nothing in it is trained. An author's features are the mean of the vectors
of some of their posts. `encoder_files.py` reads an encoder, and `encoder_runtime.py` runs it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b, sha256
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Values
from microtc_cli.data import Posts
from microtc_cli.features.encoder_files import EncoderFiles, read_encoder_files
from microtc_cli.features.encoder_runtime import EncoderRuntime
from microtc_cli.features.specs import Arrays, FittedFeatures
from microtc_cli.processes import in_threads, lazy
from microtc_cli.text.excerpts import excerpt, shuffled
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import Batch, normalised

_BATCH_SIZE = 50_000  # in characters: a few seconds' work for a small transformer

_MAX_CACHED_VECTORS = 400_000  # about 300 MB, at 384 numbers of two bytes each
_CACHE_KEY_BYTES = 16  # enough that two posts never get the same key

# The vectors of the posts that this process has embedded, by a digest of the encoder and the post.
# Embedding is by far the slowest step, and folds, excerpts and trials ask for the same posts again.
# A search hands this cache to its workers.
vectors: dict[bytes, NDArray[np.float16]] = {}

# The encoders that are in use, by their name, revision and prefix, and the time at which their
# folder last changed.
_EncoderKey = tuple[str, str, str | None, float]
_open_encoders: WeakValueDictionary[_EncoderKey, "Encoder"] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Encoder:
    """A pretrained encoder: the featuriser of an `EncoderSpec`.

    It holds the contents of its files, so a model that is saved with it needs no download.

    Attributes:
        graph: The network, as the contents of an ONNX file.
        tokenizer: The contents of its `tokenizer.json`.
        settings: Its pooling, prefix and length, as JSON.
    """

    graph: bytes
    tokenizer: bytes
    settings: bytes

    @lazy
    def width(self) -> int:
        """Find the length of a vector, by embedding a word."""
        return len(self._embed("a"))

    def features(self, batch: Batch, spec: "EncoderSpec") -> Values:
        """Average each author's vectors, with shape (n_authors, width). No text gives zeros."""
        posts_by_author = [spec.posts(posts) for posts in batch.authors]
        all_posts = [post for posts in posts_by_author for post in posts]
        post_vectors = self.embed_posts(all_posts, spec.text, batch.jobs)

        ends = np.cumsum([len(posts) for posts in posts_by_author])
        vectors_by_author = np.split(post_vectors, ends[:-1])
        means = [rows.sum(axis=0) / max(len(rows), 1) for rows in vectors_by_author]
        return np.array(means, np.float32)

    def embed_posts(self, written: list[str], options: Normalisation, jobs: int = 1) -> Values:
        """Return the vector of each post, with shape (n_posts, width).

        Args:
            written: The posts as they were written.
            options: The text options to apply first. `lowercase` is ignored, because the encoder's
                tokenizer knows whether its network wants capitals.
            jobs: How many posts are embedded at once, in threads.
        """
        posts = normalised(written, options._replace(lowercase=False))
        keys = [self._cache_key(post) for post in posts]
        vector_by_key = self._look_up_or_embed(dict(zip(keys, posts, strict=True)), jobs)
        matrix = np.array([vector_by_key[key] for key in keys], np.float32)
        return matrix.reshape(len(posts), self.width)  # so that no posts still give two dimensions

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        """Return the contents of the files as arrays of bytes, for a model file."""
        return {
            "graph": np.frombuffer(self.graph, np.uint8),
            "tokenizer": np.frombuffer(self.tokenizer, np.uint8),
            "settings": np.frombuffer(self.settings, np.uint8),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the files without the runtime, which is loaded again when it is needed."""
        return Encoder, (self.graph, self.tokenizer, self.settings)

    @lazy
    def _runtime(self) -> EncoderRuntime:
        """Load the network and its tokenizer."""
        return EncoderRuntime(EncoderFiles(self.graph, self.tokenizer, self.settings))

    def _embed(self, post: str) -> NDArray[np.float16]:
        """Run the network on a normalised post, without the cache."""
        return self._runtime.embed(post)

    @lazy
    def _digest(self) -> bytes:
        """Hash the files, to tell this encoder's vectors from another's in the cache."""
        return sha256(self.graph + self.tokenizer + self.settings).digest()

    def _cache_key(self, post: str) -> bytes:
        """Return the key of a normalised post in `vectors`."""
        data = post.encode(errors="replace")
        return blake2b(data, digest_size=_CACHE_KEY_BYTES, key=self._digest).digest()

    def _look_up_or_embed(
        self, post_by_key: Mapping[bytes, str], jobs: int
    ) -> dict[bytes, NDArray[np.float16]]:
        """Take each post's vector from the cache, or else embed the post and cache its vector."""
        vector_by_key = {}
        new_posts = {}
        for key, post in post_by_key.items():
            cached = vectors.get(key)
            if cached is None:
                new_posts[key] = post
            else:
                vector_by_key[key] = cached

        if len(vectors) > _MAX_CACHED_VECTORS:
            vectors.clear()

        new_vectors = in_threads(self._embed, new_posts.values(), jobs)
        for key, vector in zip(new_posts, new_vectors, strict=True):
            vectors[key] = vector
            vector_by_key[key] = vector
        return vector_by_key


def open_encoder(name: str, *, revision: str = "", prefix: str | None = None) -> Encoder:
    """Read the encoder in a folder, or the one with this name on the hub."""
    files = read_encoder_files(name, revision=revision, prefix=prefix)
    return Encoder(files.graph, files.tokenizer, files.settings)


def last_change(name: str) -> float:
    """Return when anything in an encoder's folder last changed, or 0 for a name on the hub."""
    times = (path.stat().st_mtime for path in Path(name).rglob("*"))
    return max(times, default=0)


class _EncoderFitter:
    """Collects the training authors' vectors. The encoder itself learns nothing from them."""

    def __init__(self, spec: "EncoderSpec") -> None:
        """Open the encoder, and start with no authors."""
        self._spec = spec
        self._encoder = spec.encoder
        self._features_by_batch: list[Values] = []

    def add(self, batch: Batch) -> None:
        """Embed the next authors."""
        self._features_by_batch.append(self._encoder.features(batch, self._spec))

    def finish(self) -> FittedFeatures:
        """Return all authors' vectors, with shape (n_authors, width), and the encoder."""
        features = np.concatenate(self._features_by_batch)
        return FittedFeatures(features, self._encoder, features.nbytes)


class EncoderSpec(NamedTuple):
    """The feature spec for a pretrained encoder's vectors.

    Attributes:
        name: The encoder's folder, or its name on the hub.
        limit: About how many characters of each author are embedded.
        text: How the posts are normalised first.
        revision: A branch, tag or commit on the hub. Empty means the main branch.
        prefix: What is put before each post. None leaves that to the encoder's files.
    """

    name: str
    limit: int
    text: Normalisation
    revision: str = ""
    prefix: str | None = None

    @property
    def batch_size(self) -> int:
        """How many characters a batch should have."""
        return _BATCH_SIZE

    @property
    def encoder(self) -> Encoder:
        """The encoder of this name.

        While its folder is unchanged, all languages and traits get the same object. So it is in
        memory once, and a model file holds it once.
        """
        key = (self.name, self.revision, self.prefix, last_change(self.name))
        encoder = _open_encoders.get(key)
        if encoder is None:
            opened = open_encoder(self.name, revision=self.revision, prefix=self.prefix)
            # If another thread opens it meanwhile, both use the one that was stored first.
            encoder = _open_encoders.setdefault(key, opened)
        return encoder

    def posts(self, posts: Posts) -> list[str]:
        """Choose the posts of an author that are embedded.

        They are those that the author's excerpts begin with, so excerpts need few new vectors.
        """
        return excerpt(shuffled(posts), self.limit)

    def new_fitter(self, for_search: bool) -> _EncoderFitter:
        """Start embedding the training authors. A search needs the same as a saved model."""
        return _EncoderFitter(self)

    def load(self, arrays: Arrays, width: int) -> Encoder:
        """Rebuild an encoder from what `Encoder.arrays` gave."""
        return Encoder(
            graph=arrays("graph", np.uint8).tobytes(),
            tokenizer=arrays("tokenizer", np.uint8).tobytes(),
            settings=arrays("settings", np.uint8).tobytes(),
        )
