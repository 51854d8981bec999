"""The members that read style: the statistics, and the shapes of words."""

import random
import tomllib
from pathlib import Path

import numpy as np
import pytest
from support.commands import run, run_json
from support.corpora import write_table
from support.fitting import trained_model
from support.reasons import total_by_spans, total_by_terms

from microtc_cli.features.specs import fit_features
from microtc_cli.features.style import StyleSpec
from microtc_cli.features.style_statistics import style_statistics
from microtc_cli.model.config import Config
from microtc_cli.model.explain.author import reasons
from microtc_cli.text.normalise import Outline
from microtc_cli.text.tokens import Batch, normalised
from microtc_cli.tuning.committee import work

CONFIGS = Path(__file__).parent.parent / "configs"
STYLE_MEMBERS = ["style statistics", "shape char5"]
WORDS = ["river", "stone", "cloud", "paper", "night", "green", "table", "horse", "light", "sound"]
ODD_AUTHORS = [[], [""], ["  ", "\x1e"], ["\u200e"], ["你好。", "مَرحبا؟", "👩🏽‍🚀", "\ud800"]]


def config_with(committee, **keys):
    """Return a config with these members."""
    return Config().updated({"committee": committee, **keys}, "a test")


def invent_writers(seed, class_size=25):
    """Invent two classes who use the same words. Only the formal one starts with a capital."""
    generator = random.Random(seed)
    labels = ["formal", "casual"] * class_size
    texts = []
    for label in labels:
        posts = [" ".join(generator.choices(WORDS, k=generator.randint(3, 9))) for _ in range(4)]
        texts.append([post.capitalize() for post in posts] if label == "formal" else posts)
    return texts, labels


@pytest.fixture(scope="module")
def ranker():
    """The featuriser of the invented writers' statistics."""
    texts, _ = invent_writers(seed=0)
    return fit_features([Batch(texts)], [StyleSpec()])[StyleSpec()].featuriser


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("length of a post", (10 + 16) / 2),
        ("variation in the length of posts", 3 / 13),
        ("share of posts with a link", 1 / 2),
        ("share of posts with an emoji", 1 / 2),
        ("share of posts with a colon or semicolon", 0),
        ("how often a character is a capital", 3 / 26),
        ("share of posts that start with a capital", 1),
        ("share of posts that end in a link", 1 / 2),
        ("length of a word", 22 / 9),
        ("share of long words", 1 / 9),
        ("repetition of words", 2 / 9),
        ("repetition of the first word of posts", 1 / 2),
    ],
)
def test_a_statistic_matches_a_count_by_hand(name, expected):
    posts = ["Hi, Éloi http://a.example/X", "", "Hi, everybody 😀!"]
    statistics = style_statistics(Batch([["another author"], [], posts]))
    # A link is one character, and each sign is a word: "Hi , Éloi /" and "Hi , everybody 😀 !".
    assert statistics[name][2] == pytest.approx(expected)


def test_an_author_without_text_has_no_features(ranker):
    assert not ranker.features(Batch([[], ["", " "]]), StyleSpec()).any()


def test_features_depend_on_neither_the_batch_nor_the_order_of_posts(ranker):
    authors = [*ODD_AUTHORS, *invent_writers(seed=1)[0]]
    together = ranker.features(Batch(authors), StyleSpec())
    alone = [ranker.features(Batch([posts[::-1]]), StyleSpec()) for posts in authors]
    np.testing.assert_array_equal(together, np.concatenate(alone))


def test_the_statistics_parts_lead_from_the_middle_author_to_this_one(ranker):
    [features] = ranker.features(Batch([["Hello, you!", "#so @what"]]), StyleSpec())
    middle = np.concatenate([np.full(len(ranker.quantiles), 0.5), np.cos(ranker.phases)])
    parts = ranker.parts_by_statistic(features)
    np.testing.assert_allclose(middle + parts.sum(axis=0), features, atol=1e-5)


def test_stored_quantiles_out_of_order_are_refused(ranker):
    arrays = ranker.arrays()
    arrays["quantiles"] = arrays["quantiles"][::-1]
    with pytest.raises(ValueError, match="not in order"):
        StyleSpec().load(lambda name, _dtype: arrays[name], ranker.width)


@pytest.mark.parametrize(
    ("post", "outline"),
    [
        ("Hi Ann, it's 10!!", "Aa Aa, a'a 0!"),
        ("ÉL vio http://a.example/X", "A a /"),
        ("مَرحبا ٢٣؟", "a 0؟"),
        ("नमस्ते", "a"),
    ],
)
def test_an_outline_keeps_only_case_and_signs(post, outline):
    assert normalised([post], Outline()) == [outline]


def test_the_style_members_come_last_in_a_committee():
    committee = config_with([*STYLE_MEMBERS, "votes word1"]).table()["committee"]
    assert committee == ["votes word1", "shape char5", "style statistics"]


@pytest.mark.parametrize("name", ["style word1", "shape statistics", "style"])
def test_a_wrong_name_is_refused_with_the_right_one(name):
    with pytest.raises(ValueError, match='"style statistics"'):
        config_with([name])


@pytest.mark.parametrize("member", STYLE_MEMBERS)
class TestEachMember:
    def test_it_learns_what_the_terms_cannot_see(self, member):
        # It takes many authors for a calibrator to trust a member above the main SVM.
        model = trained_model(*invent_writers(seed=0, class_size=100), config_with([member]))
        texts, labels = invent_writers(seed=1)
        answers = np.array(model.classes)[model.answer(texts).scores.argmax(axis=1)]
        assert np.mean(answers == labels) >= 0.9

    def test_it_adds_to_the_time_to_predict(self, member):
        assert work(config_with([member])) > work(config_with([]))

    def test_it_answers_for_odd_authors(self, member):
        model = trained_model(*invent_writers(seed=0), config_with([member]))
        assert np.isfinite(model.answer(ODD_AUTHORS).scores).all()


class TestExplanations:
    POSTS = ("River stone, CLOUD!!", "", "@ann Paper night http://a.example/X", "green 12 tables")

    def explain(self, committee, posts=POSTS, **keys):
        model = trained_model(*invent_writers(seed=0), config_with(committee, **keys))
        return reasons(posts, model, top=100)

    @pytest.mark.parametrize("posts", [POSTS, [""]])
    def test_the_terms_add_up_to_the_score(self, posts):
        explained = self.explain(STYLE_MEMBERS, posts)
        assert total_by_terms(explained) == pytest.approx(explained.score, abs=1e-4)

    @pytest.mark.parametrize("keys", [{}, {"users": "remove", "strip_punctuation": True}])
    def test_the_spans_hold_the_part_of_the_shapes(self, keys):
        explained = self.explain(["shape char5"], **keys)
        assert total_by_spans(explained) == pytest.approx(explained.score, abs=1e-4)

    def test_the_statistics_hold_what_the_spans_do_not(self):
        explained = self.explain(STYLE_MEMBERS)
        [member] = explained.members
        from_statistics = sum(part.weight for part in [*member.parts_for, *member.parts_against])
        total = total_by_spans(explained) + from_statistics
        assert total == pytest.approx(explained.score, abs=1e-4)

    def test_a_stored_model_names_the_habit_of_a_class(self):
        Path("c.toml").write_text('committee = ["style statistics", "shape char3"]')
        write_table("t.csv", *invent_writers(seed=0))
        run("train", "-i", "t.csv", "-o", "model.microtc", "-c", "c.toml")
        terms = run_json("explain", "-i", "t.csv", "--top", 200)["terms"]["und"]["gender"]
        texts = [term["term"] for term in terms["formal"]]
        assert "share of posts that start with a capital: high" in texts
        assert "shape ‹ Aa›" in texts


def test_the_accurate_config_holds_the_default_committee_and_the_style_members():
    table = tomllib.loads((CONFIGS / "accurate.toml").read_text())
    committee = Config().updated(table, "accurate.toml").table()["committee"]
    assert set(committee) >= {*Config().table()["committee"], *STYLE_MEMBERS}
