"""The estimators keep scikit-learn's contracts, and work inside its tools."""

import numpy as np
import pytest
import sklearn
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks
from support.corpora import aged, invent, talkers

from microtc_cli import MicroTC, MicroTCRegressor

AUTHORS = invent(each=8, signal=0.8)
TEXTS = [posts for posts, _ in AUTHORS]
GENDERS = tuple(gender for _, (gender, _) in AUTHORS)
VARIETIES = tuple(variety for _, (_, variety) in AUTHORS)

# Twenty authors, labelled 0 and 1, whom a model tells apart without a mistake.
EASY_TEXTS, EASY_LABELS = talkers({0: 10, 1: 10}, signal=0.6)

# scikit-learn's other checks fit on a numeric matrix, and these estimators take text.
CHECKS_WITHOUT_A_FIT = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_valid_tag_types",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
    "check_estimators_unfitted",
    "check_do_not_raise_errors_in_init_or_set_params",
]


@pytest.fixture
def classifier():
    """Return an unfitted classifier with two parameters that are not the defaults."""
    return MicroTC(tokenizers=["word1"], cost=2)


@pytest.mark.parametrize("estimator_class", [MicroTC, MicroTCRegressor])
@pytest.mark.parametrize("check_name", CHECKS_WITHOUT_A_FIT)
def test_scikit_learns_checks_pass(estimator_class, check_name):
    check = getattr(estimator_checks, check_name)
    check(estimator_class.__name__, estimator_class())  # raises if the contract is broken


def test_scikit_learn_knows_the_kind_of_each_estimator(classifier):
    assert is_classifier(classifier)
    assert is_regressor(MicroTCRegressor())


def test_a_clone_shows_only_the_changed_parameters(classifier):
    assert repr(clone(classifier)) == "MicroTC(tokenizers=['word1'], cost=2)"


def test_an_unfitted_estimator_raises_scikit_learns_error():
    with pytest.raises(NotFittedError):
        MicroTC().predict(EASY_TEXTS)


def test_cross_val_score_is_the_same_in_worker_processes(classifier):
    serial_scores = cross_val_score(classifier, TEXTS, GENDERS, cv=3)
    parallel_scores = cross_val_score(classifier, TEXTS, GENDERS, cv=3, n_jobs=2)
    assert list(parallel_scores) == list(serial_scores)
    assert serial_scores.mean() > 0.9


def test_cross_val_score_can_score_by_roc_auc(classifier):
    scores = cross_val_score(classifier, TEXTS, GENDERS, cv=3, scoring="roc_auc")
    assert scores.mean() > 0.9


def test_cross_val_score_takes_the_regressor():
    texts, ages = aged(60)
    scores = cross_val_score(MicroTCRegressor(), texts, ages, cv=3)
    assert scores.mean() > 0.7


def join_posts(texts):
    """Turn each author's posts into one string."""
    return [" ".join(posts) for posts in texts]


def test_a_grid_search_tunes_the_classifier_in_a_pipeline(classifier):
    pipeline = Pipeline([("join", FunctionTransformer(join_posts)), ("tc", classifier)])
    grid = {
        "tc__tokenizers": [("char99",), ("word1",)],
        "tc__cost": np.array([1, 3]),  # numpy's integers, not Python's
    }
    grid_search = GridSearchCV(pipeline, grid, cv=2)

    with pytest.warns(Warning):  # char99 leaves no terms, so its fits fail
        grid_search.fit(TEXTS, list(VARIETIES))

    assert grid_search.best_params_["tc__tokenizers"] == ("word1",)
    assert grid_search.score(TEXTS, VARIETIES) > 0.9


def test_a_pipeline_works_with_metadata_routing():
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = Pipeline([("tc", MicroTC())])
        pipeline.fit(EASY_TEXTS, EASY_LABELS)
        assert pipeline.score(EASY_TEXTS, EASY_LABELS) == 1


def test_y_may_be_a_column_of_booleans():
    column = np.array(EASY_LABELS, dtype=bool).reshape(-1, 1)
    estimator = MicroTC().fit(EASY_TEXTS, y=column)
    assert estimator.score(EASY_TEXTS, EASY_LABELS) == 1


def test_the_regressor_scores_a_constant_truth_as_scikit_learn_does():
    regressor = MicroTCRegressor().fit(EASY_TEXTS, EASY_LABELS)
    constant_truth = [1] * 20
    assert r2_score(constant_truth, regressor.predict(EASY_TEXTS)) == 0
    assert regressor.score(EASY_TEXTS, constant_truth) == 0
