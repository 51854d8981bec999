"""Correcting a run's answers with a labelled sample, on invented scores."""

import tracemalloc
from typing import NamedTuple

import numpy as np
import pytest

from microtc_cli.model import recalibration
from microtc_cli.model.drift import Drift
from microtc_cli.model.recalibration import recalibrate
from microtc_cli.model.scores import MemberScores, from_logits

NO_DRIFT = Drift.none()
OTHER_GENRE = NO_DRIFT._replace(distance=0.1, is_shifted=True)
EITHER_DRIFT = pytest.mark.parametrize("drift", [NO_DRIFT, OTHER_GENRE], ids=["same", "other"])


class Run(NamedTuple):
    """A model's logits for some authors, with its members' scores and the true classes."""

    logits: np.ndarray
    members: MemberScores
    labels: np.ndarray

    def recalibrated(self, n_labels, drift=NO_DRIFT):
        sample = np.arange(n_labels)
        answers = from_logits(self.logits)
        labels = self.labels[sample]
        return recalibrate(answers, self.members, sample, labels, np.ones(n_labels), drift)

    def accuracy(self, scores):
        return (scores.argmax(axis=1) == self.labels).mean()

    def gain(self, n_labels, drift=NO_DRIFT):
        return self.accuracy(self.recalibrated(n_labels, drift).scores) - self.accuracy(self.logits)


def invent_run(shares=(0.5, 0.5), strengths=(1.0, 0.5, 0.5), n_authors=4000, seed=0):
    """Invent members of these strengths, and logits that are exact for equal class shares."""
    generator = np.random.default_rng(seed)
    labels = generator.choice(len(shares), n_authors, p=shares)
    noise = generator.standard_normal((n_authors, len(shares), len(strengths)), np.float32)
    scores = noise + np.eye(len(shares))[labels, :, None] * strengths
    members = MemberScores(
        scores.astype(np.float32), np.full(n_authors, 50.0), np.zeros(n_authors, bool)
    )
    return Run(scores @ strengths, members, labels)


def mean_gain(n_labels, drift=NO_DRIFT, shares=(0.5, 0.5)):
    return np.mean([invent_run(shares, seed=seed).gain(n_labels, drift) for seed in range(10)])


@pytest.mark.parametrize("n_labels", [5, 100])
@pytest.mark.parametrize("n_classes", [2, 20])
def test_a_model_that_is_right_loses_hardly_anything(n_labels, n_classes):
    assert mean_gain(n_labels, shares=np.full(n_classes, 1 / n_classes)) > -0.005


def test_other_class_shares_are_learned():
    assert mean_gain(100, shares=(0.85, 0.15)) > 0.05


@EITHER_DRIFT
@pytest.mark.parametrize("strengths", [(1.0,), (1.0, 0.5, 0.5)])
def test_a_lean_to_one_class_is_removed(drift, strengths):
    run = invent_run(strengths=strengths)
    leaning = run._replace(logits=run.logits + np.array([3, 0]))
    answers = leaning.recalibrated(100, drift)
    assert run.accuracy(answers.scores) > run.accuracy(run.logits) - 0.02


@EITHER_DRIFT
def test_probabilities_that_are_too_high_are_lowered(drift):
    run = invent_run()
    answers = run._replace(logits=3 * run.logits).recalibrated(300, drift)
    assert answers.mean_confidence == pytest.approx(run.accuracy(answers.scores), abs=0.04)


def test_the_weight_moves_to_the_member_that_still_works():
    run = invent_run(strengths=(0.0, 0.0, 1.5))
    misled = run._replace(logits=run.members.scores[:, :, 0].astype(float))
    assert misled.gain(100, OTHER_GENRE) > 0.25


@EITHER_DRIFT
def test_a_class_without_a_labelled_author_is_still_answered(drift):
    run = invent_run(shares=(0.48, 0.48, 0.04), strengths=(3.0,))
    sample = np.flatnonzero(run.labels != 2)[:30]
    own = from_logits(run.logits)
    answers = recalibrate(own, run.members, sample, run.labels[sample], np.ones(30), drift)
    assert (answers.scores[run.labels == 2].argmax(axis=1) == 2).mean() > 0.6


def test_a_weight_of_two_counts_as_two_labels():
    run = invent_run(shares=(0.7, 0.3))
    own = from_logits(run.logits)
    sample = np.arange(40)
    counts = np.tile([2, 0], 20)
    repeated = np.repeat(sample, counts)
    weighted = recalibrate(own, run.members, sample, run.labels[sample], 1.0 * counts, NO_DRIFT)
    plain = recalibrate(own, run.members, repeated, run.labels[repeated], np.ones(40), NO_DRIFT)
    np.testing.assert_allclose(weighted.probabilities, plain.probabilities, atol=1e-6)


@pytest.mark.parametrize("n_without_text", [500, 4000])
def test_authors_without_text_get_about_the_shares_of_the_sample(n_without_text):
    run = invent_run(shares=(0.8, 0.2))
    run.members.known_terms[-n_without_text:] = 0
    run.logits[-n_without_text:] = 0
    probabilities = run.recalibrated(200).probabilities[-n_without_text:, 1]
    np.testing.assert_allclose(probabilities, run.labels[:200].mean(), atol=0.02)


def test_authors_without_text_do_not_move_the_others():
    run = invent_run()
    run.members.known_terms[3000:] = 0
    shorter = Run(run.logits[:3000], run.members.subset(np.arange(3000)), run.labels[:3000])
    expected = shorter.recalibrated(100, OTHER_GENRE).scores
    np.testing.assert_allclose(run.recalibrated(100, OTHER_GENRE).scores[:3000], expected)


def test_foreign_authors_stay_in_doubt():
    run = invent_run()
    run.members.foreign[-200:] = True
    assert run.recalibrated(100).probabilities[-200:].max(axis=1).mean() < 0.6


@EITHER_DRIFT
@pytest.mark.parametrize("n_authors", [1, 50])
def test_authors_who_are_all_alike_get_probabilities(drift, n_authors):
    run = invent_run(n_authors=n_authors)
    run.members.scores[:] = run.members.scores[0]
    run.logits[:] = run.logits[0]
    np.testing.assert_allclose(run.recalibrated(1, drift).probabilities.sum(axis=1), 1)


def test_no_labels_change_nothing():
    run = invent_run()
    expected = from_logits(run.logits).scores
    np.testing.assert_array_equal(run.recalibrated(0, OTHER_GENRE).scores, expected)


def test_the_size_of_a_batch_does_not_matter(monkeypatch):
    run = invent_run()
    expected = run.recalibrated(100, OTHER_GENRE).scores
    monkeypatch.setattr(recalibration, "_SCORES_AT_ONCE", 100)
    np.testing.assert_allclose(run.recalibrated(100, OTHER_GENRE).scores, expected, atol=1e-8)


def test_a_large_run_needs_less_memory_than_its_member_scores(monkeypatch):
    monkeypatch.setattr(recalibration, "_SCORES_AT_ONCE", 10_000)
    run = invent_run(strengths=(0.3,) * 30, n_authors=50_000)
    tracemalloc.start()
    try:
        run.recalibrated(100)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < run.members.scores.nbytes
