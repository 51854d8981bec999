"""Telling terms, one author's reasons, and the shares of a population."""

import json
import random
from pathlib import Path

import lxml.html
import numpy as np
import pytest
from microtc_cli.model.classifier import gather
from microtc_cli.model.shares import estimate_shares, share_intervals
from support.commands import read_scores, run
from support.corpora import talkers, write_table

from microtc_cli import MicroTC, load, read

ROOT = Path(__file__).parent.parent
PLANTED = {"latin": "marmalade", "arabic": "مَرحبا", "emoji": "👩🏽‍🚀"}


def planted(terms=PLANTED, each=15):
    texts, labels = talkers(dict.fromkeys(terms, each), posts=5, signal=0)
    generator = random.Random(0)
    for own, label in zip(texts, labels, strict=True):
        words = own[3].split()
        words.insert(generator.randrange(len(words)), terms[label])
        own[3] = " ".join(words)
    return texts, labels


def explain(*options):
    return json.loads(run("explain", "--json", *options).stdout)


@pytest.mark.parametrize(
    "config", ["", "calibrate = false", 'weighting = "entropy+3"\nmin_authors = 1']
)
def test_planted_terms_come_first(config):
    Path("c.toml").write_text(config)
    run("train", "-i", write_table("t.csv", *planted()), "-o", "model.microtc", "-c", "c.toml")
    found = explain("-i", "t.csv", "--top", 5)["terms"]["und"]["gender"]
    assert {label: (terms[0]["term"], terms[0]["authors"]) for label, terms in found.items()} == {
        label: (term, 15) for label, term in PLANTED.items()
    }
    assert all(
        len(terms) == 5 and terms[0].keys() == {"term", "weight", "authors"}
        for terms in found.values()
    )
    assert not any("‹" in term["term"] for terms in found.values() for term in terms)
    assert b"marmalade" not in Path("model.microtc").read_bytes()
    assert [
        vars(term) for term in load("model.microtc").explain(read("t.csv").texts, top=5)["latin"]
    ] == found["latin"]
    assert "marmalade" in run("explain", "-i", "t.csv").stdout


def test_without_spaces_characters_are_the_terms():
    generator, labels = random.Random(0), ["a", "b"] * 100
    noise = ["".join(generator.choices("的一是不了人我在有他这中大来上", k=20)) for _ in range(400)]
    texts = [noise.pop() + {"a": "熊猫", "b": "老虎"}[label] + noise.pop() for label in labels]
    model = MicroTC().fit(texts, labels)
    assert "熊猫" in model.explain(texts)["a"][0].term
    assert (
        max(model.explain_author(texts[0]).posts[0].spans, key=lambda span: span.weight).text
        in "熊猫"
    )


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"prior": "equal", "urls": "remove"},
        {"calibrate": False},
        {"tokenizers": ["skip2-1", "char3"], "min_authors": 1},
    ],
)
@pytest.mark.parametrize("classes", [2, 3])
def test_the_parts_add_up_to_the_score(keys, classes):
    texts, labels = planted(dict(list(PLANTED.items())[:classes]), each=20)
    model = MicroTC(**keys).fit(texts[3:], labels[3:])
    for posts in (texts[0], [*texts[-1][2:4], "see http://t.co/x", " "], []):
        found = model.explain_author(posts, top=3)
        score = np.ravel(model.decision_function([posts]))
        assert (found.answer, found.score) == (
            model.predict([posts])[0],
            pytest.approx(abs(score[0]) if classes == 2 else score.max()),
        )
        terms = sum(part.weight for part in [*found.terms_for, *found.terms_against])
        assert found.base + terms + found.rest == pytest.approx(found.score, abs=1e-4)
        assert found.base + sum(
            span.weight for post in found.posts for span in post.spans
        ) == pytest.approx(found.score, abs=1e-4)
        assert {post.text for post in found.posts} <= set(posts)


def test_a_terms_weight_is_its_shrunk_mean_part_among_its_users():
    texts, labels = planted()
    model = MicroTC().fit(texts, labels)
    parts = [
        part
        for own in texts
        for part in model.explain_author(own).terms_for
        if part.text == "marmalade"
    ]
    assert len(parts) == 15
    assert model.explain(texts)["latin"][0].weight == pytest.approx(
        sum(part.weight for part in parts) / (15 + 10), rel=1e-4
    )


def test_an_authors_posts_stay_text():
    texts, labels = planted({"<i>a</i>": "marmalade", "b": "مَرحبا"}, each=20)
    texts[0][3] += " &lt;script&gt;x&lt;/script&gt; \x1b[2J\u202e"
    run("train", "-i", write_table("t.csv", texts, labels), "-o", "model.microtc")
    printed = run(
        "explain", "-i", "t.csv", "--author", "en00", "--author", "en39", "--report", "r.html"
    ).stdout
    sure = load("model.microtc").predict_proba(texts[:1]).max()
    assert f"en00, und gender: <i>a</i>, probability {sure:.3f}" in printed
    assert "<script>x</script> \\x1b[2J\\u202e" in printed
    page = lxml.html.fromstring(Path("r.html").read_text("utf-8"))
    assert not page.xpath("//script | //i | //link | //*[@href or @src]")
    assert "<script>x</script>" in page.text_content()
    assert page.xpath("//div[@dir='auto']/span[starts-with(., 'مَرحبا')]")
    assert (
        "no readable author nobody"
        in run("explain", "-i", "t.csv", "--author", "nobody", code=1).stderr
    )


def test_a_format_1_model_is_explained():
    found = explain(
        "-i",
        ROOT / "examples/train/es",
        "-m",
        ROOT / "tests/formats/1/model.microtc",
        "--author",
        "train-es-000",
    )
    assert found["terms"]["es"]["variety"]["mexico"][0]["term"] in ("orale", "chamba", "camion")
    assert found["authors"]["es"]["train-es-000"]["gender"]["probability"] is None


def test_shares_beat_counting_and_their_intervals_hold():
    classifier = MicroTC().fit(*talkers({"a": 400, "b": 400}, posts=8))._classifier
    evidence = gather(talkers({"a": 2000, "b": 2000}, posts=8, seed=1)[0], {"": classifier})[""]
    generator, errors, held = np.random.default_rng(0), [], 0
    for size in range(20, 290, 14):
        own = evidence.of(
            np.concatenate(
                [generator.choice(2000, size), 2000 + generator.choice(2000, 300 - size)]
            )
        )
        shares = estimate_shares(classifier.head, own)
        low, high = share_intervals(classifier.head, own, shares)[0]
        counted = np.mean(classifier.head.log_probabilities(own).argmax(1) == 0)
        errors.append([abs(shares[0] - size / 300), abs(counted - size / 300), high - low])
        held += low <= size / 300 <= high
    estimated, counted, width = np.mean(errors, 0)
    assert (estimated < counted / 2, held >= 18, width < 0.3) == (True, True, True)


def test_whole_authors_get_no_less_sure_answers_than_they_deserve():
    model = MicroTC().fit(*talkers({"a": 400, "b": 400}, posts=8))
    texts, labels = talkers({"a": 1000, "b": 1000}, posts=8, seed=1)
    assert abs(model.predict_proba(texts).max(1).mean() - model.score(texts, labels)) < 0.025


def test_predict_writes_shares_and_says_when_a_run_is_too_small():
    run("train", "-i", write_table("t.csv", *talkers({"a": 100, "b": 100})), "-o", "model.microtc")
    write_table("new.csv", *talkers({"a": 20, "b": 180}, seed=1))
    assert (
        "another genre"
        in run("predict", "-i", "new.csv", "-o", "run.csv", "--shares", "s.csv").stdout
    )
    rows = read_scores(Path("s.csv"))
    assert list(rows[0]) == ["lang", "trait", "class", "answered", "share", "low", "high"]
    assert float(rows[0]["answered"]) == np.mean(
        [row["gender"] == "a" for row in read_scores(Path("run.csv"))]
    )
    assert float(rows[0]["low"]) < 0.1 < float(rows[0]["high"]) < 0.3
    assert sum(float(row["share"]) for row in rows) == pytest.approx(1)
    write_table("new.csv", *talkers({"a": 2, "b": 3}))
    assert (
        "5 author(s) are too few"
        in run("predict", "-i", "new.csv", "-o", "run.csv", "--shares", "s.csv").stderr
    )
