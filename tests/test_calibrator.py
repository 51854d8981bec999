"""The calibrator: its loss, how far its probabilities hold, and the priors that move them."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from support.commands import read_scores, run
from support.corpora import talkers, write_table

from microtc_cli import MicroTC
from microtc_cli.evaluation.confidence import calibration
from microtc_cli.model.calibrator import fit_knot


def standardised_scores(labels, skills, generator):
    """Invent scores of shape (n_authors, 3, n_members), which `fit_knot` need not rescale.

    A member's skill is what it adds to the score of an author's true class.
    """
    scores = generator.normal(size=(len(labels), 3, len(skills)))
    scores += np.eye(3)[labels][..., None] * skills
    scores -= scores.mean(axis=1, keepdims=True)
    scores -= scores.mean(axis=0)
    return scores / scores.std(axis=(0, 1))


def test_a_knot_minimises_the_penalised_loss():
    """The loss is written out from docs/method.md, and minimised without any gradient."""
    generator = np.random.default_rng(0)
    labels = generator.integers(3, size=800)
    scores = standardised_scores(labels, [1, 0.5, 0, -1], generator)
    shares = np.array([0.5, 0.3, 0.2])
    prior_weights = np.array([2.5, 1, 0, 1])
    direction = prior_weights / (scores @ prior_weights).std()

    def unpack(vector):
        """Split a vector into the length, four members' turns, and three classes' offsets."""
        return vector[0], vector[1:5], vector[5:]

    def weights_and_biases(vector):
        length, turn, offsets = unpack(vector)
        return length * (direction + turn), offsets + np.log(shares)

    def loss(vector):
        length, turn, offsets = unpack(vector)
        penalty = 0.5 * (length - 1) ** 2 + 60 * turn @ turn + offsets @ offsets
        weights, biases = weights_and_biases(vector)
        log_probabilities = log_softmax(scores @ weights + biases, axis=1)
        return penalty - log_probabilities[np.arange(len(labels)), labels].sum()

    start = [1, 0, 0, 0, 0, 0, 0, 0]
    best = minimize(loss, start, method="Powell", tol=1e-10).x
    expected = np.concatenate(weights_and_biases(best))
    knot = fit_knot(scores, labels, shares, prior_weights)
    assert knot.parameters == pytest.approx(expected, abs=2e-3)


def test_probabilities_hold_for_much_text_and_for_little():
    model = MicroTC().fit(*talkers({"a": 150, "b": 150, "c": 150}, posts=30))
    confidence_by_posts = {}
    for n_posts in (30, 5, 1):
        texts, labels = talkers({"a": 600, "b": 600, "c": 600}, posts=n_posts, seed=1)
        probabilities = model.predict_proba(texts)
        answers = model.predict(texts)
        assert probabilities.sum(axis=1) == pytest.approx(1)
        assert list(model.classes_[probabilities.argmax(axis=1)]) == list(answers)

        confidences = probabilities.max(axis=1)
        assert calibration(confidences, answers == labels).error < 0.07
        confidence_by_posts[n_posts] = confidences.mean()
    assert confidence_by_posts[30] > confidence_by_posts[5] > confidence_by_posts[1]


def test_whole_authors_get_the_confidence_that_they_deserve():
    model = MicroTC().fit(*talkers({"a": 400, "b": 400}, posts=8))
    texts, labels = talkers({"a": 1000, "b": 1000}, posts=8, seed=1)
    mean_confidence = model.predict_proba(texts).max(axis=1).mean()
    assert abs(mean_confidence - model.score(texts, labels)) < 0.025


@pytest.mark.parametrize("sizes", [{"a": 30, "b": 10}, {"a": 3, "b": 1}])
def test_an_author_without_known_text_gets_the_training_shares(sizes):
    model = MicroTC().fit(*talkers(sizes))
    probabilities = model.predict_proba([[], [" "], "ζζζζζζ"])
    assert probabilities == pytest.approx(np.array([[0.75, 0.25]] * 3))


@pytest.fixture(scope="module")
def training_set():
    return talkers({"female": 40, "male": 360})


@pytest.fixture(scope="module")
def test_set():
    return talkers({"female": 300, "male": 300}, seed=1)


class TestTrainingOnUnequalClasses:
    """One training author in ten is female, and one test author in two."""

    @pytest.fixture
    def training_output(self, training_set, test_set):
        """Write both sets, train the model that `predict` finds, and return what was printed."""
        write_table("train.csv", *training_set)
        write_table("test.csv", *test_set)
        return run("train", "-i", "train.csv", "-o", "model.microtc").stdout

    @pytest.fixture
    def accuracy_with(self, training_output, test_set):
        """Return a function that predicts the test set with some options, and scores the run."""
        _, labels = test_set
        label_by_id = {f"en{number:02}": label for number, label in enumerate(labels)}

        def accuracy(*options):
            run("predict", "-i", "test.csv", "-o", "run.csv", *options)
            answer_by_id = {row["id"]: row["gender"] for row in read_scores(Path("run.csv"))}
            assert answer_by_id.keys() == label_by_id.keys()
            return np.mean([answer_by_id[author] == label_by_id[author] for author in label_by_id])

        return accuracy

    def test_train_prints_the_majoritys_share_and_each_recall(self, training_output):
        table_row = r"400 +[.\d]+ +[-.\d]+ +0.9000\n"
        note = r"gender has unequal classes. Recall: female 0.\d\d, male"
        assert re.search(table_row + note, training_output)

    def test_the_calibrator_beats_a_plain_svm(self, accuracy_with, training_set, test_set):
        plain_accuracy = MicroTC(calibrate=False).fit(*training_set).score(*test_set)
        assert accuracy_with() > plain_accuracy + 0.05

    def test_the_default_prior_is_the_training_shares(self, accuracy_with):
        assert accuracy_with() == accuracy_with("--prior", "training")

    @pytest.mark.parametrize("prior", ["equal", "estimate"])
    def test_a_prior_that_suits_the_run_helps(self, accuracy_with, prior):
        assert accuracy_with("--prior", prior) > accuracy_with() + 0.03

    def test_the_estimators_prior_is_the_commands(self, accuracy_with, training_set, test_set):
        model = MicroTC(prior="equal").fit(*training_set)
        assert model.score(*test_set) == accuracy_with("--prior", "equal")

    @pytest.mark.usefixtures("training_output")
    def test_predict_never_advises_estimating_the_prior(self):
        assert run("predict", "-i", "test.csv", "-o", "run.csv").stderr == ""

    @pytest.mark.usefixtures("training_output")
    def test_predict_is_silent_on_a_run_with_the_training_shares(self):
        write_table("alike.csv", *talkers({"female": 30, "male": 270}, seed=2))
        assert run("predict", "-i", "alike.csv", "-o", "run.csv").stderr == ""
