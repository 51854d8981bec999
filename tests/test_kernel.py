"""The kernel's own promises: exact counts, and an error in place of a crash on any input.

The tests of text and of the model hold its results to the plain version in `support/plain.py`.
"""

import signal
import subprocess
import sys
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_st
from support.counting import learned
from support.platforms import needs_memory_limit, needs_signals
from support.strategies import NAMES, OPTIONS, PIECES

from microtc_cli import kernel
from microtc_cli.features.specs import transform_in_batches
from microtc_cli.features.terms import TermSpec
from microtc_cli.text.normalise import Normalisation, normaliser
from microtc_cli.text.tokens import Batch, Tokenizer

WORDS = TermSpec(Normalisation(), Tokenizer.parse("word1"), min_authors=1)

# With no category excluded, there are lone surrogates too.
ANY_CHARACTER = st.characters(exclude_categories=[])
ANY_TEXT = st.lists(ANY_CHARACTER | st.sampled_from(PIECES), max_size=60).map("".join)
ANY_AUTHORS = st.lists(st.lists(ANY_TEXT, max_size=3), max_size=4)
ANY_TOKENIZER = st.sampled_from([*NAMES, "char99"]).map(Tokenizer.parse)
ANY_SPEC = st.builds(TermSpec, OPTIONS, ANY_TOKENIZER, st.integers(1, 3))

SMALL_SHAPE = numpy_st.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=4)
VALID_OR_WILD_INDEX = st.integers(0, 2) | st.integers(-(2**63), 2**63 - 1)
ANY_INDICES = numpy_st.arrays(np.int64, SMALL_SHAPE, elements=VALID_OR_WILD_INDEX)
ANY_FLOATS = numpy_st.arrays(np.float32, SMALL_SHAPE)
ANY_SIZE = st.integers(0, 4)


def row_entries(counts, row):
    """Return a row's pairs of a column and its count, sorted."""
    columns, levels = counts.row(row)
    values = counts.levels()[levels]
    return sorted(zip(columns.tolist(), values.tolist(), strict=True))


def all_entries(counts):
    """Return the entries of each row."""
    return [row_entries(counts, row) for row in range(len(counts))]


def bag_of_terms(posts, spec):
    """Count one author's token hashes in Python."""
    tokens = Batch([posts], traced=True).tokens(spec.text)
    hashes, _ = tokens.windows(spec.tokenizer.window)
    return Counter(hashes.tolist())


def expected_entries(posts, spec, vocabulary):
    """Return a pair of a column and a count for each of an author's known terms, sorted."""
    column_of = dict(zip(vocabulary.terms.tolist(), vocabulary.columns.tolist(), strict=True))
    bag = bag_of_terms(posts, spec)
    return sorted((column_of[term], count) for term, count in bag.items() if term in column_of)


def three_authors():
    """Return the word counts of three authors, of whom the last has no posts."""
    counts, _ = learned([["a b b"], ["a c"], []], WORDS)
    return counts


@given(ANY_AUTHORS, ANY_SPEC)
def test_the_vocabulary_has_the_terms_of_enough_authors(authors, spec):
    document_frequency = Counter()
    for posts in authors:
        document_frequency.update(bag_of_terms(posts, spec).keys())
    expected = {term for term, count in document_frequency.items() if count >= spec.min_authors}

    _, vocabulary = learned(authors, spec)

    assert set(vocabulary.terms.tolist()) == expected


@given(ANY_AUTHORS, ANY_SPEC)
def test_counting_gives_one_entry_for_each_column(authors, spec):
    counts, vocabulary = learned(authors, spec)

    # The terms of a shared column have the same count, so the set keeps one entry for them.
    expected = [sorted(set(expected_entries(posts, spec, vocabulary))) for posts in authors]
    assert all_entries(counts) == expected


@given(ANY_AUTHORS, ANY_SPEC)
def test_looking_up_gives_one_entry_for_each_known_term(authors, spec):
    _, vocabulary = learned(authors, spec)

    entries = []
    for _, counts_by_spec in transform_in_batches(authors, {spec: vocabulary}):
        entries += all_entries(counts_by_spec[spec])

    assert entries == [expected_entries(posts, spec, vocabulary) for posts in authors]


def test_many_terms_and_large_counts_stay_exact():
    # 70,000 does not fit in two bytes, and 32,768 is the first count that is not its own level.
    words = [f"w{number}" for number in range(70_000)]
    authors = [
        [" ".join(words), "a " * 70_001, "b " * 32_768],
        [" ".join(reversed(words)), "a " * 32_767, "b " * 70_001],
    ]

    counts, _ = learned(authors, WORDS)

    first, second = all_entries(counts)
    assert Counter(count for _, count in first) == {1: 70_000, 70_001: 1, 32_768: 1}
    assert Counter(count for _, count in second) == {1: 70_000, 70_001: 1, 32_767: 1}


def test_a_word_knows_its_span_in_the_original_text():
    batch = Batch([["Sooo\u200f  good: http://t.co/x 👍🏽👍🏽"]], traced=True)
    options = Normalisation(squeeze_repeats=True)
    text = batch.marked(options).text
    tokens = batch.tokens(options)

    origins = tokens.origins()
    starts, ends = tokens.word_spans()

    spans = zip(origins[starts], origins[ends], strict=True)
    words = [text[start:end] for start, end in spans]
    after_the_first_break = words[1:]
    assert after_the_first_break == ["Sooo\u200f", "good", ":", "http://t.co/x", "👍🏽👍🏽"]


# The next tests pass arbitrary input. Each call may raise ValueError, but must not crash, or read
# outside an array. `tests/sanitize.sh` runs them with a kernel that detects such reads.


@given(ANY_INDICES, ANY_INDICES, ANY_SIZE)
def test_any_vocabulary_gives_columns_in_range_or_an_error(terms, columns, width):
    tokens = Batch([["a b"]]).tokens(WORDS.text)
    with suppress(ValueError):
        lookup = kernel.Lookup(terms.view(np.uint64), columns.astype(np.int32), width)
        counts = lookup.count(tokens, WORDS.tokenizer.window)
        used_columns, _ = counts.row(0)
        assert all(used_columns < width)


@st.composite
def rows_and_local_values(draw):
    """Draw a view's arguments. Each is often valid, so that the checks after its own are met."""
    counts = three_authors()
    rows = draw(st.just(np.arange(len(counts))) | ANY_INDICES)
    local_values = draw(st.just(counts.levels()) | ANY_FLOATS)
    return rows, local_values


@given(rows_and_local_values(), ANY_FLOATS, ANY_INDICES, ANY_SIZE)
def test_any_arrays_give_column_statistics_or_an_error(view_arguments, factors, labels, n_classes):
    counts = three_authors()
    try:
        view = kernel.View(counts, *view_arguments)
    except ValueError:
        return
    assert view.usage().shape == (counts.width, 2)
    with suppress(ValueError):
        assert view.column_sums(factors).shape == (counts.width,)
    with suppress(ValueError):
        assert view.class_sums(labels, n_classes).shape == (counts.width, n_classes)
    with suppress(ValueError):
        assert view.entropy_weights(labels, n_classes, 1.0).shape == (counts.width,)


@given(ANY_INDICES, ANY_SIZE)
def test_any_rows_give_their_first_columns_or_an_error(rows, n_columns):
    with suppress(ValueError):
        dense = three_authors().first_columns(rows, n_columns)
        assert dense.shape == (rows.size, n_columns + 1)


@given(rows_and_local_values(), ANY_FLOATS, ANY_FLOATS, st.integers(-4, 5), ANY_FLOATS)
def test_any_arrays_give_scores_or_an_error(view_arguments, weights, coefficients, norm, bias):
    rows, local_values = view_arguments
    block = (three_authors(), local_values, weights, coefficients)
    with suppress(ValueError):
        scores, _, _ = kernel.score([block], rows, norm, bias)
        assert scores.shape == (rows.size, bias.size)


@given(rows_and_local_values(), ANY_FLOATS, ANY_FLOATS, ANY_FLOATS)
def test_any_arrays_give_a_solution_or_an_error(view_arguments, weights, scales, targets):
    counts = three_authors()
    constant = 1
    cost = 1
    is_regression = False
    seed = 0
    with suppress(ValueError):
        view = kernel.View(counts, *view_arguments)
        problem = kernel.Problem([(view, weights, scales)], constant)
        descent = kernel.Descent(problem, targets, cost, is_regression, seed)
        descent.sweep(0.1)
        assert descent.solution().shape == (counts.width + 1, targets.shape[1])


@given(ANY_TEXT, st.binary(max_size=70), OPTIONS)
def test_any_marks_give_tokens_or_an_error(text, marks, options):
    n_posts = text.count(chr(kernel.BREAK)) // 2
    traced = True
    skip_grams = Tokenizer.parse("skip2-1").window
    with suppress(ValueError):
        tokens = kernel.Tokens(text, marks, [n_posts], normaliser(options), traced)
        hashes, _ = tokens.windows(skip_grams)
        assert len(tokens.codes()) <= len(text)
        assert len(tokens.origins()) == len(tokens.codes())
        assert len(hashes) <= len(text)


def test_a_row_past_the_last_is_an_error():
    counts = three_authors()
    with pytest.raises(ValueError, match="outside the counts"):
        kernel.View(counts, np.array([3]), counts.levels())


@pytest.mark.parametrize("norm", [-1, kernel.ROOT_OF_SUMS + 1])
def test_an_unknown_norm_is_an_error(norm):
    with pytest.raises(ValueError, match="no such norm"):
        kernel.score([], np.arange(3), norm, np.zeros(1))


COUNT_UNTIL_MEMORY_RUNS_OUT = """
import resource

import psutil

from microtc_cli import kernel
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import Batch, Tokenizer

# Chinese characters in an irregular order, so that there are many distinct 9-grams.
text = "".join(chr(0x4E00 + n * n % 20011 % (n // 997 + 9)) for n in range(400_000))
tokens = Batch([[text]]).tokens(Normalisation())
limit = psutil.Process().memory_info().vms + 50_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
counter = kernel.Counter(Tokenizer.parse("char9").window)
try:
    while True:
        counter.add(tokens)
except MemoryError:
    print("caught")
"""


@needs_memory_limit
def test_out_of_memory_is_a_python_error():
    command = [sys.executable, "-c", COUNT_UNTIL_MEMORY_RUNS_OUT]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "caught\n"


WAIT_FOR_AN_ENDLESS_C_CALL = """
import ctypes

from microtc_cli.processes import in_background

def never_ends():
    print("started", flush=True)
    ctypes.CDLL(None).sleep(10**6)

in_background(never_ends).result()
"""


@needs_signals
def test_ctrl_c_does_not_wait_for_a_foreign_call():
    command = [sys.executable, "-c", WAIT_FOR_AN_ENDLESS_C_CALL]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()  # waits until the call has started
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate(timeout=60)
    assert b"KeyboardInterrupt" in stderr
