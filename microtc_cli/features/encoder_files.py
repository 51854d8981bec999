"""Reading a pretrained sentence encoder from a folder, or from the Hugging Face hub.

The files are laid out as sentence-transformers does it, with the network exported to ONNX.
"""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple, Self

from microtc_cli.errors import DataError, import_extra

# In order of preference. A quantised graph is smaller and faster than the full one.
_GRAPH_PATHS = [
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
]

# As sentence-transformers names them. A model that states none of these has the mean taken.
_STATED_POOLINGS = ("cls_token", "max_tokens", "lasttoken")
_DEFAULT_POOLING = "mean_tokens"

# In tokens. Attention takes quadratic time, and some tokenizers state a huge length for "no limit".
_MAX_PIECE_LENGTH = 512


class EncoderSettings(NamedTuple):
    """How an encoder is meant to be used. The field names are keys in a model file.

    Attributes:
        pooling: How the vectors of a text's tokens become one vector.
        prefix: What is put before each text, such as "query: ".
        length: The most tokens that it reads at once.
    """

    pooling: str
    prefix: str
    length: int

    def to_json(self) -> bytes:
        """Write the settings as a model file holds them."""
        return json.dumps(self._asdict()).encode()

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        """Read what `to_json` wrote."""
        settings = json.loads(data)
        return cls(settings["pooling"], settings["prefix"], settings["length"])


class EncoderFiles(NamedTuple):
    """All that is needed to run an encoder.

    Attributes:
        graph: The network, as the contents of an ONNX file.
        tokenizer: The contents of its `tokenizer.json`.
        settings: Its `EncoderSettings`, as JSON.
    """

    graph: bytes
    tokenizer: bytes
    settings: bytes


def import_encoder_library(module: str) -> Any:
    """Import a library of the `encoder` extra, or tell the user how to install it."""
    return import_extra(module, "An encoder", "encoder")


def read_encoder_files(name: str) -> EncoderFiles:
    """Read an encoder, and download it first if need be.

    Args:
        name: A folder, or else the name of a model on the hub.

    Raises:
        DataError: If there is no such model, or it has not been converted to ONNX.
    """
    tokenizer = _read_file(name, "tokenizer.json")
    if not tokenizer and not _read_json(name, "config.json"):
        raise DataError(f"The encoder {name} is no model's folder, and is not found on the hub.")

    graph = _read_graph(name) if tokenizer else b""
    if not graph:
        raise DataError(
            f"The encoder {name} has no ONNX file with a tokenizer.json. "
            "Convert it, and then name the folder:\n"
            '  pip install "optimum-onnx[onnxruntime]" sentence-transformers\n'
            f"  optimum-cli export onnx -m {name} full\n"
            "  optimum-cli onnxruntime quantize --avx512_vnni --onnx_model full -o encoder"
        )

    settings = EncoderSettings(
        pooling=_read_pooling(name), prefix=_read_prefix(name), length=_read_length(name)
    )
    return EncoderFiles(graph, tokenizer, settings.to_json())


def _read_file(name: str, path: str) -> bytes:
    """Read one file of a model. The result is empty if the model has no such file."""
    if not os.path.isdir(name):
        return _download_file(name, path)
    file = Path(name, path)
    return file.read_bytes() if file.is_file() else b""


def _download_file(name: str, path: str) -> bytes:
    """Read one file of a model on the hub, through the hub's cache. It is empty on a refusal."""
    hub = import_encoder_library("huggingface_hub")
    try:
        cached_path = hub.hf_hub_download(name, path)
    except (hub.errors.EntryNotFoundError, hub.errors.HfHubHTTPError, hub.errors.HFValidationError):
        return b""
    return Path(cached_path).read_bytes()


def _read_json(name: str, path: str) -> dict[str, Any]:
    """Read one of a model's JSON files. A missing file states nothing."""
    data = _read_file(name, path)
    return dict(json.loads(data)) if data else {}


def _read_graph(name: str) -> bytes:
    """Read the most preferred ONNX file that a model has. The result is empty if it has none."""
    for path in _GRAPH_PATHS:
        graph = _read_file(name, path)
        if graph:
            return graph
    return b""


def _read_pooling(name: str) -> str:
    """Find out how a model pools the vectors of its tokens."""
    config = _read_json(name, "1_Pooling/config.json")
    for pooling in _STATED_POOLINGS:
        if config.get(f"pooling_mode_{pooling}"):
            return pooling
    return _DEFAULT_POOLING


def _read_prefix(name: str) -> str:
    """Find a model's default prompt, or else its prompt for queries. Most models have neither."""
    config = _read_json(name, "config_sentence_transformers.json")
    prompts: dict[str, str] = config.get("prompts") or {}
    prompt_name = config.get("default_prompt_name") or "query"
    return prompts.get(prompt_name, "")


def _read_length(name: str) -> int:
    """Find out how many tokens a model is to read at once."""
    length = _read_json(name, "sentence_bert_config.json").get("max_seq_length")
    if not length:
        length = _read_json(name, "tokenizer_config.json").get("model_max_length")
    if not length:
        return _MAX_PIECE_LENGTH
    return int(min(length, _MAX_PIECE_LENGTH))
