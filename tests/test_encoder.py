"""The encoder's member, on a tiny invented encoder that knows two kinds of word.

The words at even and at odd positions of `WORDS` have vectors that differ in one coordinate. That
stands for their meaning, which the encoder knows and no count of terms can see.
"""

import json
import os
import random
import shutil
import string
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from sklearn.linear_model import RidgeCV
from support.commands import run
from support.corpora import as_csv, write_table
from support.reasons import total_by_spans, total_by_terms

from microtc_cli import MicroTC, MicroTCRegressor, Profiler, load, read, search, train
from microtc_cli.features import encoder
from microtc_cli.model.vector_member import ridge_with_best_penalty
from microtc_cli.text.normalise import Normalisation

WIDTH = 8


def invent_words():
    """Invent about 6,000 distinct words of seven letters, in a random order."""
    generator = random.Random(0)
    spellings = ("".join(generator.choices(string.ascii_lowercase, k=7)) for _ in range(6000))
    words = sorted(set(spellings))
    generator.shuffle(words)
    return words


def invent_embeddings(n_tokens):
    """Draw random vectors, whose first coordinate is high for even tokens and low for odd ones."""
    embeddings = np.random.default_rng(0).normal(size=(n_tokens, WIDTH)).astype(np.float32)
    embeddings[0::2, 0] += 1.5
    embeddings[1::2, 0] -= 1.5
    return embeddings


WORDS = invent_words()
TOKENS = ["[UNK]", "[CLS]", "[SEP]", "query", *WORDS]
ID_BY_TOKEN = {token: number for number, token in enumerate(TOKENS)}
EMBEDDINGS = invent_embeddings(len(TOKENS))

TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "Whitespace"},
    "post_processor": {
        "type": "BertProcessing",
        "cls": ["[CLS]", ID_BY_TOKEN["[CLS]"]],
        "sep": ["[SEP]", ID_BY_TOKEN["[SEP]"]],
    },
    "model": {
        "type": "WordPiece",
        "vocab": ID_BY_TOKEN,
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    },
}


def look_up_network():
    """Build an ONNX model that only looks each token up in `EMBEDDINGS`."""
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])
    shape = ["batch", "tokens", WIDTH]
    vectors = helper.make_tensor_value_info("vectors", TensorProto.FLOAT, shape)
    table = numpy_helper.from_array(EMBEDDINGS, "table")
    look_up = helper.make_node("Gather", inputs=["table", "input_ids"], outputs=["vectors"])
    graph = helper.make_graph([look_up], "tiny", [ids], [vectors], initializer=[table])
    return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])


@pytest.fixture
def tiny():
    """Write the encoder to the folder `tiny`, and return that name."""
    Path("tiny/1_Pooling").mkdir(parents=True)
    onnx.save(look_up_network(), "tiny/model.onnx")
    Path("tiny/tokenizer.json").write_text(json.dumps(TOKENIZER))
    return "tiny"


def authors_told_by_meaning(n_authors, seed=0, n_posts=3):
    """Invent authors of the classes a and b in turn, who use the even and the odd words.

    No word comes often enough to be learned, so only its meaning tells.
    """
    generator = random.Random(seed)
    words_by_class = {"a": WORDS[0::2], "b": WORDS[1::2]}

    def draw_post(label):
        words = generator.choices(words_by_class[label], k=3)
        return " ".join([*words, "the end"])

    labels = ["ab"[author % 2] for author in range(n_authors)]
    texts = [[draw_post(label) for _ in range(n_posts)] for label in labels]
    return texts, labels


@pytest.mark.parametrize("n_authors", [12, 80], ids=["fixed weights", "calibrated"])
def test_meaning_helps_where_terms_cannot(tiny, n_authors):
    training_set = authors_told_by_meaning(n_authors)
    test_set = authors_told_by_meaning(200, seed=1)
    assert MicroTC().fit(*training_set).score(*test_set) < 0.7
    assert MicroTC(encoder=tiny).fit(*training_set).score(*test_set) > 0.9


def test_meaning_helps_with_a_number(tiny):
    texts, labels = authors_told_by_meaning(80)
    new_texts, _ = authors_told_by_meaning(80, seed=1)
    number_by_class = {"a": 1e6, "b": 1e6 + 1}  # far from 0, where rounding errors would show
    numbers = [number_by_class[label] for label in labels]

    assert MicroTCRegressor().fit(texts, numbers).score(new_texts, numbers) < 0.2
    MicroTCRegressor(encoder=tiny).fit(texts, numbers).save("m")
    assert load("m").score(new_texts, numbers) > 0.7


def test_ridge_equals_scikit_learns():
    generator = np.random.default_rng(0)
    vectors = generator.normal(size=(300, 20))
    vectors -= vectors.mean(axis=0)
    targets = vectors[:, :2] * 0.3 + generator.normal(size=(300, 2))

    reference = RidgeCV(alphas=np.logspace(0, 5, 11)).fit(vectors, targets)
    coefficients = ridge_with_best_penalty(vectors, targets - targets.mean(axis=0))
    assert coefficients == pytest.approx(reference.coef_.T)


def max_pooled(tokens):
    """Return the largest value of each coordinate among some tokens, scaled to unit length."""
    vector = EMBEDDINGS[[ID_BY_TOKEN[token] for token in tokens]].max(axis=0)
    return vector / np.linalg.norm(vector)


def test_pooling_prefix_and_length_come_from_the_encoders_files(tiny):
    Path(tiny, "1_Pooling/config.json").write_text('{"pooling_mode_max_tokens": true}')
    Path(tiny, "sentence_bert_config.json").write_text('{"max_seq_length": 5}')
    Path(tiny, "config_sentence_transformers.json").write_text('{"prompts": {"query": "query "}}')
    [vector] = encoder.open_encoder(tiny).embed_posts([" ".join(WORDS[:4])], Normalisation())

    # Five tokens leave room for two words, so the post is embedded in two pieces.
    first_piece = max_pooled(["[CLS]", "query", *WORDS[0:2], "[SEP]"])
    second_piece = max_pooled(["[CLS]", "query", *WORDS[2:4], "[SEP]"])
    assert vector == pytest.approx((first_piece + second_piece) / 2, abs=1e-3)


@pytest.fixture
def two_traits(tiny, tmp_path):
    """Write 720 posts with two traits, and a config with the encoder's absolute path.

    Returns:
        The options that make a command read them.
    """
    texts, labels = authors_told_by_meaning(60, n_posts=12)
    rows = [["user", "text", "kind", "third"]]
    for author, posts in enumerate(texts):
        rows += [[author, post, labels[author], author % 3] for post in posts]
    Path("t.csv").write_text(as_csv(rows))
    Path("c.toml").write_text(f"encoder = '{tmp_path / tiny}'")
    return ["-i", "t.csv", "-c", "c.toml", "--trait", "kind", "--trait", "third"]


@pytest.fixture
def model_file(two_traits):
    """Train the model that commands find, with the encoder, and return its path."""
    run("train", *two_traits, "-o", "model.microtc")
    return Path("model.microtc")


def test_each_post_is_embedded_once_for_all_traits_and_folds(monkeypatch, two_traits):
    embedded = []
    embed = encoder.Encoder._embed

    def recording_embed(self, post):
        if post != "a":  # an encoder embeds this word to learn its own width
            embedded.append(post)
        return embed(self, post)

    monkeypatch.setattr(encoder.Encoder, "_embed", recording_embed)
    monkeypatch.setattr(encoder, "vectors", {})
    run("train", *two_traits, "-o", "model.microtc")
    run("cv", *two_traits, "--folds", 2)

    assert len(embedded) >= 720
    assert len(embedded) == len(set(embedded))


def test_a_model_of_two_traits_holds_the_encoder_once(model_file):
    assert model_file.read_bytes().count(EMBEDDINGS.tobytes()) == 1


def test_a_model_names_the_encoder_without_its_path(model_file, tiny, tmp_path):
    shutil.rmtree(tiny)
    assert str(tmp_path).encode() not in model_file.read_bytes()
    assert 'encoder = "tiny"' in run("info").stdout


@pytest.mark.usefixtures("model_file")
def test_predict_needs_neither_the_encoders_folder_nor_the_hub(monkeypatch, tiny):
    shutil.rmtree(tiny)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)  # importing it fails
    run("predict", "-i", "t.csv", "-o", "run.csv", "--adapt", "--shares", "s.csv")
    assert Path("run.csv").exists()


@pytest.mark.usefixtures("model_file")
def test_predict_says_how_to_install_a_missing_runtime(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)  # importing it fails
    result = run("predict", "-i", "t.csv", "-o", "run.csv", code=1)
    assert 'pip install ".[encoder]"' in result.stderr


@pytest.fixture
def model_without_users(tiny):
    return MicroTC(encoder=tiny, users="remove").fit(*authors_told_by_meaning(60))


def test_an_authors_answer_does_not_depend_on_the_batch(model_without_users):
    texts, _ = authors_told_by_meaning(5, seed=1)
    alone = [model_without_users.predict_proba([posts])[0].tolist() for posts in texts]
    assert model_without_users.predict_proba(texts).tolist() == alone


def test_the_encoder_uses_the_text_options(model_without_users):
    with_even_user = model_without_users.predict_proba([f"the end @{WORDS[0]}"])
    with_odd_user = model_without_users.predict_proba([f"the end @{WORDS[1]}"])
    assert with_even_user.tolist() == with_odd_user.tolist()


def test_an_author_without_text_gets_the_training_shares(model_without_users):
    assert model_without_users.predict_proba([[]]).tolist() == [[0.5, 0.5]]


def test_the_encoders_part_is_shown_by_post_and_the_parts_add_up(tiny):
    texts, labels = authors_told_by_meaning(60)
    model = MicroTC(encoder=tiny).fit(texts, labels)
    post_of_the_other_class = texts[1][0]
    reasons = model.explain_author([*texts[0], post_of_the_other_class])

    assert reasons.encoder > 0
    assert reasons.posts[-1].text == post_of_the_other_class
    assert total_by_terms(reasons) == pytest.approx(reasons.score, abs=1e-4)
    assert total_by_spans(reasons) == pytest.approx(reasons.score, abs=1e-4)


def test_a_model_with_an_encoder_lists_terms_for_each_class(tiny):
    texts, labels = authors_told_by_meaning(60)
    terms_by_class = MicroTC(encoder=tiny).fit(texts, labels).explain(texts)
    assert terms_by_class.keys() == {"a", "b"}


def test_an_explanation_says_that_its_terms_leave_out_the_transformer(tiny):
    data = read(write_table("t.csv", *authors_told_by_meaning(60)))
    assert "has a transformer" in repr(train(data, {"encoder": tiny}).explain(data))
    assert "has a transformer" not in repr(train(data).explain(data))


def test_a_search_keeps_the_encoder_and_training_adapts_with_it(tiny):
    data = read(write_table("t.csv", *authors_told_by_meaning(120)))
    result = search(data, {"encoder": tiny}, max_trials=3, jobs=1)
    assert result.settings()["encoder"] == "tiny"
    assert result.findings[0].validation.score > 0.9

    unlabelled = write_table("new.csv", *authors_told_by_meaning(40, seed=1))
    train(data, result, adapt=unlabelled).save("m")
    answers = Profiler.load("m").predict(data).labels["gender"]
    assert answers.tolist() == data.labels["gender"]


def test_a_graph_cannot_read_another_file():
    Path("tokenizer.json").write_text(json.dumps(TOKENIZER))
    onnx.save(look_up_network(), "model.onnx", save_as_external_data=True, location="secret.bin")
    with pytest.raises(ValueError, match="other files, which are never read"):
        MicroTC(encoder=".").fit(*authors_told_by_meaning(10))


def test_a_folder_without_a_graph_says_how_to_export_one(tiny):
    Path(tiny, "model.onnx").unlink()
    with pytest.raises(ValueError, match="optimum-cli export onnx"):
        MicroTC(encoder=tiny).fit(*authors_told_by_meaning(10))


def test_a_wrong_config_is_refused_before_the_encoder_is_opened(tmp_path):
    estimator = MicroTC(encoder=str(tmp_path), calibrate=False)  # the folder holds no encoder
    with pytest.raises(ValueError, match="needs calibrate = true"):
        estimator.fit(["one text", "another text"], ["a", "b"])


@pytest.mark.skipif(
    not os.environ.get("MICROTC_HUB"), reason="MICROTC_HUB=1 lets it download a model"
)
def test_a_real_encoder_is_found_by_its_name():
    label_by_post = {
        "my dog barks": "pet",
        "the cat purrs": "pet",
        "a hamster in its cage": "pet",
        "my parrot talks": "pet",
        "the rabbit hops": "pet",
        "my soup is hot": "food",
        "the bread is fresh": "food",
        "a pizza with cheese": "food",
        "my pasta is salty": "food",
        "the cake is sweet": "food",
    }
    model = MicroTC(encoder="Xenova/all-MiniLM-L6-v2")
    model.fit(list(label_by_post), list(label_by_post.values()))
    answers = model.predict(["the puppy", "my sandwich", "the kitten", "my lasagne"])
    assert list(answers) == ["pet", "food", "pet", "food"]
