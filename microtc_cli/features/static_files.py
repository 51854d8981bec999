"""Reading static vectors: those in the `wordllama` package, or a model in model2vec's format."""

import json
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.errors import DataError
from microtc_cli.features.pretrained import PretrainedFiles, import_encoder_library

WORDLLAMA = "wordllama"  # this name always means the package. A folder can be "./wordllama"

_WORDLLAMA_TENSORS = "weights/l2_supercat_256.safetensors"
_WORDLLAMA_TOKENIZER = "tokenizers/l2_supercat_tokenizer_config.json"

# model2vec puts its files at the top, and sentence-transformers may put them in a module's folder.
_FOLDERS = ("", "0_StaticEmbedding/")


class StaticFiles(NamedTuple):
    """All that is needed to use static vectors.

    Attributes:
        table: The vector of each token, with shape (n_tokens, width).
        tokenizer: The contents of a `tokenizer.json`.
    """

    table: NDArray[np.float16]
    tokenizer: bytes


def is_static(name: str, revision: str = "") -> bool:
    """Tell whether a name stands for static vectors. For a model on the hub, this asks the hub."""
    if name == WORDLLAMA:
        return True
    if os.path.isdir(name):
        return _states_static_vectors(PretrainedFiles(name, revision))
    return _is_static_on_hub(name, revision)


@cache
def _is_static_on_hub(name: str, revision: str) -> bool:
    """Ask the hub once in a process, since a config is asked for its members many times."""
    return _states_static_vectors(PretrainedFiles(name, revision))


def _states_static_vectors(files: PretrainedFiles) -> bool:
    """Tell whether a model's files say that it is a table of vectors."""
    if files.read_json("config.json").get("model_type") == "model2vec":
        return True
    modules = files.read("modules.json") or b""
    return b'.StaticEmbedding"' in modules


def read_static_files(name: str, revision: str = "") -> StaticFiles:
    """Read static vectors, and download them first if need be.

    Args:
        name: "wordllama", a folder, or else the name of a model on the hub.
        revision: A branch, tag or commit on the hub. Empty means the main branch.

    Raises:
        DataError: If the files are missing, or do not hold a table of vectors.
    """
    if name == WORDLLAMA:
        tensors, tokenizer = _read_wordllama(revision)
    else:
        tensors, tokenizer = _read_model2vec(PretrainedFiles(name, revision))

    safetensors = import_encoder_library("safetensors.numpy")
    try:
        table = _token_vectors(safetensors.load(tensors))
        # As model2vec does, leave out the token that stands for all unknown text.
        table[_unknown_token_ids(json.loads(tokenizer))] = 0
    except Exception as error:  # safetensors and NumPy raise many kinds
        raise DataError(
            f"The encoder {name} holds no usable table of static vectors ({error!r}). "
            "Save it again with model2vec."
        ) from None
    return StaticFiles(table, tokenizer)


def _read_wordllama(revision: str) -> tuple[bytes, bytes]:
    """Read the package's tensors and tokenizer. Importing it is slow, and sets up logging."""
    if revision:
        raise DataError(
            "The encoder wordllama is a package, which has no revisions. Remove encoder_revision."
        )
    package = find_spec(WORDLLAMA)
    if package is None or package.origin is None:
        raise DataError(
            "The encoder wordllama needs the encoder extra. "
            'In the project\'s folder, run: pip install ".[encoder]"'
        )
    folder = Path(package.origin).parent
    try:
        tensors = (folder / _WORDLLAMA_TENSORS).read_bytes()
        tokenizer = (folder / _WORDLLAMA_TOKENIZER).read_bytes()
    except OSError as error:
        raise DataError(
            f"The wordllama package lacks its vectors ({error}). "
            'Run: pip install --force-reinstall "wordllama>=0.4,<0.5"'
        ) from None
    return tensors, tokenizer


def _read_model2vec(files: PretrainedFiles) -> tuple[bytes, bytes]:
    """Read a model's tensors and tokenizer."""
    if b'.Dense"' in (files.read("modules.json") or b""):
        raise DataError(
            f"The encoder {files.name} has a Dense layer after its static vectors, "
            "which microtc cannot apply. Choose a model without one."
        )
    for folder in _FOLDERS:
        tensors = files.read(f"{folder}model.safetensors")
        tokenizer = files.read(f"{folder}tokenizer.json")
        if tensors and tokenizer:
            return tensors, tokenizer
    raise DataError(
        f"The encoder {files.name} has no model.safetensors with a tokenizer.json. "
        "Save it again with model2vec."
    )


def _token_vectors(tensors: dict[str, NDArray[Any]]) -> NDArray[np.float16]:
    """Return the vector of each token, with shape (n_tokens, width).

    In model2vec's format, tokens may share rows through a `mapping`, and have `weights`. Both are
    applied here. Half precision halves a model file, and is what both libraries save by default.
    """
    table_name = "embeddings" if "embeddings" in tensors else "embedding.weight"
    table = tensors[table_name]
    if table.ndim != 2 or not table.size:
        raise ValueError("the table needs rows and columns")
    if "mapping" in tensors:
        table = table[tensors["mapping"]]
    if "weights" in tensors:
        table = table * tensors["weights"].astype(np.float32)[:, None]
    halved = table.astype(np.float16)
    if not np.isfinite(halved).all():
        raise ValueError("the table is not finite")
    return halved


def _unknown_token_ids(tokenizer: dict[str, Any]) -> list[int]:
    """Return the id of the unknown token in a parsed `tokenizer.json`, if it has one."""
    model = tokenizer["model"]
    if model.get("unk_id") is not None:  # a unigram model
        return [model["unk_id"]]
    if model.get("unk_token") in model["vocab"]:
        return [model["vocab"][model["unk_token"]]]
    return []
