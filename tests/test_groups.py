"""Estimates and probabilities for authors who come in groups, or who occur twice."""

from pathlib import Path

import numpy as np
import pytest
from support.corpora import as_csv, talkers

from microtc_cli import cross_validate, read, search, train
from microtc_cli.evaluation.clusters import effective_authors
from microtc_cli.evaluation.estimates import expected_accuracy
from microtc_cli.evaluation.spelling import group_key
from microtc_cli.model.folds import balanced_folds, join_persons

WORDS_ONLY = {"tokenizers": ["word1"]}


def forums(labels, *, size=30, signal=0.0, seed=0, spell=lambda name, _row: name):
    """Invent a forum for each label. Its authors share that label, and a few words of slang."""
    sizes = {label: size * labels.count(label) for label in sorted(set(labels))}
    texts, author_labels = talkers(sizes, posts=3, signal=signal, seed=seed)
    generator = np.random.default_rng(seed)
    slang = generator.integers(60, size=(len(labels), 6))
    rows = [["user", "text", "label", "forum"]]
    for row, (posts, label) in enumerate(zip(texts, author_labels, strict=True)):
        forum = row // size
        words = [f"slang{word}" for word in generator.choice(slang[forum], 6)]
        rows.append([f"u{row}", " ".join([*posts, *words]), label, spell(f"café {forum}", row)])
    return read_rows(rows)


def read_rows(rows):
    """Read rows as a table."""
    Path("t.csv").write_text(as_csv(rows), encoding="utf-8")
    return read("t.csv", id="user", trait="label")


def estimate_of(model):
    """Return what a model says to expect of it."""
    return model.info["languages"]["und"]["label"]["estimate"]


# Intervals


def grouped_interval(right, groups):
    """Return the expected accuracy's interval for answers that are right or wrong."""
    truth = np.arange(len(right)) % 2
    answers = np.where(right, truth, 1 - truth)
    return expected_accuracy(["a", "b"], truth, answers, groups).interval


@pytest.mark.parametrize("n_groups", [8, 12, 30])
def test_the_interval_holds_the_accuracy_on_new_groups(n_groups):
    generator = np.random.default_rng(0)
    holds = []
    for _ in range(400):
        groups = np.repeat(np.arange(n_groups), generator.integers(10, 100, n_groups))
        accuracy_by_group = generator.beta(1.4, 0.6, n_groups)  # with a mean of 0.7
        right = generator.random(len(groups)) < accuracy_by_group[groups]
        low, high = grouped_interval(right, groups)
        holds.append(low <= 0.7 <= high)
    assert np.mean(holds) >= 0.92


def test_groups_of_one_author_count_as_independent_authors():
    right = np.arange(1000) < 700
    assert effective_authors(right, np.arange(1000)) == pytest.approx(1000, rel=0.01)


def test_a_few_groups_without_a_mistake_do_not_promise_perfection():
    low, _ = grouped_interval(np.ones(800, bool), np.arange(800) % 8)
    assert low < 0.8


def test_the_expected_accuracy_counts_groups():
    estimate = estimate_of(train(forums("ab" * 6), group="forum"))
    low, high = estimate["interval"]
    assert estimate["groups"] == 12
    assert high - low > 0.2  # 360 independent authors would give 0.1


def test_cv_counts_groups():
    evaluation = cross_validate(forums("ab" * 6), WORDS_ONLY, group="forum")
    low, high = evaluation.runs[0].languages["und"]["label"].interval
    assert high - low > 0.2


def test_every_fold_of_few_groups_gets_each_class():
    groups = np.repeat(np.arange(8), [90, 10, 70, 20, 50, 30, 80, 15])
    classes = groups % 2
    fold = balanced_folds(classes, groups, 4, np.random.default_rng(0))
    assert len(set(zip(fold, classes, strict=True))) == 8


# Probabilities


@pytest.mark.parametrize("n_forums", [4, 8])
def test_probabilities_are_modest_where_only_the_groups_differ(n_forums):
    model = train(forums("ab" * (n_forums // 2)), group="forum")
    run = model.predict(forums("ab" * 10, size=10, seed=1))
    assert np.mean(run.probabilities["label"]) < 0.62


def test_probabilities_stay_high_where_the_classes_differ():
    model = train(forums("ab" * 4, signal=0.8), group="forum")
    run = model.predict(forums("ab" * 10, size=10, signal=0.8, seed=1))
    assert np.mean(run.probabilities["label"]) > 0.8


@pytest.mark.parametrize("n_groups", [2, 3])
def test_two_or_three_groups_with_both_classes_test_each_other(n_groups):
    texts, labels = talkers({"a": 60, "b": 60}, signal=0.5)
    rows = [["user", "text", "label", "forum"]]
    for row, (posts, label) in enumerate(zip(texts, labels, strict=True)):
        rows.append([f"u{row}", " ".join(posts), label, row % n_groups])
    data = read_rows(rows)

    estimate = estimate_of(train(data, group="forum"))
    assert estimate["groups"] == n_groups
    assert estimate["accuracy"] > 0.9
    assert cross_validate(data, group="forum").runs[0].ranking > 0.9


# A class with one group


def test_a_class_with_one_group_is_reported_apart():
    model = train(forums("aaabbbc", signal=0.9), group="forum")
    estimate = estimate_of(model)
    assert list(estimate["untested"]) == ["c"]
    assert estimate["authors"] == 180
    assert estimate["accuracy"] > 0.85


def test_a_class_with_one_group_is_still_answered():
    model = train(forums("aaabbbc", signal=0.9), group="forum")
    run = model.predict(forums("abc" * 5, size=10, signal=0.9, seed=1))
    assert 35 <= list(run.labels["label"]).count("c") <= 65


def test_cv_leaves_out_a_class_with_one_group(caplog):
    evaluation = cross_validate(forums("aaabbbc", signal=0.9), group="forum")
    assert evaluation.authors == {"und": 180}
    assert "leave out the 30 author(s) of 'c'" in caplog.text


def test_train_gives_no_estimate_if_each_class_is_one_group(caplog):
    model = train(forums("ab"), group="forum")
    assert estimate_of(model) is None
    assert "no group can be tested" in caplog.text


def test_cv_refuses_if_each_class_is_one_group():
    with pytest.raises(ValueError, match="No trait can be tested"):
        cross_validate(forums("ab"), group="forum")


# Spellings


def misspell(name, row):
    """Vary the case, the spacing and the Unicode form of a name."""
    spellings = [name, name.upper(), name.replace(" ", "  "), name.replace("é", "e\u0301")]
    return spellings[row % len(spellings)]


def test_the_spelling_of_a_group_does_not_change_the_estimate():
    clean = train(forums("ab" * 4), WORDS_ONLY, group="forum")
    misspelled = train(forums("ab" * 4, spell=misspell), WORDS_ONLY, group="forum")
    assert estimate_of(misspelled) == estimate_of(clean)


def test_different_names_stay_different_groups():
    names = ["cafe", "café", "forum 1", "forum 10", "01", "1"]
    assert len({group_key(name) for name in names}) == len(names)


# One person in two corpora


@pytest.fixture
def two_months():
    """Pool two tables of the same users, who have words of their own and labels without a clue."""
    for seed, month in enumerate(["jan", "feb"]):
        texts, _ = talkers({"a": 120}, posts=3, signal=0, seed=seed)
        rows = [["user", "text", "label"]]
        for user, posts in enumerate(texts):
            text = " ".join(f"{post} u{user}x" for post in posts)
            rows.append([f"u{user}", text, "ab"[user % 2]])
        Path(f"{month}.csv").write_text(as_csv(rows))
    return read(["jan.csv", "feb.csv"], id="user", trait="label")


def test_a_person_does_not_test_themselves_in_train(two_months, caplog):
    assert estimate_of(train(two_months, WORDS_ONLY))["accuracy"] < 0.62
    assert "120 author(s) have the same id" in caplog.text


def test_a_person_does_not_test_themselves_in_cv(two_months, caplog):
    assert cross_validate(two_months, WORDS_ONLY).runs[0].ranking < 0.62
    assert "120 author(s) have the same id" in caplog.text


def test_a_person_does_not_test_themselves_in_a_search(two_months, caplog):
    [finding] = search(two_months, WORDS_ONLY, max_trials=1, jobs=1).findings
    assert finding.validation.score < 0.7
    assert "120 author(s) have the same id" in caplog.text


def test_a_person_does_not_test_themselves_from_another_group(two_months):
    assert estimate_of(train(two_months, WORDS_ONLY, group="corpus")) is None


def test_a_chain_of_persons_and_copies_is_one_set():
    copies = np.array([0, 1, 1, 3, 4])
    persons = np.array([0, 0, 2, 2, 4])
    assert join_persons(copies, persons).tolist() == [0, 0, 0, 0, 4]
