import math
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from microtc_cli.model.target import Target
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC
from support import plain
from support.corpora import invent, talkers, write_table
from support.counting import counted

from microtc_cli import MicroTC, load, read, train
from microtc_cli.features.weighting import column_sizes
from microtc_cli.model.config import Config
from microtc_cli.model.fit import Training
from microtc_cli.model.members import weigh

WEIGHTINGS = ["freq", "tfidf", "idf", "entropy+0", "entropy+10", "blend+2"]


def config(**table):
    return Config().updated(table, "test")


def trained(texts, labels, chosen, seed=0):
    return Training(texts, {"trait": labels}, seed).fit({"trait": chosen})["trait"].classifier


def weighted(authors, labels, chosen):
    counts = counted(authors, chosen.lead.sources)
    blocks = []
    for own, (_, weights, scales) in zip(
        counts.values(), weigh(chosen.lead, counts, Target.of(labels)), strict=True
    ):
        block = np.zeros((len(authors), own.width))
        for row, (columns, levels) in enumerate(map(own.row, range(len(authors)))):
            block[row, columns] = chosen.weighting.local(own.levels())[levels]
        blocks.append(block * weights * np.sqrt(column_sizes(own)) * scales[:, None])
    return np.hstack(blocks)


# Four authors, the first two in class 0. `a`: counts 2, 1 | 0, 1. `b`: 1, 0 | 1, 1. `c`: 0, 0 | 1, 2.
WORKED = [["a a b"], ["a"], ["b c"], ["a b c c"]]


@pytest.mark.parametrize(
    ("weighting", "last_author"),
    [
        ("freq", [1 / math.sqrt(6), 1 / math.sqrt(6), 2 / math.sqrt(6)]),
        # ln(4/3) = .28768 twice, and 2 ln(4/2) = 1.38629; their length is 1.44476
        ("tfidf", [0.19912, 0.19912, 0.95953]),
        # p = (1/3, 2/3) for b, (3/4, 1/4) for a, (0, 1) for c
        ("entropy+0", [0.08170, 0.18872, 1]),
        # p = (4/9, 5/9) for b, (6/10, 4/10) for a, (3/9, 6/9) for c
        ("entropy+3", [0.00892, 0.02905, 0.08170]),
        # idf² = 1.49608 for a and b, 2.28259 for c. H = .01477 for a and b (4/7, 3/7), .08170 for c (2/6, 4/6).
        # Sums of t²: 4.86675, 3, 3.86675. A = 20.59548, B = .43213. g = .32684, .32684, .54763. c has t = 1.69315.
        ("blend+2", [0.31547, 0.31547, 0.89496]),
    ],
)
def test_weighting_worked_by_hand(weighting, last_author):
    matrix = weighted(WORKED, [0, 0, 1, 1], config(tokenizers=["word1"], weighting=weighting))
    assert sorted(matrix[3]) == pytest.approx(last_author, abs=2e-5)


def test_blend_without_any_skewed_term_is_idf_alone():
    matrix = weighted([["a b"], ["a b"]], [0, 1], config(tokenizers=["word1"]))
    assert matrix == pytest.approx(np.full((2, 2), math.sqrt(0.5)))


@pytest.mark.parametrize("min_authors", [1, 2, 4])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_classifier_equals_plain_vectors_and_scikit_learn(weighting, min_authors):
    chosen = config(
        tokenizers=["word1", "word2", "char5", "skip2-1"],
        weighting=weighting,
        min_authors=min_authors,
    )
    texts, labels = zip(
        *((texts, own[1]) for texts, own in invent(each=4, signal=0.5)), strict=True
    )
    others = [texts for texts, _ in invent(each=1, seed=1)] + [texts[0][:2], ["wholly unknown"], []]
    slow = DictVectorizer(sparse=False).fit_transform(
        {repr(term): value for term, value in vector.items()}
        for vector in plain.vectors(texts, labels, others, chosen)
    )
    known = slow[: len(texts)]
    fast = weighted(texts, np.unique(labels, return_inverse=True)[1], chosen)
    assert fast @ fast.T == pytest.approx(known @ known.T, rel=1e-4, abs=1e-6)

    reference = LinearSVC(C=chosen.cost, intercept_scaling=0.5, tol=1e-8, dual=False).fit(
        known, labels
    )
    expected = reference.decision_function(slow[len(texts) :])
    assert trained(texts, labels, chosen.plain).decide(others).scores == pytest.approx(
        expected, abs=0.06
    )


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_an_authors_scores_do_not_depend_on_the_rest_of_the_batch(monkeypatch, weighting):
    texts, labels = zip(*((texts, own[1]) for texts, own in invent(each=6)), strict=True)
    classifier = trained(
        texts, labels, config(weighting=weighting, committee=Config().table()["committee"])
    )
    others = [[], *texts, ["wholly unknown"]]
    alone = [classifier.decide([author]).scores[0].tolist() for author in others]
    for characters in (5_000, 10**9):
        monkeypatch.setattr("microtc_cli.features.terms.BATCH_SIZE", characters)
        assert classifier.decide(others).scores.tolist() == alone


@given(st.permutations(["b", "A", "10", "2"]), st.integers(2, 4), st.randoms())
def test_scores_stay_with_their_class_in_any_label_order(names, classes, generator):
    authors = invent([names[:classes]])
    generator.shuffle(authors)
    classifier = trained([texts for texts, _ in authors], [own for _, [own] in authors], Config())
    for texts, [label] in invent([names[:classes]], each=1, seed=1):
        scores = dict(zip(classifier.classes, classifier.decide([texts]).scores[0], strict=True))
        assert max(scores, key=scores.get) == label


def test_threads_do_not_share_the_solvers_random_state():
    texts, labels = zip(
        *((texts, own[1]) for texts, own in invent(each=40, signal=0.2)), strict=True
    )

    def bias(seed):
        return trained(texts, labels, config(cost=100).plain, seed).members[0].bias.tolist()

    alone = [bias(0), bias(1)]
    assert alone[0] != alone[1]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bias, [0, 1] * 6)) == alone * 6


def test_a_byte_for_each_number_keeps_the_scores_and_the_file_gives_them_exactly(monkeypatch):
    (texts, labels), others = (
        talkers({"a": 300, "b": 300, "c": 300}),
        talkers({"a": 50, "b": 50}, seed=1)[0],
    )
    (coarse := MicroTC().fit(texts, labels)).save("coarse")
    monkeypatch.setattr("microtc_cli.model.members._FEWEST_COARSE", 10**9)
    (exact := MicroTC().fit(texts, labels)).save("exact")
    scores = exact.decision_function(others)
    assert 0 < (coarse.decision_function(others) - scores).std() < 0.02 * scores.std()
    assert (
        load("coarse").decision_function(others).tolist()
        == coarse.decision_function(others).tolist()
    )
    assert os.path.getsize("coarse") < 0.6 * os.path.getsize("exact")


@pytest.mark.parametrize(("most", "tested"), [(500, 500), (60, 60)])
def test_with_very_many_authors_one_fold_and_the_kernel_do(monkeypatch, most, tested):
    data = read(write_table("t.csv", *talkers({"a": 900, "b": 600}, posts=4, signal=0.2)))
    test = talkers({"a": 900, "b": 600}, posts=4, signal=0.2, seed=1)
    usual = MicroTC().fit(data.texts, data.labels["gender"]).score(*test)
    monkeypatch.setattr("microtc_cli.model.trainer._VERY_MANY", 1200)
    monkeypatch.setattr("microtc_cli.model.trainer._MOST_TESTED", most)
    monkeypatch.setattr("microtc_cli.model.members._MOST_FOR_LIBLINEAR", 1200)
    (profiler := train(data)).save("m")
    estimate = profiler.info["languages"]["und"]["gender"]["estimate"]
    assert (estimate["authors"], load("m").score(*test)) == (
        tested,
        pytest.approx(usual, abs=0.015),
    )
    assert estimate["accuracy"] == pytest.approx(
        usual, abs=3 * (usual * (1 - usual) / tested) ** 0.5
    )
