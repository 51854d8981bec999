"""`MicroTC` and `load`: what they accept, what they refuse, and that they match the commands."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.commands import read_scores, run
from support.corpora import as_csv, invent, post_rows, talkers

from microtc_cli import MicroTC, load, read
from microtc_cli.model.config import KEYS

AUTHORS = invent(each=8, signal=0.8)  # 48 authors
TEXTS = [posts for posts, _ in AUTHORS]
GENDERS = tuple(gender for _, (gender, _) in AUTHORS)
VARIETIES = tuple(variety for _, (_, variety) in AUTHORS)


def test_the_keywords_are_the_configs_keys():
    assert MicroTC().get_params().keys() == {*KEYS, "seed"}


def loaded_from_the_commands_file():
    """Load the variety classifier that `microtc train` wrote."""
    return load("model.microtc", trait="variety")


def fitted_on_lists():
    """Fit on what `read` gives. A list has no name, so the trait is called `label`."""
    data = read("t.csv")
    return MicroTC().fit(data.texts, list(data.labels["variety"]))


def fitted_on_a_shuffled_frame():
    """Fit on pandas Series, with the authors and their posts in another order."""
    shuffled = pd.read_csv("t.csv").sample(frac=1, random_state=0)
    by_author = shuffled.groupby("user", sort=False)
    return MicroTC().fit(by_author["text"].agg(list), by_author["variety"].first())


@pytest.mark.parametrize(
    ("make_estimator", "saved_trait"),
    [
        (loaded_from_the_commands_file, "variety"),
        (fitted_on_lists, "label"),
        (fitted_on_a_shuffled_frame, "variety"),
    ],
)
def test_an_estimator_and_the_commands_agree_and_read_each_others_files(
    make_estimator, saved_trait
):
    # Entities, one of them escaped twice, show whether every route decodes posts exactly once.
    table = as_csv(post_rows(AUTHORS)).replace("tea", "&amp;lt; t&eacute;")
    Path("t.csv").write_text(table, "utf-8")
    run("train", "-i", "t.csv", "-o", "model.microtc", "--trait", "variety", "--trait", "gender")
    run("predict", "-i", "t.csv", "-o", "run.csv", "--scores", "scores.csv")
    score_rows = read_scores(Path("scores.csv"))
    expected_scores = [float(row["score"]) for row in score_rows if row["trait"] == "variety"]
    expected_labels = list(pd.read_csv("run.csv")["variety"])
    texts = read("t.csv").texts

    estimator = make_estimator()

    scores = estimator.decision_function(texts).ravel()
    assert scores == pytest.approx(expected_scores, abs=1e-5)
    assert list(estimator.predict(texts)) == expected_labels

    estimator.save("saved")
    run("predict", "-i", "t.csv", "-o", "again.csv", "-m", "saved")
    assert list(pd.read_csv("again.csv")[saved_trait]) == expected_labels


def nullable_series(values):
    """Put integers into the pandas type that also allows missing values."""
    return pd.Series(values, dtype="Int64")


@pytest.mark.parametrize("container", [list, np.array, pd.Series, nullable_series])
def test_integer_labels_stay_integers(container):
    # As text, 10 would be sorted before 2.
    code_of_variety = {"canada": 10, "great britain": 2, "ireland": -1}
    codes = [code_of_variety[variety] for variety in VARIETIES]
    MicroTC().fit(TEXTS, container(codes)).save("m")

    # A model whose language and trait have no names is loaded under any names.
    estimator = load("m", lang="en", trait="anything")

    assert estimator.classes_.tolist() == [-1, 2, 10]
    assert estimator.predict(TEXTS).tolist() == codes
    best_columns = estimator.decision_function(TEXTS).argmax(axis=1)
    assert estimator.classes_[best_columns].tolist() == codes


def test_a_frame_may_lack_labels_and_texts():
    frame = pd.DataFrame(
        {
            "text": [" ".join(posts) for posts in TEXTS],
            # pandas stores integers as floats when some are missing.
            "sex": [float(gender == "male") for gender in GENDERS],
        },
        index=range(100, 148),
    )
    frame.loc[100, "sex"] = None
    frame.loc[101, "text"] = None

    estimator = MicroTC().fit(frame[["text"]], frame["sex"])

    assert estimator.classes_.tolist() == [0, 1]
    assert estimator.score(frame["text"], frame["sex"]) > 0.9
    is_positive = estimator.decision_function(frame["text"]) > 0
    assert (estimator.predict(frame["text"]) == is_positive).all()


def test_no_authors_get_no_answers():
    estimator = MicroTC().fit(TEXTS, GENDERS)
    assert estimator.predict([]).shape == (0,)


def test_labels_that_differ_in_case_or_spaces_are_one_class():
    texts, _ = talkers({0: 10, 1: 10}, signal=0.6)
    labels = ["a"] * 6 + ["A "] * 4 + ["b"] * 10
    estimator = MicroTC().fit(texts, labels)
    assert list(estimator.classes_) == ["a", "b"]


def test_threads_and_pickles_give_the_same_scores():
    fitted = MicroTC().fit(TEXTS, VARIETIES)
    unpickled = pickle.loads(pickle.dumps(fitted))
    # Tags make the threads use the HTML parser too. They do not change the scores.
    tagged_texts = [[f"<p>{post}</p>" for post in posts] for posts in TEXTS]

    def score_in_thread(number):
        """Score with the shared estimator in odd calls, and with a new one in even calls."""
        estimator = unpickled if number % 2 else MicroTC().fit(tagged_texts, VARIETIES)
        return estimator.decision_function(tagged_texts).tolist()

    with ThreadPoolExecutor(4) as pool:
        scores_by_call = list(pool.map(score_in_thread, range(8)))

    expected = unpickled.decision_function(TEXTS).tolist()
    assert scores_by_call == [expected] * 8


def test_predict_needs_a_fit():
    with pytest.raises(ValueError, match="not fitted"):
        MicroTC().predict(["a"])


def test_predict_refuses_a_bare_string():
    estimator = MicroTC().fit(TEXTS, GENDERS)
    with pytest.raises(TypeError, match="one item for each author"):
        estimator.predict("one post")


def test_a_misspelt_parameter_is_named():
    with pytest.raises(TypeError, match="cots"):
        MicroTC(cots=1)
    with pytest.raises(ValueError, match="Unknown parameter cots"):
        MicroTC().set_params(cots=1)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"urls": "drop"}, "urls cannot be 'drop'"),
        ({"seed": -1}, "seed"),
        ({"cost": 1e-50}, "cost cannot be 1e-50"),  # it would put NaN into the model
    ],
)
def test_fit_refuses_a_bad_parameter(parameters, message):
    estimator = MicroTC(**parameters)
    with pytest.raises(ValueError, match=message):
        estimator.fit(TEXTS, GENDERS)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (GENDERS[1:], "48 authors, but 47 labels"),
        (["a"] * 48, "At least two"),
        ([0.5, 1.5] * 24, "all strings or all integers"),
        ([1, "a"] * 24, "all strings or all integers"),
    ],
)
def test_fit_refuses_bad_labels(labels, message):
    with pytest.raises(ValueError, match=message):
        MicroTC().fit(TEXTS, labels)


def test_fit_refuses_bytes():
    with pytest.raises(TypeError, match="holds bytes"):
        MicroTC().fit([b"a", b"b"], "ab")


def test_fit_refuses_a_frame_with_several_columns():
    frame = pd.DataFrame({"a": ["x"], "b": ["y"]})
    with pytest.raises(TypeError, match="Pass one column"):
        MicroTC().fit(frame, ["m"])


def test_load_asks_which_trait_is_meant(model):
    with pytest.raises(ValueError, match="trait= from gender, variety"):
        load(model)


def test_load_names_a_missing_language(model):
    with pytest.raises(ValueError, match="no language fr"):
        load(model, lang="fr")


def test_load_names_a_missing_file():
    with pytest.raises(FileNotFoundError, match="absent"):
        load("absent")
