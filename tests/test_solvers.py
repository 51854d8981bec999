"""The kernel's SVM solver, held to liblinear and to its own exact solution."""

import numpy as np
import pytest
from microtc_cli.model.target import Target
from support.corpora import invent, talkers
from support.counting import counted

from microtc_cli.model import svm
from microtc_cli.model.config import Config
from microtc_cli.model.members import Purpose, weigh


@pytest.mark.parametrize("classes", [2, 3, 7, 11, 19, 26])
@pytest.mark.parametrize("weighting", ["freq", "tfidf", "entropy+3", "blend+2"])
def test_the_solver_agrees_with_liblinear(weighting, classes):
    texts, labels = zip(
        *invent(["abcdefghijklmnopqrstuvwxyz"[:classes]], each=12, signal=0.4), strict=True
    )
    recipe = Config().updated({"weighting": weighting, "min_authors": 1}, "").lead
    target = Target.of([own for [own] in labels])
    parts = weigh(recipe, counted(texts, recipe.sources), target)
    theirs = svm.liblinear(parts, target.values, classes, recipe.cost, 0, 0.1)
    usual, exact = (
        svm.descend(parts, target.values, classes, recipe.cost, 0, tolerance)
        for tolerance in (0.01, 1e-5)
    )
    assert np.linalg.norm(theirs - exact) < 0.04 * np.linalg.norm(exact)
    assert np.linalg.norm(usual - exact) < 0.04 * np.linalg.norm(exact)


@pytest.mark.parametrize("purpose", [Purpose.FOLD, Purpose.UNDER_HEAD])
def test_stopping_early_on_many_authors_keeps_the_scores(purpose):
    texts, labels = talkers({"a": 1200, "b": 600, "c": 400}, posts=5)
    recipe, target, rows = Config().lead, Target.of(labels), np.arange(0, 2200, 10)
    counts = counted(texts, recipe.sources)
    training = target[target.rows % 10 > 0]
    hasty, exact = (
        recipe.fit(counts, training, 0, own).score(counts, rows).scores
        for own in (purpose, Purpose.ALONE)
    )
    assert abs((hasty - exact).mean(0)).max() < 0.08 * exact.std(0).mean()
    assert (hasty - exact).std() < 0.08 * exact.std(0).mean()
