"""How a search's worker scores a config, and how it chooses a committee."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support.corpora import invent, talkers
from support.fitting import trained_model
from support.searches import make_config, sample_of

from microtc_cli.model import crossfit
from microtc_cli.model.config import Config
from microtc_cli.model.plan import Precision, fit_settings
from microtc_cli.tuning.committee import MAX_WORK, choose_committee, work
from microtc_cli.tuning.jobs import Job, Stage
from microtc_cli.tuning.space import DEFAULT_SPACE, PAPER_SPACE
from microtc_cli.tuning.trial import Scorer


@pytest.fixture
def one_solver(monkeypatch):
    """Fit every member as a fold's draft, so that a saved model's solver makes no difference."""

    def draft_settings(precision, n_authors, seed):
        return fit_settings(Precision.DRAFT, n_authors, seed)

    monkeypatch.setattr(crossfit, "fit_settings", draft_settings)


def awkward_authors():
    """Invent authors, among whom are one without text, a copy, and one who repeats a word."""
    authors = invent(each=30, signal=0.3)
    _, first_labels = authors[0]
    authors[0] = ([], first_labels)
    authors[1] = authors[3]
    authors[2] = (["word " * 300], first_labels)
    # Training sorts its authors by their text. In that order, both solvers visit them alike.
    return sorted(authors, key=lambda author: sorted(author[0]))


@pytest.mark.usefixtures("one_solver")
@pytest.mark.parametrize("min_authors", [1, 3])
@pytest.mark.parametrize("weighting", ["freq", "tfidf", "entropy+3", "blend+2"])
def test_a_fold_equals_training_on_the_other_folds_alone(weighting, min_authors):
    sample = sample_of(awkward_authors())
    config = make_config(
        tokenizers=["word1", "word3", "char4"], weighting=weighting, min_authors=min_authors, cost=1
    ).plain
    scorer = Scorer(sample, cache_bytes=10**8)
    is_held_out = sample.folds[0] == 1
    training_texts = [sample.texts[row] for row in np.flatnonzero(~is_held_out)]
    held_out_texts = [sample.texts[row] for row in np.flatnonzero(is_held_out)]

    for trait, target in sample.targets.items():
        fitter = scorer.fitter(trait, repeat=0)
        member_scores = crossfit.out_of_fold(scorer.plan(config, fitter), fitter, is_held_out)
        main_svm_scores = member_scores.scores[..., 0]

        training_labels = [target.classes[code] for code in target.values[~is_held_out]]
        model = trained_model(training_texts, training_labels, config)
        assert main_svm_scores == pytest.approx(model.answer(held_out_texts).scores, abs=1e-3)


def test_the_cache_never_changes_a_score():
    sample = sample_of(invent(each=8, signal=0.3))
    configs = DEFAULT_SPACE.neighbours(Config().plain)
    jobs = [Job(trait, config) for config in configs for trait in sample.targets]
    jobs += [Job("gender", Config(), Stage.FINAL), Job("gender", Config(), Stage.COMMITTEE)]

    def untimed_outcomes(cache_bytes):
        scorer = Scorer(sample, cache_bytes)
        return [replace(scorer.score(job), seconds=0) for job in jobs]

    uncached = untimed_outcomes(cache_bytes=0)
    assert untimed_outcomes(cache_bytes=200_000) == uncached
    assert untimed_outcomes(cache_bytes=10**9) == uncached

    # Jobs that all failed, or that all scored alike, would prove nothing.
    distinct_scores = {outcome.score for outcome in uncached if outcome.score is not None}
    assert len(distinct_scores) > 5


@pytest.mark.parametrize("weighting", ["entropy+0", "entropy+10", "blend+2"])
def test_shuffled_labels_score_at_chance(weighting):
    """These weightings read the labels, and rare terms would let them memorise a fold's."""
    config = make_config(weighting=weighting, min_authors=1, tokenizers=["word2", "word3", "char7"])

    def trial_accuracy(texts, labels):
        sample = sample_of(list(zip(texts, labels, strict=True)))
        return Scorer(sample, cache_bytes=0).score(Job("gender", config.plain)).score

    texts, labels = zip(*invent(each=60), strict=True)
    shuffled_labels = random.Random(0).sample(labels, len(labels))
    assert trial_accuracy(texts, labels) > 0.95
    assert trial_accuracy(texts, shuffled_labels) == pytest.approx(0.5, abs=0.08)


def authors_told_by_word_order():
    """Invent authors whose gender shows only in the order of two words, nine times in ten."""
    texts, genders = talkers({"female": 100, "male": 100}, posts=3, signal=0)
    generator = random.Random(0)
    authors = []
    for posts, gender in zip(texts, genders, strict=True):
        is_typical = generator.random() < 0.9
        writes_as_male = (gender == "male") == is_typical
        telling_post = "x y" if writes_as_male else "y x"
        authors.append(([*posts, telling_post], [gender, gender]))
    return authors


def committee_from_a_pool(most_work):
    """Choose among four members, of which only `votes word2` reads pairs of words."""
    pool = ["svm char1", "svm char2", "votes word2", "bayes word1"]
    config = make_config(tokenizers=["word1"], committee=pool)
    scorer = Scorer(sample_of(authors_told_by_word_order()), cache_bytes=0)
    fitter = scorer.fitter("gender", repeat=0)
    return choose_committee(scorer.plan(config, fitter), fitter, most_work)


def test_the_committee_gets_the_member_that_helps():
    chosen = committee_from_a_pool(MAX_WORK)
    assert "votes word2" in chosen.table()["committee"]


def test_the_committee_stays_within_its_limit_on_work():
    main_svm_alone = make_config(tokenizers=["word1"])
    assert committee_from_a_pool(most_work=work(main_svm_alone)) == main_svm_alone


def test_work_is_a_multiple_of_the_default_configs():
    assert work(Config()) == 1


def test_the_limit_on_work_allows_the_default_but_not_all_of_the_papers_tokenizers():
    tokenizers = [str(tokenizer) for tokenizer in PAPER_SPACE.tokenizers]
    heaviest = make_config(tokenizers=tokenizers, min_authors=1)
    assert work(Config()) < MAX_WORK < work(heaviest)
