"""Commands print on a terminal whose encoding lacks some of their characters."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from support.commands import COMMAND, run
from support.corpora import as_csv

TEA = "茶😀"


@pytest.fixture(autouse=True)
def trained_model():
    """Train `model.microtc` on `posts.csv`, whose words and labels are not in Latin-1."""
    rows = [[f"{TEA} чай {number}", TEA] for number in range(6)]
    rows += [[f"雨 дождь {number}", "雨é"] for number in range(6)]
    Path("posts.csv").write_text(as_csv([["text", "label"], *rows]), "utf-8")
    run("train", "-i", "posts.csv", "-o", "model.microtc")


def output_in(encoding, *arguments):
    """Run a command that must succeed, with streams in this encoding, and return its output."""
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    result = subprocess.run([*COMMAND, *arguments], env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_explain_escapes_what_latin_1_lacks():
    assert rb"\u8336" in output_in("latin-1", "explain", "-m", "model.microtc", "-i", "posts.csv")


def test_explain_prints_on_an_ascii_terminal():
    assert b"label" in output_in("ascii", "explain", "-m", "model.microtc", "-i", "posts.csv")


def test_json_stays_valid_in_latin_1():
    output = output_in("latin-1", "cv", "-i", "posts.csv", "--json")
    assert TEA in str(json.loads(output.decode("latin-1")))
