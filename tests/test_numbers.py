"""Numeric traits, from a table to a score."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge
from support import plain
from support.commands import answers, read_scores, run, run_json
from support.corpora import aged, as_csv, prose, write_ages, write_corpus

from microtc_cli import MicroTCRegressor, load, read
from microtc_cli.model.config import for_numbers

NUMERIC_AGE = ["--numeric", "age"]
NEW_TEXTS, NEW_AGES = aged(30, seed=1)


@pytest.fixture
def age_table():
    """Write 60 authors with their ages to t.csv."""
    return write_ages("t.csv", *aged(60))


@pytest.fixture
def age_model(age_table):
    """Train model.microtc on `age_table`."""
    run("train", "-i", age_table, "-o", "model.microtc", *NUMERIC_AGE)
    return "model.microtc"


@pytest.fixture
def age_run(age_model):
    """Write 30 other authors to new.csv, and the answers of `age_model` to run.csv."""
    write_ages("new.csv", NEW_TEXTS, NEW_AGES)
    # Options for classes must do no harm where there are none.
    run("predict", "-i", "new.csv", "-o", "run.csv", "--scores", "s.csv", "--prior", "equal")
    return "run.csv"


def read_ages(path):
    """Return the predicted ages in a run table."""
    return [float(row["age"]) for row in read_scores(Path(path))]


# The regressor


def predict_by_ridge(texts, ages, new_texts):
    """Predict ages from the slow reference vectors, with scikit-learn's ridge regression."""
    config = for_numbers({}, "")
    vectors = []
    for vector in plain.vectors(texts, ages, new_texts, config):
        vectors.append({repr(term): weight for term, weight in vector.items()})
    features = DictVectorizer(sparse=False).fit_transform(vectors)
    # liblinear's intercept is the weight of a constant feature, and is penalised like the others.
    constant = np.full((len(features), 1), 0.5)
    features = np.hstack([features, constant])
    training_features, new_features = np.split(features, [len(texts)])

    mean_age = np.mean(ages)
    ridge = Ridge(alpha=0.5 / config.cost, fit_intercept=False)
    ridge.fit(training_features, np.array(ages) - mean_age)
    return ridge.predict(new_features) + mean_age


def test_the_regressor_equals_ridge_regression_on_plain_vectors():
    texts, ages = aged(40)
    new_texts, _ = aged(5, seed=1)

    predicted = MicroTCRegressor().fit(texts, ages).predict(new_texts)

    assert predicted == pytest.approx(predict_by_ridge(texts, ages, new_texts), abs=0.25)


def test_the_command_answers_as_a_saved_regressor_does():
    texts, ages = aged(60)
    whole_ages = [round(age) for age in ages]
    whole_ages[0] = None  # an author without a label is left out
    regressor = MicroTCRegressor().fit(texts, whole_ages)
    regressor.save("m", trait="age")
    write_ages("t.csv", texts, ages)

    run("predict", "-i", "t.csv", "-o", "run.csv", "-m", "m")

    assert read_ages("run.csv") == pytest.approx(regressor.predict(texts), abs=1e-4)


def test_the_regressor_names_a_label_that_is_no_number():
    texts, _ = aged(2)
    with pytest.raises(ValueError, match="author 1 is 'old'"):
        MicroTCRegressor().fit(texts, [1, "old"])


def test_numbers_keep_their_precision_at_a_large_offset():
    texts, ages = aged(40)
    offset = 1.7e9  # as large as a Unix time, where 32-bit floats are 128 apart
    expected = MicroTCRegressor().fit(texts, ages).predict(texts)

    MicroTCRegressor().fit(texts, np.array(ages) + offset).save("m")

    assert load("m").predict(texts) - offset == pytest.approx(expected, abs=0.01)


def test_numbers_that_would_overflow_the_model_are_refused():
    texts, ages = aged(10)
    huge_numbers = np.array(ages) * 1e60
    with pytest.raises(ValueError, match="overflow"), np.errstate(all="ignore"):
        MicroTCRegressor().fit(texts, huge_numbers)


# The commands


def test_train_prints_the_range_and_the_expected_error(age_table):
    result = run("train", "-i", age_table, "-o", "model.microtc", *NUMERIC_AGE)

    summary = r"\nage: 60 authors, numbers from 1\d.* to 7\d"
    table_row = r"\nage +60 +\d\.\d+ +0\.9"  # an RMSE below 10, then a score of 0.9 or more
    assert re.search(f"{summary}.*RMSE.*{table_row}", result.stdout, re.DOTALL)


def test_predict_writes_the_regressors_numbers_without_probabilities(age_model, age_run):
    columns = list(read_scores(Path(age_run))[0])
    assert columns == ["id", "lang", "posts", "age"]
    assert load(age_model).predict(NEW_TEXTS) == pytest.approx(read_ages(age_run), abs=1e-4)


def test_evaluate_gives_the_rmse_and_the_correlation(age_run):
    predicted = np.array(read_ages(age_run))
    errors = predicted - NEW_AGES
    expected = {
        "authors": 30,
        "rmse": np.sqrt(np.mean(errors**2)),
        "correlation": np.corrcoef(predicted, NEW_AGES)[0, 1],
        "baseline_rmse": np.std(NEW_AGES),
    }

    evaluation = run_json(
        "evaluate", "-i", age_run, "-t", "new.csv", *NUMERIC_AGE, "--report", "r.html"
    )

    [scores] = evaluation["runs"]
    assert scores["languages"]["und"]["age"] == pytest.approx(expected)


def test_evaluate_prints_the_baseline_and_ranks_by_r_squared(age_run):
    result = run("evaluate", "-i", age_run, "-t", "new.csv", *NUMERIC_AGE)
    assert re.search(r"the mean's RMSE.*ranking \(mean R²\): 0\.[89]", result.stdout, re.DOTALL)


def test_explain_gives_the_terms_that_raise_and_lower_the_number(age_table, age_model):
    explanation = run_json("explain", "-i", age_table, "--author", "u00")

    terms = explanation["terms"]["und"]["age"]
    assert terms["higher"][0]["term"].startswith("tea")
    assert terms["lower"][0]["term"].startswith("lol")


def test_cv_scores_true_ages_well(age_table):
    [scores] = run_json("cv", "-i", age_table, *NUMERIC_AGE)["runs"]
    assert scores["ranking"] > 0.8


def test_cv_scores_shuffled_ages_at_chance():
    texts, ages = aged(60)
    shuffled_ages = random.Random(0).sample(ages, len(ages))
    write_ages("t.csv", texts, shuffled_ages)

    [scores] = run_json("cv", "-i", "t.csv", *NUMERIC_AGE)["runs"]

    assert scores["ranking"] < 0.1


def test_cv_ablates_the_default_for_numbers(age_table):
    result = run("cv", "-i", age_table, *NUMERIC_AGE, "--ablate", "--folds", 2)
    assert "default, no char2" in result.stdout


def test_search_says_that_it_skips_numeric_traits(age_table):
    result = run("search", "-i", age_table, "-o", "c.toml", *NUMERIC_AGE)
    assert "leaves numeric traits at their default: age" in result.stderr


def test_pan_2015_has_five_numbers_within_their_limits():
    personality_traits = ["extroverted", "stable", "agreeable", "conscientious", "open"]
    texts, ages = aged(40)
    authors = []
    for number, (posts, age) in enumerate(zip(texts, ages, strict=True)):
        gender = "F" if number % 2 else "M"
        # Every value is at a limit of the scale, so that a linear model would overshoot it.
        value = "0.5" if age > 45 else "-0.5"
        personality = [value] * len(personality_traits)
        authors.append((posts, [gender, "XX-XX", *personality]))  # Dutch has no age groups
    corpus = write_corpus(Path("nl"), authors, lang="nl")

    run("train", "-i", corpus, "-o", "model.microtc")
    run("predict", "-i", corpus, "-o", "run")

    all_answers = list(answers(Path("run")).values())
    attribute_names = list(all_answers[0])
    assert attribute_names[3:] == ["gender", *personality_traits]  # after id, type and lang
    openness = [float(answer["open"]) for answer in all_answers]
    assert np.abs(openness).max() == 0.5


# Reading numbers


def with_decimal_comma(number):
    """Spell 20.5 as 20,5."""
    return str(number).replace(".", ",")


def test_a_decimal_comma_is_read():
    texts, ages = aged(10)
    write_ages("t.csv", texts, ages, spell=with_decimal_comma, delimiter=";")
    assert read("t.csv", numeric="age").labels["age"] == ages


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("old", "is no number"),
        ("inf", "is no number"),
        ("1,234", "may have a decimal or a thousands"),
    ],
)
def test_a_cell_that_is_no_clear_number_is_named_with_its_line(cell, cause):
    texts, ages = aged(10)
    ages[1] = cell  # on line 8, after the header and the first author's six posts
    ages[2] = "NA"  # a missing value, which is no error
    write_ages("t.csv", texts, ages)

    result = run("train", "-i", "t.csv", "-o", "m", *NUMERIC_AGE, code=1)

    assert f"t.csv, line 8: age {cell!r} {cause}" in result.stderr


def test_an_outlier_is_named_and_hardly_moves_the_other_answers():
    texts, ages = aged(60)
    year_of_birth = 1987
    write_ages("t.csv", texts, [year_of_birth, *ages[1:]])

    result = run("train", "-i", "t.csv", "-o", "m", *NUMERIC_AGE)

    assert "1987 (t.csv, line 2)" in result.stderr
    other_texts = texts[1:]
    expected = MicroTCRegressor().fit(texts, ages).predict(other_texts)
    assert load("m").predict(other_texts) == pytest.approx(expected, abs=2)


def write_25_different_numbers(lowest):
    """Write t.csv, whose `age` column has each of 25 consecutive integers twice."""
    rows = [["text", "age"]]
    for number, [post] in enumerate(prose(50, posts=1)):
        rows.append([post, lowest + number % 25])
    Path("t.csv").write_text(as_csv(rows))


def test_many_integers_from_zero_are_taken_as_class_codes():
    write_25_different_numbers(lowest=0)
    result = run("train", "-i", "t.csv", "-o", "m")
    assert "--numeric age" not in result.stderr


def test_many_other_integers_must_be_declared_numeric_or_categorical():
    write_25_different_numbers(lowest=18)

    undeclared = run("train", "-i", "t.csv", "-o", "m", code=1)
    declared = run("train", "-i", "t.csv", "-o", "m", "--categorical", "age")

    assert "--numeric age" in undeclared.stderr
    assert "25 classes" in declared.stdout
