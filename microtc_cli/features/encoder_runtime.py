"""Running a pretrained sentence encoder with ONNX Runtime: from one post to its vector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Values
from microtc_cli.errors import DataError
from microtc_cli.features.encoder_files import EncoderFiles
from microtc_cli.features.encoder_settings import POOLED_OUTPUT, EncoderSettings, unit_length
from microtc_cli.features.encoder_tokens import PieceTokenizer
from microtc_cli.features.onnx_graph import has_external_data
from microtc_cli.features.pretrained import import_encoder_library

_LOG_ONLY_FATAL_ERRORS = 4  # a level of ONNX Runtime. Other errors are raised, and we report them

# numpy's names for the generations of x86 processors that have AVX-512 VNNI.
_GENERATIONS_WITH_VNNI = {"AVX512_CLX", "AVX512_ICL", "AVX512_SPR"}


class EncoderRuntime:
    """An encoder that is loaded and ready to run. Several threads may use it at once."""

    def __init__(self, files: EncoderFiles) -> None:
        """Load the network and the tokenizer.

        Raises:
            DataError: If a library is missing, or the files are not those of a usable encoder.
        """
        onnxruntime = import_encoder_library("onnxruntime")
        tokenizers = import_encoder_library("tokenizers")
        # ONNX Runtime would read such files from the disk of whoever opens the model.
        if has_external_data(files.graph):
            raise DataError(
                "its encoder keeps weights in other files, which are never read. "
                "Convert it to one file."
            )
        try:
            self._session = _start_session(onnxruntime, files.graph)
            self._settings = EncoderSettings.from_json(files.settings)
            self._tokenizer = PieceTokenizer(tokenizers, files.tokenizer, self._settings)
        except Exception as error:  # neither library has a class for its errors
            raise DataError(f"its encoder cannot be opened ({error}).") from None

    def embed(self, post: str) -> NDArray[np.float16]:
        """Return a post's vector, with shape (width,). A long post has the mean of its pieces'.

        Pieces are run one at a time. A quantised graph scales its numbers by the whole batch, so
        in a batch a vector would depend on its neighbours.
        """
        pieces = self._tokenizer.pieces(post)
        try:
            total = sum(self._embed_piece(piece) for piece in pieces)
        except Exception as error:  # from ONNX Runtime, or from a layer of the wrong width
            raise DataError(f"its encoder does not turn tokens into vectors ({error}).") from None
        mean = np.nan_to_num(total / len(pieces))
        return np.asarray(mean, np.float16)

    def _embed_piece(self, token_ids: list[int]) -> Values:
        """Return the vector of a text that the network can read at once, at unit length."""
        if not token_ids:  # an empty text, and a tokenizer without special tokens
            return np.zeros_like(self._embed_piece([0]))
        output = self._run(token_ids)
        is_pooled = output.ndim == 1
        if is_pooled:
            return unit_length(output)
        return unit_length(self._settings.sentence_vector(output, self._tokenizer.n_prefix_tokens))

    def _run(self, token_ids: list[int]) -> Values:
        """Run the network on one text. The output has shape (width,) or (n_tokens, width)."""
        input_ids = np.array([token_ids], np.int64)
        known_inputs = {
            "input_ids": input_ids,
            "attention_mask": np.ones_like(input_ids),
            "token_type_ids": np.zeros_like(input_ids),
        }
        inputs = {node.name: known_inputs[node.name] for node in self._session.get_inputs()}
        output_names = [output.name for output in self._session.get_outputs()]
        wanted = [POOLED_OUTPUT] if POOLED_OUTPUT in output_names else output_names[:1]
        [batch_output] = self._session.run(wanted, inputs)
        [text_output] = batch_output
        return np.asarray(text_output)


def _start_session(onnxruntime: Any, graph: bytes) -> Any:
    """Load a graph to run on one core. Posts are spread over the cores by our own threads."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _LOG_ONLY_FATAL_ERRORS
    # Otherwise the runtime would guess the format from the bytes.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # On x86 processors without VNNI, the fast product of 8-bit matrices overflows its 16-bit sums.
    # The exact product gives the same numbers as VNNI does, but takes half as long again.
    if not _surely_has_vnni():
        options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _surely_has_vnni() -> bool:
    """Tell whether numpy has found that the processor sums 8-bit products in 32 bits."""
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {})
    return not _GENERATIONS_WITH_VNNI.isdisjoint(extensions.get("found", []))
