"""Reading a pretrained sentence encoder from a folder, or from the Hugging Face hub.

The files are laid out as sentence-transformers does it, with the network exported to ONNX.
"""

import json
from typing import NamedTuple, Self

from microtc_cli.errors import DataError
from microtc_cli.features.pretrained import PretrainedFiles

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


def read_encoder_files(name: str, *, revision: str = "", prefix: str | None = None) -> EncoderFiles:
    """Read an encoder, and download it first if need be.

    Args:
        name: A folder, or else the name of a model on the hub.
        revision: A branch, tag or commit on the hub. Empty means the main branch.
        prefix: What to put before each text. None takes what the model states.

    Raises:
        DataError: If there is no such model, or it has not been converted to ONNX.
    """
    files = PretrainedFiles(name, revision)
    tokenizer = files.read("tokenizer.json")
    if not tokenizer and not files.read_json("config.json"):
        raise DataError(f"The encoder {name} is no model's folder, and is not found on the hub.")

    graph = _read_graph(files) if tokenizer else b""
    if not graph or not tokenizer:
        raise DataError(
            f"The encoder {name} has no ONNX file with a tokenizer.json. "
            "Convert it, and then name the folder:\n"
            '  pip install "optimum-onnx[onnxruntime]" sentence-transformers\n'
            f"  optimum-cli export onnx -m {name} full\n"
            "  optimum-cli onnxruntime quantize --avx512_vnni --onnx_model full -o encoder"
        )

    settings = EncoderSettings(
        pooling=_read_pooling(files),
        prefix=_read_prefix(files) if prefix is None else prefix,
        length=_read_length(files),
    )
    return EncoderFiles(graph, tokenizer, settings.to_json())


def _read_graph(files: PretrainedFiles) -> bytes:
    """Read the most preferred ONNX file that a model has. The result is empty if it has none."""
    for path in _GRAPH_PATHS:
        graph = files.read(path)
        if graph:
            return graph
    return b""


def _read_pooling(files: PretrainedFiles) -> str:
    """Find out how a model pools the vectors of its tokens."""
    config = files.read_json("1_Pooling/config.json")
    for pooling in _STATED_POOLINGS:
        if config.get(f"pooling_mode_{pooling}"):
            return pooling
    return _DEFAULT_POOLING


def _read_prefix(files: PretrainedFiles) -> str:
    """Find a model's default prompt, or else its prompt for queries. Most models have neither."""
    config = files.read_json("config_sentence_transformers.json")
    prompts: dict[str, str] = config.get("prompts") or {}
    prompt_name = config.get("default_prompt_name") or "query"
    return prompts.get(prompt_name, "")


def _read_length(files: PretrainedFiles) -> int:
    """Find out how many tokens a model is to read at once."""
    length = files.read_json("sentence_bert_config.json").get("max_seq_length")
    if not length:
        length = files.read_json("tokenizer_config.json").get("model_max_length")
    if not length:
        return _MAX_PIECE_LENGTH
    return int(min(length, _MAX_PIECE_LENGTH))
