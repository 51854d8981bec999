"""Files as people really have them give the clean corpus's model, byte for byte."""

import re
import unicodedata
from functools import partial
from pathlib import Path

import pytest
from support.commands import run


def assert_trains_the_same_model(corpus, model):
    """Train on a corpus, check that the model file equals `model`, and return the warnings."""
    result = run("train", "-i", corpus, "-o", "again")
    assert Path("again").read_bytes() == model.read_bytes()
    return result.stderr


def with_stray_spaces(truth):
    truth = truth.replace(":::", " :::\t")
    truth = truth.replace("\n", " \n ")
    return truth.replace("great britain", "great\u00a0 britain")


def with_mixed_case(truth):
    truth = truth.replace("female", "Female", 3)
    return truth.replace("canada", "CANADA", 4)


def as_quoted_csv(truth):
    """Quote every cell, and end with an empty row, as a spreadsheet may."""
    quoted_lines = re.sub(r"(?m)^(.+)$", r'"\1"', truth)
    return quoted_lines.replace(":::", '","') + ",,\n"


# Each takes the text of a clean truth file, and returns that of a messy one.
TRUTH_CHANGES = {
    "bom": lambda truth: "\ufeff" + truth,
    "crlf": lambda truth: truth.replace("\n", "\r\n"),
    "cr": lambda truth: truth.replace("\n", "\r"),
    "blank lines": lambda truth: "\n" + truth.replace("\n", "\n \n"),
    "no final newline": str.rstrip,
    "spaces": with_stray_spaces,
    "case": with_mixed_case,
    "semicolons": lambda truth: truth.replace(":::", ";"),
    "some semicolons": lambda truth: truth.replace(":::", ";", 6),
    "tabs": lambda truth: truth.replace(":::", "\t"),
    "quoted csv": as_quoted_csv,
    "trailing separator": lambda truth: truth.replace("\n", ":::\n"),
    "header": lambda truth: "id:::gender:::variety\n" + truth,
    "other header": lambda truth: "Author ID;Gender;VARIETY\n" + truth.replace(":::", ";"),
    "repeated row": lambda truth: truth + truth.splitlines()[0],
}


@pytest.mark.parametrize("change", TRUTH_CHANGES.values(), ids=TRUTH_CHANGES)
def test_a_messy_truth_file_gives_the_same_model(corpus, model, change):
    truth = corpus / "truth.txt"
    messy_text = change(truth.read_text())
    truth.write_bytes(messy_text.encode())
    assert_trains_the_same_model(corpus, model)


def encode_and_declare(xml, encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>{xml}'.encode(encoding)


def without_cdata(xml):
    xml = xml.replace("<![CDATA[", "")
    return xml.replace("]]>", "").encode()


def with_comments_and_markup(xml):
    xml = xml.replace("<![CDATA[", "<!-- c --><p>")
    return xml.replace("]]>", "</p>").encode()


def with_an_empty_document(xml):
    return xml.replace("<documents>", '<documents count="1"><document/>').encode()


def with_a_leaked_label(xml):
    return xml.replace("<author", '<author class="1" gender="male"').encode()


# Each takes the text of a clean author file, and returns the bytes of a messy one.
AUTHOR_FILE_CHANGES = {
    "UTF-16": partial(encode_and_declare, encoding="UTF-16"),
    "UTF-32": partial(encode_and_declare, encoding="UTF-32"),
    "ISO-8859-1": partial(encode_and_declare, encoding="ISO-8859-1"),
    "windows-1252": partial(encode_and_declare, encoding="windows-1252"),
    "GB18030": partial(encode_and_declare, encoding="GB18030"),
    "bom": lambda xml: xml.encode("utf-8-sig"),
    "crlf": lambda xml: xml.replace("\n", "\r\n").encode(),
    "decomposed": lambda xml: unicodedata.normalize("NFD", xml).encode(),
    "capital lang": lambda xml: xml.replace('"en"', '"EN"').encode(),
    "no lang": lambda xml: xml.replace(' lang="en"', "").encode(),
    "no wrapper": lambda xml: re.sub("</?documents>", "", xml).encode(),
    "no cdata": without_cdata,
    "comment and markup": with_comments_and_markup,
    "namespace": lambda xml: xml.replace("<author", '<author xmlns="urn:x"').encode(),
    "entities": lambda xml: xml.replace("é", "&eacute;").encode(),
    "empty documents": with_an_empty_document,
    "leaked label": with_a_leaked_label,
}


@pytest.mark.parametrize("change", AUTHOR_FILE_CHANGES.values(), ids=AUTHOR_FILE_CHANGES)
def test_messy_author_files_give_the_same_model_and_no_new_warning(corpus, model, change):
    clean_warnings = assert_trains_the_same_model(corpus, model)
    for path in corpus.glob("*.xml"):
        path.write_bytes(change(path.read_text("utf-8")))
    messy_warnings = assert_trains_the_same_model(corpus, model)
    assert messy_warnings == clean_warnings


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
@pytest.mark.parametrize("control", ["]]>&#11;<![CDATA[", "]]>&#x1B;<![CDATA[", "\x0b"])
def test_a_control_character_costs_no_text(corpus, model, encoding, control):
    path = corpus / "en03.xml"
    xml = path.read_text("utf-8").replace("]]>", f"{control}]]>", 1)
    path.write_bytes(encode_and_declare(xml, encoding))
    warnings = assert_trains_the_same_model(corpus, model)
    assert "en03.xml holds a control character" in warnings


STRAY_FILES = [
    ".DS_Store",
    "._en00.xml",
    "__MACOSX/._en00.xml",
    "notes.txt",
    "truth-dev.txt",
    "en00.xml~",
]


def test_stray_files_are_skipped(corpus, model):
    for folder in (corpus, corpus.parent):
        for name in STRAY_FILES:
            path = folder / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(b"\0\5junk")
        (folder / "pom.xml").write_text("<project/>")
    warnings = assert_trains_the_same_model(corpus.parent, model)
    assert "pom.xml was skipped" in warnings


def test_renamed_files_are_matched_by_their_id_attribute(corpus, model):
    paths = sorted(corpus.glob("*.xml"), reverse=True)
    for number, path in enumerate(paths):
        xml = path.read_text("utf-8").replace("<author", f'<author id="{path.stem}"')
        path.write_text(xml, "utf-8")
        path.rename(corpus / f"{number}.XML")
    assert_trains_the_same_model(corpus, model)


def test_the_language_and_the_truth_are_found_from_file_names(corpus, model):
    for path in corpus.glob("*.xml"):
        xml = path.read_text("utf-8").replace(' lang="en"', "")
        path.write_text(xml, "utf-8")
    (corpus / "truth.txt").rename(corpus.parent / "en.txt")
    corpus.rename(corpus.with_name("pan16-author-profiling-training-dataset-english-2016-03-26"))
    assert_trains_the_same_model(corpus.parent, model)
