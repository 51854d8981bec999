"""A pretrained sentence encoder, frozen, as an ONNX graph. An author has the mean of their posts' vectors."""

import json
import os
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
from microtc_cli.errors import DataError, import_extra
from microtc_cli.features.specs import Arrays, FittedFeatures
from microtc_cli.processes import in_threads, lazy
from microtc_cli.text.excerpts import excerpt, shuffled
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import Batch, normalised

_GRAPHS = [
    f"{folder}model{kind}.onnx"
    for kind in ("_quantized", "_quint8_avx2", "")
    for folder in ("onnx/", "")
]
_POOLINGS = {
    "cls_token": lambda rows: rows[0],
    "max_tokens": lambda rows: rows.max(0),
    "lasttoken": lambda rows: rows[-1],
}
_LONGEST_PIECE, _MOST_KEPT = 512, 400_000

vectors: dict[
    bytes, NDArray[np.float16]
] = {}  # of the posts that this process has embedded, by a digest
_opened: WeakValueDictionary[tuple[str, float], "Encoder"] = WeakValueDictionary()


def _library(name: str) -> Any:
    return import_extra(name, "An encoder", "encoder")


@dataclass(frozen=True, eq=False)
class Encoder:
    graph: bytes
    tokenizer: bytes
    settings: bytes  # JSON: its pooling, prefix and length

    @lazy
    def _parts(self) -> tuple[Any, Any, dict[str, Any]]:
        runtime, tokenizers = _library("onnxruntime"), _library("tokenizers")
        if b"location" in self.graph:  # the key under which a graph names another file
            raise DataError(
                "its encoder keeps weights in other files, which are never read. Convert it to one file."
            )
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.add_session_config_entry("session.load_model_format", "ONNX")
        try:
            session = runtime.InferenceSession(self.graph, options, ["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_str(self.tokenizer.decode())
            tokenizer.padding = tokenizer.truncation = None
            return session, tokenizer.compile(), json.loads(self.settings)
        except Exception as error:  # neither library has a class for its errors
            raise DataError(f"its encoder cannot be opened ({error}).") from None

    @lazy
    def _frame(self) -> tuple[list[int], list[int]]:
        """The tokens before and after each piece."""
        _, tokenizer, settings = self._parts
        around = list(tokenizer.encode(settings["prefix"]).ids)
        start = len(around) - bool(len(tokenizer.encode("").ids))
        return around[:start], around[start:]

    @lazy
    def _digest(self) -> bytes:
        return sha256(self.graph + self.tokenizer + self.settings).digest()

    @lazy
    def width(self) -> int:
        return len(self._embed("a"))

    def _piece(self, tokens: list[int]) -> Values:
        session, _, settings = self._parts
        ids, outputs = np.array([tokens], np.int64), [one.name for one in session.get_outputs()]
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        try:
            inputs = {one.name: known[one.name] for one in session.get_inputs()}
            [[found]] = session.run(
                ["sentence_embedding"] if "sentence_embedding" in outputs else outputs[:1], inputs
            )
        except Exception as error:
            raise DataError(f"its encoder does not turn tokens into vectors ({error}).") from None
        pooled = (
            found
            if found.ndim == 1
            else _POOLINGS.get(settings["pooling"], lambda rows: rows.mean(0))(found)
        )
        return np.asarray(pooled / (np.linalg.norm(pooled) or 1))

    def _embed(self, post: str) -> NDArray[np.float16]:
        """One piece at a time: a quantised graph scales by its batch, so a vector would depend on its neighbours."""
        (before, after), (_, tokenizer, settings) = self._frame, self._parts
        tokens = tokenizer.encode(
            post.encode(errors="replace").decode(), add_special_tokens=False
        ).ids
        count = -(-len(tokens) // max(settings["length"] - len(before) - len(after), 1)) or 1
        pieces = (
            tokens[len(tokens) * part // count : len(tokens) * (part + 1) // count]
            for part in range(count)
        )
        return np.nan_to_num(
            sum(self._piece([*before, *piece, *after]) for piece in pieces) / count
        ).astype(np.float16)

    def by_post(self, written: list[str], options: Normalisation, jobs: int = 1) -> Values:
        posts = normalised(
            written, options._replace(lowercase=False)
        )  # the case is its tokenizer's business
        keys = [
            blake2b(post.encode(errors="replace"), digest_size=16, key=self._digest).digest()
            for post in posts
        ]
        found = {key: vectors.get(key) for key in keys}
        new = {key: post for key, post in zip(keys, posts, strict=True) if found[key] is None}
        if len(vectors) > _MOST_KEPT:
            vectors.clear()
        for key, vector in zip(new, in_threads(self._embed, new.values(), jobs), strict=True):
            vectors[key] = found[key] = vector
        return np.array([found[key] for key in keys], np.float32).reshape(len(posts), self.width)

    def features(self, batch: Batch, source: "EncoderSpec") -> Values:
        """An author without text has zeros."""
        authors = list(map(source.posts, batch.authors))
        by_post = self.by_post([post for own in authors for post in own], source.text, batch.jobs)
        found = np.split(by_post, np.cumsum(list(map(len, authors)))[:-1])
        return np.array([own.sum(0) / max(len(own), 1) for own in found], np.float32)

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        return {
            name: np.frombuffer(getattr(self, name), np.uint8)
            for name in ("graph", "tokenizer", "settings")
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.graph, self.tokenizer, self.settings)


def _file(name: str, path: str) -> bytes:
    """Of a folder, or of a model on the hub. It is empty if there is none."""
    if os.path.isdir(name):
        return Path(name, path).read_bytes() if Path(name, path).is_file() else b""
    hub = _library("huggingface_hub")
    try:
        return Path(hub.hf_hub_download(name, path)).read_bytes()
    except (hub.errors.EntryNotFoundError, hub.errors.HfHubHTTPError, hub.errors.HFValidationError):
        return b""


def open_encoder(name: str) -> Encoder:
    def stated(path: str) -> dict[str, Any]:
        return dict(json.loads(_file(name, path) or "{}"))

    if not (tokenizer := _file(name, "tokenizer.json")) and not stated("config.json"):
        raise DataError(f"The encoder {name} is no model's folder, and is not found on the hub.")
    if not tokenizer or not (
        graph := next(filter(None, (_file(name, path) for path in _GRAPHS)), None)
    ):
        raise DataError(
            f"The encoder {name} has no ONNX file with a tokenizer.json. Convert it, and then name the folder:\n"
            '  pip install "optimum-onnx[onnxruntime]" sentence-transformers\n'
            f"  optimum-cli export onnx -m {name} full\n"
            "  optimum-cli onnxruntime quantize --avx512_vnni --onnx_model full -o encoder"
        )
    pooling, prompts = stated("1_Pooling/config.json"), stated("config_sentence_transformers.json")
    length = stated("sentence_bert_config.json").get("max_seq_length")
    length = length or stated("tokenizer_config.json").get("model_max_length")
    settings = {
        "pooling": next(
            (kind for kind in _POOLINGS if pooling.get(f"pooling_mode_{kind}")), "mean_tokens"
        ),
        "prefix": (prompts.get("prompts") or {}).get(
            prompts.get("default_prompt_name") or "query", ""
        ),
        "length": int(min(length or _LONGEST_PIECE, _LONGEST_PIECE)),
    }
    return Encoder(graph, tokenizer, json.dumps(settings).encode())


class _Embedding(list[Values]):
    def __init__(self, source: "EncoderSpec") -> None:
        self._source, self._encoder = source, source.encoder

    def add(self, batch: Batch) -> None:
        self.append(self._encoder.features(batch, self._source))

    def finish(self) -> FittedFeatures:
        return FittedFeatures(features := np.concatenate(self), self._encoder, features.nbytes)


class EncoderSpec(NamedTuple):
    """A source: the encoder of this name, on so many characters of each author."""

    name: str
    limit: int
    text: Normalisation

    @property
    def batch_size(self) -> int:
        return 50_000

    @property
    def encoder(self) -> Encoder:
        """One for all languages and traits, as long as its folder is unchanged."""
        key = (
            self.name,
            max((path.stat().st_mtime for path in Path(self.name).rglob("*")), default=0),
        )
        return _opened.get(key) or _opened.setdefault(key, open_encoder(self.name))

    def posts(self, posts: Posts) -> list[str]:
        """The same that excerpts begin with, so that those need few new vectors."""
        return excerpt(shuffled(posts), self.limit)

    def learning(self, for_search: bool) -> _Embedding:
        return _Embedding(self)

    def load(self, arrays: Arrays, width: int) -> Encoder:
        return Encoder(
            *(arrays(name, np.uint8).tobytes() for name in ("graph", "tokenizer", "settings"))
        )
