"""What is easy on Linux, and takes care on Windows."""

import os
import subprocess
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from support.commands import COMMAND, answers, run
from support.corpora import author_xml
from support.platforms import only_on_windows

from microtc_cli.files import write_text
from microtc_cli.model.modelfile import ModelFile

WINDOWS_NAME_OF_ID = {
    "CON": "%43ON.xml",
    "nul.x": "%6Eul.x.xml",
    "com1": "%63om1.xml",
    "a:b": "a%3Ab.xml",
    'why?*"<>|': "why%3F%2A%22%3C%3E%7C.xml",
    "console": "console.xml",
    "bacon": "bacon.xml",
}


@pytest.fixture
def run_with_reserved_ids(corpus, model):
    """Predict for authors with the ids of `WINDOWS_NAME_OF_ID`, and return the answers' folder."""
    folder = Path("odd/en")
    folder.mkdir(parents=True)
    for number, author_id in enumerate(WINDOWS_NAME_OF_ID):
        xml = author_xml(["some words"]).replace("<author", f"<author id={quoteattr(author_id)}", 1)
        write_text(folder / f"{number}.xml", xml)
    run("predict", "-i", folder, "-o", "run")
    return Path("run/en")


def test_ids_that_windows_reserves_get_answers(run_with_reserved_ids):
    answered_ids = {answer["id"] for answer in answers(run_with_reserved_ids).values()}
    assert answered_ids == set(WINDOWS_NAME_OF_ID)


@only_on_windows
def test_only_reserved_names_are_escaped(run_with_reserved_ids):
    assert set(os.listdir(run_with_reserved_ids)) == set(WINDOWS_NAME_OF_ID.values())


def test_a_loaded_model_outlives_the_replacement_of_its_file(corpus, model):
    opened = ModelFile(model)
    run("train", "-i", corpus, "-o", model, "--trait", "gender")
    assert set(opened["en"]) == {"gender", "variety"}


def test_line_endings_are_written_as_given():
    write_text(Path("lines.txt"), "a\nb\r\n")
    assert Path("lines.txt").read_bytes() == b"a\nb\r\n"


@only_on_windows
def test_an_output_that_is_open_elsewhere_is_kept_and_named():
    path = Path("labels.csv")
    write_text(path, "old")
    with path.open(), pytest.raises(PermissionError, match=r"another program.*labels\.csv"):
        write_text(path, "new")
    assert path.read_text() == "old"
    assert os.listdir() == ["labels.csv"]


@only_on_windows
def test_redirected_output_is_utf8():
    process = subprocess.run([*COMMAND, "info", "-m", "模型"], capture_output=True)
    assert "模型".encode() in process.stderr
