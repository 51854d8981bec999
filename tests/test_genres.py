"""Another genre or language is noticed, and a model adapts to it on request."""

import csv
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.commands import read_scores, run
from support.corpora import VOCABULARY_SIZE, as_csv, talkers, write_table

from microtc_cli import MicroTC, Profiler, load, read, train

ROOT = Path(__file__).parent.parent
PREDICT_BLOGS = ["predict", "-i", "blogs.csv", "-o", "run.csv"]


def training_authors():
    """Invent the (texts, labels) of the genre that the models are trained on."""
    return talkers({"a": 100, "b": 100}, signal=0.15)


def in_another_genre(texts):
    """Add to every post the word w0, and two of the odd words that class b favours.

    So one word becomes far more frequent than in training, and everyone looks more like class b.
    """
    generator = random.Random(0)

    def extend(post):
        """Return the post with its three new words."""
        first = generator.randrange(1, VOCABULARY_SIZE, 2)
        second = generator.randrange(1, VOCABULARY_SIZE, 2)
        return f"{post} w0 w{first} w{second}"

    return [[extend(post) for post in posts] for posts in texts]


def in_another_language(posts, prefix):
    """Start every word with `prefix` in place of `w`, so that a model knows none of them."""
    return [post.replace("w", prefix) for post in posts]


@pytest.fixture(scope="module")
def prepared_folder(tmp_path_factory):
    """Write t.csv, a model trained on it, and blogs.csv in another genre, once for all tests."""
    folder = tmp_path_factory.mktemp("genres")
    training_table = write_table(folder / "t.csv", *training_authors())
    run("train", "-i", training_table, "-o", folder / "model.microtc")
    texts, labels = talkers({"a": 500, "b": 500}, signal=0.15, seed=1)
    write_table(folder / "blogs.csv", in_another_genre(texts), labels)
    return folder


@pytest.fixture
def blogs(prepared_folder, tmp_path):
    """Copy the prepared files into the test's folder, and return the authors of blogs.csv."""
    shutil.copytree(prepared_folder, tmp_path, dirs_exist_ok=True)
    return read("blogs.csv")


@pytest.fixture
def profiler(prepared_folder):
    """Return the model that was trained on t.csv."""
    return Profiler.load(prepared_folder / "model.microtc")


def accuracy(predictions, data):
    """Return the share of the predictions that match the labels of `data`."""
    truth_by_id = dict(zip(data.ids, data.labels["gender"], strict=True))
    truth = np.array([truth_by_id[author_id] for author_id in predictions.ids])
    return np.mean(truth == list(predictions.labels["gender"]))


# Noticing another genre


def test_a_shift_is_reported_once_and_leaves_the_shares_without_intervals(blogs):
    result = run(*PREDICT_BLOGS, "--shares", "s.csv")

    assert result.stderr.count("use --adapt") == 1
    assert "--prior estimate" not in result.stderr
    lower_bounds = {row["low"] for row in read_scores(Path("s.csv"))}
    assert lower_bounds == {""}


def test_a_shift_lowers_probabilities_but_changes_no_answer(blogs, profiler):
    # The estimator answers each author alone, so it cannot see a shift.
    estimator = MicroTC().fit(*training_authors())
    unshifted_probabilities = estimator.predict_proba(blogs.texts).max(axis=1)

    predictions = profiler.predict(blogs)

    assert list(predictions.labels["gender"]) == list(estimator.predict(blogs.texts))
    assert (predictions.probabilities["gender"] < unshifted_probabilities).all()


def test_an_estimated_prior_changes_no_answer_after_a_shift(blogs, profiler):
    plain = profiler.predict(blogs)
    with_estimated_prior = profiler.predict(blogs, prior="estimate")
    assert list(with_estimated_prior.labels["gender"]) == list(plain.labels["gender"])


@pytest.mark.parametrize(
    ("sizes", "n_posts"),
    [
        pytest.param({"a": 60, "b": 0}, 20, id="one class only"),
        pytest.param({"a": 10, "b": 10}, 20, id="few authors"),
        pytest.param({"a": 30, "b": 30}, 1, id="one post each"),
    ],
)
def test_other_shares_or_less_text_are_no_shift(profiler, sizes, n_posts):
    for seed in range(2, 12):
        texts, labels = talkers(sizes, n_posts, signal=0.15, seed=seed)
        predictions = profiler.predict(write_table("new.csv", texts, labels))
        assert predictions.shifted == []
        assert predictions.foreign == []


# Adapting to another genre


def test_adapting_mends_the_answers(blogs, profiler):
    plain_accuracy = accuracy(profiler.predict(blogs), blogs)
    adapted_accuracy = accuracy(profiler.predict(blogs, adapt=True), blogs)
    assert adapted_accuracy > plain_accuracy + 0.1


def test_adapting_follows_the_given_shares_and_says_so(blogs):
    result = run(*PREDICT_BLOGS, "--adapt", "--prior", "A=0.2", "--scores", "s.csv")

    assert "the new authors are a 20%, b 80%" in result.stderr
    rows_of_a = [row for row in read_scores(Path("s.csv")) if row["class"] == "a"]
    probabilities = [float(row["probability"]) for row in rows_of_a]
    assert np.mean(probabilities) == pytest.approx(0.2, abs=1e-3)


@pytest.mark.parametrize("prior", ["c=0.5", "a=x", "a=1", "estimate"])
def test_adapting_refuses_a_prior_that_it_cannot_follow(blogs, prior):
    result = run(*PREDICT_BLOGS, "--adapt", "--prior", prior, code=2)
    assert "--prior" in result.stderr


def test_training_never_reads_the_labels_of_the_corpus_that_it_adapts_to(blogs):
    rows = [["user", "text"]]
    for author_id, posts in zip(blogs.ids, blogs.texts, strict=True):
        rows.extend([author_id, post] for post in posts)
    Path("bare").mkdir()
    Path("bare/posts.csv").write_text(as_csv(rows))
    Path("bare/truth.txt").write_bytes(b"\xff no truth at all")

    run("train", "-i", "t.csv", "-o", "with_labels", "--adapt", "blogs.csv")
    run("train", "-i", "t.csv", "-o", "without_labels", "--adapt", "bare")

    assert Path("with_labels").read_bytes() == Path("without_labels").read_bytes()


def test_adapting_in_training_mends_the_answers(blogs, profiler):
    adapted = train(read("t.csv"), adapt=blogs)

    plain_accuracy = accuracy(profiler.predict(blogs), blogs)
    adapted_accuracy = accuracy(adapted.predict(blogs), blogs)
    assert adapted_accuracy > plain_accuracy + 0.1


def test_adapting_in_training_keeps_the_expected_accuracy(blogs, profiler):
    result = run("train", "-i", "t.csv", "-o", "adapted", "--adapt", "blogs.csv")

    printed_accuracy = float(re.search(r"0\.\d{4}", result.stdout).group())
    plain_estimate = profiler.info["languages"]["und"]["gender"]["estimate"]
    assert printed_accuracy == pytest.approx(plain_estimate["accuracy"], abs=0.011)


def test_an_older_model_has_no_drift_check_but_adapts():
    profiler = Profiler.load(ROOT / "tests/formats/2/model.microtc")

    predictions = profiler.predict(ROOT / "examples/train/es", adapt=True, prior={"male": 0.01})

    assert predictions.shifted == []
    assert predictions.foreign == []
    assert set(predictions.labels["gender"]) == {"female"}


def test_the_style_config_ignores_words_that_few_authors_use():
    # The only clue is the name of a town: there are 16, each with five authors of one class.
    texts, labels = talkers({"a": 40, "b": 40}, signal=0)
    for number, posts in enumerate(texts):
        town = labels[number] + "town" + "cdefghij"[number % 8]
        posts.append(f"{town} " * 5)
    write_table("t.csv", texts, labels)
    configs = ["-c", ROOT / "configs/style.toml", "-c", ROOT / "configs/lead.toml"]

    result = run("cv", "-i", "t.csv", *configs, "--format", "csv")

    rows = csv.DictReader(result.stdout.splitlines())
    accuracy_by_config = {row["run"]: float(row["ranking"]) for row in rows}
    assert accuracy_by_config["style"] < 0.7
    assert accuracy_by_config["lead"] > 0.9


# Another language


def test_an_author_in_another_language_gets_the_training_shares_and_a_warning():
    estimator = MicroTC().fit(*talkers({"a": 90, "b": 30}, signal=0.3))
    [native_posts], _ = talkers({"a": 0, "b": 1}, signal=0.9, seed=1)
    [other_posts], _ = talkers({"a": 0, "b": 1}, signal=0.9, seed=2)
    texts = [native_posts, in_another_language(other_posts, prefix="ww")]

    native_probabilities, foreign_probabilities = estimator.predict_proba(texts)

    assert native_probabilities == pytest.approx([0, 1], abs=0.06)
    assert foreign_probabilities == pytest.approx([0.75, 0.25], abs=0.06)

    estimator.save("model.microtc")
    write_table("t.csv", texts, ["b", "b"])
    result = run("predict", "-i", "t.csv", "-o", "r.csv")
    assert "1 author(s) seem to write in another language" in result.stderr


def test_a_model_with_training_authors_in_other_languages_is_saved_whole():
    texts, labels = training_authors()
    for number, row in enumerate(range(0, len(texts), 20)):
        texts[row] = in_another_language(texts[row], prefix=f"w{number}x")
    estimator = MicroTC().fit(texts, labels)

    estimator.save("m")

    expected = estimator.predict_proba(texts)
    assert load("m").predict_proba(texts) == pytest.approx(expected, abs=1e-9)
