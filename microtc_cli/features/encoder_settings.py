"""What surrounds an encoder's network: its prefix, its pooling, and the layers that follow.

A model file holds these settings as JSON, so the names of their fields and values are fixed.
"""

from collections.abc import Callable
from typing import Literal, Self

import msgspec
import numpy as np

from microtc_cli.arrays import Values
from microtc_cli.processes import late_import

Pooling = Literal[
    "cls_token",
    "max_tokens",
    "mean_tokens",
    "mean_sqrt_len_tokens",
    "weightedmean_tokens",
    "lasttoken",
]

POOLED_OUTPUT = "sentence_embedding"  # a graph with this output holds its pooling and layers

WEIGHT_TYPE = np.dtype("<f4")


def _sigmoid(vector: Values) -> Values:
    """Apply the logistic function."""
    return np.asarray(late_import("scipy.special").expit(vector))


def _gelu(vector: Values) -> Values:
    """Multiply each value by the normal distribution function of it."""
    return np.asarray(vector * late_import("scipy.special").ndtr(vector))


# By the names of their classes in torch.nn.
ACTIVATIONS: dict[str, Callable[[Values], Values]] = {
    "Identity": lambda vector: vector,
    "Tanh": np.tanh,
    "ReLU": lambda vector: np.maximum(vector, 0),
    "Sigmoid": _sigmoid,
    "GELU": _gelu,
    "SiLU": lambda vector: vector * _sigmoid(vector),
}


class Dense(msgspec.Struct, frozen=True, tag=True):
    """A linear layer and its activation.

    Attributes:
        weights: The bytes of a matrix of `WEIGHT_TYPE`, with shape (n_outputs, n_inputs).
        bias: The bytes of a vector of `WEIGHT_TYPE`, with shape (n_outputs,).
        activation: A key of `ACTIVATIONS`.
    """

    weights: bytes
    bias: bytes
    activation: str

    def apply(self, vector: Values) -> Values:
        """Map a vector with shape (n_inputs,) to one with shape (n_outputs,)."""
        bias = np.frombuffer(self.bias, WEIGHT_TYPE)
        weights = np.frombuffer(self.weights, WEIGHT_TYPE).reshape(len(bias), -1)
        return ACTIVATIONS[self.activation](weights @ vector + bias)


class Normalize(msgspec.Struct, frozen=True, tag=True):
    """A layer that scales a vector to unit length."""

    def apply(self, vector: Values) -> Values:
        """Scale the vector."""
        return unit_length(vector)


Layer = Dense | Normalize


class EncoderSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How an encoder is meant to be used.

    A model file of 0.3.0 has only the first three fields. The defaults of the others give the
    vectors that such a model was trained on.

    Attributes:
        pooling: How the vectors of a text's tokens become one vector. The results of several
            poolings are concatenated.
        prefix: What is put before each text, such as "query: ".
        length: The most tokens that it reads at once.
        layers: What is applied to the pooled vector, in order.
        pools_prefix: Whether the tokens of the prefix take part in the pooling.
        lowercase: Whether the text is put in lower case before it is tokenised.
        framing: "joint" tokenises the prefix with the text, as sentence-transformers does.
            "separate" tokenises it alone, and puts the last special token after the text.
    """

    pooling: Pooling | tuple[Pooling, ...]
    prefix: str
    length: int
    layers: tuple[Layer, ...] = ()
    pools_prefix: bool = True
    lowercase: bool = False
    framing: Literal["joint", "separate"] = "separate"

    def to_json(self) -> bytes:
        """Write the settings as a model file holds them."""
        return msgspec.json.encode(self)

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        """Read and check what `to_json` wrote."""
        return msgspec.json.decode(data, type=cls)

    def sentence_vector(self, token_vectors: Values, n_prefix_tokens: int) -> Values:
        """Pool vectors with shape (n_tokens, width), and apply the layers.

        Args:
            token_vectors: The network's output for one text.
            n_prefix_tokens: How many of the first tokens belong to the prefix.
        """
        first = 0 if self.pools_prefix else min(n_prefix_tokens, len(token_vectors) - 1)
        poolings = (self.pooling,) if isinstance(self.pooling, str) else self.pooling
        vector = np.concatenate([_pool(token_vectors, pooling, first) for pooling in poolings])
        for layer in self.layers:
            vector = layer.apply(vector)
        return vector


def unit_length(vector: Values) -> Values:
    """Scale a vector to a length of 1. Zeros stay zeros."""
    return np.asarray(vector / (np.linalg.norm(vector) or 1))


def _pool(token_vectors: Values, pooling: Pooling, first: int) -> Values:
    """Reduce vectors with shape (n_tokens, width) to one, without the tokens before `first`."""
    pooled_tokens = token_vectors[first:]
    match pooling:
        case "cls_token":
            vector = pooled_tokens[0]
        case "lasttoken":
            vector = pooled_tokens[-1]
        case "max_tokens":
            vector = pooled_tokens.max(axis=0)
        case "mean_tokens":
            vector = pooled_tokens.mean(axis=0)
        case "mean_sqrt_len_tokens":
            vector = pooled_tokens.sum(axis=0) / np.sqrt(len(pooled_tokens))
        case "weightedmean_tokens":
            positions = np.arange(first, len(token_vectors)) + 1
            vector = np.average(pooled_tokens, axis=0, weights=positions)
    return np.asarray(vector)
