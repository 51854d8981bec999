"""Learning a trait in which an author has any number of labels."""

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score

from microtc_cli import MicroTC, load
from microtc_cli.data import LabelSet
from microtc_cli.model.label_calibration import best_f1_threshold
from microtc_cli.model.targets import make_target


def interests(n_authors, shares=(0.5, 0.3, 0.1), signal=0.9, seed=0):
    """Invent authors who usually name their interests, and their indicator matrix."""
    generator = np.random.default_rng(seed)
    has_label = generator.random((n_authors, len(shares))) < shares
    texts = []
    for row in has_label:
        words = [f"filler{chr(97 + n)}" for n in generator.integers(26, size=8)]
        is_named = row & (generator.random(len(shares)) < signal)
        words += [f"{chr(97 + label) * 3}topic" for label in np.flatnonzero(is_named)]
        texts.append(" ".join(generator.permutation(words)))
    return texts, has_label.astype(int)


def with_a_label_each(texts, has_label):
    kept = np.flatnonzero(has_label.any(axis=1))
    return [texts[row] for row in kept], has_label[kept]


def test_the_order_of_labels_does_not_matter():
    assert LabelSet.of(["b", "a", "b"]) == "a,b"


def test_none_of_them_is_learned_from_but_a_missing_label_is_not():
    target = make_target([LabelSet.of(["b", "a"]), None, LabelSet.of([]), LabelSet.of(["b"])])
    assert target.rows.tolist() == [0, 2, 3]
    assert target.values.tolist() == [[True, True], [False, False], [False, True]]


@pytest.mark.parametrize("calibrate", [True, False])
@pytest.mark.parametrize("shares", [(0.5, 0.3), (0.5, 0.3, 0.1)])
def test_each_label_is_learned(shares, calibrate):
    classifier = MicroTC(calibrate=calibrate).fit(*interests(300, shares))
    texts, truth = interests(300, shares, seed=1)
    assert f1_score(truth, classifier.predict(texts), average=None).min() > 0.8


def test_the_probabilities_of_a_label_add_up_to_its_share():
    classifier = MicroTC().fit(*interests(1200, signal=0.5))
    texts, truth = interests(1200, signal=0.5, seed=1)
    mean_probabilities = classifier.predict_proba(texts).mean(axis=0)
    assert mean_probabilities == pytest.approx(truth.mean(axis=0), abs=0.04)


@pytest.mark.parametrize("calibrate", [True, False])
def test_every_answer_has_a_label_if_every_training_author_had_one(calibrate):
    training = with_a_label_each(*interests(400, (0.2,) * 5))
    answers = MicroTC(calibrate=calibrate).fit(*training).predict(["fillera fillerb", "", "?"])
    assert answers.sum(axis=1).min() >= 1


def test_an_answer_may_have_no_label_if_a_training_author_had_none():
    answers = MicroTC().fit(*interests(400)).predict(["fillera fillerb fillerc fillerd"])
    assert answers.tolist() == [[0, 0, 0]]


def test_the_threshold_gives_the_best_expected_f1_of_all_cuts():
    log_odds = np.random.default_rng(0).normal(-2, 1.5, 300)
    probabilities = 1 / (1 + np.exp(-log_odds))

    def expected_f1(threshold):
        is_given = log_odds >= threshold
        return 2 * probabilities[is_given].sum() / (is_given.sum() + probabilities.sum())

    best = max(map(expected_f1, log_odds))
    assert expected_f1(best_f1_threshold(log_odds)) == pytest.approx(best)


def test_columns_keep_their_order_beyond_ten_and_past_an_empty_one():
    shares = (0.3,) * 4 + (0,) + (0.3,) * 7
    classifier = MicroTC().fit(*interests(400, shares, signal=1))
    texts, truth = interests(100, shares, signal=1, seed=1)
    assert classifier.classes_.tolist() == list(range(12))
    assert (classifier.predict(texts) == truth).mean() > 0.98


@pytest.mark.parametrize("n_authors", [2, 8, 25])
def test_very_few_authors_give_probabilities(n_authors):
    texts, has_label = interests(n_authors)
    has_label[:2] = [[1, 0, 1], [0, 1, 0]]
    probabilities = MicroTC().fit(texts, has_label).predict_proba(texts)
    assert ((probabilities > 0) & (probabilities < 1)).all()


@pytest.mark.parametrize("calibrate", [True, False])
def test_a_saved_model_gives_the_same_scores(calibrate):
    texts, has_label = with_a_label_each(*interests(200))
    classifier = MicroTC(calibrate=calibrate).fit(texts, has_label)
    classifier.save("model.microtc")
    authors = [*texts, ""]
    loaded_scores = load("model.microtc").decision_function(authors)
    assert loaded_scores == pytest.approx(classifier.decision_function(authors))


def test_scikit_learn_cross_validates_an_indicator_matrix():
    scores = cross_val_score(MicroTC(), *interests(240), cv=3, scoring="f1_macro")
    assert scores.min() > 0.7


def test_a_matrix_of_other_numbers_is_refused():
    with pytest.raises(ValueError, match="matrix of 0 and 1"):
        MicroTC().fit(["a", "b"], [[0, 2], [1, 0]])
