"""Another genre or language is noticed, and a model adapts to it on request."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from support.commands import read_scores, run
from support.corpora import as_csv, talkers, write_table

from microtc_cli import MicroTC, Profiler, load, read, train

ROOT = Path(__file__).parent.parent


def in_another_genre(texts):
    """Everyone now uses some words of class b, and many of a few others."""
    generator = random.Random(0)
    return [
        [
            f"{post} w0 " + " ".join(f"w{generator.randrange(1, 300, 2)}" for _ in range(2))
            for post in posts
        ]
        for posts in texts
    ]


@pytest.fixture
def blogs():
    run(
        "train",
        "-i",
        write_table("t.csv", *talkers({"a": 100, "b": 100}, signal=0.15)),
        "-o",
        "model.microtc",
    )
    texts, labels = talkers({"a": 500, "b": 500}, signal=0.15, seed=1)
    return read(write_table("blogs.csv", in_another_genre(texts), labels))


def accuracy(answers, data):
    truth = dict(zip(data.ids, data.labels["gender"], strict=True))
    return np.mean(
        [
            truth[name] == label
            for name, label in zip(answers.ids, answers.labels["gender"], strict=True)
        ]
    )


def test_a_shift_is_told_once_and_lowers_probabilities_but_changes_no_answer(blogs):
    told = run("predict", "-i", "blogs.csv", "-o", "run.csv", "--shares", "s.csv").stderr
    assert (told.count("use --adapt"), "--prior estimate" in told) == (1, False)
    assert {row["low"] for row in read_scores(Path("s.csv"))} == {""}
    answers = Profiler.load("model.microtc").predict(blogs)
    alone = MicroTC().fit(*talkers({"a": 100, "b": 100}, signal=0.15))
    assert list(answers.labels["gender"]) == list(alone.predict(blogs.texts))
    assert (answers.probabilities["gender"] < alone.predict_proba(blogs.texts).max(1)).all()
    estimated = Profiler.load("model.microtc").predict(blogs, prior="estimate")
    assert list(estimated.labels["gender"]) == list(answers.labels["gender"])


@pytest.mark.parametrize(
    ("sizes", "posts"), [({"a": 60, "b": 0}, 20), ({"a": 10, "b": 10}, 20), ({"a": 30, "b": 30}, 1)]
)
def test_other_shares_or_less_text_are_no_shift(blogs, sizes, posts):
    profiler = Profiler.load("model.microtc")
    for seed in range(2, 12):
        answers = profiler.predict(write_table("new.csv", *talkers(sizes, posts, 0.15, seed)))
        assert (answers.shifted, answers.foreign) == ([], [])


def test_adapting_mends_the_answers_and_says_what_it_assumes(blogs):
    profiler = Profiler.load("model.microtc")
    assert accuracy(profiler.predict(blogs), blogs) + 0.1 < accuracy(
        profiler.predict(blogs, adapt=True), blogs
    )
    told = run(
        "predict",
        "-i",
        "blogs.csv",
        "-o",
        "run.csv",
        "--adapt",
        "--prior",
        "A=0.2",
        "--scores",
        "s.csv",
    ).stderr
    assert "the new authors are a 20%, b 80%" in told
    assert np.mean(
        [float(row["probability"]) for row in read_scores(Path("s.csv"))[::2]]
    ) == pytest.approx(0.2, abs=1e-3)
    for prior in ("c=0.5", "a=x", "a=1", "estimate"):
        assert (
            "--prior"
            in run(
                "predict", "-i", "blogs.csv", "-o", "run.csv", "--adapt", "--prior", prior, code=2
            ).stderr
        )


def test_training_adapts_to_text_and_never_reads_its_labels(blogs):
    rows = [
        [name, post] for name, posts in zip(blogs.ids, blogs.texts, strict=True) for post in posts
    ]
    Path("bare").mkdir()
    Path("bare/posts.csv").write_text(as_csv([["user", "text"], *rows]))
    Path("bare/truth.txt").write_bytes(b"\xff no truth at all")
    printed = [
        run("train", "-i", "t.csv", "-o", name, "--adapt", corpus).stdout
        for name, corpus in [("one", "blogs.csv"), ("other", "bare")]
    ]
    assert Path("one").read_bytes() == Path("other").read_bytes()
    plain, adapted = Profiler.load("model.microtc"), train(read("t.csv"), adapt=blogs)
    assert accuracy(adapted.predict(blogs), blogs) > accuracy(plain.predict(blogs), blogs) + 0.1
    assert float(re.findall(r"0\.\d{4}", printed[0])[0]) == pytest.approx(
        plain.info["languages"]["und"]["gender"]["estimate"]["accuracy"], abs=0.011
    )


def test_an_author_in_another_language_gets_the_training_shares():
    model = MicroTC().fit(*talkers({"a": 90, "b": 30}, signal=0.3))
    [own] = talkers({"a": 0, "b": 1}, signal=0.9, seed=1)[0]
    [foreign] = talkers({"a": 0, "b": 1}, signal=0.9, seed=2)[0]
    foreign = [post.replace("w", "ww") for post in foreign]
    assert model.predict_proba([own, foreign]) == pytest.approx(
        np.array([[0, 1], [0.75, 0.25]]), abs=0.06
    )
    model.save("model.microtc")
    assert (
        "1 author(s) seem to write in another language"
        in run("predict", "-i", write_table("t.csv", [own, foreign], "bb"), "-o", "r.csv").stderr
    )


def test_an_older_model_has_no_check_but_adapts():
    answers = Profiler.load(ROOT / "tests/formats/2/model.microtc").predict(
        ROOT / "examples/train/es", adapt=True, prior={"male": 0.01}
    )
    assert (answers.shifted, answers.foreign, set(answers.labels["gender"])) == ([], [], {"female"})


def test_a_share_of_authors_keeps_only_common_words():
    texts, labels = talkers({"a": 40, "b": 40}, signal=0)
    places = [
        [*posts, f"{label}town{'cdefghij'[number % 8]} " * 5]
        for number, (posts, label) in enumerate(zip(texts, labels, strict=True))
    ]
    printed = run(
        "cv",
        "-i",
        write_table("t.csv", places, labels),
        "-c",
        ROOT / "configs/style.toml",
        "-c",
        ROOT / "configs/lead.toml",
        "--format",
        "csv",
    ).stdout
    scores = {line.split(",")[0]: float(line.split(",")[2]) for line in printed.splitlines()[1:]}
    assert scores["style"] < 0.7 < 0.9 < scores["lead"]


def test_a_model_with_training_authors_in_another_language_is_saved_whole():
    texts, labels = talkers({"a": 100, "b": 100}, signal=0.15)
    texts[::20] = [
        [post.replace("w", f"w{row}x") for post in posts] for row, posts in enumerate(texts[::20])
    ]
    model = MicroTC().fit(texts, labels)
    model.save("m")
    assert load("m").predict_proba(texts) == pytest.approx(model.predict_proba(texts), abs=1e-9)
