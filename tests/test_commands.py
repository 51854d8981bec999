"""The main path through the command line: help, `train`, `predict` and `info`."""

import csv
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import COMMAND, answers, read_scores, run, run_json
from support.corpora import as_csv, author_xml, invent, write_corpus

from microtc_cli import Profiler, __version__, read
from microtc_cli.cli import main

STORED_FORMATS = Path(__file__).parent / "formats"


def run_as_process(command_line):
    """Run `microtc` as a real process, check that it has no complaint, and return its output."""
    process = subprocess.run([*COMMAND, *command_line.split()], capture_output=True, text=True)
    assert process.stderr == ""
    assert process.returncode == 0
    return process.stdout


def test_search_train_predict_and_evaluate_as_processes():
    for lang in ("en", "pt"):
        write_corpus(Path("train", lang), invent(each=8), lang)
        write_corpus(Path("test", lang), invent(each=1, seed=1), lang)

    run_as_process("search -i train -o config.toml --max-trials 4 --fraction 0.75")
    run_as_process("train -i train -o model.microtc -c config.toml")
    run_as_process("predict -i test -o run")
    printed = run_as_process("evaluate -i run -t test --json")

    assert json.loads(printed)["runs"][0]["ranking"] == 1
    assert answers(Path("run"))["pt/pt01.xml"] == {
        "id": "pt01",
        "lang": "pt",
        "gender": "female",
        "variety": "great britain",
    }


# Help and options


def imported_by(*arguments):
    """Run the command in a new process, and return the names of the modules that it imported."""
    command = [sys.executable, "-X", "importtime", "-m", "microtc_cli", *map(str, arguments)]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    # Each line is `import time: self | cumulative | module`.
    return {line.split("|")[-1].strip() for line in process.stderr.splitlines()}


def test_help_imports_no_heavy_library():
    imported = imported_by("--help")
    assert "click" in imported
    assert not imported & {"numpy", "scipy", "lxml"}


def test_predict_imports_no_library_that_it_does_not_use(corpus, model):
    imported = imported_by("predict", "-i", corpus, "-m", model, "-o", "run")
    assert "numpy" in imported
    assert not imported & {"scipy", "liblinear", "jinja2", "pandas", "pyarrow", "onnxruntime"}


@pytest.mark.parametrize("command", main.commands)
def test_help_has_an_example_of_each_command(command):
    example = f"\n    microtc {command} -"
    assert example in run("--help").stdout
    assert example in run(command, "--help").stdout


def test_version_is_the_packages():
    assert __version__ in run("--version").stdout


def test_a_repeated_option_is_refused_not_dropped(corpus):
    result = run("train", "-i", corpus, "-o", "a", "-o", "b", code=2)
    assert "takes one value" in result.stderr


def test_a_repeated_corpus_is_refused(corpus):
    result = run("train", "-i", corpus, "-i", corpus, "-o", "a", code=2)
    assert "named twice" in result.stderr


# train


def test_the_order_of_files_and_rows_does_not_change_the_model(corpus, model):
    shuffled_corpus = Path("other", "en")
    shuffled_corpus.mkdir(parents=True)
    # Some file systems list files in the order in which they were made.
    files = sorted(corpus.iterdir())
    for path in random.Random(0).sample(files, len(files)):
        shutil.copy(path, shuffled_corpus)
    truth = shuffled_corpus / "truth.txt"
    lines = truth.read_text("utf-8").splitlines()
    shuffled_lines = random.Random(0).sample(lines, len(lines))
    truth.write_text("\n".join(shuffled_lines), "utf-8")

    run("train", "-i", shuffled_corpus, "-o", "again")

    assert Path("again").read_bytes() == model.read_bytes()


@pytest.mark.parametrize("jobs", [2, 3])
def test_the_number_of_jobs_does_not_change_the_model(corpus, jobs):
    write_corpus(corpus.with_name("es"), lang="es")
    Path("c.toml").write_text("[en.gender]\nmin_authors = 1\n[es.gender]\nlowercase = false\n")
    train = ["train", "-i", corpus.parent, "-c", "c.toml"]

    run(*train, "-o", "serial", "--jobs", 1)
    run(*train, "-o", "parallel", "--jobs", jobs)

    assert Path("parallel").read_bytes() == Path("serial").read_bytes()


def test_terms_that_tell_nothing_get_a_warning(corpus):
    identical_authors = [(["the same"], labels) for _, labels in invent()]
    write_corpus(corpus, identical_authors)
    Path("c.toml").write_text('weighting = "tfidf"')  # a term that everyone uses has an idf of 0

    result = run("train", "-i", corpus, "-o", "m", "-c", "c.toml")

    assert "every term weighs 0" in result.stderr


def test_lang_trait_and_truth_choose_what_is_trained(corpus):
    spanish_corpus = write_corpus(corpus.with_name("es"), lang="es")
    (spanish_corpus / "truth.txt").rename("labels")
    # A broken file does no harm in a language that is left out.
    (corpus / "en00.xml").write_text("<author lang='en'><cut")
    choices = ["--lang", "ES", "--trait", "variety", "--truth", "labels"]

    run("train", "-i", corpus.parent, "-o", "model.microtc", *choices)
    run("predict", "-i", spanish_corpus, "-o", "run")

    answer = answers(Path("run"))["es/es00.xml"]
    assert answer == {"id": "es00", "lang": "es", "variety": "canada"}


# predict


def test_predict_reads_tiras_variables(corpus, model):
    model.rename("other")
    # TIRA puts a file of its own into the output folder.
    Path("out").mkdir()
    Path("out/.tracking-results.yml").write_text("x")
    variables = {"inputDataset": str(corpus), "outputDir": "out", "MICROTC_MODEL": "other"}

    result = run("predict", env=variables)

    assert len(answers(Path("out"))) == 18
    assert result.stderr == ""


def best_class(score_rows, author_id, trait):
    """Return the class with an author's highest score, from the rows of a `--scores` file."""
    score_by_class = {}
    for row in score_rows:
        if row["id"] == author_id and row["trait"] == trait:
            score_by_class[row["class"]] = float(row["score"])
    return max(score_by_class, key=score_by_class.get)


def test_the_class_with_the_highest_score_is_the_answer(corpus, model):
    run("predict", "-i", corpus, "-o", "run", "--scores", "scores.csv")

    score_rows = read_scores(Path("scores.csv"))
    assert len(score_rows) == 18 * 5  # two genders and three varieties for each author
    for answer in answers(Path("run")).values():
        for trait in ("gender", "variety"):
            assert best_class(score_rows, answer["id"], trait) == answer[trait]


def test_the_number_of_jobs_does_not_change_the_scores(corpus, model):
    # Enough text for several batches, so that the jobs have something to share.
    long_authors = [(posts * 900, labels) for posts, labels in invent(signal=0.5)]
    write_corpus(corpus, long_authors)
    predict = ["predict", "-i", corpus, "-o", "run.csv"]

    run(*predict, "--scores", "serial.csv", "--jobs", 1)
    run(*predict, "--scores", "parallel.csv", "--jobs", 3)

    assert Path("parallel.csv").read_bytes() == Path("serial.csv").read_bytes()


@pytest.mark.parametrize("posts", [[], [""], ["ζζζζζ"]])
def test_an_author_without_known_text_gets_an_answer(corpus, posts):
    (corpus / "en00.xml").write_text(author_xml(posts), "utf-8")

    run("train", "-i", corpus, "-o", "model.microtc")
    run("predict", "-i", corpus, "-o", "run")

    answer = answers(Path("run"))["en/en00.xml"]
    assert answer["gender"] in ("female", "male")


def test_files_without_a_language_take_the_models_only_one(model):
    Path("in").mkdir()
    Path("in/a.xml").write_text(author_xml(["text"], attributes=""), "utf-8")

    result = run("predict", "-i", "in", "-o", "run")

    assert "taken to be en" in result.stderr
    assert list(answers(Path("run"))) == ["en/a.xml"]


def test_a_submission_keeps_the_inputs_heading_ids_and_order(model):
    ids = ["-1", " b ", "@a", "007"]  # not to be escaped, stripped, sorted or read as numbers
    input_rows = [[tweet_id, "tea"] for tweet_id in ids]
    table = as_csv([["Tweet ID", "text"], *input_rows], quoting=csv.QUOTE_ALL)
    Path("in").mkdir()
    Path("in/test.csv").write_text(table, "utf-8")

    run("predict", "-i", "in", "-o", "out", "--submission", "--id", "tweet id")

    submission = Path("out/predictions.csv")
    rows = read_scores(submission)
    assert list(rows[0]) == ["Tweet ID", "gender", "variety"]
    assert [row["Tweet ID"] for row in rows] == ids

    predictions = Profiler.load(model).predict(read("in/test.csv", id="tweet id"))
    predictions.write("from_python.csv", submission=True)
    assert Path("from_python.csv").read_bytes() == submission.read_bytes()


# info


def test_info_has_what_train_printed(corpus):
    printed = run("train", "-i", corpus, "-o", "model.microtc", "--seed", 3).stdout

    _, _, expected_accuracies = printed.partition("Expected")
    assert expected_accuracies
    assert expected_accuracies in run("info").stdout
    info = run_json("info")
    assert info["seed"] == 3
    assert info["languages"]["en"]["gender"]["classes"] == {"female": 9, "male": 9}


def test_a_model_holds_no_id_or_path(model):
    content = model.read_bytes()
    assert b"en00" not in content
    assert b"corpus" not in content


def test_info_leaves_blank_what_an_old_model_did_not_store():
    info = run_json("info", "-m", STORED_FORMATS / "1" / "model.microtc")
    assert info["format"] == 1
    assert info["seed"] is None
    assert info["languages"]["es"]["gender"]["classes"]["male"] is None
