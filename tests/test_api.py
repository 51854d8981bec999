"""The functions of the Python API: `read`, `search`, `train`, `evaluate` and `cross_validate`."""

import pickle
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from support.commands import run_json
from support.corpora import invent, post_rows, write_corpus

from microtc_cli import MicroTC, Profiler, cross_validate, evaluate, read, search, train


@pytest.fixture
def frame():
    """Return 48 authors as a DataFrame, with a row for each of their four posts."""
    header, *rows = post_rows(invent(each=8, signal=0.4))
    return pd.DataFrame(rows, columns=header)


@pytest.fixture
def data(frame):
    """Return the authors of `frame`, labelled by gender."""
    return read(frame, trait="gender")


@pytest.fixture
def search_result(data):
    """Return the result of a very short search on `data`."""
    return search(data, max_trials=3, jobs=1, journal="trials.jsonl")


def test_read_takes_the_columns_that_describe_authors():
    # `date` differs between the posts of one author, so it is no label.
    Path("t.csv").write_text("user,text,date,sex,age\n007,a,1,f,\n007,b,2,f,\n7,c,1,NA,30\n")

    data = read("t.csv")

    assert data.ids == ["007", "7"]
    assert data.texts == [["a", "b"], ["c"]]
    assert data.labels == {"sex": ["f", None], "age": [None, "30"]}


def test_read_takes_only_the_named_trait(corpus):
    data = read(corpus, trait="gender")
    assert list(data.labels) == ["gender"]


def test_read_gives_no_labels_without_a_truth(corpus):
    (corpus / "truth.txt").unlink()
    data = read(corpus)
    assert len(data.ids) == 18
    assert data.labels == {}


def test_a_dataset_of_two_languages_asks_which_is_meant(corpus):
    (corpus / "truth.txt").unlink()
    write_corpus(corpus.with_name("es"), lang="es")
    with pytest.raises(ValueError, match="lang= from en, es"):
        _ = read(corpus.parent).lang


def test_read_names_a_missing_file():
    with pytest.raises(FileNotFoundError, match="absent"):
        read("absent.csv")


def test_read_takes_a_polars_frame(frame, data):
    polars_frame = pl.DataFrame(frame.to_dict("list"))
    assert read(polars_frame, trait="gender").texts == data.texts


def test_an_error_of_read_names_a_keyword_not_an_option(frame):
    without_text_column = frame.rename(columns={"text": "said"})
    with pytest.raises(ValueError, match="Name it with text="):
        read(without_text_column)


def test_an_error_of_train_names_a_keyword_not_an_option(frame):
    author_number = frame.index // 4
    with_ages = frame.assign(age=18 + 1.5 * author_number)
    with pytest.raises(ValueError, match='use numeric="age"'):
        train(read(with_ages, trait="age"))


def test_search_gives_settings_for_each_language_and_trait(search_result):
    # A table without a language has the code `und`, for undetermined.
    assert list(search_result.tables) == [("und", "gender")]
    assert "\ngender: " in repr(search_result)


def test_a_saved_and_pickled_profiler_answers_as_the_estimator_does(frame, data, search_result):
    train(data, search_result).save("m")
    profiler = pickle.loads(pickle.dumps(Profiler.load("m")))
    estimator = MicroTC(**search_result.settings())
    estimator.fit(data.texts, data.labels["gender"])

    predictions = profiler.predict(frame[["user", "text"]])

    expected = list(estimator.predict(data.texts))
    assert list(predictions.to_pandas()["gender"]) == expected


def test_evaluate_matches_the_command_and_has_a_table_figures_and_text(frame, data, search_result):
    profiler = train(data, search_result)
    profiler.predict(frame[["user", "text"]]).write("run.csv")
    frame.to_csv("t.csv")

    evaluation = evaluate("run.csv", data, by="variety")

    printed = run_json("evaluate", "-i", "run.csv", "-t", "t.csv", "--by", "variety")
    assert evaluation.to_dict() == printed
    assert len(evaluation.to_pandas()) == 4  # all authors, and each of three varieties
    assert list(evaluation.figures()) == ["und", "run: und gender"]
    assert "canada" in str(evaluation)


def test_cross_validate_compares_named_configs(data, search_result):
    configs = {"mine": search_result, "plain": {"calibrate": False}}
    evaluation = cross_validate(data, configs, folds=2)
    assert sorted(evaluation.leaderboard) == ["mine", "plain"]
