"""Numeric traits, from a table to a score."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import is_regressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from support import plain
from support.commands import answers, read_scores, run
from support.corpora import aged, write_ages, write_corpus

from microtc_cli import MicroTCRegressor, load, read
from microtc_cli.model.config import for_numbers


def test_the_regressor_equals_plain_vectors_and_scikit_learn():
    (texts, ages), (others, _) = aged(40), aged(5, seed=1)
    config = for_numbers({}, "")
    vectors = plain.vectors(texts, ages, others, config)
    matrix = DictVectorizer(sparse=False).fit_transform(
        {repr(key): value for key, value in own.items()} for own in vectors
    )
    matrix = np.hstack([matrix, np.full((45, 1), 0.5)])
    reference = Ridge(0.5 / config.cost, fit_intercept=False).fit(
        matrix[:40], np.subtract(ages, np.mean(ages))
    )
    assert MicroTCRegressor().fit(texts, ages).predict(others) == pytest.approx(
        reference.predict(matrix[40:]) + np.mean(ages), abs=0.25
    )


def test_from_a_table_to_its_scores():
    write_ages("t.csv", *aged(60)), write_ages("new.csv", *(test := aged(30, seed=1)))
    printed = run("train", "-i", "t.csv", "-o", "model.microtc", "--numeric", "age").stdout
    assert re.search(
        r"und age: 60 authors, numbers from 1\d.* to 7\d.*RMSE.*und +age +60 +\d\.\d+ +0\.9",
        printed,
        re.DOTALL,
    )
    run("predict", "-i", "new.csv", "-o", "run.csv", "--scores", "s.csv", "--prior", "equal")
    rows = read_scores(Path("run.csv"))
    assert list(rows[0]) == ["id", "lang", "posts", "age"]
    found = [float(row["age"]) for row in rows]
    assert load("model.microtc").predict(test[0]) == pytest.approx(found, abs=1e-4)
    options = "evaluate", "-i", "run.csv", "-t", "new.csv", "--numeric", "age"
    assert json.loads(run(*options, "--json", "--report", "r.html").stdout)["runs"][0]["languages"][
        "und"
    ]["age"] == pytest.approx(
        {
            "authors": 30,
            "rmse": np.sqrt(np.mean(np.subtract(found, test[1]) ** 2)),
            "correlation": np.corrcoef(found, test[1])[0, 1],
            "baseline_rmse": np.std(test[1]),
        }
    )
    assert re.search(
        r"the mean's RMSE.*ranking \(mean R²\): 0\.[89]", run(*options).stdout, re.DOTALL
    )
    terms = json.loads(run("explain", "-i", "t.csv", "--json", "--author", "u00").stdout)["terms"][
        "und"
    ]["age"]
    assert (terms["higher"][0]["term"][:3], terms["lower"][0]["term"][:3]) == ("tea", "lol")


def test_cv_and_search():
    texts, ages = aged(60)
    write_ages("t.csv", texts, ages)
    assert (
        json.loads(run("cv", "-i", "t.csv", "--numeric", "age", "--json").stdout)["runs"][0][
            "ranking"
        ]
        > 0.8
    )
    assert (
        "default, no char2"
        in run("cv", "-i", "t.csv", "--numeric", "age", "--ablate", "--folds", 2).stdout
    )
    assert (
        "leaves numeric traits at their default: age"
        in run("search", "-i", "t.csv", "-o", "c.toml", "--numeric", "age").stderr
    )
    write_ages("t.csv", texts, random.Random(0).sample(ages, 60))
    assert (
        json.loads(run("cv", "-i", "t.csv", "--numeric", "age", "--json").stdout)["runs"][0][
            "ranking"
        ]
        < 0.1
    )


def test_a_decimal_comma_is_read_and_anything_else_names_its_line():
    texts, ages = aged(10)
    write_ages("t.csv", texts, ages, lambda age: str(age).replace(".", ","), delimiter=";")
    assert read("t.csv", numeric="age").labels["age"] == ages
    for wrong, cause in [
        ("old", "is no number"),
        ("inf", "is no number"),
        ("1,234", "may have a decimal or a thousands"),
    ]:
        write_ages("t.csv", texts, [ages[0], wrong, "NA", *ages[3:]])
        assert (
            f"t.csv, line 8: age {wrong!r} {cause}"
            in run("train", "-i", "t.csv", "-o", "m", "--numeric", "age", code=1).stderr
        )


def test_in_the_api():
    texts, ages = aged(60)
    assert is_regressor(MicroTCRegressor())
    assert cross_val_score(MicroTCRegressor(), texts, ages, cv=3).mean() > 0.7
    model = MicroTCRegressor().fit(texts, [None, *map(round, ages[1:])])
    model.save("m", trait="age")
    run("predict", "-i", write_ages("t.csv", texts, ages), "-o", "run.csv", "-m", "m")
    assert [float(row["age"]) for row in read_scores(Path("run.csv"))] == pytest.approx(
        model.predict(texts), abs=1e-4
    )
    with pytest.raises(ValueError, match="author 1 is 'old'"):
        model.fit(texts[:2], [1, "old"])


def test_pan_2015_has_five_numbers_within_their_limits(tmp_path):
    texts, ages = aged(40)
    labels = [
        ["MF"[number % 2], "XX-XX", *[f"{0.5 if age > 45 else -0.5:.1f}"] * 5]
        for number, age in enumerate(ages)
    ]
    corpus = write_corpus(tmp_path / "nl", list(zip(texts, labels, strict=True)), "nl")
    run("train", "-i", corpus, "-o", "model.microtc")
    run("predict", "-i", corpus, "-o", "run")
    found = list(answers(Path("run")).values())
    assert list(found[0])[3:] == [
        "gender",
        "extroverted",
        "stable",
        "agreeable",
        "conscientious",
        "open",
    ]
    assert max(abs(float(one["open"])) for one in found) == 0.5
