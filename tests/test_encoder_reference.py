"""Our vectors against those of sentence-transformers, on a real model."""

import os
import shutil

import numpy as np
import pytest

from microtc_cli.features.encoder_files import read_encoder_files
from microtc_cli.features.encoder_runtime import EncoderRuntime

if not os.environ.get("MICROTC_HUB"):
    pytest.skip("MICROTC_HUB=1 lets it download a model", allow_module_level=True)

sentence_transformers = pytest.importorskip("sentence_transformers")
models = pytest.importorskip("sentence_transformers.models")
torch = pytest.importorskip("torch")
hub = pytest.importorskip("huggingface_hub")

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_EXPORT = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384

TEXTS = [
    "The ferry was late again, so we walked along the harbour.",
    "OMG can't believe it!!! 😂 #mondays @someone",
    "¿Dónde está la estación? 東京は雨です。",
    "a",
    "",
    "Knead the dough, and let it rest for an hour. " * 12,
]


@pytest.fixture(scope="module")
def published():
    return sentence_transformers.SentenceTransformer(MODEL, device="cpu")


def assert_same_vectors(reference, prefix=None):
    """Save a model beside its full-precision graph, and compare both libraries' vectors."""
    reference.save("saved", create_model_card=False)
    shutil.copy(hub.hf_hub_download(ONNX_EXPORT, "onnx/model.onnx"), "saved/model.onnx")
    runtime = EncoderRuntime(read_encoder_files("saved", prefix=prefix))

    vectors = np.array([runtime.embed(text) for text in TEXTS])
    expected = reference.encode(TEXTS, prompt=prefix, normalize_embeddings=True)
    np.testing.assert_allclose(vectors, expected, atol=5e-4)  # ours are 16-bit numbers


def with_modules(published, modules):
    return sentence_transformers.SentenceTransformer(modules=[published[0], *modules], device="cpu")


def test_the_published_model(published):
    assert_same_vectors(published)


@pytest.mark.parametrize("mode", ["cls", "max", "weightedmean", "lasttoken"])
def test_another_pooling(published, mode):
    assert_same_vectors(with_modules(published, [models.Pooling(WIDTH, pooling_mode=mode)]))


def test_cls_pooling_and_dense_layers(published):
    torch.manual_seed(0)
    modules = [
        models.Pooling(WIDTH, pooling_mode="cls"),
        models.Dense(WIDTH, 64),
        models.Normalize(),
        models.Dense(64, 32, bias=False, activation_function=torch.nn.GELU()),
    ]
    assert_same_vectors(with_modules(published, modules))


@pytest.mark.parametrize("include_prompt", [True, False])
def test_a_prefix(published, include_prompt):
    pooling = models.Pooling(WIDTH, pooling_mode="mean", include_prompt=include_prompt)
    assert_same_vectors(with_modules(published, [pooling]), prefix="query: ")
