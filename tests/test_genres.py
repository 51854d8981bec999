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
    """Add to every post the word w0, and four words from the first third of the vocabulary.

    So many words become more frequent than in training. Three of the four are odd, as those that
    class b favours are, so everyone also looks more like class b.
    """
    generator = random.Random(0)

    def extend(post):
        """Return the post with its five new words."""
        odd = generator.choices(range(1, VOCABULARY_SIZE // 3, 2), k=3)
        even = generator.randrange(0, VOCABULARY_SIZE // 3, 2)
        return " ".join([post, "w0", *(f"w{number}" for number in [*odd, even])])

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


def test_the_correction_is_explained_once_with_its_words_its_size_and_the_remedies(blogs):
    result = run(*PREDICT_BLOGS)

    assert result.stderr.count("Warning") == 1
    assert "commoner here: 'w0'" in result.stderr
    assert re.search(r"lowered from 0\.\d\d to 0\.\d\d", result.stderr)
    for remedy in ("--adapt", "microtc sample", "--no-drift-check"):
        assert remedy in result.stderr
    assert "--prior estimate" not in result.stderr


def test_a_shift_leaves_the_shares_blank_and_says_how_to_get_them(blogs):
    result = run(*PREDICT_BLOGS, "--shares", "s.csv")

    for row in read_scores(Path("s.csv")):
        assert [row["share"], row["low"], row["high"]] == ["", "", ""]
    assert "microtc shares" in result.stderr


def test_a_sound_run_has_its_shares_and_no_word_of_unsound_ones(blogs):
    write_table("new.csv", *talkers({"a": 30, "b": 90}, signal=0.15, seed=3))

    result = run("predict", "-i", "new.csv", "-o", "run.csv", "--shares", "s.csv")

    assert float(read_scores(Path("s.csv"))[0]["share"]) == pytest.approx(0.25, abs=0.1)
    assert result.stderr == ""
    assert "genre" not in result.stdout


def test_without_the_drift_check_every_author_is_answered_alone(blogs, profiler):
    alone = MicroTC().fit(*training_authors()).predict_proba(blogs.texts).max(axis=1)

    predictions = profiler.predict(blogs, no_drift_check=True)

    assert predictions.probabilities["gender"] == pytest.approx(alone, abs=1e-9)
    assert run(*PREDICT_BLOGS, "--no-drift-check").stderr == ""


@pytest.mark.parametrize("options", [["--adapt"], ["--prior", "estimate"]])
def test_answering_alone_cannot_go_with_an_option_that_needs_the_whole_run(blogs, options):
    result = run(*PREDICT_BLOGS, "--no-drift-check", *options, code=2)
    assert "needs the whole run" in result.stderr


@pytest.mark.parametrize("n_authors", [1, 2, 19, 20, 200])
def test_one_new_sign_off_word_changes_no_probability_at_any_size_of_run(profiler, n_authors):
    texts, labels = talkers({"a": 150, "b": 50}, signal=0.15, seed=4)
    signed_off = [[f"{post} w0" for post in posts] for posts in texts]
    table = write_table("new.csv", signed_off[:n_authors], labels[:n_authors])

    checked = profiler.predict(table).probabilities["gender"]
    alone = profiler.predict(table, no_drift_check=True).probabilities["gender"]

    assert checked == pytest.approx(alone, abs=0.01)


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


def test_adapting_in_training_leaves_a_model_no_surer_than_it_was():
    # The signal is weak, so self-training learns mostly its own mistakes.
    labelled = write_table("t.csv", *talkers({"a": 300, "b": 300}, posts=3, signal=0.1))
    new = read(write_table("new.csv", *talkers({"a": 150, "b": 150}, 3, signal=0.03, seed=1)))

    plain = train(read(labelled), estimate=False).predict(new)
    adapted = train(read(labelled), adapt=new, estimate=False).predict(new)

    assert adapted.probabilities["gender"].mean() <= plain.probabilities["gender"].mean() + 0.001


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


def test_a_foreign_author_keeps_the_answer_and_gets_a_low_probability_and_a_warning():
    estimator = MicroTC().fit(*talkers({"a": 90, "b": 30}, signal=0.3))
    [native_posts], _ = talkers({"a": 0, "b": 1}, signal=0.5, seed=1)
    foreign_posts = [*native_posts[:2], *in_another_language(native_posts * 3, prefix="ww")]
    texts = [native_posts, foreign_posts]

    native_probabilities, foreign_probabilities = estimator.predict_proba(texts)

    assert native_probabilities == pytest.approx([0, 1], abs=0.06)
    assert 0.5 < foreign_probabilities[1] < 0.7  # the small class, which the familiar posts give

    estimator.save("model.microtc")
    write_table("t.csv", texts, ["b", "b"])
    result = run("predict", "-i", "t.csv", "-o", "r.csv")
    assert "1 author(s) use few of the words" in result.stderr
    assert "spam" in result.stderr


def test_a_small_class_in_another_language_is_learned_and_is_not_foreign():
    def corpus(seed):
        texts, labels = talkers({"north": 350, "south": 350}, posts=8, seed=seed)
        abroad, _ = talkers({"abroad": 11}, posts=8, seed=seed + 10)
        texts += [in_another_language(posts, prefix="es") for posts in abroad]
        return read(write_table(f"{seed}.csv", texts, labels + ["abroad"] * 11))

    new = corpus(seed=1)
    predictions = train(corpus(seed=0), estimate=False).predict(new)

    is_abroad = np.array(new.labels["gender"]) == "abroad"
    assert set(predictions.labels["gender"][is_abroad]) == {"abroad"}
    assert predictions.probabilities["gender"][is_abroad].min() > 0.8
    assert predictions.foreign == []


def test_a_model_with_training_authors_in_other_languages_is_saved_whole():
    texts, labels = training_authors()
    for number, row in enumerate(range(0, len(texts), 20)):
        texts[row] = in_another_language(texts[row], prefix=f"w{number}x")
    estimator = MicroTC().fit(texts, labels)

    estimator.save("m")

    expected = estimator.predict_proba(texts)
    assert load("m").predict_proba(texts) == pytest.approx(expected, abs=1e-9)
