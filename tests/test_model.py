"""The main SVM: its vectors, its scores, and the shortcuts that large corpora take."""

import math
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC
from support import plain
from support.corpora import invent, talkers, write_table
from support.counting import counted
from support.fitting import VARIETY, texts_and_labels, trained_model
from support.searches import make_config

from microtc_cli import MicroTC, load, read, train
from microtc_cli.features import terms
from microtc_cli.features.weighting import column_sizes
from microtc_cli.model import plan
from microtc_cli.model.config import Config
from microtc_cli.model.targets import ClassTarget

WEIGHTINGS = ["freq", "tfidf", "idf", "entropy+0", "entropy+10", "blend+2"]


def local_values(counts, n_authors, weighting):
    """Turn sparse counts into a dense matrix of local values, shape (n_authors, n_columns)."""
    value_by_level = weighting.local(counts.levels())
    matrix = np.zeros((n_authors, counts.width))
    for row in range(n_authors):
        columns, levels = counts.row(row)
        matrix[row, columns] = value_by_level[levels]
    return matrix


def training_matrix(texts, labels, config):
    """Multiply out the vectors that the main SVM's solver sees, shape (n_authors, n_columns)."""
    spec = config.main_svm
    counts_by_spec = counted(texts, spec.feature_specs)
    all_vectors = spec.training_vectors(counts_by_spec, ClassTarget.from_labels(labels))

    blocks = []
    for counts, vectors in zip(counts_by_spec.values(), all_vectors, strict=True):
        # A column that k terms share stands for one term of √k times the size.
        column_factors = vectors.weights * np.sqrt(column_sizes(counts))
        values = local_values(counts, len(texts), config.weighting)
        blocks.append(values * column_factors * vectors.scales[:, None])
    return np.hstack(blocks)


def plain_matrix(texts, labels, new_texts, config):
    """Return the slow oracle's vectors: those of the training authors, and then of the new ones."""
    rows = []
    for vector in plain.vectors(texts, labels, new_texts, config):
        rows.append({repr(term): value for term, value in vector.items()})
    return DictVectorizer(sparse=False).fit_transform(rows)


# The counts in this example, by author:
#
#         class x   class y
#     a     2  1      0  1
#     b     1  0      1  1
#     c     0  0      1  2
WORKED_TEXTS = [["a a b"], ["a"], ["b c"], ["a b c c"]]
WORKED_LABELS = ["x", "x", "y", "y"]

# The last author's coordinates, in ascending order. docs/method.md defines the symbols.
WORKED_VECTORS = {
    "freq": [1 / math.sqrt(6), 1 / math.sqrt(6), 2 / math.sqrt(6)],
    # ln(4/3) = .28768 for a and b, and 2 ln(4/2) = 1.38629 for c. The length is 1.44476.
    "tfidf": [0.19912, 0.19912, 0.95953],
    # p = (1/3, 2/3) for b, (3/4, 1/4) for a, and (0, 1) for c.
    "entropy+0": [0.08170, 0.18872, 1],
    # p = (4/9, 5/9) for b, (6/10, 4/10) for a, and (3/9, 6/9) for c.
    "entropy+3": [0.00892, 0.02905, 0.08170],
    # idf² = 1.49608 for a and b, and 2.28259 for c.
    # H = .01477 for a and b (4/7, 3/7), and .08170 for c (2/6, 4/6).
    # The sums of t² are 4.86675, 3 and 3.86675, so A = 20.59548 and B = .43213.
    # g = .32684, .32684 and .54763. The last author's c has t = 1.69315.
    "blend+2": [0.31547, 0.31547, 0.89496],
}


@pytest.mark.parametrize("weighting", WORKED_VECTORS)
def test_a_weighting_matches_the_worked_example(weighting):
    config = make_config(tokenizers=["word1"], weighting=weighting)
    last_vector = training_matrix(WORKED_TEXTS, WORKED_LABELS, config)[-1]
    assert sorted(last_vector) == pytest.approx(WORKED_VECTORS[weighting], abs=2e-5)


def test_blend_without_any_skewed_term_is_idf_alone():
    matrix = training_matrix([["a b"], ["a b"]], ["x", "y"], make_config(tokenizers=["word1"]))
    assert matrix == pytest.approx(np.full((2, 2), math.sqrt(0.5)))


@pytest.mark.parametrize("min_authors", [1, 2, 4])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
class TestAgainstThePlainVersion:
    @pytest.fixture
    def config(self, weighting, min_authors):
        tokenizers = ["word1", "word2", "char5", "skip2-1"]
        return make_config(tokenizers=tokenizers, weighting=weighting, min_authors=min_authors)

    def test_the_training_vectors_have_the_same_dot_products(self, config):
        """The columns differ in order and number, so the matrices themselves cannot be compared."""
        texts, labels = texts_and_labels(invent(each=4, signal=0.5), VARIETY)
        fast = training_matrix(texts, labels, config)
        slow = plain_matrix(texts, labels, [], config)
        assert fast @ fast.T == pytest.approx(slow @ slow.T, rel=1e-4, abs=1e-6)

    def test_new_authors_get_the_scores_of_scikit_learns_svm(self, config):
        texts, labels = texts_and_labels(invent(each=4, signal=0.5), VARIETY)
        new_texts, _ = texts_and_labels(invent(each=1, seed=1))
        new_texts += [texts[0][:2], ["wholly unknown"], []]

        matrix = plain_matrix(texts, labels, new_texts, config)
        reference = LinearSVC(C=config.cost, intercept_scaling=0.5, tol=1e-8, dual=False)
        reference.fit(matrix[: len(texts)], labels)
        expected = reference.decision_function(matrix[len(texts) :])

        model = trained_model(texts, labels, config.plain)
        assert model.answer(new_texts).scores == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_an_authors_scores_do_not_depend_on_the_rest_of_the_batch(monkeypatch, weighting):
    texts, labels = texts_and_labels(invent(each=6), VARIETY)
    config = make_config(weighting=weighting, committee=Config().table()["committee"])
    model = trained_model(texts, labels, config)
    authors = [[], *texts, ["wholly unknown"]]
    scores_alone = [model.answer([posts]).scores[0].tolist() for posts in authors]

    for characters_in_batch in (5_000, 10**9):
        monkeypatch.setattr(terms, "BATCH_SIZE", characters_in_batch)
        assert model.answer(authors).scores.tolist() == scores_alone


@given(st.permutations(["b", "A", "10", "2"]), st.integers(2, 4), st.randoms())
def test_scores_stay_with_their_class_in_any_label_order(names, n_classes, generator):
    classes = names[:n_classes]
    authors = invent([classes])
    generator.shuffle(authors)
    texts, labels = texts_and_labels(authors)
    model = trained_model(texts, labels, Config())

    for posts, [label] in invent([classes], each=1, seed=1):
        [scores] = model.answer([posts]).scores
        assert model.classes[scores.argmax()] == label


def test_threads_do_not_share_the_solvers_random_state():
    texts, labels = texts_and_labels(invent(each=40, signal=0.2), VARIETY)
    config = make_config(cost=100).plain

    def fitted_bias(seed):
        [main_svm] = trained_model(texts, labels, config, seed).members
        return main_svm.bias.tolist()

    bias_by_seed = {seed: fitted_bias(seed) for seed in (0, 1)}
    assert bias_by_seed[0] != bias_by_seed[1]

    seeds = [0, 1] * 6
    with ThreadPoolExecutor(4) as pool:
        biases_in_threads = list(pool.map(fitted_bias, seeds))
    assert biases_in_threads == [bias_by_seed[seed] for seed in seeds]


@pytest.fixture(scope="module")
def large_training_set():
    return talkers({"a": 300, "b": 300, "c": 300})


@pytest.fixture(scope="module")
def unseen_texts():
    texts, _ = talkers({"a": 50, "b": 50}, seed=1)
    return texts


@pytest.fixture(scope="module")
def rounded(large_training_set):
    return MicroTC().fit(*large_training_set)


@pytest.fixture(scope="module")
def unrounded(large_training_set):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plan, "MIN_CELLS_TO_ROUND", 10**9)
        return MicroTC().fit(*large_training_set)


class TestRoundingToOneByte:
    def test_it_changes_the_scores_only_a_little(self, rounded, unrounded, unseen_texts):
        scores = unrounded.decision_function(unseen_texts)
        errors = rounded.decision_function(unseen_texts) - scores
        assert 0 < errors.std() < 0.02 * scores.std()

    def test_the_file_gives_exactly_the_same_scores(self, rounded, unseen_texts):
        rounded.save("rounded")
        loaded_scores = load("rounded").decision_function(unseen_texts)
        assert loaded_scores.tolist() == rounded.decision_function(unseen_texts).tolist()

    def test_the_file_is_much_smaller(self, rounded, unrounded):
        rounded.save("rounded")
        unrounded.save("unrounded")
        assert os.path.getsize("rounded") < 0.6 * os.path.getsize("unrounded")


# A fold of 60 is so small a share of the 1,500 authors that its members are saved as the model's.
@pytest.mark.parametrize("fold_size", [500, 60])
def test_a_huge_corpus_does_as_well_with_one_fold_and_the_kernels_solver(monkeypatch, fold_size):
    sizes = {"a": 900, "b": 600}
    data = read(write_table("t.csv", *talkers(sizes, posts=4, signal=0.2)))
    test_set = talkers(sizes, posts=4, signal=0.2, seed=1)
    usual_accuracy = MicroTC().fit(data.texts, data.labels["gender"]).score(*test_set)

    # Lower the thresholds, until this corpus counts as huge.
    monkeypatch.setattr(plan, "MIN_AUTHORS_FOR_ONE_FOLD", 1200)
    monkeypatch.setattr(plan, "MAX_AUTHORS_FOR_LIBLINEAR", 1200)
    monkeypatch.setattr(plan, "AMPLE_FOLD_SIZE", fold_size)
    profiler = train(data)
    profiler.save("m")
    assert load("m").score(*test_set) == pytest.approx(usual_accuracy, abs=0.015)

    expected = profiler.info["languages"]["und"]["gender"]["estimate"]
    standard_error = math.sqrt(usual_accuracy * (1 - usual_accuracy) / fold_size)
    assert expected["authors"] == fold_size
    assert expected["accuracy"] == pytest.approx(usual_accuracy, abs=3 * standard_error)
