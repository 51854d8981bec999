"""Files as people really have them give the clean corpus's model, byte for byte."""

import re
import unicodedata
from pathlib import Path

import pytest
from support.commands import run


def retrain(corpus, model):
    result = run("train", "-i", corpus, "-o", "again")
    assert Path("again").read_bytes() == model.read_bytes()
    return result.stderr


TRUTH = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no final newline": str.rstrip,
    "spaces": lambda text: (
        text.replace(":::", " :::\t").replace("\n", " \n ").replace("t b", "t\u00a0 b")
    ),
    "case": lambda text: text.replace("female", "Female", 3).replace("canada", "CANADA", 4),
    "semicolons": lambda text: text.replace(":::", ";"),
    "some semicolons": lambda text: text.replace(":::", ";", 6),
    "tabs": lambda text: text.replace(":::", "\t"),
    "quoted csv": lambda text: re.sub(r"(?m)^(.+)$", r'"\1"', text).replace(":::", '","') + ",,\n",
    "trailing separator": lambda text: text.replace("\n", ":::\n"),
    "header": lambda text: "id:::gender:::variety\n" + text,
    "other header": lambda text: "Author ID;Gender;VARIETY\n" + text.replace(":::", ";"),
    "repeated row": lambda text: text + text.splitlines()[0],
}


@pytest.mark.parametrize("change", TRUTH.values(), ids=TRUTH)
def test_truth(corpus, model, change):
    (corpus / "truth.txt").write_bytes(change((corpus / "truth.txt").read_text()).encode())
    retrain(corpus, model)


def declared(encoding):
    return lambda text: f'<?xml version="1.0" encoding="{encoding}"?>{text}'.encode(encoding)


AUTHOR = {
    **{
        name: declared(name)
        for name in ("UTF-16", "UTF-32", "ISO-8859-1", "windows-1252", "GB18030")
    },
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "capital lang": lambda text: text.replace('"en"', '"EN"').encode(),
    "no lang": lambda text: text.replace(' lang="en"', "").encode(),
    "no wrapper": lambda text: re.sub("</?documents>", "", text).encode(),
    "no cdata": lambda text: text.replace("<![CDATA[", "").replace("]]>", "").encode(),
    "comment and markup": lambda text: (
        text.replace("<![CDATA[", "<!-- c --><p>").replace("]]>", "</p>").encode()
    ),
    "namespace": lambda text: text.replace("<author", '<author xmlns="urn:x"').encode(),
    "entities": lambda text: text.replace("é", "&eacute;").encode(),
    "empty documents": lambda text: text.replace(
        "<documents>", '<documents count="1"><document/>'
    ).encode(),
    "leaked label": lambda text: text.replace(
        "<author", '<author class="1" gender="male"'
    ).encode(),
}


@pytest.mark.parametrize("change", AUTHOR.values(), ids=AUTHOR)
def test_author_files(corpus, model, change):
    clean = retrain(corpus, model)
    for path in corpus.glob("*.xml"):
        path.write_bytes(change(path.read_text("utf-8")))
    assert retrain(corpus, model) == clean


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
@pytest.mark.parametrize("control", ["]]>&#11;<![CDATA[", "]]>&#x1B;<![CDATA[", "\x0b"])
def test_a_control_character_costs_no_text(corpus, model, encoding, control):
    path = corpus / "en03.xml"
    path.write_bytes(declared(encoding)(path.read_text("utf-8").replace("]]>", f"{control}]]>", 1)))
    assert "en03.xml holds a control character" in retrain(corpus, model)


def test_stray_files(corpus, model):
    for folder in (corpus, corpus.parent):
        for name in (
            ".DS_Store",
            "._en00.xml",
            "__MACOSX/._en00.xml",
            "notes.txt",
            "truth-dev.txt",
            "en00.xml~",
        ):
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(b"\0\5junk")
        (folder / "pom.xml").write_text("<project/>")
    assert "pom.xml was skipped" in retrain(corpus.parent, model)


def test_files_renamed_so_that_only_the_id_matches(corpus, model):
    for number, path in enumerate(sorted(corpus.glob("*.xml"), reverse=True)):
        path.write_text(
            path.read_text("utf-8").replace("<author", f'<author id="{path.stem}"'), "utf-8"
        )
        path.rename(corpus / f"{number}.XML")
    retrain(corpus, model)


def test_language_and_truth_from_names(corpus, model):
    for path in corpus.glob("*.xml"):
        path.write_text(path.read_text("utf-8").replace(' lang="en"', ""), "utf-8")
    (corpus / "truth.txt").rename(corpus.parent / "en.txt")
    corpus.rename(corpus.with_name("pan16-author-profiling-training-dataset-english-2016-03-26"))
    retrain(corpus.parent, model)
