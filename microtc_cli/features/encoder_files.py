"""Reading a pretrained sentence encoder from a folder, or from the Hugging Face hub.

The files are laid out as sentence-transformers does it, with the network exported to ONNX.
"""

from pathlib import Path
from typing import NamedTuple

from microtc_cli.errors import DataError
from microtc_cli.features.encoder_modules import (
    Module,
    PoolingSteps,
    pools_prefix,
    read_modules,
    read_pooling_steps,
)
from microtc_cli.features.encoder_settings import POOLED_OUTPUT, EncoderSettings
from microtc_cli.features.onnx_graph import output_names
from microtc_cli.features.pretrained import PretrainedFiles

# In order of preference, since a quantised graph is smaller and faster than the full one. The
# order is the same on every processor, so that all of them train the same model. The hub is asked
# for each name, and a pattern matches only in a folder.
_GRAPH_NAMES = [
    "model_quantized.onnx",
    "model_quint8_avx2.onnx",
    "model_qint8_avx512_vnni.onnx",
    "model_qint8_avx512.onnx",
    "model_qint8_arm64.onnx",
    "model_qint8_*.onnx",
    "model_quint8_*.onnx",
    "model.onnx",
]

# In tokens. Attention takes quadratic time, and some tokenizers state a huge length for "no limit".
_MAX_PIECE_LENGTH = 512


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
        DataError: If the model cannot be read, has not been converted to ONNX, or states a step
            that cannot be followed.
    """
    files = PretrainedFiles(name, revision)
    modules = read_modules(files)
    transformer = modules[0]

    tokenizer = files.read(transformer.file("tokenizer.json"))
    if not tokenizer and not files.read_json(transformer.file("config.json")):
        at_revision = f" at the revision {revision}" if revision else ""
        raise DataError(
            f"The encoder {name} is no model's folder, and is not found on the hub{at_revision}."
        )

    graph = _read_graph(files, transformer) if tokenizer else None
    if not graph or not tokenizer:
        raise DataError(
            f"The encoder {name} has no ONNX file with a tokenizer.json. "
            "Convert it, and then name the folder:\n"
            '  pip install "optimum-onnx[onnxruntime]" sentence-transformers\n'
            f"  optimum-cli export onnx -m {name} full\n"
            "  optimum-cli onnxruntime quantize --avx512_vnni --onnx_model full -o encoder"
        )

    if prefix is None:
        prefix = _read_prefix(files)
    settings = _read_settings(files, modules, graph, prefix)
    return EncoderFiles(graph, tokenizer, settings.to_json())


def _read_graph(files: PretrainedFiles, transformer: Module) -> bytes | None:
    """Read the most preferred ONNX file that a model has, if it has any."""
    for name in _GRAPH_NAMES:
        for pattern in (transformer.file(f"onnx/{name}"), transformer.file(name)):
            for path in _matching_paths(files, pattern):
                graph = files.read(path)
                if graph:
                    return graph
    return None


def _matching_paths(files: PretrainedFiles, pattern: str) -> list[str]:
    """List the paths that a pattern may stand for."""
    if "*" not in pattern:
        return [pattern]
    if not files.is_folder:
        return []
    folder = Path(files.name)
    return sorted(file.relative_to(folder).as_posix() for file in folder.glob(pattern))


def _read_settings(
    files: PretrainedFiles, modules: list[Module], graph: bytes, prefix: str
) -> EncoderSettings:
    """Gather what a model states about the steps before and after its graph."""
    if not _pools_by_itself(files, graph):
        steps = read_pooling_steps(files, modules)
    elif prefix and not pools_prefix(files, modules):
        raise DataError(
            f"The encoder {files.name} cannot be used: it leaves the prefix out of its pooling, "
            "but its ONNX graph pools all tokens. Use a graph that gives each token's vector, "
            'or set encoder_prefix = "".'
        )
    else:
        steps = PoolingSteps()

    transformer = modules[0]
    config = files.read_json(transformer.file("sentence_bert_config.json"))
    return EncoderSettings(
        pooling=steps.pooling,
        prefix=prefix,
        length=_read_length(files, transformer),
        layers=steps.layers,
        pools_prefix=steps.pools_prefix,
        lowercase=bool(config.get("do_lower_case")),
        framing="joint",
    )


def _pools_by_itself(files: PretrainedFiles, graph: bytes) -> bool:
    """Tell whether a graph was exported with its pooling and all later layers inside it."""
    try:
        return POOLED_OUTPUT in output_names(graph)
    except DataError as error:
        raise DataError(f"{files.name}: ", error.message) from None


def _read_prefix(files: PretrainedFiles) -> str:
    """Find a model's default prompt, or else its prompt for queries. Most models have neither."""
    config = files.read_json("config_sentence_transformers.json")
    prompts: dict[str, str] = config.get("prompts") or {}
    prompt_name = config.get("default_prompt_name") or "query"
    return prompts.get(prompt_name) or ""


def _read_length(files: PretrainedFiles, transformer: Module) -> int:
    """Find out how many tokens a model is to read at once."""
    length = files.read_json(transformer.file("sentence_bert_config.json")).get("max_seq_length")
    if not length:
        length = files.read_json(transformer.file("tokenizer_config.json")).get("model_max_length")
    n_positions = files.read_json(transformer.file("config.json")).get("max_position_embeddings")

    limits = [length, n_positions, _MAX_PIECE_LENGTH]
    return int(min(limit for limit in limits if isinstance(limit, int | float) and limit > 0))
