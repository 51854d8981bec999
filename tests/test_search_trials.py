import random
from dataclasses import replace

import numpy as np
import pytest
from support.corpora import invent, talkers

from microtc_cli.data import Dataset
from microtc_cli.model.config import Config
from microtc_cli.model.fit import Training
from microtc_cli.model.members import Purpose, TermRecipe, by_class
from microtc_cli.tuning.committee import MOST_WORK, choose_committee, work
from microtc_cli.tuning.jobs import Job, Stage
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.space import DEFAULT_SPACE, PAPER_SPACE
from microtc_cli.tuning.trial import Scorer


def config(**table):
    return Config().updated(table, "test")


def sample_of(authors, fraction=1):
    labels = {
        trait: [own[column] for _, own in authors]
        for column, trait in enumerate(["gender", "variety"])
    }
    return Sample.split(
        Dataset(
            [""] * len(authors),
            ["en"] * len(authors),
            [tuple(texts) for texts, _ in authors],
            labels,
        ),
        list(labels),
        fraction,
        3,
        "accuracy",
        0,
    )


@pytest.mark.parametrize("min_authors", [1, 3])
@pytest.mark.parametrize("weighting", ["freq", "tfidf", "entropy+3", "blend+2"])
def test_a_fold_equals_training_on_the_other_folds_alone(monkeypatch, weighting, min_authors):
    fit = TermRecipe.fit
    monkeypatch.setattr(
        TermRecipe, "fit", lambda *given: fit(*given[:4], Purpose.FOLD)
    )  # one solver
    authors = invent(each=30, signal=0.3)
    authors[:3] = [([], authors[0][1]), authors[3], (["word " * 300], authors[0][1])]
    sample = sample_of(sorted(authors, key=lambda author: sorted(author[0])))
    chosen = config(
        tokenizers=["word1", "word3", "char4"], weighting=weighting, min_authors=min_authors, cost=1
    ).plain
    scorer = Scorer(sample, 10**8)
    for trait in sample.targets:
        fast = by_class(scorer.trainer(trait, 0).held_out(chosen.lead, (1,))[0].scores)
        train, test = np.flatnonzero(sample.folds[0] != 1), np.flatnonzero(sample.folds[0] == 1)
        labels = {trait: sample.targets[trait].values[train].astype(str).tolist()}
        classifier = (
            Training([sample.texts[row] for row in train], labels)
            .fit({trait: chosen})[trait]
            .classifier
        )
        slow = classifier.decide(sample.texts[row] for row in test).scores
        assert fast == pytest.approx(slow, abs=1e-3)


def test_the_cache_never_changes_a_score():
    sample = sample_of(invent(each=8, signal=0.3))
    jobs = [
        Job(trait, one)
        for one in DEFAULT_SPACE.neighbours(Config().plain)
        for trait in sample.targets
    ]
    jobs += [Job("gender", Config(), Stage.FINAL), Job("gender", Config(), Stage.COMMITTEE)]
    scorers = [Scorer(sample, size) for size in (0, 200_000, 10**9)]
    none, small, large = (
        [replace(scorer.score(job), seconds=0) for job in jobs] for scorer in scorers
    )
    assert none == small == large
    assert len({outcome.score for outcome in none} - {None}) > 5


@pytest.mark.parametrize("weighting", ["entropy+0", "entropy+10", "blend+2"])
def test_shuffled_labels_score_at_chance(weighting):
    texts, labels = zip(*invent(each=60), strict=True)
    job = Job(
        "gender",
        config(weighting=weighting, min_authors=1, tokenizers=["word2", "word3", "char7"]).plain,
    )
    assert Scorer(sample_of(list(zip(texts, labels, strict=True))), 0).score(job).score > 0.95
    shuffled = list(zip(texts, random.Random(0).sample(labels, len(labels)), strict=True))
    assert Scorer(sample_of(shuffled), 0).score(job).score == pytest.approx(0.5, abs=0.08)


def test_the_committee_gets_the_member_that_helps_within_its_limit():
    texts, labels = talkers({"female": 100, "male": 100}, posts=3, signal=0)
    generator = random.Random(0)
    for own, label in zip(texts, labels, strict=True):  # only the order of two words tells
        own.append("x y" if (label == "male") == (generator.random() < 0.9) else "y x")
    trainer = Scorer(
        sample_of([(own, [label, label]) for own, label in zip(texts, labels, strict=True)]), 0
    ).trainer("gender", 0)
    pool = config(
        tokenizers=["word1"], committee=["svm char1", "svm char2", "votes word2", "bayes word1"]
    )
    assert "votes word2" in choose_committee(trainer, pool, MOST_WORK).table()["committee"]
    lead = replace(pool, committee=())
    assert choose_committee(trainer, pool, work(lead)) == lead
    assert (
        work(Config())
        == 1
        < MOST_WORK
        < work(config(tokenizers=list(map(str, PAPER_SPACE.tokenizers)), min_authors=1))
    )
