"""Which ONNX file is chosen, which graphs are refused, and how quantised ones are run."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from support.transformers import embed, network, unit, vectors_of, write_transformer

from microtc_cli import DataError
from microtc_cli.features.encoder_files import read_encoder_files
from microtc_cli.features.onnx_graph import has_external_data


@pytest.fixture(autouse=True)
def tiny(in_a_scratch_folder):
    write_transformer()


@pytest.mark.parametrize(
    "path",
    [
        "onnx/model_qint8_avx512_vnni.onnx",
        "onnx/model_qint8_arm64.onnx",
        "onnx/model_qint8_custom.onnx",
        "model_qint8_avx512.onnx",
    ],
)
def test_a_quantised_graph_is_preferred(path):
    quantised = network()
    quantised.doc_string = "quantised"
    Path("tiny/onnx").mkdir()
    onnx.save(quantised, f"tiny/{path}")
    assert read_encoder_files("tiny").graph == quantised.SerializeToString()


def test_the_word_location_does_not_refuse_a_graph():
    model = network([helper.make_node("Identity", ["vectors"], ["location"])], output="location")
    helper.set_model_props(model, {"location": "allocation"})
    onnx.save(model, "tiny/model.onnx")
    expected = unit(vectors_of("<s> ▁fox </s>").mean(axis=0))
    assert embed("fox") == pytest.approx(expected, abs=1e-3)


def ways_to_tensors(message_type=onnx.ModelProto.DESCRIPTOR, way=()):
    """Yield each chain of fields from a model to a tensor in ONNX's schema, with no field twice."""
    if message_type is TensorProto.DESCRIPTOR:
        yield way
        return
    for field in message_type.fields:
        if field.message_type and field not in way:
            yield from ways_to_tensors(field.message_type, (*way, field))


def model_with_tensor(way, tensor):
    model = onnx.ModelProto()
    message = model
    for field in way:
        child = getattr(message, field.name)
        message = child.add() if hasattr(child, "add") else child
    message.CopyFrom(tensor)
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("tensor", "is_external"),
    [
        (TensorProto(data_location=TensorProto.EXTERNAL), True),
        (TensorProto(external_data=[{"key": "location", "value": "weights.bin"}]), True),
        (TensorProto(data_location=TensorProto.DEFAULT, raw_data=b"location"), False),
    ],
)
def test_external_data_is_found_wherever_the_schema_allows_a_tensor(tensor, is_external):
    verdicts = {has_external_data(model_with_tensor(way, tensor)) for way in ways_to_tensors()}
    assert verdicts == {is_external}


def test_a_truncated_graph_is_refused():
    with pytest.raises(DataError, match="no ONNX file"):
        has_external_data(network().SerializeToString()[:100])


EMBED_IN_A_PROCESS = """
from microtc_cli.features.encoder_files import read_encoder_files
from microtc_cli.features.encoder_runtime import EncoderRuntime
print(*EncoderRuntime(read_encoder_files("tiny")).embed("fox"))
"""


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"),
    reason="it needs qemu-user on x86-64, to emulate a processor without VNNI",
)
def test_a_quantised_product_does_not_saturate_without_vnni():
    # All inputs become 255, and 255 * 127 + 255 * 127 does not fit a signed 16-bit sum.
    weights = np.tile(np.array([127, 32], np.int8), (6, 1))
    nodes = [
        helper.make_node("Abs", ["vectors"], ["sizes"]),
        helper.make_node("Sign", ["sizes"], ["ones"]),
        helper.make_node("DynamicQuantizeLinear", ["ones"], ["bytes", "scale", "zero"]),
        helper.make_node("MatMulInteger", ["bytes", "weights", "zero", "centre"], ["product"]),
        helper.make_node("Cast", ["product"], ["result"], to=TensorProto.FLOAT),
    ]
    tensors = [
        numpy_helper.from_array(weights, "weights"),
        numpy_helper.from_array(np.array(0, np.int8), "centre"),
    ]
    onnx.save(network(nodes, tensors, output="result"), "tiny/model.onnx")

    command = ["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", EMBED_IN_A_PROCESS]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    vector = np.array(printed.split(), float)
    assert vector == pytest.approx(unit(np.array([127, 32])), abs=1e-3)
