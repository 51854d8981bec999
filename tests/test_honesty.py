"""The default never turns a model round, and no estimate flatters."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import read_scores, run
from support.corpora import aged, as_csv, invent, talkers, write_ages, write_corpus, write_table

from microtc_cli import MicroTC, MicroTCRegressor, load
from microtc_cli.model.folds import split
from microtc_cli.text.copies import find_copies


def prose(authors, posts=10, seed=0):
    generator = random.Random(seed)
    words = [
        "".join(generator.choices("abcdefghijklmnop", k=generator.randint(2, 7)))
        for _ in range(2000)
    ]
    return [
        [" ".join(generator.choices(words, k=12)) for _ in range(posts)] for _ in range(authors)
    ]


def test_a_weak_signal_never_turns_the_model_round():
    test, gains = talkers({"a": 200, "b": 200}, posts=10, signal=0.2, seed=99), []
    for seed in range(10):
        train = talkers({"a": 16, "b": 16}, posts=10, signal=0.2, seed=seed)
        gains.append(
            MicroTC().fit(*train).score(*test) - MicroTC(calibrate=False).fit(*train).score(*test)
        )
    assert (min(gains) > -0.06, np.mean(gains) > -0.015) == (True, True)


def test_excerpts_cost_whole_authors_nothing(monkeypatch):
    train, (others, _) = talkers({"a": 40, "b": 40}), talkers({"a": 10, "b": 10}, posts=25, seed=1)
    model = MicroTC().fit(*train)
    monkeypatch.setattr("microtc_cli.model.trainer.EXCERPT_SIZES", ())
    without = MicroTC().fit(*train)
    assert model.predict_proba(others).tolist() == without.predict_proba(others).tolist()
    assert (
        model.predict_proba([others[0][0]]).tolist()
        != without.predict_proba([others[0][0]]).tolist()
    )


COPIES = {
    "retweets": lambda posts: [f"RT @someone: {post}" for post in posts],
    "capitals": lambda posts: [post.title() + "!" for post in posts],
    "overlap": lambda posts: [*posts[len(posts) // 2 :], *prose(1, len(posts) // 2, posts[0])[0]],
    "a part": lambda posts: posts[: (len(posts) + 2) // 3],
}


@pytest.mark.parametrize("posts", [1, 10, 100])
@pytest.mark.parametrize("copy", COPIES)
def test_near_copies_are_found(copy, posts):
    texts = prose(50, posts)
    assert find_copies([*texts, *map(COPIES[copy], texts)]).tolist() == [*range(50)] * 2


def test_a_greeting_or_a_viral_post_makes_no_copy():
    [[viral]] = prose(1, 1, seed=1)
    texts = [[f"Good morning, my friends! {posts[0]}", *posts[1:], viral] for posts in prose(60, 3)]
    assert find_copies([*texts, [], []]).tolist() == list(range(62))


def test_random_labels_on_near_copies_score_at_chance():
    texts = prose(100)
    write_table("t.csv", [*texts, *map(COPIES["retweets"], texts)], ["female", "male"] * 100)
    for command in (
        ["train", "-o", "m"],
        ["cv"],
        ["search", "-o", "c.toml", "--max-trials", 1, "--jobs", 1],
    ):
        result = run(*command, "-i", "t.csv")
        assert "100 author(s) have the same text as another, or nearly" in result.stderr
        assert float(re.search(r"gender[ \d]+ (\d\.\d+)", result.stdout)[1]) < 0.7


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 12)), min_size=1), st.integers(2, 5))
def test_a_group_shares_a_fold_and_no_fold_is_wasted(authors, folds):
    classes, groups = np.array(authors).T
    dealt = split([classes], groups, folds, np.random.default_rng(0))
    assert len(set(zip(groups, dealt, strict=True))) == len(set(groups))
    assert len(set(dealt)) == min(folds, len(set(groups)))


def test_a_validation_never_uses_authors_who_chose_the_settings():
    write_corpus(Path("en"), invent(each=20, signal=0.4))
    Path("s.toml").write_text("cost = 30")
    search = (
        "search",
        "-i",
        "en",
        "-o",
        "c.toml",
        "--trait",
        "gender",
        "--max-trials",
        1,
        "--space",
        "s.toml",
    )
    for seed in (0, 1):
        assert "A dash" not in run(*search, "--seed", seed).stdout
    assert len(set(re.findall(r'"sample":"\w+"', Path("c.trials.jsonl").read_text()))) == 1
    assert "an earlier search chose" in run(*search, "--fraction", 0.5).stdout


@pytest.mark.parametrize("posts", [1, 6, 60])
def test_share_intervals_hold_at_any_amount_of_text(posts):
    run(
        "train",
        "-i",
        write_table("t.csv", *talkers({"a": 400, "b": 400}, posts=6, signal=0.2)),
        "-o",
        "model.microtc",
    )
    write_table("new.csv", *talkers({"a": 80, "b": 320}, posts=posts, signal=0.2, seed=1))
    run("predict", "-i", "new.csv", "-o", "run.csv", "--shares", "s.csv")
    [found, _] = read_scores(Path("s.csv"))
    assert float(found["low"]) < 0.2 < float(found["high"]) < (0.7 if posts == 1 else 0.4)


def test_an_unsure_head_gives_no_warning_about_shares():
    write_table("new.csv", *talkers({"a": 500, "b": 500}, posts=5, seed=99))
    for seed in range(6):
        run(
            "train",
            "-i",
            write_table("t.csv", *talkers({"a": 40, "b": 40}, posts=5, seed=seed)),
            "-o",
            "model.microtc",
        )
        assert run("predict", "-i", "new.csv", "-o", "run.csv").stderr == ""


def test_numbers_keep_their_precision_at_any_offset():
    texts, ages = aged(40)
    MicroTCRegressor().fit(texts, np.add(ages, 1.7e9)).save("m")
    assert load("m").predict(texts) - 1.7e9 == pytest.approx(
        MicroTCRegressor().fit(texts, ages).predict(texts), abs=0.01
    )


def test_a_wild_number_is_named_and_hardly_moves_the_others():
    texts, ages = aged(60)
    warned = run(
        "train", "-i", write_ages("t.csv", texts, [1987, *ages[1:]]), "-o", "m", "--numeric", "age"
    ).stderr
    assert "1987 (t.csv, line 2)" in warned
    assert load("m").predict(texts[1:]) == pytest.approx(
        MicroTCRegressor().fit(texts, ages).predict(texts[1:]), abs=2
    )


def test_many_different_numbers_ask_what_they_are():
    for first in (0, 18):
        rows = [[posts[0], first + number % 25] for number, posts in enumerate(prose(50, 1))]
        Path("t.csv").write_text(as_csv([["text", "age"], *rows]))
        assert (
            "--numeric age" in run("train", "-i", "t.csv", "-o", "m", code=int(first > 0)).stderr
        ) == (first > 0)
    assert "25 classes" in run("train", "-i", "t.csv", "-o", "m", "--categorical", "age").stdout


def test_no_model_holds_a_nan():
    texts, ages = aged(10)
    with pytest.raises(ValueError, match="cost cannot be 1e-50"):
        MicroTC(cost=1e-50).fit(texts, list("ab" * 5))
    with pytest.raises(ValueError, match="overflow"), np.errstate(all="ignore"):
        MicroTCRegressor().fit(texts, np.multiply(ages, 1e60))
