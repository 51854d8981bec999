"""The kernel's own promises. Its results are held to the plain version in the tests of text and model."""

import hashlib
import io
import json
import signal
import subprocess
import sys
import zipfile
from collections import Counter
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support.commands import run
from support.corpora import invent, write_corpus
from support.counting import learned
from test_text import NAMES, OPTIONS, PIECES

from microtc_cli import kernel
from microtc_cli.cli import main
from microtc_cli.features.specs import transform_in_batches
from microtc_cli.features.terms import TermSpec
from microtc_cli.text.normalise import Normalisation, normaliser
from microtc_cli.text.tokens import Batch, Tokenizer

WORDS = TermSpec(Normalisation(), Tokenizer.parse("word1"), 1)
ANY_TEXT = st.lists(
    st.characters(exclude_categories=[]) | st.sampled_from(PIECES), max_size=60
).map("".join)


def entries(counts, row):
    columns, levels = counts.row(row)
    return zip(columns.tolist(), counts.levels()[levels].tolist(), strict=True)


@given(
    st.lists(st.lists(ANY_TEXT, max_size=3), max_size=4),
    OPTIONS,
    st.sampled_from([*NAMES, "char99"]),
    st.integers(1, 3),
)
def test_counting_and_looking_up_equal_a_dict_of_the_hashes(authors, options, name, least):
    source = TermSpec(options, Tokenizer.parse(name), least)
    tokens = [Batch([posts], traced=True).tokens(options) for posts in authors]
    bags = [Counter(one.windows(source.tokenizer.window)[0].tolist()) for one in tokens]
    counts, vocabulary = learned(authors, source)
    column = dict(zip(vocabulary.terms.tolist(), vocabulary.columns.tolist(), strict=True))
    assert column.keys() == {
        term for bag in bags for term in bag if sum(term in other for other in bags) >= least
    }
    found = [
        sorted(entries(own[source], row))
        for _, own in transform_in_batches(authors, {source: vocabulary})
        for row in range(len(bags))
    ]
    expected = [sorted((column[term], bag[term]) for term in bag if term in column) for bag in bags]
    assert found == expected
    assert [sorted(entries(counts, row)) for row in range(len(bags))] == [
        sorted(set(own)) for own in expected
    ]


def test_many_terms_and_large_counts_stay_exact():
    words = [f"w{number}" for number in range(70_000)]
    authors = [
        [" ".join(words), "a " * 70_001, "b " * 32_768],
        [" ".join(reversed(words)), "a " * 32_767, "b " * 70_001],
    ]
    counts, _ = learned(authors, WORDS)
    assert [Counter(number for _, number in entries(counts, row)) for row in (0, 1)] == [
        {1: 70_000, 70_001: 1, 32_768: 1},
        {1: 70_000, 70_001: 1, 32_767: 1},
    ]


def test_a_token_knows_its_span_in_the_text():
    batch = Batch([["Sooo\u200f  good: http://t.co/x 👍🏽👍🏽"]], traced=True)
    options = Normalisation(squeeze_repeats=True)
    marked = batch.marked(options)
    origins = batch.tokens(options).origins()
    (starts, ends) = batch.tokens(options).word_spans()
    spans = [
        marked.text[origins[start] : origins[end]] for start, end in zip(starts, ends, strict=True)
    ]
    assert spans[1:] == ["Sooo\u200f", "good", ":", "http://t.co/x", "👍🏽👍🏽"]


SMALL = arrays.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=4)
INDICES = arrays.arrays(
    np.int64, SMALL, elements=st.integers(0, 2) | st.integers(-(2**63), 2**63 - 1)
)
FLOATS = arrays.arrays(np.float32, SMALL)


@given(INDICES, INDICES, FLOATS, FLOATS, FLOATS, st.integers(0, 4))
def test_any_arrays_give_a_result_or_an_error(rows, labels, local, weights, table, classes):
    counts, _ = learned([["a b b"], ["a c"], []], WORDS)
    with suppress(ValueError):
        found = kernel.Lookup(rows.view(np.uint64), labels.astype(np.int32), classes).count(
            Batch([["a b"]]).tokens(WORDS.text), WORDS.tokenizer.window
        )
        assert all(column < classes for column in found.row(0)[0])
    for own_rows, own_local in [
        (rows, local),
        (np.arange(3), local),
        (np.arange(3), counts.levels()),
    ]:
        calls = [
            lambda view: view.usage(),
            lambda view: view.column_sums(weights),
            lambda view: view.class_sums(labels, classes),
            lambda view: view.entropy_weights(labels, classes, 1.0),
            lambda _: kernel.score(
                [(counts, local, weights, table)], rows, classes, np.zeros(classes)
            ),
            lambda _: kernel.score(
                [(counts, counts.levels(), weights, table)], np.arange(3), -classes, local
            ),
            lambda _: counts.first_columns(rows, classes),
            lambda view: kernel.Descent(
                kernel.Problem([(view, weights, local)], 1), table, 1, False, 0
            ).sweep(0.1),
        ]
        for call in calls:
            with suppress(ValueError):
                call(kernel.View(counts, own_rows, own_local))
    with pytest.raises(ValueError, match="outside the counts"):
        kernel.View(counts, np.array([3]), counts.levels())


@given(ANY_TEXT, st.binary(max_size=70), OPTIONS)
def test_any_marks_give_tokens_or_an_error(text, marks, options):
    with suppress(ValueError):
        tokens = kernel.Tokens(text, marks, [text.count("\x1e") // 2], normaliser(options), True)
        assert len(tokens.codes()) == len(tokens.origins()) <= len(text)
        assert len(tokens.windows(kernel.Window(False, 2, 1))[0]) <= len(text)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A corpus, and the members of its model file."""
    folder = tmp_path_factory.mktemp("sound")
    run("train", "-i", write_corpus(folder / "en", invent(each=5)), "-o", folder / "m")
    write_corpus(folder / "few/en", invent(each=1))
    with zipfile.ZipFile(folder / "m") as archive:
        return folder / "few", {
            name: archive.read(name) for name in archive.namelist() if name != "checksums.json"
        }


def predict_with(sound, name, change):
    """With one member of the file changed, and checksums that match."""
    corpus, members = sound
    if name.endswith(".npy"):
        np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(members[name]))))
        members = members | {name: buffer.getvalue()}
    else:
        members = members | {name: json.dumps(change(json.loads(members[name]))).encode()}
    with zipfile.ZipFile("model.microtc", "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
        archive.writestr(
            "checksums.json",
            json.dumps({key: hashlib.sha256(own).hexdigest() for key, own in members.items()}),
        )
    return CliRunner().invoke(
        main, ["predict", "-i", str(corpus), "-o", "run.csv"], catch_exceptions=False
    )


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("columns", lambda array: np.array([10**6], np.int32)),
        ("columns", lambda array: np.array([-1], np.int32)),
        ("columns", lambda array: array.astype(float)),
        ("terms", lambda array: array[:-2]),
        ("weights", lambda array: array[:-1]),
        ("weights", lambda array: array * np.nan),
        ("coefficients", lambda array: array.T),
        ("coefficients", lambda array: array.ravel()),
    ],
)
def test_a_wrong_model_with_matching_checksums_is_an_error(sound, kind, change):
    result = predict_with(sound, next(name for name in sound[1] if f".{kind}.npy" in name), change)
    assert (result.exit_code, "not a sound model" in result.stderr) == (1, True)
    assert not Path("run.csv").exists()


@pytest.mark.parametrize(
    "place",
    [
        *(("layout", key) for key in ("id", "text", "folders")),
        *(("edition", key) for key in ("name", "genre")),
        *(
            ("edition", "traits", 0, key)
            for key in ("name", "attribute", "labels", "nearest", "limit")
        ),
    ],
)
def test_a_manifest_with_a_wrong_type_is_an_error(sound, place):
    def change(manifest):
        reduce(getitem, place[:-1], manifest)[place[-1]] = [-1]
        return manifest

    result = predict_with(sound, "manifest.json", change)
    assert (result.exit_code, "not a sound model" in result.stderr) == (1, True)


@given(st.data())
def test_any_damage_gives_answers_or_an_error(sound, data):
    def damage(part):
        if isinstance(part, np.ndarray):
            if part.size and data.draw(st.booleans()):
                part.flat[data.draw(st.integers(0, part.size - 1))] = data.draw(
                    arrays.from_dtype(part.dtype)
                )
                return part
            return data.draw(arrays.arrays(st.sampled_from([part.dtype, np.int8]), SMALL))
        if isinstance(part, dict | list) and part and data.draw(st.integers(0, 5)):
            key = data.draw(
                st.sampled_from(list(part) if isinstance(part, dict) else range(len(part)))
            )
            part[key] = damage(part[key])
            return part
        return data.draw(st.sampled_from([None, -1, 1e300, "", "x", [], {}, [[]], True]))

    with np.errstate(all="ignore"):
        result = predict_with(
            sound, data.draw(st.sampled_from(sorted(sound[1])) | st.just("manifest.json")), damage
        )
    assert result.exit_code == 0 or "Error: " in result.stderr


def test_out_of_memory_is_a_python_error():
    script = """
import resource, psutil
from microtc_cli import kernel
from microtc_cli.text.tokens import Batch
from microtc_cli.text.normalise import Normalisation
text = "".join(chr(0x4E00 + n * n % 20011 % (n // 997 + 9)) for n in range(400_000))
tokens = Batch([[text]]).tokens(Normalisation())
limit = psutil.Process().memory_info().vms + 50_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
counter = kernel.Counter(kernel.Window(True, 9, 0))
try:
    while True:
        counter.add(tokens)
except MemoryError:
    print("caught")
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
        == "caught\n"
    )


def test_ctrl_c_does_not_wait_for_a_foreign_call():
    script = """
import ctypes
from microtc_cli.processes import in_background
def never_ends():
    print(flush=True)
    ctypes.CDLL(None).sleep(10**6)
in_background(never_ends).result()
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
