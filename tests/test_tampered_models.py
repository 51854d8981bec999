"""Model files whose content is wrong although their checksums match.

A model's arrays go straight to the kernel, so such a file must give an error and never a crash.
"""

import hashlib
import io
import json
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_st
from support.commands import run
from support.corpora import invent, write_corpus

from microtc_cli.cli import main

SMALL_SHAPE = numpy_st.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=4)
ODD_JSON_VALUES = [None, -1, 1e300, "", "x", [], {}, [[]], True]


class SoundModel(NamedTuple):
    """A model that has not been tampered with, and a corpus to try it on."""

    files: dict[str, bytes]  # the content of its zip archive, without the checksums
    corpus: Path


@pytest.fixture(scope="module")
def sound_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    training_corpus = write_corpus(folder / "en", invent(each=5))
    run("train", "-i", training_corpus, "-o", folder / "sound.microtc")
    write_corpus(folder / "few/en", invent(each=1))
    with zipfile.ZipFile(folder / "sound.microtc") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    del files["checksums.json"]
    return SoundModel(files, folder / "few")


def changed_content(name, content, change):
    """Decode a file as an array or as JSON, apply `change`, and encode the result."""
    if name.endswith(".npy"):
        array = np.load(io.BytesIO(content))
        buffer = io.BytesIO()
        np.save(buffer, change(array))
        return buffer.getvalue()
    document = json.loads(content)
    return json.dumps(change(document)).encode()


def write_model(path, files):
    """Write a model's archive, with checksums that match these files."""
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        archive.writestr("checksums.json", json.dumps(checksums))


def predict_after_change(sound_model, name, change):
    """Run `predict` with a model in which the file of this name is changed."""
    files = dict(sound_model.files)
    files[name] = changed_content(name, files[name], change)
    write_model("model.microtc", files)
    arguments = ["predict", "-i", str(sound_model.corpus), "-o", "run.csv"]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        pytest.param("columns", lambda _: np.array([10**6], np.int32), id="column too high"),
        pytest.param("columns", lambda _: np.array([-1], np.int32), id="negative column"),
        pytest.param("columns", lambda array: array.astype(float), id="columns as floats"),
        pytest.param("terms", lambda array: array[:-2], id="too few terms"),
        pytest.param("weights", lambda array: array[:-1], id="too few weights"),
        pytest.param("weights", lambda array: array * np.nan, id="weights of NaN"),
        pytest.param("coefficients", lambda array: array.T, id="transposed coefficients"),
        pytest.param("coefficients", lambda array: array.ravel(), id="flat coefficients"),
    ],
)
def test_a_wrong_array_is_an_error(sound_model, kind, change):
    name = next(name for name in sound_model.files if f".{kind}.npy" in name)

    result = predict_after_change(sound_model, name, change)

    assert result.exit_code == 1
    assert "not a sound model" in result.stderr
    assert not Path("run.csv").exists()


@pytest.mark.parametrize(
    ("parents", "key"),
    [
        (["layout"], "id"),
        (["layout"], "text"),
        (["layout"], "folders"),
        (["edition"], "name"),
        (["edition"], "genre"),
        (["edition", "traits", 0], "name"),
        (["edition", "traits", 0], "attribute"),
        (["edition", "traits", 0], "labels"),
        (["edition", "traits", 0], "nearest"),
        (["edition", "traits", 0], "limit"),
    ],
)
def test_a_manifest_with_a_wrong_type_is_an_error(sound_model, parents, key):
    def set_wrong_type(manifest):
        table = manifest
        for parent in parents:
            table = table[parent]
        table[key] = [-1]
        return manifest

    result = predict_after_change(sound_model, "manifest.json", set_wrong_type)

    assert result.exit_code == 1
    assert "not a sound model" in result.stderr


def damage_array(array, draw):
    """Change one element of an array, or replace it with a small arbitrary one."""
    if array.size and draw(st.booleans()):
        position = draw(st.integers(0, array.size - 1))
        array.flat[position] = draw(numpy_st.from_dtype(array.dtype))
        return array
    dtypes = st.sampled_from([array.dtype, np.int8])
    return draw(numpy_st.arrays(dtypes, SMALL_SHAPE))


def damage_json(value, draw):
    """Replace a JSON value with an odd one, or usually, do so somewhere inside it."""
    has_children = isinstance(value, dict | list) and len(value) > 0
    if has_children and draw(st.integers(0, 5)) > 0:
        keys = list(value) if isinstance(value, dict) else range(len(value))
        key = draw(st.sampled_from(keys))
        value[key] = damage_json(value[key], draw)
        return value
    return draw(st.sampled_from(ODD_JSON_VALUES))


@given(st.data())
def test_any_damage_gives_answers_or_an_error(sound_model, data):
    # The manifest is one file among many, but has the most to go wrong, so it is drawn more often.
    name = data.draw(st.sampled_from(sorted(sound_model.files)) | st.just("manifest.json"))
    damage = damage_array if name.endswith(".npy") else damage_json

    with np.errstate(all="ignore"):
        result = predict_after_change(sound_model, name, lambda part: damage(part, data.draw))

    assert result.exit_code == 0 or "Error: " in result.stderr
