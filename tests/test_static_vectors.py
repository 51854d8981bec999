"""Static vectors: wordllama's, and a tiny invented model in model2vec's format.

In the invented model, the words at even and at odd positions of `WORDS` differ in one coordinate.
That stands for their meaning, which no count of terms can see.
"""

import itertools
import json
import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import huggingface_hub.errors
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support.commands import run
from support.corpora import write_table
from support.reasons import total_by_spans, total_by_terms
from tokenizers import Tokenizer

from microtc_cli import MicroTC, MicroTCRegressor, load, read, search, train
from microtc_cli.features.static_vectors import StaticSpec
from microtc_cli.model.config import Config
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import Batch

WORDS = ["".join(letters) for letters in itertools.product("bcdfghjklm", repeat=4)]
random.Random(0).shuffle(WORDS)
TOKENS = ["[UNK]", "the", "end", "##s", *WORDS]
ID_BY_TOKEN = {token: index for index, token in enumerate(TOKENS)}
TABLE = np.random.default_rng(0).normal(size=(len(TOKENS), 8)).astype(np.float16)
TABLE[4::2, 0] = 2
TABLE[5::2, 0] = -2

TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "model": {
        "type": "WordPiece",
        "vocab": ID_BY_TOKEN,
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    },
}

SENTENCES = ["The unbelievable Cats, the dogs & the cats!", "naïve 東京 😀 don't #tag @you 3.14"]


def write_model2vec(folder, tensors):
    Path(folder).mkdir(exist_ok=True)
    save_file(tensors, f"{folder}/model.safetensors")
    Path(folder, "tokenizer.json").write_text(json.dumps(TOKENIZER))
    Path(folder, "config.json").write_text('{"model_type": "model2vec"}')
    return folder


@pytest.fixture
def tiny():
    return write_model2vec("tiny", {"embeddings": TABLE})


def authors_told_by_meaning(n_authors, seed=0):
    """Invent authors of the classes a and b in turn, who use the even and the odd words."""
    generator = random.Random(seed)
    words_by_class = {"a": WORDS[0::2], "b": WORDS[1::2]}

    def draw_post(label):
        return " ".join([*generator.choices(words_by_class[label], k=3), "the end"])

    labels = ["ab"[author % 2] for author in range(n_authors)]
    return [[draw_post(label) for _ in range(3)] for label in labels], labels


def features(name, authors):
    spec = StaticSpec(name, "", Normalisation())
    return spec.vectors.features(Batch(authors), spec)


def unit(vector):
    return vector / np.linalg.norm(vector)


def vector_of(token):
    return TABLE[ID_BY_TOKEN[token]].astype(float)


def test_a_vector_is_the_damped_sum_of_its_tokens_at_unit_length(tiny):
    [vector] = features(tiny, [["the ends", "the the"]])
    total = (1 + np.log(3)) * vector_of("the") + vector_of("end") + vector_of("##s")
    assert vector == pytest.approx(unit(total), abs=1e-6)


@pytest.mark.parametrize("noise", ["http://example.org/end", "unknown", "\ud800", "x" * 5000])
def test_links_and_unknown_text_are_left_out(tiny, noise):
    [vector] = features(tiny, [[f"the {noise}"]])
    assert vector == pytest.approx(unit(vector_of("the")), abs=1e-6)


def test_authors_without_text_get_zeros_and_shift_no_other(tiny):
    vectors = features(tiny, [[], ["the"], ["", " "], ["", "end"], []])
    zeros = np.zeros(8)
    expected = [zeros, unit(vector_of("the")), zeros, unit(vector_of("end")), zeros]
    assert vectors == pytest.approx(np.array(expected), abs=1e-6)


def test_all_of_a_long_author_is_read(tiny):
    [vector] = features(tiny, [WORDS])
    assert vector == pytest.approx(unit(TABLE[4:].sum(axis=0, dtype=float)), abs=1e-4)


def test_a_vector_depends_on_neither_the_batch_nor_the_order_of_posts(tiny):
    texts, _ = authors_told_by_meaning(9)
    alone = [features(tiny, [posts[::-1]])[0].tolist() for posts in texts]
    assert features(tiny, texts).tolist() == alone


def mean_token_vector(name, text):
    """Average our vectors of a text's tokens, as both libraries do, at unit length."""
    vectors = StaticSpec(name, "", Normalisation()).vectors
    return unit(vectors.table[vectors.token_ids(text.split())].mean(axis=0, dtype=float))


@pytest.fixture(scope="module")
def wordllama_library():
    """Load wordllama's own model, with a tokenizer that works in either version of tokenizers."""
    with mock.patch("logging.basicConfig"):  # which it calls on import
        from wordllama import inference

    folder = Path(inference.__file__).parent
    table = load_file(folder / "weights/l2_supercat_256.safetensors")["embedding.weight"]
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers/l2_supercat_tokenizer_config.json"))
    if hasattr(tokenizer, "compile"):  # version 1 lacks the calls that set up padding
        compiled = tokenizer.compile()
        tokenizer = mock.Mock()
        tokenizer.encode_batch = lambda texts, is_pretokenized, add_special_tokens: [
            compiled.encode(text, add_special_tokens=add_special_tokens) for text in texts
        ]
    return inference.WordLlamaInference(table, tokenizer)


@pytest.mark.parametrize("text", SENTENCES)
def test_token_vectors_equal_wordllamas(wordllama_library, text):
    [expected] = wordllama_library.embed(text, norm=True)
    assert mean_token_vector("wordllama", text) == pytest.approx(expected, abs=1e-6)


SHARED_ROWS = {
    "embeddings": TABLE[:7],
    "mapping": np.arange(len(TOKENS)) % 7,
    "weights": np.linspace(0.1, 50, len(TOKENS), dtype=np.float32),
}


@pytest.mark.parametrize("tensors", [{"embeddings": TABLE}, SHARED_ROWS], ids=["plain", "mapped"])
def test_token_vectors_equal_model2vecs(tensors):
    if hasattr(Tokenizer, "compile"):
        pytest.skip("model2vec does not run with version 1 of tokenizers")
    model2vec = pytest.importorskip("model2vec")
    folder = write_model2vec("invented", tensors)
    text = f"the {WORDS[5]}s, {WORDS[90]} unknown the end"
    expected = model2vec.StaticModel.from_pretrained(folder).encode(text)
    assert mean_token_vector(folder, text) == pytest.approx(unit(expected), abs=2e-3)


def test_a_model_on_the_hub_is_read_at_its_revision(monkeypatch, tiny):
    revisions = set()

    def download(name, path, revision):
        revisions.add(revision)
        if not Path(tiny, path).exists():
            raise huggingface_hub.errors.EntryNotFoundError(path)
        return str(Path(tiny, path))

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    model = MicroTC(encoder="invented/vectors", encoder_revision="v2")
    model.fit(*authors_told_by_meaning(80))
    assert model.score(*authors_told_by_meaning(100, seed=1)) > 0.9
    assert revisions == {"v2"}


def test_the_prefix_and_the_revision_reach_a_transformers_files(monkeypatch):
    read_files = mock.Mock()
    monkeypatch.setattr("microtc_cli.features.encoder.read_encoder_files", read_files)
    monkeypatch.setattr("microtc_cli.model.vector_member.is_static", lambda name, revision: False)
    table = {"encoder": "invented/e5", "encoder_prefix": "query: ", "encoder_revision": "v2"}
    Config().updated(table, "").feature_specs[-1].new_fitter(for_search=False)
    read_files.assert_called_once_with("invented/e5", revision="v2", prefix="query: ")


def test_a_mapping_and_weights_are_applied():
    mapping = np.arange(len(TOKENS)) % 7
    weights = np.linspace(1, 500, len(TOKENS))
    write_model2vec("small", {"embeddings": TABLE[:7], "mapping": mapping, "weights": weights})
    [vector] = features("small", [[f"the {WORDS[5]}"]])
    total = weights[1] * vector_of("the") + weights[9] * vector_of("end")
    assert vector == pytest.approx(unit(total), abs=1e-3)


def test_the_layout_of_sentence_transformers_is_read():
    Path("st").mkdir()
    write_model2vec("st/0_StaticEmbedding", {"embedding.weight": TABLE})
    modules = [{"type": "sentence_transformers.models.StaticEmbedding"}]
    Path("st/modules.json").write_text(json.dumps(modules))
    model = MicroTC(encoder="st").fit(*authors_told_by_meaning(80))
    assert model.score(*authors_told_by_meaning(100, seed=1)) > 0.9


@pytest.mark.parametrize("n_authors", [12, 80], ids=["fixed weights", "calibrated"])
def test_meaning_helps_where_terms_cannot(tiny, n_authors):
    training_set = authors_told_by_meaning(n_authors)
    test_set = authors_told_by_meaning(200, seed=1)
    assert MicroTC().fit(*training_set).score(*test_set) < 0.7
    assert MicroTC(encoder=tiny).fit(*training_set).score(*test_set) > 0.85


def test_static_vectors_have_a_prior_weight_of_two():
    assert Config(encoder="wordllama").members[-1].prior_weight == 2


def test_a_model_gives_the_same_answers_without_its_folder(monkeypatch, tiny):
    texts, labels = authors_told_by_meaning(60)
    model = MicroTC(encoder=tiny).fit(texts, labels)
    model.save("m")
    shutil.rmtree(tiny)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)  # importing it fails
    expected = model.predict_proba(texts).tolist()
    assert load("m").predict_proba(texts).tolist() == expected
    assert pickle.loads(pickle.dumps(model)).predict_proba(texts).tolist() == expected


def test_a_wordllama_model_predicts_with_tokenizers_alone():
    write_table("t.csv", *authors_told_by_meaning(40))
    train(read("t.csv"), {"encoder": "wordllama"}).save("m")
    script = (
        "import sys\n"
        "for name in ['wordllama', 'onnxruntime', 'huggingface_hub', 'safetensors']:\n"
        "    sys.modules[name] = None\n"
        "from microtc_cli.cli import main\n"
        "main()"
    )
    arguments = ["predict", "-i", "t.csv", "-m", "m", "-o", "run.csv", "--adapt"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert len(Path("run.csv").read_text().splitlines()) == 41


def test_a_missing_wordllama_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "wordllama", None)
    monkeypatch.setattr("microtc_cli.features.static_vectors._open_vectors", {})
    with pytest.raises(ValueError, match=r'pip install "\.\[encoder\]"'):
        MicroTC(encoder="wordllama").fit(*authors_told_by_meaning(10))


@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        ({"other": TABLE}, "no usable table"),
        ({"embeddings": TABLE[0]}, "no usable table"),
        ({"embeddings": TABLE * np.nan}, "no usable table"),
        ({"embeddings": TABLE[:9]}, "more tokens than vectors"),
    ],
)
def test_an_unusable_table_is_refused(tensors, message):
    with pytest.raises(ValueError, match=message):
        MicroTC(encoder=write_model2vec("bad", tensors)).fit(*authors_told_by_meaning(10))


@pytest.mark.parametrize("key", ["encoder_prefix", "encoder_revision"])
def test_a_key_that_wordllama_cannot_follow_is_refused(key):
    estimator = MicroTC(encoder="wordllama").set_params(**{key: "some"})
    with pytest.raises(ValueError, match=f"Remove {key}"):
        estimator.fit(*authors_told_by_meaning(10))


def test_the_encoders_keys_are_shown_only_where_they_apply():
    def encoder_keys(config):
        return [key for key in config.table() if key.startswith("encoder")]

    assert encoder_keys(Config(encoder_prefix="query: ")) == []
    assert encoder_keys(Config(encoder="e")) == ["encoder", "encoder_limit"]
    assert Config(encoder="e", encoder_prefix="").table()["encoder_prefix"] == ""


def test_a_search_keeps_the_vectors(tiny):
    data = read(write_table("t.csv", *authors_told_by_meaning(120)))
    result = search(data, {"encoder": tiny}, max_trials=2, jobs=1)
    assert result.settings()["encoder"] == "tiny"
    assert result.findings[0].validation.score > 0.9


@pytest.fixture
def model(tiny):
    return MicroTC(encoder=tiny).fit(*authors_told_by_meaning(80))


def test_an_authors_parts_add_up(model):
    reasons = model.explain_author([f"{WORDS[0]} {WORDS[0]}s the", f"{WORDS[1]} the end"], top=50)
    [member] = reasons.members
    listed = sum(part.weight for part in [*member.parts_for, *member.parts_against])
    assert listed == pytest.approx(member.weight)
    assert member.weight == pytest.approx(reasons.encoder)
    assert total_by_terms(reasons) == pytest.approx(reasons.score, abs=1e-4)
    assert total_by_spans(reasons) == pytest.approx(reasons.score, abs=1e-4)


def test_a_word_of_the_other_class_speaks_against_the_answer(model):
    [member] = model.explain_author([" ".join([*WORDS[0:12:2], WORDS[1]])]).members
    assert member.parts_against[0].text == WORDS[1]


def test_an_author_without_words_has_no_parts(model):
    [member] = model.explain_author(["http://example.org"]).members
    assert member.weight == 0


def test_each_class_lists_words_of_its_meaning(model):
    texts, _ = authors_told_by_meaning(40, seed=1)
    listed = {term.term for term in model.explain(texts, top=5)["a"] if term.member}
    assert len(listed) == 5
    assert listed <= set(WORDS[0::2])


def test_a_number_lists_words_that_raise_it(tiny):
    texts, labels = authors_told_by_meaning(80)
    model = MicroTCRegressor(encoder=tiny).fit(texts, [float(label == "b") for label in labels])
    listed = {term.term for term in model.explain(texts, top=5)["higher"] if term.member}
    assert listed & set(WORDS[1::2])
    assert not listed & set(WORDS[0::2])


def test_explain_prints_the_words_and_puts_them_on_its_page(tiny):
    data = read(write_table("t.csv", *authors_told_by_meaning(60)))
    train(data, {"encoder": tiny}).save("m")
    explain = ["explain", "-i", "t.csv", "-m", "m"]
    assert "from the encoder" in run(*explain).stdout
    result = run(*explain, "--author", data.ids[0], "--report", "page.html")
    assert "For, from the encoder" in result.stdout
    assert "From the encoder" in Path("page.html").read_text()
