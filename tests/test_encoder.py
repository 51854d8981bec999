"""The encoder's member, on a tiny invented encoder that knows two kinds of word."""

import json
import os
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from microtc_cli.model.ridge import ridge
from onnx import TensorProto, helper, numpy_helper
from sklearn.linear_model import RidgeCV
from support.commands import run
from support.corpora import write_table

from microtc_cli import MicroTC, MicroTCRegressor, Profiler, load, read, search, train
from microtc_cli.features import encoder
from microtc_cli.text.normalise import Normalisation

generator = random.Random(0)
WORDS = sorted({"".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(6000)})
generator.shuffle(WORDS)
TOKENS = ["[UNK]", "[CLS]", "[SEP]", "query", *WORDS]
TABLE = np.random.default_rng(0).normal(size=(len(TOKENS), 8)).astype(np.float32)
TABLE[:, 0] += np.where(np.arange(len(TOKENS)) % 2, -1.5, 1.5)


def write_encoder(folder="tiny", **settings):
    Path(folder, "1_Pooling").mkdir(parents=True)
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])
    vectors = helper.make_tensor_value_info("vectors", TensorProto.FLOAT, ["batch", "tokens", 8])
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["vectors"])]
    table = numpy_helper.from_array(TABLE, "table")
    model = helper.make_model(
        helper.make_graph(nodes, "tiny", [ids], [vectors], [table]),
        ir_version=9,
        opset_imports=[helper.make_opsetid("", 17)],
    )
    onnx.save(model, f"{folder}/model.onnx", **settings)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "vocab": dict(map(reversed, enumerate(TOKENS))),
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    Path(folder, "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def authors(size, seed=0, posts=3):
    """No word comes often enough to be learned, so only its meaning tells."""
    generator = random.Random(seed)
    texts = [
        [" ".join(generator.choices(WORDS[row % 2 :: 2], k=3)) + " the end" for _ in range(posts)]
        for row in range(size)
    ]
    return texts, ["ab"[row % 2] for row in range(size)]


@pytest.mark.parametrize("size", [12, 80])
def test_meaning_helps_where_terms_cannot(size):
    known, test = authors(size), authors(200, seed=1)
    assert (
        MicroTC().fit(*known).score(*test)
        < 0.7
        < 0.9
        < MicroTC(encoder=write_encoder()).fit(*known).score(*test)
    )


def test_meaning_helps_with_a_number():
    (texts, _), (others, _), numbers = (
        authors(80),
        authors(80, seed=1),
        [1e6 + row % 2 for row in range(80)],
    )
    MicroTCRegressor(encoder=write_encoder()).fit(texts, numbers).save("m")
    assert (
        MicroTCRegressor().fit(texts, numbers).score(others, numbers)
        < 0.2
        < 0.7
        < load("m").score(others, numbers)
    )


def test_ridge_equals_scikit_learns():
    generator = np.random.default_rng(0)
    vectors = (raw := generator.normal(size=(300, 20))) - raw.mean(0)
    targets = vectors[:, :2] * 0.3 + generator.normal(size=(300, 2))
    expected = RidgeCV(np.logspace(0, 5, 11)).fit(vectors, targets).coef_.T
    assert ridge(vectors, targets - targets.mean(0)) == pytest.approx(expected)


def test_pooling_prefix_and_length_are_the_models_own():
    folder = Path(write_encoder())
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_max_tokens": true}')
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 5}')
    (folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "query "}}')
    pieces = [TABLE[[1, 3, first, first + 1, 2]].max(0) for first in (4, 6)]
    [found] = encoder.open_encoder("tiny").by_post([" ".join(WORDS[:4])], Normalisation())
    assert found == pytest.approx(
        np.mean([piece / np.linalg.norm(piece) for piece in pieces], 0), abs=1e-3
    )


def test_each_post_is_embedded_once_and_the_model_holds_the_encoder_once(monkeypatch, tmp_path):
    embedded, embed = [], encoder.Encoder._embed
    monkeypatch.setattr(
        encoder.Encoder, "_embed", lambda self, post: embedded.append(post) or embed(self, post)
    )
    monkeypatch.setattr(encoder, "vectors", {})
    texts, labels = authors(60, posts=12)
    rows = "".join(
        f"{row},{post},{labels[row]},{row % 3}\n" for row, own in enumerate(texts) for post in own
    )
    Path("t.csv").write_text(f"user,text,kind,third\n{rows}")
    Path("c.toml").write_text(f'encoder = "{tmp_path / write_encoder()}"')
    options = "-i", "t.csv", "-c", "c.toml", "--trait", "kind", "--trait", "third"
    run("train", *options, "-o", "model.microtc"), run("cv", *options, "--folds", 2)
    assert len([post for post in embedded if post != "a"]) == len(set(embedded) - {"a"}) >= 720
    data = Path("model.microtc").read_bytes()
    assert (data.count(TABLE.tobytes()), str(tmp_path).encode() in data) == (1, False)
    shutil.rmtree("tiny")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    run("predict", "-i", "t.csv", "-o", "run.csv", "--adapt", "--shares", "s.csv")
    assert 'encoder = "tiny"' in run("info").stdout
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert (
        'pip install ".[encoder]"' in run("predict", "-i", "t.csv", "-o", "run.csv", code=1).stderr
    )


def test_an_author_is_answered_alone_and_within_the_text_options():
    model = MicroTC(encoder=write_encoder(), users="remove").fit(*authors(60))
    texts = authors(5, seed=1)[0]
    assert [model.predict_proba([own])[0].tolist() for own in texts] == model.predict_proba(
        texts
    ).tolist()
    assert (
        model.predict_proba([f"the end @{WORDS[0]}"]).tolist()
        == model.predict_proba([f"the end @{WORDS[1]}"]).tolist()
    )
    assert model.predict_proba([[]]).tolist() == [[0.5, 0.5]]


def test_its_part_is_shown_by_post_and_the_parts_add_up():
    texts, labels = authors(60)
    model = MicroTC(encoder=write_encoder()).fit(texts, labels)
    found = model.explain_author([*texts[0], texts[1][0]])
    assert (found.encoder > 0, found.posts[-1].text, len(model.explain(texts))) == (
        True,
        texts[1][0],
        2,
    )
    terms = sum(part.weight for part in [*found.terms_for, *found.terms_against])
    spans = sum(span.weight for post in found.posts for span in post.spans)
    assert [found.base + terms + found.rest, found.base + spans] == pytest.approx(
        [found.score] * 2, abs=1e-4
    )


def test_a_search_keeps_it_and_training_adapts_with_it():
    data = read(write_table("t.csv", *authors(120)))
    config = search(data, {"encoder": write_encoder()}, max_trials=3, jobs=1)
    assert (config.settings()["encoder"], config.findings[0].validation.score > 0.9) == (
        "tiny",
        True,
    )
    train(data, config, adapt=write_table("new.csv", *authors(40, seed=1))).save("m")
    assert Profiler.load("m").predict(data).labels["gender"].tolist() == data.labels["gender"]


def test_a_graph_cannot_read_another_file_and_a_missing_one_is_explained():
    write_encoder(".", save_as_external_data=True, location="secret.bin")
    with pytest.raises(ValueError, match="other files, which are never read"):
        MicroTC(encoder=".").fit(*authors(10))
    Path("model.onnx").unlink()
    with pytest.raises(ValueError, match="optimum-cli export onnx"):
        MicroTC(encoder=".").fit(*authors(10))


@pytest.mark.skipif(
    not os.environ.get("MICROTC_HUB"), reason="MICROTC_HUB=1 lets it download a model"
)
def test_a_real_model_by_its_name():
    pets = [
        "my dog barks",
        "the cat purrs",
        "a hamster in its cage",
        "my parrot talks",
        "the rabbit hops",
    ]
    food = [
        "my soup is hot",
        "the bread is fresh",
        "a pizza with cheese",
        "my pasta is salty",
        "the cake is sweet",
    ]
    model = MicroTC(encoder="Xenova/all-MiniLM-L6-v2").fit(pets + food, ["pet"] * 5 + ["food"] * 5)
    assert (
        list(model.predict(["the puppy", "my sandwich", "the kitten", "my lasagne"]))
        == ["pet", "food"] * 2
    )


def test_a_wrong_config_is_refused_before_the_encoder_is_opened(tmp_path):
    with pytest.raises(ValueError, match="needs calibrate = true"):
        MicroTC(encoder=str(tmp_path), calibrate=False).fit(
            ["one text", "another text"], ["a", "b"]
        )
