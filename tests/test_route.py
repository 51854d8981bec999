"""One route for every corpus: the commands, `cv` and the Python API agree, whatever the layout."""

import csv
import json
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score, r2_score
from sklearn.pipeline import Pipeline
from sklearn.utils import estimator_checks
from support.commands import read_scores, run
from support.corpora import as_csv, author_xml, invent, post_rows, talkers, write_corpus

from microtc_cli import (
    MicroTC,
    MicroTCRegressor,
    Profiler,
    cross_validate,
    evaluate,
    read,
    search,
    train,
)

IDS = [
    "jo",
    "truth_seeker",
    "NA",
    "Ann",
    "ann",
    "007",
    "7",
    "=1+1",
    "a b",
    "مصر",
    "en-1",
    "readme_fan",
]
IDS += [f"u{number}" for number in range(24)]
AUTHORS = [
    (name, *own)
    for name, own in zip(IDS, invent([("NA", "=x", "Ñu")], each=12, signal=0.6), strict=True)
]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")


def table(name, **dialect):
    rows = [[author, post, label] for author, posts, [label] in AUTHORS for post in posts]
    write(name, as_csv([["user", "text", "region"], *rows], **dialect))


def files(place, truth=None):
    for number, (author, posts, [label]) in enumerate(AUTHORS):
        path = place.format(id=author, label=label, lang=["en", "es"][number % 2])
        write(path, author_xml(posts, "") if path.endswith("xml") else "\n".join(posts))
    if truth:
        write(
            truth, as_csv([["id", "region"], *([author, label] for author, _, [label] in AUTHORS)])
        )


LAYOUTS = {
    "table": (lambda: table("c.csv"), "c.csv", {}),
    "table in a folder": (lambda: table("c/posts.tsv", delimiter="\t"), "c", {}),
    "text files": (lambda: files("c/{id}.txt", "c/truth.csv"), "c", {}),
    "class folders": (lambda: files("c/{label}/{id}.txt"), "c", {"folders": "region"}),
    "xml": (lambda: files("c/en/{id}.xml", "c/en/truth.csv"), "c", {}),
    "one truth above two languages": (lambda: files("c/{lang}/{id}.xml", "c/truth.csv"), "c", {}),
}


def scored(*command):
    return json.loads(run(*command, "--json").stdout)


@pytest.mark.parametrize("output", ["run.csv", "run.jsonl", "run"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_author_goes_all_the_way(layout, output):
    make, corpus, keywords = LAYOUTS[layout]
    make()
    options = ["--keep-na", *(f"--{key}={value}" for key, value in keywords.items())]
    run("train", "-i", corpus, "-o", "model.microtc", *options)
    run("predict", "-i", corpus, "-o", output)
    result = scored("evaluate", "-i", output, "-t", corpus, *options)
    assert (sum(result["authors"].values()), result["runs"][0]["ranking"]) == (36, 1)
    assert not any(kind["count"] for kind in result["runs"][0]["problems"].values())

    data = read(corpus, keep_na=True, **keywords)
    own = evaluate(train(data).predict(data), data).to_dict()["runs"][0]
    assert (sorted(data.ids), own["means"]) == (sorted(IDS), result["runs"][0]["means"])
    if output == "run.csv":
        by_cv = scored("cv", "-i", corpus, "-o", "runs", *options)
        again = scored("evaluate", "-i", "runs/default.csv", "-t", corpus, *options)
        for other in (again, cross_validate(data).to_dict()):
            assert (other["authors"], other["runs"][0]["means"]) == (
                by_cv["authors"],
                by_cv["runs"][0]["means"],
            )


@pytest.fixture
def frame():
    rows = post_rows(invent(each=8, signal=0.4))
    return pd.DataFrame(rows[1:], columns=rows[0])


def test_every_job_from_a_frame(frame):
    data = read(frame, trait="gender")
    assert read(pl.DataFrame(frame.to_dict("list")), trait="gender").texts == data.texts
    config = search(data, max_trials=3, jobs=1, journal="trials.jsonl")
    assert ("und" in repr(config), list(config.tables)) == (True, [("und", "gender")])
    train(data, config).save("m")
    profiler = pickle.loads(pickle.dumps(Profiler.load("m")))
    answers = profiler.predict(frame[["user", "text"]])
    alone = MicroTC(**config.settings()).fit(data.texts, data.labels["gender"])
    assert list(answers.to_pandas().gender) == list(alone.predict(data.texts))
    answers.write("run.csv")
    frame.to_csv("t.csv")
    result = evaluate("run.csv", data, by="variety")
    assert result.to_dict() == scored("evaluate", "-i", "run.csv", "-t", "t.csv", "--by", "variety")
    assert (len(result.to_pandas()), list(result.figures())) == (4, ["und", "run: und gender"])
    assert "canada" in str(result)
    names = cross_validate(
        data, {"mine": config, "plain": {"calibrate": False}}, folds=2
    ).leaderboard
    assert sorted(names) == ["mine", "plain"]


def test_errors_from_python_name_keywords(frame):
    with pytest.raises(ValueError, match="Name it with text="):
        read(frame.rename(columns={"text": "said"}))
    with pytest.raises(ValueError, match='use numeric="age"'):
        train(read(frame.assign(age=frame.index // 4 * 1.5 + 18), trait="age"))


def test_corpora_are_pooled_and_left_out_in_turn():
    write_corpus(Path("a/en"), invent([("M", "F"), ("50-XX", "25-34")], each=5))
    write_corpus(Path("b/en"), invent([("MALE", "FEMALE"), ("65-xx", "25-34")], each=4, seed=1))
    write("c.csv", as_csv(post_rows(invent([("m", "f")], each=6, seed=2))))
    pooled = "-i", "a", "-i", "b", "-i", "c.csv"
    printed = run("train", *pooled, "-o", "model.microtc", "--group", "corpus").stdout
    assert "female 24, male 24" in printed
    assert "25-34 18, 50-XX 18" in printed
    result = scored(
        "cv", *pooled, "--group", "corpus", "--by", "corpus", "-o", "runs", "--trait", "gender"
    )
    groups = [(one["value"], one["authors"], one["score"]) for one in result["runs"][0]["groups"]]
    assert [group[:2] for group in groups] == [("a", 20), ("b", 16), ("c", 12)]
    assert np.mean([score for *_, score in groups]) < 0.9  # each corpus has its own cue words
    run("predict", *pooled, "-o", "run.csv")
    assert {"a/en00", "b/en00", "c/en00", "en19"} < {
        row["id"] for row in read_scores(Path("run.csv"))
    }
    assert scored("evaluate", "-i", "run.csv", "-t", "a", "-t", "b", "-t", "c.csv")["authors"] == {
        "en": 48
    }


def test_no_repeated_option_is_dropped(corpus):
    assert "takes one value" in run("train", "-i", corpus, "-o", "a", "-o", "b", code=2).stderr
    assert "named twice" in run("train", "-i", corpus, "-i", corpus, "-o", "a", code=2).stderr


@pytest.mark.parametrize("families", [6, 40])
def test_a_group_never_tests_itself(families):
    texts = talkers({"a": 240}, posts=3, signal=0)[0]
    rows = [
        [
            number,
            f"{' '.join(posts)} {f'fam{number % families}x ' * 3}",
            "ab"[number % families % 2],
            number % families,
        ]
        for number, posts in enumerate(texts)
    ]
    write("t.csv", as_csv([["user", "text", "label", "family"], *rows]))
    data, words = read("t.csv", id="user", trait="label"), {"tokenizers": ["word1"]}
    assert cross_validate(data, words).runs[0].ranking > 0.9
    assert cross_validate(data, words, group="family").runs[0].ranking < 0.65
    assert (
        train(data, words, group="family").info["languages"]["und"]["label"]["estimate"]["accuracy"]
        < 0.65
    )
    [found] = search(data, words, group="family", max_trials=1, jobs=1).findings
    assert found.validation.score < 0.75


def test_a_macro_score_ranks_and_tests():
    truth = ["a"] * 90 + ["b"] * 10
    runs = {"lazy": ["a"] * 100, "keen": ["a"] * 78 + ["b"] * 22}
    for name, labels in {"truth": truth, **runs}.items():
        write(f"{name}.csv", as_csv([["id", "label"], *enumerate(labels)]))
    options = "evaluate", "-i", "lazy.csv", "-i", "keen.csv", "-t", "truth.csv"
    assert scored(*options)["leaderboard"] == ["lazy", "keen"]
    result = scored(*options, "--score", "macro-f1")
    expected = [f1_score(truth, own, average="macro") for own in runs.values()]
    assert (result["leaderboard"], [one["ranking"] for one in result["runs"]]) == (
        ["keen", "lazy"],
        pytest.approx(expected),
    )
    generator, both, leads = np.random.default_rng(0), np.array(list(runs.values())), []
    for swapped in generator.random((300, 100)) < 0.5:
        first, second = (
            f1_score(truth, own, average="macro") for own in np.where(swapped, both[::-1], both)
        )
        leads.append(abs(first - second))
    [test] = result["significance"]
    assert test["difference"] == pytest.approx(expected[0] - expected[1])
    assert test["p"] == pytest.approx(
        np.mean(np.array(leads) >= abs(test["difference"]) - 1e-9), abs=0.02
    )
    assert result["baselines"]["majority"]["ranking"] == pytest.approx(expected[0])
    assert (
        "Differences in macro-F1"
        in run(*options, "--score", "macro-f1", "--report", "r.html").stdout
    )


def test_a_submission_keeps_the_inputs_ids_and_order(model):
    ids = ["=z", " b ", "@a", "007"]
    write(
        "in/test.csv",
        as_csv([["Tweet ID", "text"], *([name, "tea"] for name in ids)], quoting=csv.QUOTE_ALL),
    )
    run("predict", "-i", "in", "-o", "out", "--submission", "--id", "tweet id")
    rows = read_scores(Path("out/predictions.csv"))
    assert (list(rows[0]), [row["Tweet ID"] for row in rows]) == (
        ["Tweet ID", "gender", "variety"],
        ids,
    )
    Profiler.load(model).predict(read("in/test.csv", id="tweet id")).write(
        "own.csv", submission=True
    )
    assert Path("own.csv").read_bytes() == Path("out/predictions.csv").read_bytes()


def test_info_has_what_train_printed_and_no_path_or_id(corpus):
    printed = run("train", "-i", corpus, "-o", "model.microtc", "--seed", 3).stdout
    assert printed.partition("Expected")[2] in run("info").stdout
    info = scored("info")
    assert (info["seed"], info["languages"]["en"]["gender"]["classes"]) == (
        3,
        {"female": 9, "male": 9},
    )
    assert not any(word in Path("model.microtc").read_bytes() for word in (b"en00", b"corpus"))
    old = scored("info", "-m", Path(__file__).parent / "formats/1/model.microtc")
    assert (old["format"], old["seed"], old["languages"]["es"]["gender"]["classes"]["male"]) == (
        1,
        None,
        None,
    )


@pytest.mark.parametrize("kind", [MicroTC, MicroTCRegressor])
@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimators_unfitted",
        "check_do_not_raise_errors_in_init_or_set_params",
    ],
)
def test_scikit_learns_checks_that_need_no_numeric_matrix(kind, check):
    getattr(estimator_checks, check)(kind.__name__, kind())


def test_scikit_learns_other_contracts():
    texts, labels = talkers({0: 10, 1: 10}, signal=0.6)
    with pytest.raises(NotFittedError):
        MicroTC().predict(texts)
    assert MicroTC().fit(texts, y=np.array(labels, bool)[:, None]).score(texts, labels) == 1
    with sklearn.config_context(enable_metadata_routing=True):
        assert Pipeline([("tc", MicroTC())]).fit(texts, labels).score(texts, labels) == 1
    model = MicroTCRegressor().fit(texts, labels)
    assert model.score(texts, [1] * 20) == r2_score([1] * 20, model.predict(texts)) == 0
    assert list(MicroTC().fit(texts, ["a"] * 6 + ["A "] * 4 + ["b"] * 10).classes_) == ["a", "b"]


def test_the_process_keeps_its_csv_limit_and_may_fork_during_a_fit():
    write("t.csv", as_csv(post_rows(invent(each=10))))
    script = """
import csv, os, threading, time
limit = csv.field_size_limit()
from microtc_cli import MicroTC, read
data = read("t.csv")
def fit(): return MicroTC().fit(data.texts, data.labels["variety"])
threading.Thread(target=lambda: [fit() for _ in iter(int, 1)], daemon=True).start()
for _ in range(12):
    time.sleep(0.02)
    if not os.fork():
        fit(), os._exit(0)
    assert os.wait()[1] == 0
os._exit(csv.field_size_limit() != limit)
"""
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True) as process:
        try:
            assert process.wait(300) == 0
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
