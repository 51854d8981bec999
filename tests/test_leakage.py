"""No estimate of accuracy is inflated by test authors whom the model has, in effect, seen.

That would happen if near-copies or members of a group fell into different folds, or if a search
were validated on the authors that chose its settings.
"""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import run
from support.corpora import as_csv, invent, prose, talkers, write_corpus, write_table

from microtc_cli import cross_validate, read, search, train
from microtc_cli.model.folds import assign_folds
from microtc_cli.text.copies import find_copies

WORDS_ONLY = {"tokenizers": ["word1"]}


# Near-copies


def retweeted(posts):
    """Copy every post as a retweet."""
    return [f"RT @someone: {post}" for post in posts]


def capitalised(posts):
    """Copy every post with other capitals and punctuation."""
    return [post.title() + "!" for post in posts]


def half_replaced(posts):
    """Copy the later half of the posts, and add new ones, as a later download would."""
    half = len(posts) // 2
    [new_posts] = prose(1, half, seed=posts[0])
    return posts[half:] + new_posts


def first_third(posts):
    """Copy the first third of the posts, rounded up."""
    return posts[: math.ceil(len(posts) / 3)]


@pytest.mark.parametrize("n_posts", [1, 10, 100])
@pytest.mark.parametrize("make_copy", [retweeted, capitalised, half_replaced, first_third])
def test_a_near_copy_joins_the_group_of_its_original(make_copy, n_posts):
    originals = prose(50, n_posts)
    copies = [make_copy(posts) for posts in originals]

    groups = find_copies(originals + copies).tolist()

    assert groups[:50] == list(range(50))
    assert groups[50:] == list(range(50))


def test_a_greeting_a_viral_post_or_no_text_makes_no_copy():
    [[viral_post]] = prose(1, 1, seed=1)
    texts = []
    for first, second, third in prose(60, 3):
        texts.append([f"Good morning, my friends! {first}", second, third, viral_post])
    authors_without_posts = [[], []]

    groups = find_copies(texts + authors_without_posts)

    assert groups.tolist() == list(range(62))


@pytest.mark.parametrize(
    "command", ["train -o m", "cv", "search -o c.toml --max-trials 1 --jobs 1"]
)
def test_random_labels_on_near_copies_score_at_chance(command):
    # A copy has its original's label, which is all that there is to learn.
    originals = prose(100)
    copies = [retweeted(posts) for posts in originals]
    write_table("t.csv", originals + copies, ["female", "male"] * 100)

    result = run(*command.split(), "-i", "t.csv")

    assert "100 author(s) have the same text as another, or nearly" in result.stderr
    # The accuracy is the first decimal number in the trait's row.
    accuracy = re.search(r"gender[ \d]+ (\d\.\d+)", result.stdout).group(1)
    assert float(accuracy) < 0.7


# Groups

CLASS_AND_GROUP = st.tuples(st.integers(0, 2), st.integers(0, 12))


@given(authors=st.lists(CLASS_AND_GROUP, min_size=1), n_folds=st.integers(2, 5))
def test_a_group_shares_a_fold_and_no_fold_is_wasted(authors, n_folds):
    classes, groups = np.array(authors).T

    folds = assign_folds([classes], groups, n_folds, np.random.default_rng(0))

    distinct_groups = set(groups)
    for group in distinct_groups:
        assert len(set(folds[groups == group])) == 1
    assert len(set(folds)) == min(n_folds, len(distinct_groups))


@pytest.fixture(params=[6, 40], ids=["6 families", "40 families"])
def families(request):
    """Return 240 authors whose only clue is their family's name. A family shares its label."""
    n_families = request.param
    texts, _ = talkers({"a": 240}, posts=3, signal=0)
    rows = [["user", "text", "label", "family"]]
    for number, posts in enumerate(texts):
        family = number % n_families
        text = " ".join(posts) + " " + f"fam{family}x " * 3
        label = "b" if family % 2 else "a"
        rows.append([number, text, label, family])
    Path("t.csv").write_text(as_csv(rows))
    return read("t.csv", id="user", trait="label")


def test_cv_keeps_a_group_in_one_fold(families):
    ungrouped = cross_validate(families, WORDS_ONLY)
    grouped = cross_validate(families, WORDS_ONLY, group="family")
    assert ungrouped.runs[0].ranking > 0.9
    assert grouped.runs[0].ranking < 0.65


def test_the_expected_accuracy_keeps_a_group_in_one_fold(families):
    profiler = train(families, WORDS_ONLY, group="family")
    estimate = profiler.info["languages"]["und"]["label"]["estimate"]
    assert estimate["accuracy"] < 0.65


def test_a_searchs_validation_keeps_a_group_together(families):
    result = search(families, WORDS_ONLY, group="family", max_trials=1, jobs=1)
    [finding] = result.findings
    assert finding.validation.score < 0.75


# Repeated searches


def test_a_validation_never_uses_authors_who_chose_the_settings():
    write_corpus(Path("en"), invent(each=20, signal=0.4))
    Path("s.toml").write_text("cost = 30")
    command = ["search", "-i", "en", "-o", "c.toml", "--trait", "gender"]
    command += ["--max-trials", 1, "--space", "s.toml"]

    # With another seed the same authors are held out, so the validation still stands. If it did
    # not, the table would have a dash, and a note that starts with "A dash".
    for seed in (0, 1):
        result = run(*command, "--seed", seed)
        assert "A dash" not in result.stdout
    journal = Path("c.trials.jsonl").read_text()
    samples = set(re.findall(r'"sample":"\w+"', journal))
    assert len(samples) == 1

    # A smaller fraction would hold out authors on whom the earlier searches chose.
    result = run(*command, "--fraction", 0.5)
    assert "an earlier search may have chosen" in result.stdout
