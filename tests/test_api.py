import doctest
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from support.commands import read_scores, run
from support.corpora import as_csv, invent, post_rows, write_corpus

from microtc_cli import MicroTC, load, read
from microtc_cli.model.config import KEYS

ROOT = Path(__file__).parent.parent
AUTHORS = invent(each=8, signal=0.8)
TEXTS, GENDERS, VARIETIES = (
    [own for own, _ in AUTHORS],
    *zip(*(own for _, own in AUTHORS), strict=True),
)


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/original.md"])
def test_the_examples_in_the_docs(page):
    Path("examples").symlink_to(ROOT / "examples")
    text = (ROOT / page).read_text().replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(
        examples
    )
    assert (failed, attempted > 2) == (0, True)


def test_the_keywords_are_the_configs_keys():
    assert MicroTC().get_params().keys() == {*KEYS, "seed"}


def test_the_api_and_the_command_line_agree_and_read_each_others_files():
    rows = [
        [cell.replace("tea", "&amp;lt; t&eacute;") for cell in row] for row in post_rows(AUTHORS)
    ]
    Path("t.csv").write_text(as_csv(rows))
    run("train", "-i", "t.csv", "-o", "model.microtc", "--trait", "variety", "--trait", "gender")
    run("predict", "-i", "t.csv", "-o", "run.csv", "--scores", "scores.csv")
    expected = [
        float(row["score"]) for row in read_scores(Path("scores.csv")) if row["trait"] == "variety"
    ]
    data = read("t.csv")
    frame = pd.read_csv("t.csv").sample(frac=1, random_state=0).groupby("user", sort=False)
    models = [
        load("model.microtc", trait="variety"),
        MicroTC().fit(data.texts, data.labels["variety"]),
        MicroTC().fit(frame["text"].agg(list), frame["variety"].first()),
    ]
    for model in models:
        assert model.decision_function(data.texts).ravel() == pytest.approx(expected, abs=1e-5)
        model.save("saved")
        run("predict", "-i", "t.csv", "-o", "again.csv", "-m", "saved")
        assert list(pd.read_csv("again.csv").variety) == list(pd.read_csv("run.csv").variety)
        assert list(model.predict(data.texts)) == list(pd.read_csv("run.csv").variety)


def test_read_takes_the_columns_that_describe_authors_or_none(corpus):
    Path("t.csv").write_text("user,text,date,sex,age\n007,a,1,f,\n007,b,2,f,\n7,c,1,NA,30\n")
    data = read("t.csv")
    assert (data.ids, data.texts) == (["007", "7"], [["a", "b"], ["c"]])
    assert data.labels == {"sex": ["f", None], "age": [None, "30"]}
    assert list(read(corpus, trait="gender").labels) == ["gender"]
    (corpus / "truth.txt").unlink()
    assert (len(read(corpus).ids), read(corpus).labels) == (18, {})
    write_corpus(corpus.with_name("es"), lang="es")
    with pytest.raises(ValueError, match="lang= from en, es"):
        _ = read(corpus.parent).lang


@pytest.mark.parametrize(
    "container", [list, np.array, pd.Series, lambda values: pd.Series(values, dtype="Int64")]
)
def test_integer_labels_stay_integers(container):
    numbers = [{"canada": 10, "great britain": 2, "ireland": -1}[name] for name in VARIETIES]
    MicroTC().fit(TEXTS, container(numbers)).save("m")
    model = load("m", lang="en", trait="anything")
    assert model.classes_.tolist() == [-1, 2, 10]
    assert (
        model.predict(TEXTS).tolist()
        == model.classes_[model.decision_function(TEXTS).argmax(1)].tolist()
        == numbers
    )


def test_missing_labels_and_texts_in_pandas():
    frame = pd.DataFrame(
        {"text": [" ".join(own) for own in TEXTS], "sex": [sex == "male" for sex in GENDERS]}
    )
    frame = frame.astype({"sex": float}).set_axis(range(100, 148))
    frame.loc[100, "sex"] = frame.loc[101, "text"] = None
    model = MicroTC().fit(frame[["text"]], frame.sex)
    assert model.classes_.tolist() == [0, 1]
    assert model.score(frame.text, frame.sex) > 0.9
    assert ((model.decision_function(frame.text) > 0) == model.predict(frame.text)).all()
    assert model.predict([]).shape == (0,)


def test_in_scikit_learn():
    model = MicroTC(tokenizers=["word1"], cost=2)
    assert is_classifier(model)
    assert repr(clone(model)) == "MicroTC(tokenizers=['word1'], cost=2)"
    alone = cross_val_score(model, TEXTS, GENDERS, cv=3)
    assert list(cross_val_score(model, TEXTS, GENDERS, cv=3, n_jobs=2)) == list(alone)
    assert alone.mean() > 0.9
    assert cross_val_score(model, TEXTS, GENDERS, cv=3, scoring="roc_auc").mean() > 0.9
    pipeline = Pipeline(
        [("join", FunctionTransformer(lambda authors: list(map(" ".join, authors)))), ("tc", model)]
    )
    grid = {"tc__tokenizers": [("char99",), ("word1",)], "tc__cost": np.array([1, 3])}
    with pytest.warns(Warning):  # char99 leaves no terms
        search = GridSearchCV(pipeline, grid, cv=2).fit(TEXTS, list(VARIETIES))
    assert search.best_params_["tc__tokenizers"] == ("word1",)
    assert search.score(TEXTS, VARIETIES) > 0.9


def test_threads_and_pickles_give_the_same_scores():
    shared = pickle.loads(pickle.dumps(MicroTC().fit(TEXTS, VARIETIES)))
    posts = [[f"<p>{post}</p>" for post in own] for own in TEXTS]

    def scores(number):
        return (
            (shared if number % 2 else MicroTC().fit(posts, VARIETIES))
            .decision_function(posts)
            .tolist()
        )

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scores, range(8))) == [shared.decision_function(TEXTS).tolist()] * 8


def test_it_is_light_silent_and_leaves_the_process_alone(corpus):
    (corpus / "en00.xml").write_text('<author lang="en"/>')
    script = f"""
import os, signal, sys, microtc_cli
assert "numpy" not in sys.modules
import numpy
def state(): return dict(os.environ), [signal.getsignal(one) for one in signal.Signals]
before = state()
sys.stderr.isatty = lambda: True
data = microtc_cli.read({str(corpus)!r})
microtc_cli.MicroTC().fit(data.texts, data.labels["gender"]).save("m")
microtc_cli.load("m").predict(data.texts)
assert state() == before and not {{"sklearn", "pandas"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: MicroTC().predict(["a"]), ValueError, "not fitted"),
        (lambda: MicroTC(cots=1), TypeError, "cots"),
        (lambda: MicroTC().set_params(cots=1), ValueError, "Unknown parameter cots"),
        (lambda: MicroTC(urls="drop").fit(TEXTS, GENDERS), ValueError, "urls cannot be 'drop'"),
        (lambda: MicroTC(seed=-1).fit(TEXTS, GENDERS), ValueError, "seed"),
        (lambda: MicroTC().fit(TEXTS, GENDERS[1:]), ValueError, "48 authors, but 47 labels"),
        (lambda: MicroTC().fit(TEXTS, ["a"] * 48), ValueError, "At least two"),
        (lambda: MicroTC().fit(TEXTS, [0.5, 1.5] * 24), ValueError, "all strings or all integers"),
        (lambda: MicroTC().fit(TEXTS, [1, "a"] * 24), ValueError, "all strings or all integers"),
        (
            lambda: MicroTC().fit(TEXTS, GENDERS).predict("one post"),
            TypeError,
            "one item for each author",
        ),
        (lambda: MicroTC().fit([b"a", b"b"], "ab"), TypeError, "holds bytes"),
        (
            lambda: MicroTC().fit(pd.DataFrame({"a": ["x"], "b": ["y"]}), ["m"]),
            TypeError,
            "Pass one column",
        ),
        (lambda: load("model.microtc"), ValueError, "trait= from gender, variety"),
        (lambda: load("model.microtc", lang="fr"), ValueError, "no language fr"),
        (lambda: load("absent"), FileNotFoundError, "absent"),
        (lambda: read("absent.csv"), FileNotFoundError, "absent"),
    ],
)
def test_a_mistake_raises_a_clear_exception(model, mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()
