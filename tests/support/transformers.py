"""A tiny invented transformer that only looks tokens up, and the files that describe it."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from microtc_cli.features.encoder_files import read_encoder_files
from microtc_cli.features.encoder_runtime import EncoderRuntime

WIDTH = 6
TOKENS = ["<unk>", "<s>", "</s>", "▁", "▁query:", "▁a", "▁red", "▁fox", "▁runs", "▁home"]
TABLE = np.random.default_rng(0).normal(size=(len(TOKENS), WIDTH)).astype(np.float32)


def vectors_of(tokens):
    """Look up tokens that are separated by spaces. The shape is (n_tokens, WIDTH)."""
    return TABLE[[TOKENS.index(token) for token in tokens.split()]]


def unit(vector):
    return vector / np.linalg.norm(vector)


def write_json(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(content), "utf-8")


def tokenizer(template="<s> $A </s>"):
    """Describe a tokenizer that joins a space to the next word, as SentencePiece does."""
    text = {"Sequence": {"id": "A", "type_id": 0}}
    single = [
        text if part == "$A" else {"SpecialToken": {"id": part, "type_id": 0}}
        for part in template.split()
    ]
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {
                token: {"id": token, "ids": [TOKENS.index(token)], "tokens": [token]}
                for token in ("<s>", "</s>")
            },
        },
        "model": {
            "type": "WordPiece",
            "vocab": {token: number for number, token in enumerate(TOKENS)},
            "unk_token": "<unk>",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }


def network(extra_nodes=(), initializers=(), output="vectors"):
    """Build a graph that looks tokens up in `TABLE`. Further nodes may work on its `vectors`."""
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])
    result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
    look_up = helper.make_node("Gather", ["table", "input_ids"], ["vectors"])
    tensors = [numpy_helper.from_array(TABLE, "table"), *initializers]
    graph = helper.make_graph([look_up, *extra_nodes], "tiny", [ids], [result], tensors)
    return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])


def write_transformer(folder="tiny"):
    """Write the graph and the tokenizer, and nothing that states a pooling or a prefix."""
    write_json(f"{folder}/tokenizer.json", tokenizer())
    onnx.save(network(), f"{folder}/model.onnx")


def embed(text, prefix=None, name="tiny"):
    return EncoderRuntime(read_encoder_files(name, prefix=prefix)).embed(text)
