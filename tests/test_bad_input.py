"""A bad corpus, author or model gets a clear error."""

import io
import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from support.commands import run
from support.corpora import author_xml, invent, write_corpus
from support.editing import replace_in_file

from microtc_cli.formats.pan.xmlfile import MAX_BYTES

# Training needs the whole corpus, so any fault stops it.


def remove_the_folder(corpus):
    shutil.rmtree(corpus)


def remove_all_files(corpus):
    for path in corpus.iterdir():
        path.unlink()


def remove_the_truth(corpus):
    (corpus / "truth.txt").unlink()


def empty_the_truth(corpus):
    (corpus / "truth.txt").write_text("\n")


def save_the_truth_as_utf16(corpus):
    (corpus / "truth.txt").write_text("a:::male", "utf-16")


def remove_an_author(corpus):
    (corpus / "en04.xml").unlink()


def give_everyone_the_same_labels(corpus):
    write_corpus(corpus, invent([("male",), ("canada",)], each=18))


def give_an_author_two_genders(corpus):
    replace_in_file(corpus / "truth.txt", "en01:::female", "en00:::male")


def misspell_a_label(corpus):
    replace_in_file(corpus / "truth.txt", "en01:::female", "en01:::fenale")


def drop_a_label(corpus):
    replace_in_file(corpus / "truth.txt", "en01:::female", "en01")


def give_two_files_the_same_id(corpus):
    replace_in_file(corpus / "en01.xml", "<author", '<author id="en00"')


def replace_all_posts(corpus, post=" "):
    write_corpus(corpus, [([post], labels) for _, labels in invent()])


def misname_the_documents(corpus):
    replace_in_file(corpus / "en01.xml", "document>", "post>")


MESSAGE_BY_FAULT = {
    remove_the_folder: "does not exist",
    remove_all_files: "no author files",
    remove_the_truth: "no truth for",
    empty_the_truth: "truth.txt is empty",
    save_the_truth_as_utf16: "not UTF-8",
    remove_an_author: "without an author file: en04",
    give_everyone_the_same_labels: "at least two classes",
    give_an_author_two_genders: "line 2: duplicate id 'en00' disagrees",
    misspell_a_label: "line 2: gender 'fenale' is none of",
    drop_a_label: "line 2: 'en01:::canada'",
    give_two_files_the_same_id: "2 times duplicate id ('en00')",
    replace_all_posts: "links only",
    misname_the_documents: "not in <document> elements",
}


@pytest.mark.parametrize("command", ["train", "search"])
@pytest.mark.parametrize("fault", MESSAGE_BY_FAULT)
def test_a_bad_corpus_is_refused_and_nothing_is_written(corpus, command, fault):
    fault(corpus)
    result = run(command, "-i", corpus, "-o", "out/x", code=1)
    assert MESSAGE_BY_FAULT[fault] in result.stderr
    assert not Path("out").exists()


def test_all_bad_files_are_listed_at_once(corpus):
    spanish = write_corpus(corpus.with_name("es"), lang="es")
    english_files = sorted(corpus.glob("*.xml"))
    bad_files = [*english_files[:14], spanish / "es03.xml"]
    for number, path in enumerate(bad_files):
        length = number * 12  # each is cut at another place
        path.write_bytes(path.read_bytes()[:length])

    result = run("train", "-i", corpus.parent, "-o", "m", code=1)

    _heading, listing = result.stderr.splitlines()
    assert "15 times malformed or truncated" in listing
    for path in bad_files:
        assert path.name in listing


# `predict` answers whom it can, and names the rest.


def doctype_with_entity_bomb():
    """Return a DOCTYPE in which each entity is ten of the one before, up to `&e9;`."""
    declarations = ['<!ENTITY e0 "ha">']
    for level in range(1, 10):
        ten_references = f"&e{level - 1};" * 10
        declarations.append(f'<!ENTITY e{level} "{ten_references}">')
    return f"<!DOCTYPE author [{''.join(declarations)}]>"


# Each case is the content of an author's file, and a part of the message about it.
BAD_AUTHORS = {
    "truncated": (author_xml(["some text"])[:60], "malformed or truncated"),
    "empty": ("", "Document is empty"),
    "garbled attribute": ('<author lang="en &#55357;>\0"><document', "truncated XML"),
    "unknown encoding": (
        '<?xml version="1.0" encoding="none"?>' + author_xml(["text"]),
        "Unsupported encoding",
    ),
    "language that the model lacks": (author_xml(["texte"], 'lang="fr"'), "no language fr"),
    "path as a language": (author_xml(["text"], 'lang="../x"'), "not a language code"),
    "entity bomb in an attribute": (
        doctype_with_entity_bomb() + '<author lang="en" type="&e9;"/>',
        "entit",  # libxml2 may refuse this itself, and it says `entity`
    ),
    "entity bomb in a document": (
        doctype_with_entity_bomb() + '<author lang="en"><document>&e9;</document></author>',
        "entities",
    ),
    "external entity": (
        '<!DOCTYPE author [<!ENTITY x SYSTEM "truth.txt">]>'
        "<author><document>&x;</document></author>",
        "never expanded",
    ),
    "too large": (" " * MAX_BYTES + author_xml(["text"]), "size limit"),
}


@pytest.mark.parametrize("case", BAD_AUTHORS)
def test_predict_answers_everyone_else_and_drops_the_old_answer(corpus, model, case):
    content, message = BAD_AUTHORS[case]
    run("predict", "-i", corpus, "-o", "run")
    (corpus / "en05.xml").write_text(content)

    errors = run("predict", "-i", corpus, "-o", "run", code=1).stderr

    assert "en05.xml: " in errors
    assert message in errors
    everyone_else = [f"en{number:02}.xml" for number in range(18) if number != 5]
    assert sorted(os.listdir("run/en")) == everyone_else


def test_an_external_dtd_is_not_loaded(corpus, model):
    dtd = Path("x.dtd").absolute()
    dtd.write_text("this would not parse")
    replace_in_file(corpus / "en00.xml", "<author", f'<!DOCTYPE author SYSTEM "{dtd}"><author')
    assert "18 answers" in run("predict", "-i", corpus, "-o", "run").stdout


def test_predict_names_duplicates_and_leftovers(corpus, model):
    run("predict", "-i", corpus, "-o", "run")
    give_two_files_the_same_id(corpus)

    errors = run("predict", "-i", corpus, "-o", "run", code=1).stderr

    assert "duplicate id ('en00')" in errors
    assert f"left over from an earlier run: {Path('run/en/en01.xml')}" in errors
    assert not Path("run/en/en00.xml").exists()


def test_predict_refuses_a_corpus_without_text(corpus, model):
    replace_all_posts(corpus, post="")
    assert "links only" in run("predict", "-i", corpus, "-o", "run", code=1).stderr


# Each of these functions takes the bytes of a model file, and returns them damaged.


def rezip(model_bytes, suffix, change):
    """Return a sound zip file in which `change` has edited the members with this suffix."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(model_bytes)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name.endswith(suffix):
                content = change(content)
            new.writestr(name, content)
    return buffer.getvalue()


def replace_with_text(model_bytes):
    return b"hello"


def replace_with_an_empty_zip(model_bytes):
    return b"PK\5\6" + bytes(18)


def cut_in_half(model_bytes):
    return model_bytes[: len(model_bytes) // 2]


def cut_the_last_byte(model_bytes):
    return model_bytes[:-1]


def flip_a_bit(model_bytes):
    damaged = bytearray(model_bytes)
    damaged[400] ^= 1
    return bytes(damaged)


def rename_a_class(model_bytes):
    return rezip(model_bytes, "manifest.json", lambda text: text.replace(b"canada", b"cuba"))


def zero_the_last_weights(model_bytes):
    return rezip(model_bytes, "weights.npy", lambda array: array[:-4] + bytes(4))


def claim_a_future_format(model_bytes):
    return rezip(model_bytes, "microtc.json", lambda _: json.dumps({"format_version": 99}))


MESSAGE_BY_DAMAGE = {
    replace_with_text: "is not a microtc model",
    replace_with_an_empty_zip: "is not a microtc model",
    cut_in_half: "is truncated",
    cut_the_last_byte: "is truncated",
    flip_a_bit: "was altered",
    rename_a_class: "was altered",
    zero_the_last_weights: "was altered",
    claim_a_future_format: "newer",
}


@pytest.mark.parametrize("damage", MESSAGE_BY_DAMAGE)
def test_a_bad_model_is_refused_and_nothing_is_written(corpus, model, damage):
    model.write_bytes(damage(model.read_bytes()))
    result = run("predict", "-i", corpus, "-o", "run", code=1)
    assert MESSAGE_BY_DAMAGE[damage] in result.stderr
    assert not Path("run").exists()
