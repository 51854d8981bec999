"""Looking into an ONNX file without loading it.

The file is a protobuf message. The few field numbers that matter here come from `onnx.proto`,
where they never change, so the large `onnx` package is not needed.
"""

from typing import Any

from microtc_cli.errors import DataError
from microtc_cli.features.pretrained import import_encoder_library

# Every way to a tensor: for each type of message, the types of its fields by their numbers.
_WAYS_TO_TENSORS = {
    "Model": {7: "Graph", 20: "TrainingInfo", 25: "Function"},
    "TrainingInfo": {1: "Graph", 2: "Graph"},
    "Function": {7: "Node", 11: "Attribute"},
    "Graph": {1: "Node", 5: "Tensor", 15: "SparseTensor"},
    "Node": {5: "Attribute"},
    "Attribute": {
        5: "Tensor",
        6: "Graph",
        10: "Tensor",
        11: "Graph",
        22: "SparseTensor",
        23: "SparseTensor",
    },
    "SparseTensor": {1: "Tensor", 2: "Tensor"},
}

_MODEL_GRAPH = 7
_GRAPH_OUTPUT = 12
_OUTPUT_NAME = 1
_TENSOR_EXTERNAL_DATA = 13
_TENSOR_DATA_LOCATION = 14  # its value is 0 for data inside the file

_MAX_DEPTH = 100  # protobuf's limit on nested messages, so ONNX Runtime reads no deeper either


def has_external_data(model: bytes) -> bool:
    """Tell whether any tensor keeps its numbers in another file, also in subgraphs and functions.

    Raises:
        DataError: If the bytes are not a protobuf message.
    """
    return _holds_external_tensor(model, "Model", depth=0)


def output_names(model: bytes) -> list[str]:
    """List the outputs of a model's graph.

    Raises:
        DataError: If the bytes are not a protobuf message.
    """
    return [
        name.decode(errors="replace")
        for graph in _contents(model, _MODEL_GRAPH)
        for output in _contents(graph, _GRAPH_OUTPUT)
        for name in _contents(output, _OUTPUT_NAME)
    ]


def _holds_external_tensor(message: bytes, message_type: str, depth: int) -> bool:
    """Search a message, and the messages inside it, for a tensor that refers to another file."""
    if depth > _MAX_DEPTH:
        raise DataError("its encoder cannot be opened (the graph is nested too deeply).")
    if message_type == "Tensor":
        return any(_refers_to_file(field) for field in _fields(message))

    for field in _fields(message):
        field_type = _WAYS_TO_TENSORS[message_type].get(field.field_number)
        if field_type is None:
            continue
        content = field.data
        if isinstance(content, bytes) and _holds_external_tensor(content, field_type, depth + 1):
            return True
    return False


def _refers_to_file(tensor_field: Any) -> bool:
    """Tell whether a field of a tensor says that its numbers are elsewhere."""
    if tensor_field.field_number == _TENSOR_DATA_LOCATION:
        return bool(tensor_field.data != 0)
    return bool(tensor_field.field_number == _TENSOR_EXTERNAL_DATA)


def _contents(message: bytes, field_number: int) -> list[bytes]:
    """Return the strings or messages that a message has under a field number."""
    contents = [field.data for field in _fields(message) if field.field_number == field_number]
    return [content for content in contents if isinstance(content, bytes)]


def _fields(message: bytes) -> Any:
    """Split a message into its fields, each with a `field_number` and its `data`."""
    empty = import_encoder_library("google.protobuf.empty_pb2")
    messages = import_encoder_library("google.protobuf.message")
    unknown_fields = import_encoder_library("google.protobuf.unknown_fields")
    try:
        # The type Empty declares no fields, so all of them are kept as unknown ones.
        return unknown_fields.UnknownFieldSet(empty.Empty.FromString(message))
    except messages.DecodeError:
        raise DataError("its encoder cannot be opened (the graph is no ONNX file).") from None
