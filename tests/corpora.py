"""Small invented corpora, and the command line."""

import csv
import io
import os
import random
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import psutil
from click.testing import CliRunner

from microtc_cli.cli import main
from microtc_cli.features.sources import learn
from microtc_cli.text.tokens import batches

COMMAND = [sys.executable, "-m", "microtc_cli"]
PAN17 = [("female", "male"), ("canada", "great britain", "ireland")]
FILLER = ["the", "a", "café", "niño", "rain", "tea", "bus", "day", "so", "@ann", "#tag", "12", ":)", "!"]


def author_xml(texts, attributes='lang="en"'):
    documents = "".join(f"<document><![CDATA[{text}]]></document>\n" for text in texts)
    return f"<author {attributes}>\n<documents>\n{documents}</documents>\n</author>\n"


def cue(column, label):
    return "".join(random.Random(f"{column}{label}").choices("bcdfghjklmnpqrstvwxz", k=6))


def invent(columns=PAN17, each=3, signal=1.0, seed=0):
    """(texts, labels) of authors whose posts carry one made-up word for each of their labels, `signal` of the time."""
    generator, authors = random.Random(seed), []
    for *labels, _ in product(*columns, range(each)):
        texts = []
        for _ in range(4):
            said = [
                own if generator.random() < signal else generator.choice(all_)
                for own, all_ in zip(labels, columns, strict=True)
            ]
            words = [*generator.choices(FILLER, k=4), *map(cue, range(len(said)), said), f"x{generator.randrange(300)}"]
            texts.append(" ".join(generator.sample(words, len(words))))
        authors.append((texts, labels))
    return authors


def write_corpus(folder, authors=None, lang="en", attributes=""):
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for number, (texts, labels) in enumerate(authors or invent()):
        (folder / f"{lang}{number:02}.xml").write_text(
            author_xml(texts, f'lang="{lang}" {attributes}'.strip()), "utf-8"
        )
        rows.append(":::".join([f"{lang}{number:02}", *labels]) + "\n")
    (folder / "truth.txt").write_text("".join(rows), "utf-8")
    return folder


def post_rows(authors=None):
    """A header, and a row for each post."""
    numbered = enumerate(authors or invent())
    posts = [[f"en{number:02}", text, *labels] for number, (texts, labels) in numbered for text in texts]
    return [["user", "text", "gender", "variety"][: len(posts[0])], *posts]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def run(*arguments, code=0, env=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def spawn(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], start_new_session=True, **pipes, **options)


def wait_for(condition):
    give_up = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)
    return found


def trap(method, action=None, when=None, call=1):
    """An environment for processes in which `module:Class.method` first does `action`, `when` that expression holds.

    Without an action, the first process to reach that `call` stops there for good. So a test that kills it knows what
    it was doing, however fast or slow the machine is.
    """
    module, name = method.split(":")
    (folder := Path("trap").absolute()).mkdir(exist_ok=True)
    (folder / "pid").unlink(missing_ok=True)
    (folder / "sitecustomize.py").write_text(f"""
import itertools, os, time, {module}
real, calls = {module}.{name}, itertools.count(1)
def stop():
    try:
        os.symlink(str(os.getpid()), {str(folder / "pid")!r})
    except FileExistsError:
        return
    time.sleep(10**6)
def trapped(*arguments, **options):
    if {when or f"next(calls) == {call}"}:
        {action or "stop()"}
    return real(*arguments, **options)
{module}.{name} = trapped
""")
    return os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1", "OPENBLAS_NUM_THREADS": "1"}


def caught():
    """The process that has stopped in the trap."""
    wait_for(Path("trap/pid").is_symlink)
    return psutil.Process(int(os.readlink("trap/pid")))


def answers(folder):
    return {os.path.relpath(path, folder): ElementTree.parse(path).getroot().attrib for path in folder.rglob("*.xml")}


def read_scores(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def counted(authors, sources):
    return {source: own.features for source, own in learn(batches(authors), sources).items()}


def learned(authors, source):
    return learn(batches(authors), [source])[source][:2]
