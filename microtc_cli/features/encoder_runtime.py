"""Running a pretrained sentence encoder with ONNX Runtime: from one post to its vector."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Values
from microtc_cli.errors import DataError
from microtc_cli.features.encoder_files import EncoderFiles, EncoderSettings
from microtc_cli.features.pretrained import import_encoder_library

# The key under which a graph names another file. ONNX Runtime would read that file from the disk
# of whoever opens the model, so a graph that has this key is refused.
_EXTERNAL_DATA_KEY = b"location"

_LOG_ONLY_FATAL_ERRORS = 4  # a level of ONNX Runtime. Other errors are raised, and we report them

_POOLED_OUTPUT = "sentence_embedding"  # a graph with this output does its own pooling


class EncoderRuntime:
    """An encoder that is loaded and ready to run. Several threads may use it at once."""

    def __init__(self, files: EncoderFiles) -> None:
        """Load the network and the tokenizer.

        Raises:
            DataError: If a library is missing, or the files are not those of a usable encoder.
        """
        onnxruntime = import_encoder_library("onnxruntime")
        tokenizers = import_encoder_library("tokenizers")
        if _EXTERNAL_DATA_KEY in files.graph:
            raise DataError(
                "its encoder keeps weights in other files, which are never read. "
                "Convert it to one file."
            )
        try:
            self._session = _start_session(onnxruntime, files.graph)
            self._tokenizer = _load_tokenizer(tokenizers, files.tokenizer)
            self._settings = EncoderSettings.from_json(files.settings)
        except Exception as error:  # neither library has a class for its errors
            raise DataError(f"its encoder cannot be opened ({error}).") from None
        self._ids_before, self._ids_after = _framing_ids(self._tokenizer, self._settings.prefix)

    def embed(self, post: str) -> NDArray[np.float16]:
        """Return a post's vector, with shape (width,). A long post has the mean of its pieces'.

        Pieces are run one at a time. A quantised graph scales its numbers by the whole batch, so
        in a batch a vector would depend on its neighbours.
        """
        valid_text = post.encode(errors="replace").decode()  # a lone surrogate would be refused
        token_ids = self._tokenizer.encode(valid_text, add_special_tokens=False).ids

        n_framing_ids = len(self._ids_before) + len(self._ids_after)
        room = max(self._settings.length - n_framing_ids, 1)
        pieces = _split_evenly(token_ids, room)

        total = sum(self._embed_piece(piece) for piece in pieces)
        mean = np.nan_to_num(total / len(pieces))
        return np.asarray(mean, np.float16)

    def _embed_piece(self, token_ids: list[int]) -> Values:
        """Return the vector of a text that the network can read at once, at unit length."""
        output = self._run([*self._ids_before, *token_ids, *self._ids_after])
        is_pooled = output.ndim == 1
        vector = output if is_pooled else _pool(output, self._settings.pooling)
        length = np.linalg.norm(vector)
        return np.asarray(vector / (length or 1))

    def _run(self, token_ids: list[int]) -> Values:
        """Run the network on one text. The output has shape (width,) or (n_tokens, width)."""
        input_ids = np.array([token_ids], np.int64)
        known_inputs = {
            "input_ids": input_ids,
            "attention_mask": np.ones_like(input_ids),
            "token_type_ids": np.zeros_like(input_ids),
        }
        output_names = [output.name for output in self._session.get_outputs()]
        wanted = [_POOLED_OUTPUT] if _POOLED_OUTPUT in output_names else output_names[:1]
        try:
            inputs = {node.name: known_inputs[node.name] for node in self._session.get_inputs()}
            [batch_output] = self._session.run(wanted, inputs)
            [text_output] = batch_output
        except Exception as error:
            raise DataError(f"its encoder does not turn tokens into vectors ({error}).") from None
        return np.asarray(text_output)


def _start_session(onnxruntime: Any, graph: bytes) -> Any:
    """Load a graph to run on one core. Posts are spread over the cores by our own threads."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _LOG_ONLY_FATAL_ERRORS
    # Otherwise the runtime would guess the format from the bytes.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _load_tokenizer(tokenizers: Any, tokenizer_json: bytes) -> Any:
    """Load a tokenizer that neither pads nor truncates, since long posts are cut into pieces."""
    tokenizer = tokenizers.Tokenizer.from_str(tokenizer_json.decode())
    tokenizer.padding = None
    tokenizer.truncation = None
    return tokenizer.compile()


def _framing_ids(tokenizer: Any, prefix: str) -> tuple[list[int], list[int]]:
    """Return the token ids that go before each piece, and those that go after it.

    For BERT these are [CLS] with the prefix, and [SEP]. If a tokenizer adds any special tokens, the
    last of them is taken to close the text.
    """
    framed_prefix = list(tokenizer.encode(prefix).ids)
    adds_special_tokens = len(tokenizer.encode("").ids) > 0
    if adds_special_tokens:
        return framed_prefix[:-1], framed_prefix[-1:]
    return framed_prefix, []


def _split_evenly(token_ids: list[int], max_length: int) -> list[list[int]]:
    """Cut tokens into the fewest pieces of about equal length. No tokens give one empty piece."""
    n_tokens = len(token_ids)
    n_pieces = max(math.ceil(n_tokens / max_length), 1)
    bounds = [n_tokens * piece // n_pieces for piece in range(n_pieces + 1)]
    return [token_ids[start:end] for start, end in pairwise(bounds)]


def _pool(token_vectors: Values, pooling: str) -> Values:
    """Reduce vectors with shape (n_tokens, width) to one, in the way that the model states."""
    match pooling:
        case "cls_token":
            vector = token_vectors[0]
        case "lasttoken":
            vector = token_vectors[-1]
        case "max_tokens":
            vector = token_vectors.max(axis=0)
        case _:
            vector = token_vectors.mean(axis=0)
    return np.asarray(vector)
