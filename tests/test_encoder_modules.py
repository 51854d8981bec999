"""An encoder does what its files state, or is refused. The expected vectors are worked out here."""

import json
import math
from pathlib import Path

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file
from support.transformers import (
    WIDTH,
    embed,
    network,
    tokenizer,
    unit,
    vectors_of,
    write_json,
    write_transformer,
)

from microtc_cli import DataError
from microtc_cli.features.encoder_files import read_encoder_files
from microtc_cli.features.encoder_runtime import EncoderRuntime

RED_FOX = vectors_of("<s> ▁red ▁fox </s>")
WEIGHTS = np.random.default_rng(1).normal(size=(4, WIDTH)).astype(np.float32)
BIAS = np.random.default_rng(2).normal(size=4).astype(np.float32)


@pytest.fixture(autouse=True)
def tiny(in_a_scratch_folder):
    write_transformer()


def close_to(vector):
    """Match a vector at unit length, to the precision of 16-bit numbers."""
    return pytest.approx(unit(vector), abs=1e-3)


def mean_of(tokens):
    return vectors_of(tokens).mean(axis=0)


def state_modules(kinds, pooling=None):
    """State the modules after the Transformer. Each has a folder of its own name."""
    modules = [{"type": "sentence_transformers.models.Transformer", "path": ""}]
    modules += [{"type": f"sentence_transformers.models.{kind}", "path": kind} for kind in kinds]
    write_json("tiny/modules.json", modules)
    write_json("tiny/Pooling/config.json", pooling or {"pooling_mode": "mean"})


def write_dense(config=None, tensors=None):
    write_json("tiny/Dense/config.json", {"out_features": 4} | (config or {}))
    tensors = tensors or {"linear.weight": WEIGHTS, "linear.bias": BIAS}
    save_file(tensors, "tiny/Dense/model.safetensors")


@pytest.mark.parametrize("spelling", ["old", "new"])
@pytest.mark.parametrize(
    ("mode", "switch", "expected"),
    [
        ("cls", "cls_token", RED_FOX[0]),
        ("max", "max_tokens", RED_FOX.max(axis=0)),
        ("mean", "mean_tokens", RED_FOX.sum(axis=0) / 4),
        ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens", RED_FOX.sum(axis=0) / 2),
        ("weightedmean", "weightedmean_tokens", [0.1, 0.2, 0.3, 0.4] @ RED_FOX),
        ("lasttoken", "lasttoken", RED_FOX[3]),
    ],
)
def test_each_pooling_is_followed(spelling, mode, switch, expected):
    config = {"pooling_mode": mode} if spelling == "new" else {f"pooling_mode_{switch}": True}
    state_modules(["Pooling"], config)
    assert embed("red fox") == close_to(expected)


@pytest.mark.parametrize(
    "config",
    [
        {"pooling_mode": ["cls", "mean_sqrt_len_tokens"]},
        {"pooling_mode_mean_sqrt_len_tokens": True, "pooling_mode_cls_token": True},
    ],
)
def test_several_poolings_are_concatenated(config):
    state_modules(["Pooling"], config)
    assert embed("red fox") == close_to(np.concatenate([RED_FOX[0], RED_FOX.sum(axis=0) / 2]))


@pytest.mark.parametrize(
    ("activation", "function"),
    [
        ("Identity", float),
        ("Tanh", math.tanh),
        ("ReLU", lambda x: max(x, 0)),
        ("Sigmoid", lambda x: 1 / (1 + math.exp(-x))),
        ("GELU", lambda x: x * (1 + math.erf(x / math.sqrt(2))) / 2),
        ("SiLU", lambda x: x / (1 + math.exp(-x))),
    ],
)
def test_a_dense_layer_is_applied(activation, function):
    state_modules(["Pooling", "Dense"])
    write_dense({"activation_function": f"torch.nn.modules.activation.{activation}"})
    linear = WEIGHTS @ RED_FOX.mean(axis=0) + BIAS
    assert embed("red fox") == close_to(np.array([function(value) for value in linear]))


def test_layers_are_applied_in_their_order():
    state_modules(["Pooling", "Normalize", "Dense"])
    write_dense(tensors={"linear.weight": WEIGHTS})
    assert embed("red fox") == close_to(np.tanh(WEIGHTS @ unit(RED_FOX.mean(axis=0))))


def write_pooling_graph():
    pool = onnx.helper.make_node(
        "ReduceMin", ["vectors"], ["sentence_embedding"], axes=[1], keepdims=0
    )
    onnx.save(network([pool], output="sentence_embedding"), "tiny/model.onnx")


def test_a_graph_that_pools_by_itself_gets_no_layer_twice():
    state_modules(["Pooling", "Dense", "LayerNorm"])
    write_pooling_graph()
    assert embed("red fox") == close_to(RED_FOX.min(axis=0))


def test_a_graph_that_pools_by_itself_cannot_leave_the_prefix_out():
    state_modules(["Pooling"], {"include_prompt": False})
    write_pooling_graph()
    with pytest.raises(DataError, match="leaves the prefix out"):
        embed("red fox", prefix="query: ")


@pytest.mark.parametrize("kinds", [[], ["Dense"], ["Pooling", "LayerNorm"], ["CNN", "Pooling"]])
def test_other_modules_are_refused(kinds):
    state_modules(kinds)
    with pytest.raises(DataError, match=", ".join(["its modules are Transformer", *kinds])):
        embed("red fox")


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("Pooling/config.json", {"pooling_mode": "median"}, "pooling 'median' is none of"),
        ("Pooling/config.json", {"pooling_mode_median": True}, "pooling_mode_median"),
        ("Pooling/config.json", [], "is not a JSON object"),
        ("Dense/config.json", {"activation_function": "torch.nn.Mish"}, "torch.nn.Mish is none"),
        ("Dense/config.json", {"use_residual": True}, "residual connection"),
        ("Dense/config.json", {"module_input_name": "token_embeddings"}, "on token_embeddings"),
        ("Dense/model.safetensors", "damaged", "cannot be read"),
        ("modules.json", {}, "no list of modules"),
        ("modules.json", [{"type": "custom.Transformer"}], "modules are custom.Transformer"),
        ("modules.json", [{"type": "Transformer", "path": "../x"}], "a folder outside it"),
        ("model.onnx", "a pointer to a large file", "no ONNX file"),
    ],
)
def test_what_cannot_be_followed_is_refused(path, content, message):
    state_modules(["Pooling", "Dense"])
    write_dense()
    write_json(f"tiny/{path}", content)
    with pytest.raises(DataError, match=message):
        embed("red fox")


@pytest.mark.parametrize(
    "path", ["Pooling/config.json", "Dense/config.json", "Dense/model.safetensors"]
)
def test_a_stated_module_needs_its_files(path):
    state_modules(["Pooling", "Dense"])
    write_dense()
    Path("tiny", path).unlink()
    with pytest.raises(DataError, match=f"{path} is missing"):
        embed("red fox")


def test_a_dense_layer_of_the_wrong_width_is_refused():
    state_modules(["Pooling", "Dense"])
    write_dense(tensors={"linear.weight": np.ones((4, WIDTH + 1), np.float32)})
    with pytest.raises(DataError, match="does not turn tokens into vectors"):
        embed("red fox")


@pytest.mark.parametrize(
    ("prefix", "tokens"),
    [(None, "<s> ▁home ▁fox </s>"), ("", "<s> ▁fox </s>"), ("query: ", "<s> ▁query: ▁fox </s>")],
)
def test_a_given_prefix_replaces_the_models(prefix, tokens):
    write_json("tiny/config_sentence_transformers.json", {"prompts": {"query": "home "}})
    assert embed("fox", prefix) == close_to(mean_of(tokens))


def test_the_pooling_can_leave_the_prefix_out():
    state_modules(["Pooling"], {"include_prompt": False})
    assert embed(" red fox", prefix="query:") == close_to(mean_of("▁red ▁fox </s>"))


@pytest.mark.parametrize("template", ["<s> $A </s>", "<s> $A", "$A </s>", "$A", "<s> $A </s> <s>"])
def test_special_tokens_stand_where_the_tokenizer_puts_them(template):
    write_json("tiny/tokenizer.json", tokenizer(template))
    state_modules(["Pooling"], {"pooling_mode": "weightedmean"})  # which depends on the order
    vectors = vectors_of(template.replace("$A", "▁query: ▁red ▁fox"))
    positions = np.arange(len(vectors)) + 1
    assert embed("red fox", prefix="query: ") == close_to(positions @ vectors)


def test_a_text_without_any_token_gives_zeros():
    write_json("tiny/tokenizer.json", tokenizer("$A"))
    state_modules(["Pooling"], {"pooling_mode": "cls"})
    assert embed("").tolist() == [0] * WIDTH


def test_the_tokenizers_padding_and_truncation_are_ignored():
    truncation = {"max_length": 3, "strategy": "LongestFirst", "stride": 0, "direction": "Right"}
    padding = {"strategy": {"Fixed": 9}, "direction": "Right", "pad_id": 0, "pad_type_id": 0}
    limits = {"truncation": truncation, "padding": padding | {"pad_token": "<unk>"}}
    write_json("tiny/tokenizer.json", tokenizer() | limits)
    assert embed("a red fox runs") == close_to(mean_of("<s> ▁a ▁red ▁fox ▁runs </s>"))


def test_a_model_may_ask_for_lower_case():
    write_json("tiny/sentence_bert_config.json", {"do_lower_case": True})
    assert embed("Red FOX") == close_to(RED_FOX.mean(axis=0))


def test_a_piece_is_no_longer_than_the_network_has_positions():
    write_json("tiny/config.json", {"max_position_embeddings": 3})
    expected = (unit(mean_of("<s> ▁red </s>")) + unit(mean_of("<s> ▁fox </s>"))) / 2
    assert embed("red fox") == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("template", "pooling", "expected"),
    [
        ("<s> $A </s>", "mean_tokens", mean_of("<s> ▁query: ▁ ▁fox </s>")),
        ("$A", "lasttoken", mean_of("▁fox")),
        ("<s> $A", "lasttoken", mean_of("▁")),
    ],
)
def test_settings_stored_by_0_3_give_the_vectors_of_their_training(template, pooling, expected):
    write_json("tiny/tokenizer.json", tokenizer(template))
    stored = json.dumps({"pooling": pooling, "prefix": "query: ", "length": 512}).encode()
    files = read_encoder_files("tiny")._replace(settings=stored)
    assert EncoderRuntime(files).embed("fox") == close_to(expected)
