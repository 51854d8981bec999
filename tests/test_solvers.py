"""The kernel's SVM solver, held to liblinear and to its own exact solution."""

import string

import numpy as np
import pytest
from support.corpora import invent, talkers
from support.counting import counted
from support.fitting import texts_and_labels
from support.searches import make_config

from microtc_cli.model.config import Config
from microtc_cli.model.plan import Precision, fit_settings
from microtc_cli.model.solvers import fit_kernel_svm, fit_liblinear_svm
from microtc_cli.model.targets import ClassTarget


def relative_error(solution, exact):
    """Return the distance between two solutions, as a share of the exact one's length."""
    return np.linalg.norm(solution - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize("n_classes", [2, 3, 7, 11, 19, 26])
@pytest.mark.parametrize("weighting", ["freq", "tfidf", "entropy+3", "blend+2"])
def test_both_solvers_stop_near_the_kernels_exact_solution(weighting, n_classes):
    classes = string.ascii_lowercase[:n_classes]
    texts, labels = texts_and_labels(invent([classes], each=12, signal=0.4))
    spec = make_config(weighting=weighting, min_authors=1).main_svm
    target = ClassTarget.from_labels(labels)
    vectors = spec.training_vectors(counted(texts, spec.feature_specs), target)

    exact = fit_kernel_svm(vectors, target, spec.cost, seed=0, tolerance=1e-5)
    by_kernel = fit_kernel_svm(vectors, target, spec.cost, seed=0, tolerance=0.01)
    by_liblinear = fit_liblinear_svm(vectors, target, spec.cost, seed=0, tolerance=0.1)

    assert relative_error(by_liblinear, exact) < 0.04
    assert relative_error(by_kernel, exact) < 0.04


@pytest.mark.parametrize("precision", [Precision.DRAFT, Precision.CALIBRATED])
def test_stopping_early_on_many_authors_keeps_the_scores(precision):
    texts, labels = talkers({"a": 1200, "b": 600, "c": 400}, posts=5)
    spec = Config().main_svm
    counts = counted(texts, spec.feature_specs)
    everyone = ClassTarget.from_labels(labels)
    is_held_out = everyone.rows % 10 == 0
    training = everyone.subset(~is_held_out)

    def held_out_scores(precision):
        member = spec.fit(counts, training, fit_settings(precision, len(training), seed=0))
        return member.score(counts, everyone.rows[is_held_out]).scores

    exact = held_out_scores(Precision.STANDALONE)
    errors = held_out_scores(precision) - exact
    allowed_error = 0.08 * exact.std(axis=0).mean()
    shift_by_class = errors.mean(axis=0)
    assert abs(shift_by_class).max() < allowed_error
    assert errors.std() < allowed_error
