"""The probabilities of a model of very few authors."""

import numpy as np
import pytest
from support.corpora import talkers
from support.fitting import trained_model

from microtc_cli.model.calibrator import modest_weights
from microtc_cli.model.config import Config


def mean_probability(n_each, signal, seed):
    """Train on so many authors of each of two classes, and answer for new ones."""
    texts, labels = talkers({"a": n_each, "b": n_each}, posts=2, signal=signal, seed=seed)
    new_texts, _ = talkers({"a": 50, "b": 50}, posts=2, signal=signal, seed=100)
    answers = trained_model(texts, labels, Config()).answer(new_texts)
    return answers.probabilities.max(axis=1).mean()


@pytest.mark.parametrize("n_each", [2, 6, 14])
def test_labels_without_a_clue_give_modest_probabilities(n_each):
    assert np.mean([mean_probability(n_each, 0, seed) for seed in range(5)]) < 0.62


def test_a_clear_signal_gives_higher_probabilities():
    assert mean_probability(14, 1, seed=0) > mean_probability(14, 0, seed=0) + 0.1


def test_scores_without_a_clue_shrink_the_weights_and_keep_their_ratio():
    generator = np.random.default_rng(0)
    scores = generator.normal(size=(28, 2, 2))
    main_svm, encoder = modest_weights(scores, generator.integers(2, size=28), [2, 10])
    assert encoder < 1
    assert encoder == pytest.approx(5 * main_svm)


def test_the_weights_never_grow():
    labels = np.arange(28) % 2
    scores = 0.5 * np.eye(2)[labels][..., None]
    assert modest_weights(scores, labels, [2]) == pytest.approx([2])
